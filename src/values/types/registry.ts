import { construct } from '../construct.ts'
import { Deferred } from '../deferred.ts'
import { SemVerRange } from '../semver.ts'
import { kindOf } from '../value.ts'
import { AliasType } from './alias.ts'
import { catalogEntryType, ClassType, ResourceType } from './catalog-entries.ts'
import { ArrayType, CollectionType, HashType, StructType, TupleType } from './collections.ts'
import { errorType } from './error.ts'
import { dataType, richDataType, scalarDataType, scalarType } from './families.ts'
import { InitType } from './init.ts'
import { IterableType, IteratorType } from './iterable.ts'
import { ObjectType } from './object.ts'
import { RuntimeType, SemVerType, TimeType, UriType } from './rich.ts'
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
  new IterableType(),
  new IteratorType(),
  new InitType(construct),
  new RuntimeType(),
  new TimeType('Timestamp'),
  new TimeType('Timespan'),
  new SemVerType(),
  new UriType(),
  new ObjectType(),
  errorType,
  new PlainType('SemVerRange', (value) => value instanceof SemVerRange),
  new PlainType('Deferred', (value) => value instanceof Deferred),
]
/** What a Hiera backend written in Puppet declares its parameters as. */
const lookupTypes: readonly Type[] = [
  new PlainType('Puppet::LookupContext', (value) => kindOf(value) === 'Puppet::LookupContext'),
  new AliasType('Puppet::LookupKey', () => new VariantType([scalars.stringType, scalars.numericType])),
  new AliasType('Puppet::LookupValue', () => richDataType),
]
const byName = new Map([...types, ...lookupTypes].map((type) => [type.name.toLowerCase(), type]))

export const coreTypeNames: readonly string[] = types.map(({ name }) => name)

/** The built-in data type of a name, in any case. */
export function coreType(name: string): Type | undefined {
  return byName.get(name.toLowerCase())
}
