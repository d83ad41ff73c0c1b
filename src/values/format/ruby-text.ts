// How Ruby prints a value. It shows through in `join` and `sprintf`.

import { floatText } from '../print.ts'
import { Regexp } from '../regexp.ts'
import { DEFAULT, Float, isArray, RichValue, type Value } from '../value.ts'

/** Ruby's `to_s`. */
export function rubyText(value: Value): string {
  if (typeof value === 'string') return value
  if (value instanceof Regexp) return `(?-mix:${value.toString().slice(1, -1)})`
  if (value instanceof RichValue) return value.toString()
  return value === null ? '' : rubyInspect(value)
}

/** Ruby's `inspect`. */
export function rubyInspect(value: Value): string {
  if (value === null) return 'nil'
  if (typeof value === 'string') return rubyQuote(value)
  if (typeof value !== 'object') return String(value)
  if (value instanceof Float) return floatText(value.value)
  if (isArray(value)) return `[${value.map(rubyInspect).join(', ')}]`
  if (value instanceof RichValue) return value === DEFAULT ? ':default' : value.inspect()
  return `{${Array.from(value, ([key, element]) => `${rubyInspect(key)}=>${rubyInspect(element)}`).join(', ')}}`
}

export function rubyQuote(text: string): string {
  const escaped = text.replace(/["\\\0-\x1f\x7f-\x84\x86-\x9f\u2028\u2029]|#(?=[{$@])/g, (character) => {
    const code = character.charCodeAt(0)
    if ('"\\#'.includes(character)) return `\\${character}`
    const named = code === 27 ? 'e' : 'abtnvfr'[code - 7]
    return `\\${named ?? `u${code.toString(16).toUpperCase().padStart(4, '0')}`}`
  })
  return `"${escaped}"`
}
