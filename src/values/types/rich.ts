import { toTimespan, toTimestamp } from '../conversions/rich.ts'
import { Hash } from '../hash.ts'
import { Regexp } from '../regexp.ts'
import { SemVer, SemVerRange } from '../semver.ts'
import { TimeValue } from '../time/time-value.ts'
import { Timespan } from '../time/timespan.ts'
import { Timestamp } from '../time/timestamp.ts'
import { Uri, uriPartNames } from '../uri.ts'
import { DEFAULT, type Value } from '../value.ts'
import { Range } from './range.ts'
import { Type } from './type.ts'

export class TimeType extends Type {
  /** `range` is in nanoseconds. */
  constructor(
    readonly name: 'Timestamp' | 'Timespan',
    readonly range = new Range(),
  ) {
    super()
  }

  has(value: Value): boolean {
    return value instanceof TimeValue && value.kind === this.name && this.range.holds(value.nanoseconds)
  }

  admits(other: Type): boolean {
    return other instanceof TimeType && other.name === this.name && this.range.covers(other.range)
  }

  protected override specialize(args: readonly Value[]): Type {
    if (args.length < 1 || args.length > 2) throw this.refuse('one or two bounds')
    const convert = this.name === 'Timestamp' ? toTimestamp : toTimespan
    const [min, max] = args.map((bound) =>
      bound === DEFAULT ? undefined : (bound instanceof TimeValue ? bound : convert([bound])).nanoseconds,
    )
    return new TimeType(this.name, new Range(min, max))
  }

  override parameters(): readonly Value[] {
    const Time = this.name === 'Timestamp' ? Timestamp : Timespan
    const bounds = this.range.parameters((bound) => new Time(BigInt(bound)).toString())
    return this.range.min === this.range.max ? bounds.slice(0, 1) : bounds
  }

  override identity(): string {
    return `${this.name}[${this.range.min}, ${this.range.max}]`
  }

  override generalized(): Type {
    return new TimeType(this.name)
  }
}

export class SemVerType extends Type {
  readonly name = 'SemVer'

  constructor(readonly ranges: readonly SemVerRange[] = []) {
    super()
  }

  has(value: Value): boolean {
    return value instanceof SemVer && (this.ranges.length === 0 || this.ranges.some((range) => range.includes(value)))
  }

  admits(other: Type): boolean {
    if (!(other instanceof SemVerType) || this.ranges.length === 0) return other instanceof SemVerType
    return other.ranges.length > 0 && other.ranges.every((inner) => this.ranges.some((range) => range.covers(inner)))
  }

  protected override specialize(args: readonly Value[]): Type {
    const ranges = args.map((range) => (typeof range === 'string' ? SemVerRange.parse(range) : range))
    if (ranges.length > 0 && ranges.every((range) => range instanceof SemVerRange)) return new SemVerType(ranges)
    throw this.refuse('one or more version ranges')
  }

  override parameters(): readonly Value[] {
    return this.ranges.map(String)
  }

  override generalized(): Type {
    return new SemVerType()
  }
}

/** Whether a part of a URI or an Error is what a type's parameter asks for: a value, a pattern or a type. */
export function meets(wanted: Value, actual: Value): boolean {
  if (wanted instanceof Type) return actual instanceof Type ? wanted.accepts(actual) : wanted.has(actual)
  if (!(wanted instanceof Regexp)) return wanted === DEFAULT || wanted === actual
  return typeof actual === 'string' ? wanted.test(actual) : actual instanceof Regexp && actual.source === wanted.source
}

export class UriType extends Type {
  readonly name = 'URI'

  constructor(readonly parts = new Hash()) {
    super()
  }

  static like({ parts }: Uri): UriType {
    return new UriType(Hash.of(Object.fromEntries(uriPartNames.map((name) => [name, parts[name] || undefined]))))
  }

  has(value: Value): boolean {
    return (
      value instanceof Uri && [...this.parts].every(([name, wanted]) => meets(wanted, value.member(name as string)!))
    )
  }

  admits(other: Type): boolean {
    return (
      other instanceof UriType &&
      [...this.parts].every(([name, wanted]) => meets(wanted, other.parts.get(name) ?? null))
    )
  }

  protected override specialize([parts, ...rest]: readonly Value[]): Type {
    const given = typeof parts === 'string' ? Uri.parse(parts) : parts
    if (rest.length === 0 && given instanceof Uri) return UriType.like(given)
    const isPart = (key: Value): boolean => uriPartNames.some((name) => name === key)
    if (rest.length === 0 && given instanceof Hash && [...given.keys()].every(isPart)) return new UriType(given)
    throw this.refuse(`a URI, or a Hash with some of the keys ${uriPartNames.join(', ')}`)
  }

  override parameters(): readonly Value[] {
    return this.parts.size > 0 ? [this.parts] : []
  }

  override generalized(): Type {
    return new UriType()
  }
}

/** The type of objects that live in Ruby. No Puppet value is one. */
export class RuntimeType extends Type {
  readonly name = 'Runtime'

  constructor(private readonly args: readonly Value[] = []) {
    super()
  }

  has(): boolean {
    return false
  }

  admits(other: Type): boolean {
    return other instanceof RuntimeType && this.args.every((wanted, at) => meets(wanted, other.args[at] ?? null))
  }

  protected override specialize(args: readonly Value[]): Type {
    if (typeof args[0] !== 'string' || args.length > 2) throw this.refuse('the name of a runtime, and of a class in it')
    return new RuntimeType(args)
  }

  override parameters(): readonly Value[] {
    return this.args
  }

  override text(): string {
    return super.text().replace(/'(\w+)'/, '$1')
  }
}
