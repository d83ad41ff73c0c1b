import { Deferred } from '../deferred.ts'
import { catalogEntryType, ClassType, ResourceType } from './catalog-entries.ts'
import { ArrayType, CollectionType, HashType, StructType, TupleType } from './collections.ts'
import { dataType, richDataType, scalarDataType, scalarType } from './families.ts'
import * as scalars from './scalars.ts'
import { PlainType, type Type } from './type.ts'
import { NotUndefType, OptionalType, VariantType } from './unions.ts'
import { CallableType, SensitiveType, TypeType } from './wrappers.ts'

const types: readonly Type[] = [
  scalars.anyType,
  scalars.undefType,
  scalars.defaultType,
  scalars.binaryType,
  scalars.booleanType,
  scalars.integerType,
  scalars.floatType,
  scalars.numericType,
  scalars.stringType,
  scalars.regexpType,
  new scalars.EnumType(),
  new scalars.PatternType(),
  scalarType,
  scalarDataType,
  dataType,
  richDataType,
  new CollectionType(),
  new ArrayType(),
  new HashType(),
  new TupleType(),
  new StructType(),
  new VariantType(),
  new OptionalType(),
  new NotUndefType(),
  new TypeType(),
  new SensitiveType(),
  new CallableType(),
  catalogEntryType,
  new ResourceType(),
  new ClassType(),
  new PlainType('Deferred', (value) => value instanceof Deferred),
]
const byName = new Map(types.map((type) => [type.name.toLowerCase(), type]))

export const coreTypeNames: readonly string[] = types.map(({ name }) => name)

/** The built-in data type of a name, in any case. */
export function coreType(name: string): Type | undefined {
  return byName.get(name.toLowerCase())
}
