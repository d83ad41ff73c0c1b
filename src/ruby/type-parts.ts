import { ArrayType, HashType, StructType, TupleType } from '../values/types/collections.ts'
import { EnumType, FloatType, IntegerType, PatternType } from '../values/types/scalars.ts'
import type { Type } from '../values/types/type.ts'
import { VariantType, WrapperType } from '../values/types/unions.ts'
import { Float, type Value } from '../values/value.ts'

/** What a type is made of, under the names of the methods that give it in Ruby. */
export function typeParts(type: Type): Record<string, Value> {
  if (type instanceof ArrayType) return { element_type: type.element }
  if (type instanceof HashType) return { key_type: type.key, value_type: type.value }
  if (type instanceof TupleType || type instanceof VariantType) return { types: type.types }
  if (type instanceof StructType) return { members: [...type.members].map(([name, member]) => [name, member.type]) }
  if (type instanceof WrapperType) return { type: type.type ?? null, optional_type: type.type ?? null }
  if (type instanceof EnumType) return { values: type.values }
  if (type instanceof PatternType) return { patterns: type.patterns }
  if (!(type instanceof IntegerType || type instanceof FloatType)) return {}
  const ends = [type.range.min, type.range.max]
  const isOpen = (end: number | bigint): boolean => Math.abs(Number(end)) === Infinity
  const numeric = ends.map((end) => (type instanceof FloatType || isOpen(end) ? new Float(Number(end)) : end))
  const [from, to] = ends.map((end, index) => (isOpen(end) ? null : numeric[index]!))
  return { from: from!, to: to!, numeric_from: numeric[0]!, numeric_to: numeric[1]! }
}
