import { problem } from '../../diagnostics/diagnostic.ts'
import { DEFAULT, type Value } from '../value.ts'

type Bound = number | bigint

/** An inclusive range. An open end is infinite. */
export class Range {
  constructor(
    readonly min: Bound = -Infinity,
    readonly max: Bound = Infinity,
  ) {
    if (min > max) throw problem('bad-type-parameter', `a range cannot run from ${min} down to ${max}`)
  }

  static exactly(size: Bound): Range {
    return new Range(size, size)
  }

  holds(value: Bound): boolean {
    return value >= this.min && value <= this.max
  }

  covers(other: Range): boolean {
    return other.min >= this.min && other.max <= this.max
  }

  span(other: Range): Range {
    return new Range(other.min < this.min ? other.min : this.min, other.max > this.max ? other.max : this.max)
  }

  /** As the parameters of a type: an open upper end is left out. */
  parameters(show: (bound: Bound) => Value = (bound) => bound): Value[] {
    if (this.max === Infinity) return this.min === -Infinity ? [] : [show(this.min)]
    return [this.min === -Infinity ? DEFAULT : show(this.min), show(this.max)]
  }
}

export const anySize = new Range(0)
