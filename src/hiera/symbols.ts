import { YamlSymbol } from '../data/yaml-scalar.ts'
import { Hash } from '../values/hash.ts'
import { DEFAULT, isArray, type Value } from '../values/value.ts'

/** Inside Puppet these keywords are Ruby symbols, so data can spell them, and old data does. */
export const keywordSymbols: ReadonlyMap<string, Value> = new Map<string, Value>([
  ['undef', null],
  ['default', DEFAULT],
])

export function withoutSymbols(value: Value): Value {
  if (value instanceof YamlSymbol) return keywordSymbols.get(value.name) ?? null
  if (isArray(value)) return value.map(withoutSymbols)
  return value instanceof Hash ? new Hash([...value].map(([key, element]) => [key, withoutSymbols(element)])) : value
}
