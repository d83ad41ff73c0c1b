import type { Hash } from './hash.ts'

/**
 * A Puppet value. Values are shared between compiles and are never changed once they are handed on.
 *
 * - `null` is `undef`. JavaScript's `undefined` is never a value: it means "there is none".
 * - An Integer is a `number` while that is exact and a `bigint` only beyond, so `===` compares two Integers.
 * - A Float is always boxed, since `1.0` is not `1`.
 */
export type Value = null | boolean | string | Integer | Float | readonly Value[] | Hash | RichValue

export type Integer = number | bigint

export class Float {
  constructor(readonly value: number) {}
}

/** Every value that is not plain data: a regular expression, a type, a timestamp and so on. */
export abstract class RichValue {
  /** The name of its Puppet type, without parameters. */
  abstract readonly kind: string
  /** Equal for two values of one kind exactly when they are the same hash key. */
  abstract identity(): string
  /** What interpolation prints. */
  abstract toString(): string

  /** What `%p` prints: where it can be, the Puppet code that makes the value. */
  inspect(): string {
    return this.toString()
  }

  /** Its attribute `$value.name`, for the kinds that have attributes. */
  member?(name: string): Value | undefined
  /** Negative, zero or positive, for the kinds that are ordered; undefined where the two do not compare. */
  compareTo?(other: Value): number | undefined
  /** Puppet's `==`, for the kinds where that is looser than being the same hash key. */
  equals?(other: Value): boolean
}

class Default extends RichValue {
  readonly kind = 'Default'

  identity(): string {
    return ''
  }

  toString(): string {
    return 'default'
  }
}

export const DEFAULT: RichValue = new Default()

export class Sensitive extends RichValue {
  readonly kind = 'Sensitive'

  constructor(readonly value: Value) {
    super()
  }

  identity(): string {
    return identityOf(this.value)
  }

  toString(): string {
    return 'Sensitive [value redacted]'
  }

  override inspect(): string {
    return `#<${this}>`
  }
}

export class Binary extends RichValue {
  readonly kind = 'Binary'

  constructor(readonly bytes: Buffer) {
    super()
  }

  identity(): string {
    return this.toString()
  }

  toString(): string {
    return this.bytes.toString('base64')
  }

  override inspect(): string {
    return `Binary("${this}")`
  }
}

export function isArray(value: Value | undefined): value is readonly Value[] {
  return Array.isArray(value)
}

export function isInteger(value: Value | undefined): value is Integer {
  return typeof value === 'number' || typeof value === 'bigint'
}

export function isTruthy(value: Value): boolean {
  return value !== null && value !== false
}

/** The one form that an Integer of this size takes. */
export function integer(exact: bigint): Integer {
  const small = Number(exact)
  return Number.isSafeInteger(small) ? small : exact
}

/** The elements of arrays nested to any depth, in order; any other value is its own only element. */
export function flatten(value: Value): Value[] {
  // An array that is pushed to takes room for 17 elements at once, and most values are flat already.
  if (!isArray(value)) return [value]
  return value.some(isArray) ? flattenInto([], value) : value.slice()
}

function flattenInto(flat: Value[], values: readonly Value[]): Value[] {
  for (const element of values) {
    if (isArray(element)) flattenInto(flat, element)
    else flat.push(element)
  }
  return flat
}

/** Text that is equal for two values exactly when they are the same hash key. */
export function identityOf(value: Value): string {
  if (typeof value === 'string') return JSON.stringify(value)
  if (typeof value !== 'object' || value === null) return String(value)
  if (isArray(value)) return `[${value.map(identityOf).join(',')}]`
  if (value instanceof Float) return `Float(${value.value})`
  if (value instanceof RichValue) return `${value.kind}(${JSON.stringify(value.identity())})`
  const entries = [...value].map(([key, element]) => `${identityOf(key)}:${identityOf(element)}`)
  return `{${entries.sort().join(',')}}`
}

/** The name of a value's type without parameters, as messages give it. */
export function kindOf(value: Value): string {
  if (value === null) return 'Undef'
  if (typeof value === 'string') return 'String'
  if (typeof value === 'boolean') return 'Boolean'
  if (isInteger(value)) return 'Integer'
  if (isArray(value)) return 'Array'
  if (value instanceof Float) return 'Float'
  return value instanceof RichValue ? value.kind : 'Hash'
}

/** `an Integer`, `a String`. */
export function withArticle(noun: string): string {
  return `${/^(?!URI)[AEIOU]/.test(noun) ? 'an' : 'a'} ${noun}`
}
