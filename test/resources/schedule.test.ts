import assert from 'node:assert/strict'
import { test } from 'node:test'
import { resourceOf, sandbox } from './support.ts'

// 6 January 2024 was a Saturday.
const at = (time) => time && new Date(`2024-01-${time}`)

const cases = [
  [{ range: '2 - 4' }, '06T04:00:00', undefined, true],
  [{ range: '2 - 4' }, '06T04:00:01', undefined, false],
  [{ range: ['1 - 2', '12:30 - 13'] }, '06T12:45', undefined, true],
  [{ range: '22:00 - 04:00', weekday: 'Saturday' }, '06T23:00', undefined, true],
  [{ range: '22:00 - 04:00', weekday: 'Sat' }, '07T02:00', undefined, true],
  [{ range: '22:00 - 04:00', weekday: 6 }, '06T02:00', undefined, false],
  [{ period: 'never' }, '06T02:00', undefined, false],
  [{ period: 'daily' }, '07T01:00', '06T23:00', false],
  [{ period: 'daily', periodmatch: 'number' }, '07T01:00', '06T23:00', true],
  [{ period: 'hourly', periodmatch: 'number' }, '07T01:10', '06T01:20', true],
  [{ period: 'weekly', periodmatch: 'number' }, '06T01:00', '01T01:00', false],
  [{ period: 'hourly', repeat: 6 }, '06T01:10', '06T01:00', true],
]

for (const [attributes, now, last, want] of cases) {
  test(`${JSON.stringify(attributes)} at ${now}, last at ${last}`, (t) => {
    const [schedule] = sandbox(t)
      .drivers()('schedule')
      .prepare([resourceOf(['schedule', 's', attributes])], {}, assert.fail)
    assert.equal(schedule.allows(at(now), at(last)), want)
  })
}
