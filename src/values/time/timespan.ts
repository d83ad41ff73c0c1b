import { problem } from '../../diagnostics/diagnostic.ts'
import { checkedWidth } from '../format/directive.ts'
import { second, TimeValue } from './time-value.ts'

/** Nanoseconds in each unit, by its letter in a format. */
export const units = { D: 86_400n * second, H: 3_600n * second, M: 60n * second, S: second, L: 1_000_000n, N: 1n }
type Unit = keyof typeof units

const perLargerUnit = { H: 24n, M: 60n, S: 60n, L: 1000n, N: second }
const usualWidths = { D: 1, H: 2, M: 2, S: 2, L: 3, N: 9 }

interface Field {
  readonly unit: Unit
  readonly flag: string
  readonly width: number
  /** The largest unit of a format takes all that the others leave. */
  readonly isLargest: boolean
}

export class Timespan extends TimeValue {
  readonly kind = 'Timespan'

  /** By the first of the formats that fits. */
  static parse(text: string, formats: readonly string[] = usualFormats): Timespan {
    for (const format of formats) {
      const nanoseconds = read(text.replace(/^-/, ''), partsOf(format))
      if (nanoseconds !== undefined) return new Timespan(text.startsWith('-') ? -nanoseconds : nanoseconds)
    }
    throw problem('bad-conversion', `'${text}' is not a Timespan in the form ${formats.join(' or ')}`)
  }

  format(format: string): string {
    const size = this.nanoseconds < 0n ? -this.nanoseconds : this.nanoseconds
    const text = partsOf(format).map((part) => (typeof part === 'string' ? part : write(size, part)))
    return (this.nanoseconds < 0n ? '-' : '') + text.join('')
  }

  /** Text that reads back as the same span, which `toString` is not: see `write`. */
  exactText(): string {
    const fraction = String((this.nanoseconds < 0n ? -this.nanoseconds : this.nanoseconds) % second).padStart(9, '0')
    return `${this.format('%D-%H:%M:%S')}.${fraction.replace(/(?<!^)0+$/, '')}`
  }

  toString(): string {
    return this.format('%D-%H:%M:%S.%-N')
  }
}

const usualFormats = ['%D-%H:%M:%S', '%H:%M:%S', '%M:%S', '%S']
  .map((format) => `${format}.%-N`)
  .concat('%D-%H:%M:%S', '%H:%M:%S', '%D-%H:%M', '%S')

function partsOf(format: string): (string | Field)[] {
  const tokens = [...format.matchAll(/%([-_0]?)(\d*)(.?)|[^%]+/gs)]
  const largest = Object.keys(units)
    .map((unit) => tokens.findIndex((token) => token[3] === unit))
    .find((at) => at >= 0)
  return tokens.map(([text, flag = '', width, letter], at) => {
    if (letter === undefined || letter === '%') return letter ?? text
    if (!(letter in units))
      throw problem('bad-format', `'${text}' is not a directive for a Timespan: use %D %H %M %S %L %N`)
    const unit = letter as Unit
    return { unit, flag, width: width ? checkedWidth(Number(width)) : usualWidths[unit], isLargest: at === largest }
  })
}

function write(size: bigint, { unit, flag, width, isLargest }: Field): string {
  const isFraction = unit === 'L' || unit === 'N'
  let count = size / units[unit]
  if (!isLargest && unit !== 'D') count %= perLargerUnit[unit]
  if (unit === 'N' && width < 9) count /= 10n ** BigInt(9 - width)
  const digits = String(count)
  if (!isFraction || isLargest) return flag === '-' ? digits : digits.padStart(width, flag === '_' ? ' ' : '0')
  // Puppet drops the leading zeros of a fraction, so that 1.05 seconds print as 1.5. Text must come out the same.
  const short = flag === '-' || flag === '_' ? digits.replace(/(?<!^)0+$/, '') : digits
  return flag === '-' ? short : short.padEnd(width)
}

function read(text: string, parts: readonly (string | Field)[]): bigint | undefined {
  let rest = text
  let total = 0n
  for (const part of parts) {
    if (typeof part === 'string') {
      if (!rest.startsWith(part)) return undefined
      rest = rest.slice(part.length)
      continue
    }
    const { unit, flag, width, isLargest } = part
    const isFraction = unit === 'L' || unit === 'N'
    if (isFraction && isLargest)
      throw problem('bad-format', '%L and %N are fractions, and need a larger unit beside them')
    const match = new RegExp(`^${flag === '_' ? ' *' : ''}(\\d{1,${isLargest ? '' : width}})`).exec(rest)
    if (!match) return undefined
    total += isFraction ? BigInt(match[1]!.padEnd(9, '0').slice(0, 9)) : BigInt(match[1]!) * units[unit]
    rest = rest.slice(match[0].length)
  }
  return rest === '' ? total : undefined
}
