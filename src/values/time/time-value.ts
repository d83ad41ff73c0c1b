import { isNumeric, truncate, type Numeric } from '../numbers.ts'
import { Float, RichValue, type Value } from '../value.ts'

export const second = 1_000_000_000n

export function nanosecondsIn(seconds: Numeric): bigint {
  return seconds instanceof Float ? BigInt(truncate(seconds.value * 1e9)) : BigInt(seconds) * second
}

/** A Timestamp or a Timespan. Beside a plain number it counts as seconds. */
export abstract class TimeValue extends RichValue {
  constructor(readonly nanoseconds: bigint) {
    super()
  }

  get seconds(): number {
    return Number(this.nanoseconds / second) + Number(this.nanoseconds % second) / 1e9
  }

  override compareTo(other: Value): number | undefined {
    if (isNumeric(other)) return Math.sign(Number(this.nanoseconds - nanosecondsIn(other)))
    if (!(other instanceof TimeValue) || other.kind !== this.kind) return undefined
    return Math.sign(Number(this.nanoseconds - other.nanoseconds))
  }

  identity(): string {
    return String(this.nanoseconds)
  }

  override inspect(): string {
    return `${this.kind}('${this}')`
  }
}
