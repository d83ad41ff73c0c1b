import { problem } from '../../diagnostics/diagnostic.ts'
import { dayNames, midnight, monthNames, shorthands, zoneOffset } from './calendar.ts'
import { second } from './time-value.ts'

type Field = 'year' | 'month' | 'day' | 'hour' | 'minute' | 'second' | 'nanosecond' | 'half' | 'offset' | 'ignored'

const twoDigits = /^(?: \d|\d\d?)/
/** Each numeric directive: the field that it sets, its digits and its bounds. */
const numbers: Readonly<Record<string, readonly [Field, RegExp, min: number, max: number]>> = {
  Y: ['year', /^[-+]?\d+/, -270_000, 270_000],
  y: ['year', /^\d\d?/, 0, 99],
  m: ['month', /^\d\d?/, 1, 12],
  d: ['day', twoDigits, 1, 31],
  e: ['day', twoDigits, 1, 31],
  H: ['hour', twoDigits, 0, 24],
  k: ['hour', twoDigits, 0, 24],
  I: ['hour', twoDigits, 1, 12],
  l: ['hour', twoDigits, 1, 12],
  M: ['minute', /^\d\d?/, 0, 59],
  S: ['second', /^\d\d?/, 0, 60],
  // Puppet reads these and builds the time without them.
  j: ['ignored', /^\d{1,3}/, 1, 366],
  u: ['ignored', /^\d/, 1, 7],
  w: ['ignored', /^\d/, 0, 6],
  U: ['ignored', twoDigits, 0, 53],
  W: ['ignored', twoDigits, 0, 53],
  V: ['ignored', twoDigits, 1, 53],
}

/** Nanoseconds since the epoch, or undefined where the text does not fit the format. */
export function strptime(text: string, format: string, offset: number | undefined): bigint | undefined {
  const fields: Partial<Record<Field, number>> = {}
  const expanded = format.replace(
    /%[-0^#_]?(.)/gs,
    (_, letter: string) => shorthands[letter]?.replace('^', '') ?? `%${letter}`,
  )
  const tokens = expanded.match(/%:{0,3}.|./gs) ?? []
  let rest = text
  for (const [at, token] of tokens.entries()) {
    const taken = readToken(rest, token, /^(%[a-zA-Z](?<![aAbBhpPzZnt])|\d)/.test(tokens[at + 1] ?? ''), fields)
    if (taken === undefined) return undefined
    rest = rest.slice(taken.length)
  }
  if (rest !== '') return undefined
  if (fields.year === undefined) throw problem('bad-format', `the format '${format}' gives no year`)
  if (fields.offset !== undefined && offset !== undefined) {
    throw problem('bad-format', `the format '${format}' reads a time zone, so none can be given beside it`)
  }
  const { year, month = 1, day = 1, hour = 0, minute = 0, half } = fields
  const hours = half === undefined ? hour : (hour % 12) + half
  const clock = hours * 3600 + minute * 60 + (fields.second ?? 0) - (fields.offset ?? offset ?? 0)
  return BigInt(midnight(year, month, day) / 1000 + clock) * second + BigInt(fields.nanosecond ?? 0)
}

/** The text that one token of a format takes. */
function readToken(
  rest: string,
  token: string,
  beforeNumber: boolean,
  fields: Partial<Record<Field, number>>,
): string | undefined {
  if (/^(\s|%[nt])$/.test(token)) return /^\s*/.exec(rest)![0]
  const letter = token.at(-1)!
  if (token.length === 1 || letter === '%') return rest.startsWith(letter) ? letter : undefined
  const number = numbers[letter]
  if (number) {
    const [field, digits, min, max] = number
    const taken = (letter === 'Y' && beforeNumber ? /^[-+]?\d{1,4}/ : digits).exec(rest)?.[0]
    const value = Number(taken)
    fields[field] = letter === 'y' ? value + (value < 69 ? 2000 : 1900) : value
    return value >= min && value <= max ? taken : undefined
  }
  if ('aAbBh'.includes(letter)) {
    const names = 'aA'.includes(letter) ? dayNames : monthNames
    const taken = new RegExp(`^(?:${[...names, ...names.map((name) => name.slice(0, 3))].join('|')})`, 'i').exec(
      rest,
    )?.[0]
    if (taken && names === monthNames)
      fields.month = names.findIndex((name) => name.toLowerCase().startsWith(taken.toLowerCase())) + 1
    return taken
  }
  let taken: string | undefined
  if ('LN'.includes(letter) && (taken = /^\d+/.exec(rest)?.[0]))
    fields.nanosecond = Number(taken.padEnd(9, '0').slice(0, 9))
  if ('pP'.includes(letter) && (taken = /^[ap](?:m|\.m\.)/i.exec(rest)?.[0])) fields.half = /^p/i.test(taken) ? 12 : 0
  if ('zZ'.includes(letter) && (taken = /^(?:(?:gmt|utc?)?[-+][\d:]+|[a-z]+)/i.exec(rest)?.[0]))
    fields.offset = zoneOffset(taken)
  return taken
}
