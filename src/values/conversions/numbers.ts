import { problem } from '../../diagnostics/diagnostic.ts'
import { negate } from '../arithmetic.ts'
import { isNumeric, magnitude, readDigits, toNumber, truncate, type Numeric } from '../numbers.ts'
import { arg, checkArguments, either, oneOf, optional } from '../signature.ts'
import { second, TimeValue } from '../time/time-value.ts'
import { DEFAULT, Float, integer, type Value } from '../value.ts'
import { cannotBe, defaultArgument, positional } from './arguments.ts'

const radix = either(oneOf(2, 8, 10, 16), defaultArgument)

export function toInteger(args: readonly Value[]): Value {
  const given = positional(args, ['from', 'radix', 'abs'], { radix: DEFAULT })
  const [from, base, abs] = checkArguments('Integer.new', [arg.any, optional(radix), optional(arg.boolean)], given)
  if (from instanceof TimeValue) return signed(integer(from.nanoseconds / second), abs)
  const number = typeof from === 'string' ? readInteger(from, typeof base === 'number' ? base : undefined) : plain(from)
  return signed(number instanceof Float ? truncate(number.value) : (number ?? cannotBe('Integer', from)), abs)
}

export function toFloat(args: readonly Value[]): Value {
  const [from, abs] = checkArguments('Float.new', [arg.any, optional(arg.boolean)], positional(args, ['from', 'abs']))
  // Unlike the other two, Float reads '010' as ten.
  const number =
    typeof from === 'string' ? (/^[-+]?\s*0[0-7]+$/.test(from) ? readInteger(from, 10) : readNumber(from)) : plain(from)
  return signed(new Float(toNumber(number ?? cannotBe('Float', from))), abs)
}

export function toNumeric(args: readonly Value[]): Value {
  const [from, abs] = checkArguments('Numeric.new', [arg.any, optional(arg.boolean)], positional(args, ['from', 'abs']))
  return signed((typeof from === 'string' ? readNumber(from) : plain(from)) ?? cannotBe('Numeric', from), abs)
}

export function toBoolean(args: readonly Value[]): Value {
  const [from] = checkArguments('Boolean.new', [arg.any], args)
  if (isNumeric(from)) return toNumber(from) !== 0
  if (typeof from !== 'string') return cannotBe('Boolean', from)
  if (/^(true|yes|y|false|no|n)$/i.test(from)) return /^[ty]/i.test(from)
  throw problem('bad-conversion', `'${from}' cannot be a Boolean`, undefined, {
    help: 'Use true, yes, y, false, no or n.',
  })
}

export function absolute(number: Numeric): Value {
  return number instanceof Float ? new Float(Math.abs(number.value)) : magnitude(number) < 0 ? negate(number) : number
}

const signed = (number: Numeric, abs: boolean | undefined): Value => (abs ? absolute(number) : number)

function plain(from: Value): Numeric | undefined {
  if (from instanceof TimeValue) return new Float(from.seconds)
  return typeof from === 'boolean' ? Number(from) : isNumeric(from) ? from : undefined
}

function readInteger(text: string, base?: number): Numeric | undefined {
  const [, sign, digits] = /^([-+]?)[ \t]*(\d+|0x[\da-f]+|0b[01]+)$/i.exec(text) ?? []
  if (digits === undefined) return undefined
  const marked = /^0x/i.test(digits) ? 16 : /^0b/i.test(digits) ? 2 : undefined
  const chosen = base ?? marked ?? (digits.startsWith('0') ? 8 : 10)
  return readDigits(marked === chosen ? digits.slice(2) : digits, chosen, sign === '-')
}

function readNumber(text: string): Numeric | undefined {
  const isFloat = /^[-+]?[ \t]*(0|[1-9]\d*)(?=[.e])(\.\d+)?(e-?\d+)?$/i.test(text)
  return isFloat ? new Float(Number(text.replace(/\s/g, ''))) : readInteger(text)
}
