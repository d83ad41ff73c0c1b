import { problem } from '../diagnostics/diagnostic.ts'
import { Float, integer, isInteger, type Integer, type Value } from './value.ts'

export type Numeric = Integer | Float

export function isNumeric(value: Value | undefined): value is Numeric {
  return isInteger(value) || value instanceof Float
}

/** The nearest double. */
export function toNumber(value: Numeric): number {
  return value instanceof Float ? value.value : Number(value)
}

/** A form that JavaScript's `<` and `>` compare exactly. */
export function magnitude(value: Numeric): number | bigint {
  return value instanceof Float ? value.value : value
}

/** The result of a calculation, which must fit in 64 bits. */
export function checkedInteger(exact: bigint): Integer {
  if (BigInt.asIntN(64, exact) !== exact)
    throw problem('integer-overflow', 'the result does not fit in a 64-bit Integer')
  return integer(exact)
}

/** A double without its fraction. */
export function truncate(value: number): Integer {
  if (!Number.isFinite(value)) throw problem('bad-conversion', `${value} cannot be an Integer`)
  return integer(BigInt(Math.trunc(value)))
}

const numberPattern = /^[ \t]*([-+]?)[ \t]*(?:(0[xX][\da-fA-F]+)|(\d+)((?:\.\d+)?(?:[eE]-?\d+)?))[ \t]*$/

/** The number that a string stands for in arithmetic: decimal, octal, hexadecimal or floating. */
export function parseNumber(text: string): Numeric | undefined {
  const match = numberPattern.exec(text)
  if (!match) return undefined
  const [, sign, hexadecimal, digits = '', fraction] = match
  if (fraction) {
    const value = Number(sign + digits + fraction)
    // Puppet refuses a zero with an exponent, since '0e123' is more likely a digest than a number.
    return Number.isFinite(value) && !/^0[eE]/.test(digits + fraction) ? new Float(value) : undefined
  }
  const isOctal = digits.startsWith('0')
  if (isOctal && /[89]/.test(digits)) return undefined
  const size = BigInt(hexadecimal ?? (isOctal ? `0o${digits}` : digits))
  return integer(sign === '-' ? -size : size)
}

/** Text as Ruby's `Integer()` reads it: a prefix gives the base, and underscores may part the digits. */
export function readRubyInteger(text: string): Integer | undefined {
  const match = /^\s*([-+]?)(0[xbod]|0_?(?=\d))?([\da-f]+(?:_[\da-f]+)*)\s*$/i.exec(text)
  if (!match) return undefined
  const radix = match[2] ? ({ x: 16, b: 2, d: 10 }[match[2][1]?.toLowerCase() ?? ''] ?? 8) : 10
  return readDigits(match[3]!.replaceAll('_', ''), radix, match[1] === '-')
}

/** Undefined where a digit is too large for the radix, which is 2, 8, 10 or 16. */
export function readDigits(digits: string, radix: number, negative: boolean): Integer | undefined {
  if (digits === '' || [...digits].some((digit) => Number.isNaN(parseInt(digit, radix)))) return undefined
  const size = BigInt(({ 2: '0b', 8: '0o', 16: '0x' }[radix] ?? '') + digits)
  return integer(negative ? -size : size)
}

/** Text as Ruby's `Float()` reads it. */
export function readRubyFloat(text: string): number | undefined {
  const plain = text.replace(/(?<=\d)_(?=\d)/g, '')
  if (/^\s*[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?\s*$/i.test(plain)) return Number(plain)
  const whole = /^\s*[-+]?0x/i.test(text) ? readRubyInteger(text) : undefined
  return whole === undefined ? undefined : Number(whole)
}

/** Ruby's division, which rounds down where JavaScript's rounds towards zero. */
export function floorDivide(left: bigint, right: bigint): bigint {
  if (right === 0n) throw problem('division-by-zero', 'division by zero')
  const quotient = left / right
  return left % right !== 0n && left < 0n !== right < 0n ? quotient - 1n : quotient
}
