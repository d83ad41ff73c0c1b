import { parseJson } from '../data/json.ts'
import { Source } from '../diagnostics/source.ts'
import { compare } from '../values/compare.ts'
import { construct } from '../values/construct.ts'
import { Hash } from '../values/hash.ts'
import { fromRichData, toJson, toRichJson } from '../values/json.ts'
import { reducedTypeOf, typeOf } from '../values/types/infer.ts'
import { describeMismatch } from '../values/types/mismatch.ts'
import type { Type } from '../values/types/type.ts'
import type { RichValue, Value } from '../values/value.ts'
import { typeParts } from './type-parts.ts'

/** Tells Ruby "there is none" apart from nil. */
export function maybe(value: Value | undefined): Value {
  return value === undefined ? [] : [value]
}

/** What the shim's stand-ins for values and types ask of the originals. */
export function valueCallbacks(parseType: (text: string) => Type): Record<string, (...args: never[]) => Value> {
  return {
    'hash.get': (hash: Hash, key: Value) => maybe(hash.get(key)),
    'hash.all': (hash: Hash) => new Hash(hash),
    'value.text': (value: RichValue) => value.toString(),
    'value.member': (value: RichValue, name: string) => maybe(value.member?.(name)),
    'value.compare': compare,
    'value.new': construct,
    'value.to_data': (value: Value, rich: boolean) =>
      parseJson(new Source('data', rich ? toRichJson(value) : toJson(value))).value,
    'value.from_data': (data: Value) => fromRichData(data, parseType),
    'type.parse': parseType,
    'type.of': (value: Value, detailed: boolean) => (detailed ? typeOf(value) : reducedTypeOf(value)),
    'type.parts': (type: Type) => Hash.of(typeParts(type)),
    'type.has': (type: Type, value: Value) => type.has(value),
    'type.accepts': (type: Type, other: Type) => type.accepts(other),
    'type.with': (type: Type, parameters: readonly Value[]) => type.withParameters(parameters),
    'type.generalize': (type: Type) => type.generalized(),
    'type.resolve': (type: Type) => type.resolved(),
    'type.mismatch': describeMismatch,
  }
}
