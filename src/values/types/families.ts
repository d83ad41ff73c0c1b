// The abstract types that gather others.

import { isNumeric } from '../numbers.ts'
import { RichValue, type Value } from '../value.ts'
import { ObjectType } from './object.ts'
import { BooleanType, isStringType, numericType, stringType, undefType } from './scalars.ts'
import { TreeType } from './tree.ts'
import { PlainType, type Type } from './type.ts'
import { VariantType } from './unions.ts'

const isScalarData = (value: Value): boolean => typeof value !== 'object' || isNumeric(value)

export const scalarDataType: Type = new PlainType(
  'ScalarData',
  isScalarData,
  (other) => isStringType(other) || other instanceof BooleanType || numericType.accepts(other),
)

const richScalars = new Set(['Regexp', 'SemVer', 'SemVerRange', 'Timestamp', 'Timespan'])

export const scalarType: Type = new PlainType(
  'Scalar',
  (value) => isScalarData(value) || (value instanceof RichValue && richScalars.has(value.kind)),
  (other) => scalarDataType.accepts(other) || richScalars.has(other.name),
)

export const dataType: Type = new TreeType('Data', stringType, (value) => value === null || isScalarData(value), [
  scalarDataType,
  undefType,
])

const richLeaves = new Set(['Binary', 'Default', 'Sensitive', 'Type', 'URI', 'Deferred'])

export const richDataType: Type = new TreeType(
  'RichData',
  new VariantType([stringType, numericType]),
  (value) => !(value instanceof RichValue) || value.kind !== 'Iterator',
  [
    scalarType,
    undefType,
    new PlainType(
      'RichData',
      () => false,
      (other) => other instanceof ObjectType || richLeaves.has(other.name),
    ),
  ],
)
