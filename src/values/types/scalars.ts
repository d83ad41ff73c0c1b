import { problem } from '../../diagnostics/diagnostic.ts'
import { isNumeric, toNumber } from '../numbers.ts'
import { Regexp } from '../regexp.ts'
import { foldCase, textLength } from '../text.ts'
import { Binary, DEFAULT, Float, isInteger, type Value } from '../value.ts'
import { anySize, Range } from './range.ts'
import { PlainType, Type } from './type.ts'

const always = (): boolean => true

export const anyType: Type = new PlainType('Any', always, always)
export const undefType: Type = new PlainType('Undef', (value) => value === null)
export const defaultType: Type = new PlainType('Default', (value) => value === DEFAULT)
export const binaryType: Type = new PlainType('Binary', (value) => value instanceof Binary)

class UnitType extends PlainType {
  override fitsIn(): boolean {
    return true
  }
}

/** The element type of an empty collection: it fits wherever a type is asked for. */
export const unitType: Type = new UnitType('Unit', always, always)

export class BooleanType extends Type {
  readonly name = 'Boolean'

  constructor(readonly value?: boolean) {
    super()
  }

  has(value: Value): boolean {
    return typeof value === 'boolean' && (this.value ?? value) === value
  }

  admits(other: Type): boolean {
    return other instanceof BooleanType && (this.value === undefined || this.value === other.value)
  }

  protected override specialize([value, ...rest]: readonly Value[]): Type {
    if (typeof value !== 'boolean' || rest.length > 0) throw this.refuse('true or false')
    return new BooleanType(value)
  }

  override parameters(): readonly Value[] {
    return this.value === undefined ? [] : [this.value]
  }

  override generalized(): Type {
    return booleanType
  }
}

export class IntegerType extends Type {
  readonly name = 'Integer'

  constructor(readonly range = new Range()) {
    super()
  }

  has(value: Value): boolean {
    return isInteger(value) && this.range.holds(value)
  }

  admits(other: Type): boolean {
    return other instanceof IntegerType && this.range.covers(other.range)
  }

  protected override specialize(args: readonly Value[]): Type {
    if (!areBounds(args, isInteger)) throw this.refuse('one or two bounds, each an Integer or default')
    const [min, max] = args.map((bound) => (isInteger(bound) ? bound : undefined))
    return new IntegerType(new Range(min, max))
  }

  override parameters(): readonly Value[] {
    return this.range.parameters()
  }

  override generalized(): Type {
    return integerType
  }
}

export class FloatType extends Type {
  readonly name = 'Float'

  constructor(readonly range = new Range()) {
    super()
  }

  has(value: Value): boolean {
    return value instanceof Float && this.range.holds(value.value)
  }

  admits(other: Type): boolean {
    return other instanceof FloatType && this.range.covers(other.range)
  }

  protected override specialize(args: readonly Value[]): Type {
    if (!areBounds(args, isNumeric)) throw this.refuse('one or two bounds, each a number or default')
    const [min, max] = args.map((bound) => (isNumeric(bound) ? toNumber(bound) : undefined))
    return new FloatType(new Range(min, max))
  }

  override parameters(): readonly Value[] {
    return this.range.parameters((bound) => new Float(Number(bound)))
  }

  override generalized(): Type {
    return floatType
  }
}

function areBounds(args: readonly Value[], isBound: (value: Value) => boolean): boolean {
  return args.length >= 1 && args.length <= 2 && args.every((bound) => bound === DEFAULT || isBound(bound))
}

/** The size parameters of a String or a collection. A negative size counts as zero. */
export function sizeFrom(args: readonly Value[], owner: Type): Range {
  const [first] = args
  const given = args.length === 1 && first instanceof IntegerType ? first.parameters() : args
  if (given !== args && given.length === 0) return anySize
  if (!areBounds(given, isInteger)) {
    throw problem('bad-type-parameter', `the size of ${owner.name} is one or two bounds, each an Integer or default`)
  }
  const [min = 0, max] = given.map((bound) => (isInteger(bound) ? (bound < 0 ? 0 : bound) : undefined))
  return new Range(min, max)
}

export class StringType extends Type {
  readonly name = 'String'

  /** `value` is set in the type inferred for one string, which holds that string alone yet prints as `String`. */
  constructor(
    readonly size?: Range,
    readonly value?: string,
  ) {
    super()
  }

  has(value: Value): boolean {
    if (typeof value !== 'string') return false
    if (this.value !== undefined) return value === this.value
    return this.size === undefined || this.size.holds(textLength(value))
  }

  admits(other: Type): boolean {
    const values = stringsOf(other)
    if (values) return values.every((value) => this.has(value))
    if (this.value !== undefined || !isStringType(other)) return false
    return (this.size ?? anySize).covers((other instanceof StringType && other.size) || anySize)
  }

