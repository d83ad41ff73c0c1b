import type { Resource } from '../catalog/catalog.ts'
import { logLevels, type LogLevel } from '../diagnostics/log.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import { inspect } from '../values/print.ts'
import type { Value } from '../values/value.ts'
import { holdsDeferred } from './deferred.ts'
import { faultOf, type ReportFault } from './faults.ts'
import type { Conduct, Entry } from './graph.ts'

const periodic = (title: string, period: string, repeat = 1): Resource => ({
  type: 'Schedule',
  title,
  kind: 'compilable_type',
  tags: ['schedule', title],
  exported: false,
  parameters: new Map<string, Value>([
    ['period', period],
    ['repeat', repeat],
  ]),
})

/** The schedules that every catalog may name without declaring them. */
export const builtInSchedules: readonly Resource[] = [
  periodic('puppet', 'hourly', 2),
  ...['hourly', 'daily', 'weekly', 'monthly', 'never'].map((period) => periodic(period, period)),
]

export interface Schedules {
  find(name: string): Entry | undefined
  names(): Iterable<string>
}

function asBoolean(value: Value): boolean | undefined {
  if (value === true || value === 'true') return true
  return value === false || value === 'false' ? false : undefined
}

/** Checks the metaparameters that are the engine's own. A generated resource has its parent's unless it sets them. */
export function readConduct(entry: Entry, schedules: Schedules, report: ReportFault): Conduct {
  const { parameters, applyIf } = entry.resource
  const inherited = entry.parent?.conduct

  function read<T>(name: string, expects: string, parse: (value: Value) => T | undefined, words: () => Iterable<string>): T | undefined {
    const value = parameters.get(name)
    const parsed = value === undefined ? undefined : parse(value)
    if (value === undefined || parsed !== undefined) return parsed
    const help = typeof value === 'string' ? didYouMean(value, words()) : undefined
    report(faultOf(entry, 'invalid-value', `'${name}' expects ${expects}, got ${inspect(value)}`, name, { help }))
    return undefined
  }
  const asLevel = (value: Value): LogLevel | undefined =>
    value === 'verbose' ? 'info' : logLevels.find((level) => level === value)
  const asSchedule = (value: Value): Entry | undefined => (typeof value === 'string' ? schedules.find(value) : undefined)

  if (applyIf !== undefined && typeof applyIf !== 'boolean' && !holdsDeferred(applyIf)) {
    report(faultOf(entry, 'invalid-value', `'apply_if' expects true or false, got ${inspect(applyIf)}`, 'apply_if'))
  }
  // A class or a defined type may have a parameter of its own by one of these names, and never acts on them itself.
  if (entry.isContainer) return {}
  return {
    noop: read('noop', 'true or false', asBoolean, () => ['true', 'false']) ?? inherited?.noop,
    loglevel: read('loglevel', `one of ${logLevels.join(', ')}`, asLevel, () => logLevels) ?? inherited?.loglevel,
    schedule: read('schedule', 'the name of a schedule', asSchedule, schedules.names) ?? inherited?.schedule,
  }
}
