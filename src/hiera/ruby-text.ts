import { Hash } from '../values/hash.ts'
import { toText } from '../values/print.ts'
import { isArray, type Value } from '../values/value.ts'

export function rubyText(value: Value): string {
  const inner = (one: Value): string =>
    one === null ? 'nil' : typeof one === 'string' ? JSON.stringify(one) : rubyText(one)
  if (isArray(value)) return `[${value.map(inner).join(', ')}]`
  return value instanceof Hash
    ? `{${[...value].map(([k, v]) => `${inner(k)}=>${inner(v)}`).join(', ')}}`
    : toText(value)
}