  protected override specialize(args: readonly Value[]): Type {
    return new StringType(sizeFrom(args, this))
  }

  override parameters(): readonly Value[] {
    return this.size?.parameters() ?? []
  }

  override identity(): string {
    return this.value === undefined ? this.text() : JSON.stringify(this.value)
  }

  override generalized(): Type {
    return stringType
  }
}

export class EnumType extends Type {
  readonly name = 'Enum'
  readonly values: readonly string[]

  constructor(
    values: readonly string[] = [],
    readonly ignoresCase = false,
  ) {
    super()
    this.values = [...new Set(values)].sort()
  }

  has(value: Value): boolean {
    if (typeof value !== 'string') return false
    return this.ignoresCase ? this.values.map(foldCase).includes(foldCase(value)) : this.values.includes(value)
  }

  admits(other: Type): boolean {
    if (this.values.length === 0) return other instanceof EnumType
    if (other instanceof EnumType && other.ignoresCase && !this.ignoresCase) return false
    return stringsOf(other)?.every((value) => this.has(value)) ?? false
  }

  protected override specialize(args: readonly Value[]): Type {
    const last = args.at(-1)
    const values = typeof last === 'boolean' ? args.slice(0, -1) : args
    if (values.length === 0 || !values.every((value) => typeof value === 'string')) {
      throw this.refuse('one or more Strings')
    }
    return new EnumType(values, last === true)
  }

  override parameters(): readonly Value[] {
    return this.ignoresCase ? [...this.values, true] : this.values
  }

  override generalized(): Type {
    const sizes = this.values.map((value) => Range.exactly(textLength(value)))
    return sizes.length === 0 ? this : new StringType(sizes.reduce((all, size) => all.span(size)))
  }
}

export class PatternType extends Type {
  readonly name = 'Pattern'

  constructor(readonly patterns: readonly Regexp[] = []) {
    super()
  }

  has(value: Value): boolean {
    if (typeof value !== 'string') return false
    return this.patterns.length === 0 || this.patterns.some((pattern) => pattern.test(value))
  }

  admits(other: Type): boolean {
    if (this.patterns.length === 0) return isStringType(other)
    if (!(other instanceof PatternType)) return stringsOf(other)?.every((value) => this.has(value)) ?? false
    const isOurs = ({ source }: Regexp): boolean => this.patterns.some((pattern) => pattern.source === source)
    return other.patterns.length > 0 && other.patterns.every(isOurs)
  }

  protected override specialize(args: readonly Value[]): Type {
    const patterns = args.flatMap((arg) => {
      if (typeof arg === 'string') return new Regexp(arg).check()
      if (arg instanceof Regexp) return arg
      if (arg instanceof RegexpType) return arg.pattern ?? new Regexp('')
      if (arg instanceof PatternType) return arg.patterns
      throw this.refuse('Strings, regular expressions, and Pattern or Regexp types')
    })
    if (args.length === 0) throw this.refuse('one or more patterns')
    return new PatternType([...new Map(patterns.map((pattern) => [pattern.source, pattern])).values()])
  }

  override parameters(): readonly Value[] {
    return this.patterns
  }
}

export class RegexpType extends Type {
  readonly name = 'Regexp'

  constructor(readonly pattern?: Regexp) {
    super()
  }

  has(value: Value): boolean {
    return value instanceof Regexp && (this.pattern ?? value).source === value.source
  }

  admits(other: Type): boolean {
    return other instanceof RegexpType && (!this.pattern || this.pattern.source === other.pattern?.source)
  }

  protected override specialize([pattern, ...rest]: readonly Value[]): Type {
    const regexp = typeof pattern === 'string' ? new Regexp(pattern).check() : pattern
    if (!(regexp instanceof Regexp) || rest.length > 0) throw this.refuse('one String or regular expression')
    return new RegexpType(regexp)
  }

  override parameters(): readonly Value[] {
    return this.pattern ? [this.pattern] : []
  }
}

export function isStringType(type: Type): boolean {
  return type instanceof StringType || type instanceof EnumType || type instanceof PatternType
}

/** The strings of a type that lists them. */
export function stringsOf(type: Type): readonly string[] | undefined {
  if (type instanceof EnumType) return type.values.length > 0 ? type.values : undefined
  return type instanceof StringType && type.value !== undefined ? [type.value] : undefined
}

export const booleanType = new BooleanType()
export const integerType = new IntegerType()
export const floatType = new FloatType()
export const stringType = new StringType()
export const regexpType = new RegexpType()
export const numericType: Type = new PlainType(
  'Numeric',
  isNumeric,
  (other) => other instanceof IntegerType || other instanceof FloatType,
)
