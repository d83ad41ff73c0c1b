import { problem } from '../diagnostics/diagnostic.ts'
import { Hash } from './hash.ts'
import { inspect } from './print.ts'
import { EnumType, IntegerType } from './types/scalars.ts'
import { Type } from './types/type.ts'
import { identityOf, integer, isArray, isInteger, RichValue, type Value } from './value.ts'

/** What iteration walks. An array is one; a range of integers is one without being held in memory. */
export interface Sequence {
  readonly length: number
  at(index: number): Value | undefined
}

/** What `step`, `reverse_each` and `tree_each` give when they have no block. */
export class ValueIterator extends RichValue {
  readonly kind = 'Iterator'

  constructor(
    readonly sequence: Sequence,
    readonly elementType: () => Type,
    /** Whether its elements are the entries of a hash, which a block of two parameters takes apart. */
    readonly ofEntries = false,
  ) {
    super()
  }

  identity(): string {
    return identityOf(elementsOf(this.sequence))
  }

  toString(): string {
    return `Iterator[${this.elementType().generalized().text()}]-Value`
  }

  override inspect(): string {
    return inspect(elementsOf(this.sequence))
  }
}

export function isIterable(value: Value): boolean {
  return typeof value === 'string' || value instanceof Hash || sequenceOf(value) !== undefined
}

/** The elements of an iterable value; those of a hash are its `[key, value]` pairs. */
export function sequenceOf(value: Value): Sequence | undefined {
  if (isArray(value)) return value
  if (value instanceof Hash || typeof value === 'string') return [...value]
  if (value instanceof ValueIterator) return value.sequence
  if (isInteger(value)) return value < 0 ? undefined : { length: Number(value), at: (index) => index }
  const type = value instanceof Type ? value.resolved() : undefined
  if (type instanceof EnumType) return type.values
  if (!(type instanceof IntegerType) || type.range.min === -Infinity || type.range.max === Infinity) return undefined
  const first = BigInt(type.range.min)
  return { length: Number(BigInt(type.range.max) - first) + 1, at: (index) => integer(first + BigInt(index)) }
}

const longestArray = 10_000_000

export function elementsOf(sequence: Sequence): readonly Value[] {
  if (Array.isArray(sequence)) return sequence
  if (sequence.length > longestArray) {
    throw problem('too-many-elements', `an Array of ${sequence.length} elements is over the limit of ${longestArray}`)
  }
  return Array.from({ length: sequence.length }, (_, index) => sequence.at(index)!)
}
