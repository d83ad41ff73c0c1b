import { Hash } from '../hash.ts'
import { ValueIterator } from '../iterator.ts'
import { Regexp } from '../regexp.ts'
import { SemVer, SemVerRange } from '../semver.ts'
import { TimeValue } from '../time/time-value.ts'
import { Uri } from '../uri.ts'
import { Float, isArray, isInteger, Sensitive, type Value } from '../value.ts'
import { ClassType, ResourceType } from './catalog-entries.ts'
import { ArrayType, HashType, StructType, TupleType } from './collections.ts'
import { dataType, richDataType, scalarDataType, scalarType } from './families.ts'
import { IteratorType } from './iterable.ts'
import { ObjectValue } from './object.ts'
import { Range } from './range.ts'
import { coreType } from './registry.ts'
import { SemVerType, TimeType, UriType } from './rich.ts'
import {
  anyType,
  BooleanType,
  EnumType,
  FloatType,
  IntegerType,
  numericType,
  RegexpType,
  regexpType,
  stringsOf,
  StringType,
  undefType,
  unitType,
} from './scalars.ts'
import { Type } from './type.ts'
import { VariantType } from './unions.ts'
import { SensitiveType, TypeType } from './wrappers.ts'

/** The most exact type of a value: a Tuple for an array, and a Struct for a hash with names as keys. */
export function typeOf(value: Value): Type {
  if (isArray(value) && value.length > 0) return new TupleType(value.map(typeOf))
  if (value instanceof SemVer) return new SemVerType([SemVerRange.parse(`${value} - ${value}`)])
  if (!(value instanceof Hash) || value.size === 0) return reducedTypeOf(value)
  const entries = [...value]
  if (entries.every(([key]) => typeof key === 'string' && key !== '')) {
    return new StructType(
      new Map(entries.map(([key, element]) => [key as string, { type: typeOf(element), required: true }])),
    )
  }
  const union = (values: Iterable<Value>): Type => VariantType.of(Array.from(values, typeOf))
  return new HashType(union(value.keys()), union(value.values()), Range.exactly(value.size))
}

/** As `typeOf`, but the elements of a collection share one type. */
export function reducedTypeOf(value: Value): Type {
  if (value === null) return undefType
  if (typeof value === 'string') return new StringType(undefined, value)
  if (typeof value === 'boolean') return new BooleanType(value)
  if (isInteger(value)) return new IntegerType(Range.exactly(value))
  if (value instanceof Float) return new FloatType(Range.exactly(value.value))
  if (isArray(value)) return new ArrayType(sharedType(value), Range.exactly(value.length))
  if (value instanceof Hash) {
    return new HashType(sharedType([...value.keys()]), sharedType([...value.values()]), Range.exactly(value.size))
  }
  if (value instanceof Regexp) return new RegexpType(value)
  if (value instanceof Type) return new TypeType(value)
  if (value instanceof Sensitive) return new SensitiveType(reducedTypeOf(value.value).generalized())
  if (value instanceof TimeValue) {
    return new TimeType(value.kind as TimeType['name'], Range.exactly(value.nanoseconds))
  }
  if (value instanceof Uri) return UriType.like(value)
  if (value instanceof ValueIterator) return new IteratorType(value.elementType())
  if (value instanceof ObjectValue) return value.type
  return coreType(value.kind) ?? anyType
}

function sharedType(values: readonly Value[]): Type {
  if (values.length > 1 && values.every((value) => typeof value === 'string') && new Set(values).size > 1) {
    return new EnumType(values)
  }
  return values.length === 0 ? unitType : values.map(reducedTypeOf).reduce(commonType)
}

/** A type that accepts both. Puppet lets `undef` go unmentioned here. */
function commonType(a: Type, b: Type): Type {
  if (a === undefType || a === unitType) return b
  if (b === undefType || b === unitType || a.accepts(b)) return a
  if (b.accepts(a)) return b
  const families = [numericType, scalarDataType, scalarType, dataType, richDataType]
  return ofOneKind(a, b) ?? families.find((family) => family.accepts(a) && family.accepts(b)) ?? anyType
}

function ofOneKind(a: Type, b: Type): Type | undefined {
  if (a instanceof ArrayType && b instanceof ArrayType) return new ArrayType(commonType(a.element, b.element))
  if (a instanceof HashType && b instanceof HashType) {
    return new HashType(commonType(a.key, b.key), commonType(a.value, b.value))
  }
  if (a instanceof IntegerType && b instanceof IntegerType) return new IntegerType(a.range.span(b.range))
  if (a instanceof FloatType && b instanceof FloatType) return new FloatType(a.range.span(b.range))
  if (a instanceof RegexpType && b instanceof RegexpType) return regexpType
  if (a instanceof ClassType && b instanceof ClassType) return new ClassType()
  if (a instanceof ResourceType && b instanceof ResourceType) {
    return new ResourceType(a.typeName === b.typeName ? a.typeName : undefined)
  }
  if (a instanceof TypeType && b instanceof TypeType)
    return new TypeType(commonType(a.type ?? anyType, b.type ?? anyType))
  const [ours, theirs] = [stringsOf(a), stringsOf(b)]
  return ours && theirs && new EnumType([...ours, ...theirs])
}
