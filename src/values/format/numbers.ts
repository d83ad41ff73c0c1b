// The numeric conversions of Ruby's sprintf.

import { pad, type Directive } from './directive.ts'

const bases: Readonly<Record<string, readonly [radix: number, prefix: string]>> = {
  b: [2, '0b'],
  o: [8, '0'],
  x: [16, '0x'],
}

export function formatInteger(value: bigint, directive: Directive): string {
  const { flags, precision, letter } = directive
  const [radix, marker] = bases[letter.toLowerCase()] ?? [10, '']
  let prefix = flags.includes('#') && value !== 0n ? marker : ''
  let digits: string
  let filler = '0'
  let least = precision ?? 1
  if (value < 0n && radix !== 10 && !/[+ ]/.test(flags)) {
    // Two's complement, with '..' standing for the endless leading ones.
    filler = (radix - 1).toString(radix)
    const places = BigInt((-value).toString(radix).length + 1)
    digits = (BigInt(radix) ** places + value).toString(radix).replace(new RegExp(`^${filler}+`), filler)
    prefix = `${radix === 8 ? '' : prefix}..`
    least -= 2
  } else {
    digits =
      value === 0n && precision === 0 && !(radix === 8 && flags.includes('#'))
        ? ''
        : (value < 0n ? -value : value).toString(radix)
    if (radix === 8 && least > digits.length) prefix = ''
    prefix = signOf(value < 0n, flags) + prefix
  }
  if (precision === undefined && padsWithZeros(flags)) least = (directive.width ?? 0) - prefix.length
  return inCase(pad(prefix + digits.padStart(least, filler), directive), letter)
}

/** An Integer is passed as a bigint, so that `%f` prints it exactly. */
export function formatFloat(value: number | bigint, directive: Directive): string {
  const { flags, precision, letter } = directive
  const kind = letter.toLowerCase()
  const number = Number(value)
  const sign = signOf(number < 0 || Object.is(number, -0), flags)
  if (!Number.isFinite(number)) return pad(sign + (Number.isNaN(number) ? 'NaN' : 'Inf'), directive)
  const size = Math.abs(number)
  const places = precision ?? 6
  const alternate = flags.includes('#')
  let digits: string
  if (kind === 'a') digits = hexadecimal(size, precision)
  else if (kind === 'e') digits = scientific(size, places)
  else if (kind === 'g') digits = general(size, Math.max(places, 1), alternate)
  else if (typeof value === 'bigint') digits = withPoint((value < 0n ? -value : value) * 10n ** BigInt(places), places)
  else digits = withPoint(scaled(size, places), places)
  if (alternate && !digits.includes('.') && !(kind === 'f' && typeof value === 'bigint')) {
    digits = digits.replace(kind === 'a' ? /p/ : /e|$/, '.$&')
  }
  const prefix = sign + (kind === 'a' ? '0x' : '')
  if (padsWithZeros(flags)) digits = digits.padStart((directive.width ?? 0) - prefix.length, '0')
  return inCase(pad(prefix + digits, directive), letter)
}

const padsWithZeros = (flags: string): boolean => flags.includes('0') && !flags.includes('-')
const inCase = (text: string, letter: string): string => (letter < 'a' ? text.toUpperCase() : text)

function signOf(negative: boolean, flags: string): string {
  return negative ? '-' : flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : ''
}

/** A double as `mantissa * 2 ** exponent`. */
function decompose(size: number): [mantissa: bigint, exponent: number] {
  const bits = new BigUint64Array(new Float64Array([size]).buffer)[0]!
  const biased = Number(bits >> 52n)
  const fraction = BigInt.asUintN(52, bits)
  return biased === 0 ? [fraction, -1074] : [fraction | (1n << 52n), biased - 1075]
}

function divideToEven(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor
  const twice = (dividend % divisor) * 2n
  return twice > divisor || (twice === divisor && quotient % 2n === 1n) ? quotient + 1n : quotient
}

/** `size * 10 ** places`, rounded to a whole number. */
function scaled(size: number, places: number): bigint {
  // Ruby takes a short number at its word: 5.015 is a tie, although the nearest double lies just below it.
  const [head = '', power = ''] = size.toExponential().split('e')
  const written = head.replace('.', '')
  const kept = Number(power) + 1 + places
  if (size > 1e-300 && kept >= 1 && kept <= 14 && written.length === kept + 1) return divideToEven(BigInt(written), 10n)
  const [mantissa, exponent] = decompose(size)
  const factor = (twos: number, tens: number): bigint => (10n ** BigInt(Math.max(tens, 0))) << BigInt(Math.max(twos, 0))
  return divideToEven(mantissa * factor(exponent, places), factor(-exponent, -places))
}

function withPoint(units: bigint, places: number): string {
  const digits = units.toString().padStart(places + 1, '0')
  return places === 0 ? digits : `${digits.slice(0, -places)}.${digits.slice(-places)}`
}

function scientific(size: number, places: number): string {
  let exponent = Number(size.toExponential().split('e')[1])
  let units = scaled(size, places - exponent)
  if (size !== 0 && units.toString().length <= places) units = scaled(size, places - --exponent)
  if (units.toString().length > places + 1) [units, exponent] = [units / 10n, exponent + 1]
  return `${withPoint(units, places)}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`
}

function general(size: number, significant: number, keepsZeros: boolean): string {
  const long = scientific(size, significant - 1)
  const exponent = Number(long.split('e')[1])
  const places = significant - 1 - exponent
  const text = exponent < -4 || places < 0 ? long : withPoint(scaled(size, places), places)
  return keepsZeros || !text.includes('.') ? text : text.replace(/\.?0*(?=e|$)/, '')
}

function hexadecimal(size: number, precision: number | undefined): string {
  let [mantissa, exponent] = decompose(size)
  const spare = 53 - mantissa.toString(2).length
  mantissa <<= BigInt(spare)
  exponent = size === 0 ? 0 : exponent + 52 - spare
  const places = Math.min(precision ?? 13, 13)
  mantissa = divideToEven(mantissa, 16n ** BigInt(13 - places))
  if (mantissa === 2n * 16n ** BigInt(places)) [mantissa, exponent] = [mantissa / 2n, exponent + 1]
  const digits = mantissa.toString(16)
  const fraction = precision === undefined ? digits.slice(1).replace(/0+$/, '') : digits.slice(1).padEnd(precision, '0')
  return `${digits[0]}${fraction && '.'}${fraction}p${exponent < 0 ? '' : '+'}${exponent}`
}
