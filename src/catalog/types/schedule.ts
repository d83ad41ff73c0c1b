import { defaulted, namevar, optional, resourceType, type WantedOf } from './declaration.ts'
import { listOf, mapped, oneOf, refused, text, wholeNumber } from './kinds.ts'

/** In seconds since midnight, both ends included. One that crosses midnight has `from` above `to`. */
export interface TimeRange {
  readonly from: number
  readonly to: number
}

function secondOfDay(time: string): number | undefined {
  if (!/^\d\d?(:\d\d?){0,2}$/.test(time)) return undefined
  const [hour = 0, minute = 0, second = 0] = time.split(':').map(Number)
  return hour < 24 && minute < 60 && second < 60 ? hour * 3600 + minute * 60 + second : undefined
}

const range = mapped(
  text,
  (written) => {
    const [from, to, ...rest] = written
      .trim()
      .split(/\s*-\s*/)
      .map(secondOfDay)
    return from === undefined || to === undefined || rest.length > 0 ? refused : ({ from, to } satisfies TimeRange)
  },
  'two times of day such as `2 - 4` or `22:30 - 04:00`',
)

const dayNames = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday']
const weekday = mapped(
  text,
  (written) => {
    const word = written.toLowerCase()
    const day = dayNames.findIndex((name, n) => word === String(n) || (word.length >= 3 && name.startsWith(word)))
    return day < 0 ? refused : day
  },
  'a day such as `Tuesday`, `Tue` or 2 (Sunday is 0)',
)

export const scheduleType = resourceType({
  name: 'schedule',
  doc: `Limits when the resources that name it may run.

A schedule only ever holds a resource back: it starts no run. The schedules \`hourly\`, \`daily\`, \`weekly\`, \`monthly\`,
\`never\` and \`puppet\` (twice an hour) exist without being declared. Times are local.`,
  example: `schedule { 'nightly':\n  range  => '2 - 4',\n  period => daily,\n}`,
  keys: ['name'],
  attributes: {
    name: namevar(text, 'What the `schedule` metaparameter calls it.'),
    range: optional(listOf(range), 'The times of day at which resources may run. A range may cross midnight.'),
    weekday: optional(
      listOf(weekday),
      'The days on which they may run. A range counts for the day on which it starts.',
    ),
    period: optional(oneOf(['hourly', 'daily', 'weekly', 'monthly', 'never']), 'How often they may run.'),
    repeat: defaulted(wholeNumber(1), 1, 'How many times they may run in each period.'),
    periodmatch: defaulted(
      oneOf(['distance', 'number']),
      'distance',
      'Whether a whole period must have passed since the last run, or only a new hour, day, week or month begun.',
    ),
  },
  check({ repeat, periodmatch }) {
    if (repeat === 1 || periodmatch === 'distance') return undefined
    return { code: 'conflicting-attributes', attribute: 'repeat', message: "'repeat' needs periodmatch => distance" }
  },
})

export type WantedSchedule = WantedOf<typeof scheduleType>
