import { problem } from '../../diagnostics/diagnostic.ts'
import { readDigits, readRubyInteger } from '../numbers.ts'
import { Regexp } from '../regexp.ts'
import { sliceText } from '../text.ts'
import { Float, type Value } from '../value.ts'

const tokens = /%(\*?)(\d*)(\[\^?\]?(?:\[:[a-z]+:\]|[^\]])*\]|.?)|\s+|./gsu

/** Ruby's `scanf`: the values read before the first part of the format that does not match. */
export function scanf(input: string, format: string): Value[] {
  const values: Value[] = []
  let rest = input
  for (const [token, skipped, width, conversion] of format.matchAll(tokens)) {
    const isLiteral = conversion === undefined || conversion === '%'
    if (isLiteral ? /^\s|^%/.test(token) : !/^[c[]/.test(conversion)) rest = rest.replace(/^[ \t-\r]+/, '')
    if (isLiteral) {
      const literal = conversion ?? token.trim()
      if (!rest.startsWith(literal)) break
      rest = rest.slice(literal.length)
      continue
    }
    const field = width || conversion === 'c' ? sliceText(rest, 0, Number(width || 1)) : rest
    const [text, value] = read(field, conversion) ?? []
    if (text === undefined || value === undefined) break
    if (!skipped) values.push(value)
    rest = rest.slice(text.length)
  }
  return values
}

function read(field: string, conversion: string): [text: string, value: Value | undefined] | undefined {
  const take = (pattern: RegExp, convert: (text: string) => Value | undefined): ReturnType<typeof read> => {
    const text = pattern.exec(field)?.[0]
    return text === undefined ? undefined : [text, convert(text)]
  }
  const digits = (radix: number) => (text: string) =>
    readDigits(text.replace(/^[-+]?(0x)?/i, ''), radix, text[0] === '-')
  if (conversion.length > 1) {
    const text = new Regexp(`\\A${conversion}+`).exec(field)?.[0]
    return text ? [text, text] : undefined
  }
  if (conversion === 's') return take(/^[^ \t-\r]+/, String)
  if (conversion === 'c') return take(/^.+/s, String)
  if (/[du]/.test(conversion)) return take(/^[-+]?\d+/, digits(10))
  if (conversion === 'o') return take(/^[-+]?[0-7]+/, digits(8))
  if (/[xX]/.test(conversion)) return take(/^[-+]?(?:0x)?[\da-f]+/i, digits(16))
  if (conversion === 'i') return take(/^[-+]?(?:0x[\da-f]+|0[0-7]*|\d+)/i, readRubyInteger)
  if (/[aefg]/i.test(conversion))
    return take(/^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?/i, (text) => new Float(Number(text)))
  throw problem('bad-format', `'%${conversion}' is not a scanf directive`)
}
