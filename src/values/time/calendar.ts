import { problem } from '../../diagnostics/diagnostic.ts'

export const monthNames = 'January February March April May June July August September October November December'.split(
  ' ',
)
export const dayNames = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ')

/** The directives that are short for others. */
export const shorthands: Readonly<Record<string, string>> = {
  c: '%a %b %e %H:%M:%S %Y',
  D: '%m/%d/%y',
  F: '%Y-%m-%d',
  r: '%I:%M:%S %p',
  R: '%H:%M',
  T: '%H:%M:%S',
  v: '%e-%^b-%Y',
  x: '%m/%d/%y',
  X: '%H:%M:%S',
}

/** Hours east of UTC, and the abbreviations that stand for each. Single letters are the military zones. */
const abbreviations: readonly (readonly [number, string])[] = [
  [-12, 'y idlw'],
  [-11, 'x nt'],
  [-10, 'w hst hast'],
  [-9, 'v akst hdt hadt yst'],
  [-8, 'u pst akdt ydt'],
  [-7, 't mst pdt'],
  [-6, 's cst mdt'],
  [-5, 'r est cdt'],
  [-4, 'q ast edt clt'],
  [-3.5, 'nst'],
  [-3, 'p adt art brt clst'],
  [-2.5, 'ndt'],
  [-2, 'o brst'],
  [-1, 'n'],
  [0, 'z ut utc gmt wet'],
  [1, 'a bst cet met mez wat west'],
  [2, 'b cat cest eet mest mesz sast'],
  [3, 'c eat eest msk'],
  [4, 'd gst msd'],
  [5, 'e pkt'],
  [5.5, 'ist'],
  [6, 'f'],
  [7, 'g ict wib'],
  [8, 'h awst hkt sgt pht'],
  [9, 'i jst kst'],
  [9.5, 'acst'],
  [10, 'k aest'],
  [10.5, 'acdt'],
  [11, 'l aedt'],
  [12, 'm nzst nzt idle'],
  [13, 'nzdt'],
]

/** Seconds east of UTC. Like Puppet, it knows offsets and abbreviations, and no names such as Europe/Paris. */
export function zoneOffset(zone: string): number {
  if (zone === 'current') return 0 - new Date().getTimezoneOffset() * 60
  const match = /^(?:gmt|utc?)?([-+])(\d\d?)(?::?(\d\d))?(?::?(\d\d))?$/i.exec(zone)
  if (match) {
    const [, sign, hours, minutes = 0, seconds = 0] = match
    const size = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)
    if (size < 86_400) return sign === '-' ? 0 - size : size
  }
  const known = abbreviations.find(([, names]) => names.split(' ').includes(zone.toLowerCase()))
  if (known) return known[0] * 3600
  const help = "Give an offset such as '+02:00', an abbreviation such as 'CET', or 'current'."
  throw problem('bad-timezone', `'${zone}' is not a time zone`, undefined, { help })
}

/** Milliseconds since the epoch. Unlike `Date.UTC`, it takes the year 20 as written. */
export function midnight(year: number, month: number, day: number): number {
  return new Date(0).setUTCFullYear(year, month - 1, day)
}
