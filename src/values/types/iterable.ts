import { elementsOf, isIterable, sequenceOf, ValueIterator } from '../iterator.ts'
import { isInteger, type Value } from '../value.ts'
import { ArrayType, CollectionType, elementTypes, HashType, StructType, TupleType } from './collections.ts'
import { Range } from './range.ts'
import { anyType, EnumType, IntegerType, isStringType, StringType, stringType } from './scalars.ts'
import { Type } from './type.ts'
import { VariantType, WrapperType } from './unions.ts'
import { TypeType } from './wrappers.ts'

export class IterableType extends WrapperType {
  readonly name = 'Iterable'

  has(value: Value): boolean {
    const { type } = this
    if (!isIterable(value) || !type || type === anyType) return isIterable(value)
    const sequence = sequenceOf(value)!
    // The two ends speak for a range of integers, which may be too long to walk.
    const isRange = sequence.length > 2 && (isInteger(value) || value instanceof IntegerType)
    const elements = isRange ? [sequence.at(0)!, sequence.at(sequence.length - 1)!] : elementsOf(sequence)
    return elements.every((element) => type.has(element))
  }

  admits(other: Type): boolean {
    const element = elementTypeOf(other)
    return element !== undefined && (this.type?.accepts(element) ?? true)
  }

  protected around(type: Type): Type {
    return new IterableType(type)
  }
}

export class IteratorType extends WrapperType {
  readonly name = 'Iterator'

  has(value: Value): boolean {
    return value instanceof ValueIterator && (this.type?.accepts(value.elementType()) ?? true)
  }

  admits(other: Type): boolean {
    return other instanceof IteratorType && (this.type?.accepts(other.type ?? anyType) ?? true)
  }

  protected around(type: Type): Type {
    return new IteratorType(type)
  }
}

/** What iterating over a value of this type gives; undefined where its values cannot be iterated. */
export function elementTypeOf(type: Type): Type | undefined {
  const pair = (key: Type, value: Type): Type => new TupleType([key, value], Range.exactly(2))
  if (type instanceof IterableType || type instanceof IteratorType) return type.type ?? anyType
  if (type instanceof ArrayType || type instanceof TupleType) return VariantType.of(elementTypes(type))
  if (type instanceof HashType) return pair(type.key, type.value)
  if (type instanceof StructType)
    return pair(stringType, VariantType.of([...type.members.values()].map((member) => member.type)))
  if (type instanceof CollectionType) return anyType
  if (isStringType(type)) return new StringType(Range.exactly(1))
  if (type instanceof IntegerType) return new IntegerType(new Range(0))
  const inner = type instanceof TypeType ? type.type?.resolved() : undefined
  return (inner instanceof IntegerType || inner instanceof EnumType) && isIterable(inner) ? inner : undefined
}
