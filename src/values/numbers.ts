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
