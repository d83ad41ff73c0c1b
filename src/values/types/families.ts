// The abstract types that gather others.

import { Hash } from '../hash.ts'
import { isNumeric } from '../numbers.ts'
import { isArray, RichValue, type Value } from '../value.ts'
import { ArrayType, HashType } from './collections.ts'
import { ObjectType } from './object.ts'
import { BooleanType, isStringType, numericType, stringType, undefType } from './scalars.ts'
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

/** Leaves, and arrays and hashes of them to any depth. */
export class TreeType extends PlainType {
  readonly branches: VariantType

  constructor(
    name: string,
    key: Type,
    isLeaf: (value: Value) => boolean,
    private readonly leaves: readonly Type[],
  ) {
    const has = (value: Value): boolean => {
      if (isArray(value)) return value.every(has)
      if (!(value instanceof Hash)) return isLeaf(value)
      for (const [name, element] of value) if (!key.has(name) || !has(element)) return false
      return true
    }
    super(name, has)
    this.branches = new VariantType([new HashType(key, this), new ArrayType(this)])
  }

  override admits(other: Type): boolean {
    return other === this || this.leaves.some((leaf) => leaf.accepts(other)) || this.branches.accepts(other)
  }

  /** A tree fits a type that takes its leaves and its branches. Meeting the question again within it means yes. */
  private readonly fitting = new Set<Type>()

  override fitsIn(target: Type): boolean {
    if (this.fitting.has(target)) return true
    this.fitting.add(target)
    try {
      return this.leaves.every((leaf) => target.accepts(leaf)) && target.accepts(this.branches)
    } finally {
      this.fitting.delete(target)
    }
  }
}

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
