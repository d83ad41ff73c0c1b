import { Float, isArray, RichValue, type Value } from './value.ts'

/** A value as interpolation prints it. */
export function toText(value: Value): string {
  if (typeof value === 'string') return value
  return value === null ? '' : printWith(value, toText)
}

/** A value as `String($value, '%p')` prints it. */
export function inspect(value: Value): string {
  if (typeof value === 'string') return quote(value)
  if (value === null) return 'undef'
  return value instanceof RichValue ? value.inspect() : printWith(value, inspect)
}

/** Prints the brackets and commas of a collection, and leaves its elements to `print`. */
export function printWith(value: NonNullable<Value>, print: (element: Value) => string): string {
  if (typeof value !== 'object' || value instanceof RichValue) return value.toString()
  if (value instanceof Float) return floatText(value.value)
  if (isArray(value)) return `[${value.map((element) => print(element)).join(', ')}]`
  return `{${Array.from(value, ([key, element]) => `${print(key)} => ${print(element)}`).join(', ')}}`
}

/** The shortest digits that read back as the same double, laid out as Ruby does. */
export function floatText(value: number): string {
  if (!Number.isFinite(value)) return String(value)
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0'
  const size = Math.abs(value)
  if (size >= 1e-4 && size < (Number.isInteger(value) ? 1e15 : 1e16)) {
    return Number.isInteger(value) ? `${value}.0` : String(value)
  }
  const [digits = '', exponent = ''] = value.toExponential().split('e')
  return `${digits.includes('.') ? digits : `${digits}.0`}e${exponent[0]}${exponent.slice(1).padStart(2, '0')}`
}

/** A string literal: in single quotes unless it holds a control character. */
export function quote(text: string): string {
  if (/[\0-\x1f]/.test(text)) return doubleQuote(text)
  // A backslash and the character after it pass as a pair, and a last, lone one is left single: Puppet does so.
  return `'${text.replace(/\\.|'/gs, (found) => (found === "'" ? "\\'" : found))}'`
}

const escapes: Readonly<Record<string, string>> = { '\t': '\\t', '\n': '\\n', '\r': '\\r' }

export function doubleQuote(text: string): string {
  const escaped = text.replace(/[\0-\x1f"$\\]/g, (character) => {
    if (character >= ' ') return `\\${character}`
    return escapes[character] ?? `\\u{${character.charCodeAt(0).toString(16).toUpperCase()}}`
  })
  return `"${escaped}"`
}
