import { problem } from '../../diagnostics/diagnostic.ts'
import { checkedWidth } from '../format/directive.ts'
import { floorDivide } from '../numbers.ts'
import { dayNames, midnight, monthNames, shorthands } from './calendar.ts'
import { second } from './time-value.ts'

const day = 86_400_000

/** Ruby's `strftime`, in UTC or at an offset in seconds. */
export function strftime(nanoseconds: bigint, format: string, offset?: number): string {
  const seconds = floorDivide(nanoseconds, second)
  const date = new Date((Number(seconds) + (offset ?? 0)) * 1000)
  if (Number.isNaN(date.getTime()))
    throw problem('bad-conversion', 'the Timestamp is too far from the present to print')
  return format.replace(
    /%([-0^#_]*)(\d*)(:{0,3})[EO]?(.)/gs,
    (whole, flags: string, digits: string, colons: string, letter: string) => {
      const width = digits ? checkedWidth(Number(digits)) : undefined
      const padding = { _: ' ', 0: '0' }[flags.match(/[_0]/g)?.at(-1) ?? '']
      if (letter === 'z') return offsetText(offset ?? 0, colons.length, width, padding)
      if (colons) return whole
      if (letter === 'L' || letter === 'N') {
        const places = width ?? (letter === 'L' ? 3 : 9)
        return String(nanoseconds - seconds * second)
          .padStart(9, '0')
          .padEnd(places, '0')
          .slice(0, places)
      }
      const number = letter === 's' ? ([Number(seconds), 1] as const) : numberFor(letter, date)
      if (number) {
        const [value, usualWidth, usualPadding = '0'] = number
        if (flags.includes('-')) return String(value)
        const filler = padding ?? usualPadding
        const size = width ?? usualWidth + (value < 0 && 'YG'.includes(letter) ? 1 : 0)
        return value < 0 && filler === '0'
          ? `-${String(-value).padStart(size - 1, '0')}`
          : String(value).padStart(size, filler)
      }
      const shorthand = shorthands[letter]
      let text = shorthand ? strftime(nanoseconds, shorthand, offset) : wordFor(letter, date, offset)
      if (text === undefined) return whole
      if (flags.includes('^')) text = text.toUpperCase()
      if (flags.includes('#') && !shorthand) text = 'pZ'.includes(letter) ? text.toLowerCase() : text.toUpperCase()
      return text === '' || (flags.includes('-') && !shorthand) ? text : text.padStart(width ?? 0, padding)
    },
  )
}

function numberFor(letter: string, date: Date): readonly [value: number, width: number, padding?: string] | undefined {
  const year = date.getUTCFullYear()
  const hour = date.getUTCHours()
  const weekday = date.getUTCDay()
  const daysSinceMonday = (weekday + 6) % 7
  const daysInto = (moment: Date): number =>
    Math.floor((moment.getTime() - midnight(moment.getUTCFullYear(), 1, 1)) / day)
  // An ISO week belongs to the year of its Thursday.
  const thursday = new Date(date.getTime() + (3 - daysSinceMonday) * day)
  const inCentury = (whole: number): number => ((whole % 100) + 100) % 100
  const numbers: Record<string, readonly [number, number, string?]> = {
    Y: [year, 4],
    C: [Math.floor(year / 100), 2],
    y: [inCentury(year), 2],
    m: [date.getUTCMonth() + 1, 2],
    d: [date.getUTCDate(), 2],
    e: [date.getUTCDate(), 2, ' '],
    j: [daysInto(date) + 1, 3],
    H: [hour, 2],
    k: [hour, 2, ' '],
    I: [hour % 12 || 12, 2],
    l: [hour % 12 || 12, 2, ' '],
    M: [date.getUTCMinutes(), 2],
    S: [date.getUTCSeconds(), 2],
    u: [daysSinceMonday + 1, 1],
    w: [weekday, 1],
    G: [thursday.getUTCFullYear(), 4],
    g: [inCentury(thursday.getUTCFullYear()), 2],
    V: [Math.floor(daysInto(thursday) / 7) + 1, 2],
    U: [Math.floor((daysInto(date) + 7 - weekday) / 7), 2],
    W: [Math.floor((daysInto(date) + 7 - daysSinceMonday) / 7), 2],
  }
  return numbers[letter]
}

function wordFor(letter: string, date: Date, offset: number | undefined): string | undefined {
  const month = monthNames[date.getUTCMonth()]!
  const weekday = dayNames[date.getUTCDay()]!
  const half = date.getUTCHours() < 12 ? 'am' : 'pm'
  const words: Record<string, string> = {
    A: weekday,
    a: weekday.slice(0, 3),
    B: month,
    b: month.slice(0, 3),
    h: month.slice(0, 3),
    P: half,
    p: half.toUpperCase(),
    Z: offset === undefined ? 'UTC' : '',
    n: '\n',
    t: '\t',
    '%': '%',
  }
  return words[letter]
}

function offsetText(offset: number, colons: number, width = 0, padding = '0'): string {
  const size = Math.abs(offset)
  const [minutes, seconds] = [Math.floor(size / 60) % 60, size % 60].map((part) => String(part).padStart(2, '0'))
  const shortest = size % 60 !== 0 ? `:${minutes}:${seconds}` : size % 3600 !== 0 ? `:${minutes}` : ''
  const tail = [minutes!, `:${minutes}`, `:${minutes}:${seconds}`, shortest][colons]!
  const sign = offset < 0 ? '-' : '+'
  const hours = String(Math.floor(size / 3600))
  const room = Math.max(3, width - tail.length)
  return (padding === ' ' ? (sign + hours).padStart(room) : sign + hours.padStart(room - 1, '0')) + tail
}
