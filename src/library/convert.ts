// Between Puppet's values and plain JavaScript.
import { Hash } from '../values/hash.ts'
import { toText } from '../values/print.ts'
import { Float, integer, isArray, Sensitive, type Value } from '../values/value.ts'
import type { Data } from './api.ts'

export function toData(value: Value): Data {
  if (typeof value !== 'object' || value === null) return value
  if (isArray(value)) return value.map(toData)
  if (value instanceof Float) return value.value
  if (value instanceof Sensitive) return toData(value.value)
  if (value instanceof Hash)
    return Object.fromEntries([...value].map(([key, element]) => [toText(key), toData(element)]))
  return toText(value)
}

export function toValue(data: Data | undefined): Value {
  if (typeof data === 'number') return Number.isSafeInteger(data) ? data : new Float(data)
  if (typeof data === 'bigint') return integer(data)
  if (typeof data !== 'object' || data === null) return data ?? null
  return Array.isArray(data) ? data.map(toValue) : toHash(data as Readonly<Record<string, Data>>)
}

export function toHash(data: Readonly<Record<string, Data>>): Hash {
  return new Hash(Object.entries(data).map(([key, element]) => [key, toValue(element)]))
}
