import { nearest } from '../../diagnostics/suggest.ts'
import { Hash } from '../hash.ts'
import { isNumeric } from '../numbers.ts'
import { inspect } from '../print.ts'
import { textLength } from '../text.ts'
import { isArray, kindOf, Sensitive, withArticle, type Value } from '../value.ts'
import { ArrayType, CollectionType, HashType, isRequired, StructType, TupleType } from './collections.ts'
import type { Range } from './range.ts'
import { EnumType, isStringType, PatternType, StringType } from './scalars.ts'
import { TreeType } from './tree.ts'
import { Type } from './type.ts'
import { NotUndefType, OptionalType, VariantType } from './unions.ts'

/** Longer types and strings are cut short, so that a message stays one that can be read. */
const longestQuote = 200

/**
 * Why a value is not of a type, to follow the name of what holds it: `expects an Integer, got String`, or
 * `entry 'ports' index 2 expects an Integer[1, 65535], got 0`. It never looks inside a Sensitive.
 */
export function describeMismatch(type: Type, value: Value): string {
  const candidates = alternatives(type).filter((alternative) => isOfKind(alternative, value))
  const [only] = candidates
  const inside = only && candidates.length === 1 ? faultInside(only, value) : undefined
  if (inside) return inside
  const isClose = candidates.length > 0
  const matches = isClose && candidates.every((one) => one instanceof EnumType || one instanceof PatternType)
  const wanted = shortened(type.toString().length <= longestQuote ? type.toString() : type.text())
  return `expects ${matches ? `a match for ${wanted}` : withArticle(wanted)}, got ${isClose ? shown(value, candidates) : kindOf(value)}`
}

function shortened(text: string): string {
  return text.length > longestQuote ? `${text.slice(0, longestQuote)}...` : text
}

/** The value itself where that is what is wrong with it. A string of the wrong length may be a password. */
function shown(value: Value, candidates: readonly Type[]): string {
  if (value instanceof Sensitive) return `Sensitive[${kindOf(value.value)}]`
  const faults = new Set(candidates.flatMap((type) => faultInside(type, value) ?? []))
  if (faults.size > 0) return `${withArticle(kindOf(value))} that fits none: ${shortened([...faults].join('; or '))}`
  if (typeof value === 'string' && value !== '' && candidates.every((type) => type instanceof StringType)) {
    return `a String of ${textLength(value)} characters`
  }
  return typeof value !== 'object' || isNumeric(value) || value instanceof Type
    ? shortened(inspect(value))
    : kindOf(value)
}

function alternatives(type: Type): Type[] {
  const plain = type.resolved()
  if (plain instanceof TreeType) return alternatives(plain.branches)
  if (plain instanceof VariantType) return plain.types.flatMap(alternatives)
  if (plain instanceof OptionalType || plain instanceof NotUndefType) return plain.type ? alternatives(plain.type) : []
  return [plain]
}

function isOfKind(type: Type, value: Value): boolean {
  if (typeof value === 'string') return isStringType(type)
  if (type instanceof TupleType) return isArray(value)
  if (type instanceof StructType) return value instanceof Hash
  return type.name === kindOf(value) || (type.name === 'Collection' && (isArray(value) || value instanceof Hash))
}

function faultInside(type: Type, value: Value): string | undefined {
  if (type instanceof StructType && value instanceof Hash) return faultInStruct(type, value)
  if (!(type instanceof CollectionType)) return undefined
  const size = isArray(value) ? value.length : (value as Hash).size
  if (!type.size.holds(size)) return `expects its size to be ${sizeText(type.size)}, got ${size}`
  if (isArray(value) && (type instanceof ArrayType || type instanceof TupleType)) {
    for (const [at, element] of value.entries()) {
      const wanted = type instanceof ArrayType ? type.element : type.typeAt(at)
      if (!wanted.has(element)) return `index ${at} ${describeMismatch(wanted, element)}`
    }
  }
  if (value instanceof Hash && type instanceof HashType) {
    for (const [key, element] of value) {
      if (!type.key.has(key)) return `key ${inspect(key)} ${describeMismatch(type.key, key)}`
      if (!type.value.has(element)) return `entry ${inspect(key)} ${describeMismatch(type.value, element)}`
    }
  }
  return undefined
}

function faultInStruct({ members }: StructType, value: Hash): string | undefined {
  for (const [key, element] of value) {
    const member = typeof key === 'string' ? members.get(key) : undefined
    if (!member) {
      const near = typeof key === 'string' && nearest(key, members.keys())
      return `has an unrecognized key ${inspect(key)}${near ? ` (did you mean '${near}'?)` : ''}`
    }
    if (!member.type.has(element)) return `entry ${inspect(key)} ${describeMismatch(member.type, element)}`
  }
  const missing = [...members].find(([key, member]) => !value.has(key) && isRequired(member))
  return missing && `expects a value for key ${inspect(missing[0])}`
}

function sizeText({ min, max }: Range): string {
  if (min === max) return `${min}`
  if (max === Infinity) return `at least ${min}`
  return min === 0 ? `at most ${max}` : `between ${min} and ${max}`
}
