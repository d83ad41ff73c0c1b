// A type as Puppet writes it in a catalog: `{"__ptype": "Pcore::IntegerType", "from": 1}`.

import { problem } from '../../diagnostics/diagnostic.ts'
import { Hash } from '../hash.ts'
import { toText } from '../print.ts'
import { DEFAULT, isArray, type Value } from '../value.ts'
import { AliasType } from './alias.ts'
import { ArrayType, HashType, isRequired, StructType, TupleType } from './collections.ts'
import { coreType } from './registry.ts'
import {
  anyType,
  BooleanType,
  EnumType,
  FloatType,
  IntegerType,
  PatternType,
  RegexpType,
  StringType,
} from './scalars.ts'
import { Type } from './type.ts'
import { NotUndefType, OptionalType, VariantType } from './unions.ts'

const record = (name: string, fields: Readonly<Record<string, Value | undefined>>): Hash =>
  Hash.of({ __ptype: `Pcore::${name}`, ...fields })

/** Plain data. A type that Puppet cannot write in full, and an alias inside itself, are given as their text. */
export function toPcore(type: Type, open: readonly Type[] = []): Hash {
  const write = (inner: Type): Hash => toPcore(inner, [...open, type])
  const some = (inner: Type | undefined): Hash | undefined => (inner && inner !== anyType ? write(inner) : undefined)
  const own = (fields: Parameters<typeof record>[1]): Hash => record(`${type.name}Type`, fields)
  if (type instanceof AliasType && !open.includes(type)) {
    return record('TypeAliasType', { name: type.name, type_expr: null, resolved_type: write(type.definition) })
  }
  if (type instanceof IntegerType || type instanceof FloatType) {
    const [from, to] = type.parameters()
    return own({ from: from === DEFAULT ? undefined : from, to })
  }
  if (type instanceof StringType)
    return own({ size_type_or_value: type.value ?? some(type.size && new IntegerType(type.size)) })
  if (type instanceof EnumType) return own({ values: type.values, case_insensitive: type.ignoresCase || undefined })
  if (type instanceof PatternType)
    return own({ patterns: type.patterns.map((pattern) => write(new RegexpType(pattern))) })
  if (type instanceof RegexpType) return own({ pattern: type.pattern?.source })
  if (type instanceof BooleanType && type.value === undefined) return own({})
  if (type instanceof OptionalType || type instanceof NotUndefType) return own({ type: type.type && write(type.type) })
  if (type instanceof VariantType) return own({ types: type.types.map(write) })
  if (type instanceof StructType) {
    const elements = Array.from(type.members, ([name, member]) => {
      const key = new StringType(undefined, name)
      return record('StructElement', {
        key_type: write(isRequired(member) ? key : new OptionalType(key)),
        value_type: write(member.type),
      })
    })
    return own({ elements })
  }
  if (!(type instanceof ArrayType || type instanceof HashType || type instanceof TupleType)) {
    return Hash.of({ __ptype: 'Type', __pvalue: type.text() })
  }
  const size_type = some(type.givenSize && new IntegerType(type.givenSize))
  if (type instanceof ArrayType) return own({ element_type: some(type.element), size_type })
  if (type instanceof TupleType) return own({ types: type.types.map(write), size_type })
  return own({ key_type: some(type.key), value_type: some(type.value), size_type })
}

/** `name` is what follows `Pcore::`, and the types among the fields have already been read. */
export function fromPcore(name: string, fields: Hash): Value {
  const field = (key: string, otherwise: Value = anyType): Value => fields.get(key) ?? otherwise
  if (name === 'StructElement') return [field('key_type'), field('value_type')]
  const target = fields.get('resolved_type')
  if (name === 'TypeAliasType' && target instanceof Type) return new AliasType(toText(field('name')), () => target)
  const base = coreType(name.replace(/Type$/, ''))
  if (!base) throw problem('bad-rich-data', `Pcore::${name} is not a known type`)
  const text = fields.get('size_type_or_value')
  if (typeof text === 'string') return new StringType(undefined, text)
  if ([...fields.values()].every((value) => isArray(value) && value.length === 0)) return base
  const sizeType = fields.get('size_type')
  const size = sizeType instanceof IntegerType ? sizeType.parameters() : []
  const elements = fields.get('elements')
  if (isArray(elements) && elements.every(isArray)) return base.withParameters([new Hash(elements as [Value, Value][])])
  if (base instanceof IntegerType || base instanceof FloatType)
    return base.withParameters([field('from', DEFAULT), field('to', DEFAULT)])
  if (base instanceof ArrayType) return base.withParameters([field('element_type'), size])
  if (base instanceof HashType) return base.withParameters([field('key_type'), field('value_type'), size])
  return base.withParameters(base instanceof TupleType ? [field('types'), size] : [...fields.values()])
}
