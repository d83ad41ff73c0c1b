import { Hash } from '../hash.ts'
import { isArray, type Value } from '../value.ts'
import { CollectionType } from './collections.ts'
import type { Range } from './range.ts'
import { EnumType, FloatType, IntegerType, PatternType, undefType } from './scalars.ts'
import { Type } from './type.ts'
import { NotUndefType, OptionalType, VariantType, WrapperType } from './unions.ts'

/** The same set of values, spelled as Puppet prints the definition of an alias. */
export function normalForm(type: Type): Type {
  if (type instanceof VariantType) return type.types.length === 0 ? type : normalVariant(type.types.map(normalForm))
  if (type instanceof OptionalType && type.type) {
    const inner = normalForm(type.type)
    if (inner instanceof NotUndefType) return new OptionalType(inner.type)
    return inner.accepts(undefType) ? inner : new OptionalType(inner)
  }
  if (type instanceof NotUndefType && type.type) {
    const inner = withoutOptional(normalForm(type.type))
    return inner.accepts(undefType) ? new NotUndefType(inner) : inner
  }
  if (!(type instanceof CollectionType || type instanceof WrapperType)) return type
  const parameters = type.parameters()
  return parameters.length === 0 ? type : type.withParameters(parameters.map(normalParameter))
}

function normalParameter(parameter: Value): Value {
  if (parameter instanceof Hash) return new Hash(Array.from(parameter, ([key, value]) => [key, normalParameter(value)]))
  if (isArray(parameter)) return parameter.map(normalParameter)
  return parameter instanceof Type ? normalForm(parameter) : parameter
}

const withoutOptional = (type: Type): Type => (type instanceof OptionalType && type.type) || type

function normalVariant(given: readonly Type[]): Type {
  const present = given.filter((type) => type !== undefType).map(withoutOptional)
  if (present.length === 0) return undefType
  let types = present.flatMap((type) => (type instanceof VariantType ? type.types : type))
  /** Takes out the members of one kind, where there are several to join. */
  const several = <T extends Type>(isOfKind: (type: Type) => type is T): T[] | undefined => {
    const found = types.filter(isOfKind)
    if (found.length < 2) return undefined
    types = types.filter((type) => !isOfKind(type))
    return found
  }
  const enums = several(
    (type): type is EnumType => type instanceof EnumType && !type.ignoresCase && type.values.length > 0,
  )
  if (enums) types.push(new EnumType(enums.flatMap(({ values }) => values)))
  const patterns = several((type): type is PatternType => type instanceof PatternType && type.patterns.length > 0)
  if (patterns) types.push(new PatternType().withParameters(patterns))
  const integers = several((type) => type instanceof IntegerType)
  if (integers) types.unshift(...joinedRanges(integers, 1).map((range) => new IntegerType(range)))
  const floats = several((type) => type instanceof FloatType)
  if (floats) types.unshift(...joinedRanges(floats, 0).map((range) => new FloatType(range)))
  const variant = VariantType.of(types)
  const isOptional = given.some((type) => type === undefType || type instanceof OptionalType)
  return isOptional && !variant.accepts(undefType) ? new OptionalType(variant) : variant
}

/** From the last to the first, each takes in the earlier ones that come within `gap` of it. */
function joinedRanges(types: readonly { range: Range }[], gap: number): Range[] {
  const joined: Range[] = []
  for (let left = types.map(({ range }) => range); left.length > 0;) {
    let grown = left.pop()!
    left = left.filter((range) => {
      const apart = range.min > Number(grown.max) + gap || grown.min > Number(range.max) + gap
      if (!apart) grown = grown.span(range)
      return apart
    })
    joined.push(grown)
  }
  return joined
}
