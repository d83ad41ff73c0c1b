import { problem } from '../diagnostics/diagnostic.ts'
import { defaultArgument } from './conversions/arguments.ts'
import { toArray, toHash } from './conversions/collections.ts'
import { toBoolean, toFloat, toInteger, toNumeric } from './conversions/numbers.ts'
import * as rich from './conversions/rich.ts'
import { formatValue } from './format/string.ts'
import { arg, checkArguments, either, optional } from './signature.ts'
import { InitType } from './types/init.ts'
import { describeMismatch } from './types/mismatch.ts'
import { ObjectType } from './types/object.ts'
import type { Type } from './types/type.ts'
import { NotUndefType, OptionalType } from './types/unions.ts'
import { RichValue, Sensitive, type Value } from './value.ts'

type ParseType = (text: string) => Type

/** `Type.new(args)`. `parseType` is needed only for `Type('text')`. */
export function construct(type: Type, args: readonly Value[], parseType?: ParseType): Value {
  const plain = type.resolved()
  if (plain instanceof InitType && plain.type) return construct(plain.type, plain.argumentsFor(args), parseType)
  if (args.length === 1 && type.has(args[0]!)) return args[0]!
  const value = build(plain, args, parseType)
  if (type.has(value)) return value
  throw problem('bad-conversion', `the converted value does not fit: ${type.name} ${describeMismatch(type, value)}`)
}

function build(type: Type, args: readonly Value[], parseType: ParseType | undefined): Value {
  if (type instanceof ObjectType) return type.create(args)
  if ((type instanceof OptionalType || type instanceof NotUndefType) && type.type)
    return construct(type.type, args, parseType)
  if (type.name === 'Type' && parseType) return parseType(checkArguments('Type.new', [arg.string], args)[0])
  const convert = converterFor(type.name)
  if (!convert) throw problem('no-constructor', `a value of ${type.name} cannot be made with new`)
  return convert(args)
}

let converters: ReadonlyMap<string, (args: readonly Value[]) => Value> | undefined

function converterFor(name: string): ((args: readonly Value[]) => Value) | undefined {
  converters ??= new Map(
    Object.entries({
      Array: toArray,
      Binary: rich.toBinary,
      Boolean: toBoolean,
      Deferred: rich.toDeferred,
      Float: toFloat,
      Hash: toHash,
      Integer: toInteger,
      Numeric: toNumeric,
      Regexp: rich.toRegexp,
      SemVer: rich.toSemVer,
      SemVerRange: rich.toSemVerRange,
      Sensitive: (args: readonly Value[]) => new Sensitive(checkArguments('Sensitive.new', [arg.any], args)[0]),
      String: toString,
      Struct: toHash,
      Timespan: rich.toTimespan,
      Timestamp: rich.toTimestamp,
      Tuple: toArray,
      URI: rich.toUri,
    }),
  )
  return converters.get(name)
}

function toString(args: readonly Value[]): Value {
  const [value, format] = checkArguments(
    'String.new',
    [arg.any, optional(either(arg.string, arg.hash, defaultArgument))],
    args,
  )
  return formatValue(value, format instanceof RichValue ? undefined : format)
}
