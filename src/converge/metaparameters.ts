import { logLevels, type LogLevel } from '../diagnostics/log.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import { builtInSchedule } from '../resources/schedule/schedule.ts'
import { inspect } from '../values/print.ts'
import type { Value } from '../values/value.ts'
import type { CatalogIndex } from './catalog-index.ts'
import { holdsDeferred } from './deferred.ts'
import { faultOf, type ReportFault } from './faults.ts'
import type { Conduct, Entry } from './graph.ts'

const builtInSchedules = ['puppet', 'hourly', 'daily', 'weekly', 'monthly', 'never']

function asBoolean(value: Value): boolean | undefined {
  if (value === true || value === 'true') return true
  return value === false || value === 'false' ? false : undefined
}

/** Checks the metaparameters that are the engine's own. A generated resource has its parent's unless it sets them. */
export function readConduct(entry: Entry, index: CatalogIndex, report: ReportFault): Conduct {
  const { parameters, applyIf } = entry.resource
  const inherited = entry.parent?.conduct
  const unset = !parameters.has('noop') && !parameters.has('loglevel') && !parameters.has('schedule')
  if (unset && applyIf === undefined) return inherited ?? entry.conduct

  function read<T>(
    name: string,
    expects: string,
    parse: (value: Value) => T | undefined,
    words: () => Iterable<string>,
  ): T | undefined {
    const value = parameters.get(name)
    const parsed = value === undefined ? undefined : parse(value)
    if (value === undefined || parsed !== undefined) return parsed
    const help = typeof value === 'string' ? didYouMean(value, words()) : undefined
    report(faultOf(entry, 'invalid-value', `'${name}' expects ${expects}, got ${inspect(value)}`, name, { help }))
    return undefined
  }
  const asLevel = (value: Value): LogLevel | undefined =>
    value === 'verbose' ? 'info' : logLevels.find((level) => level === value)
  const schedules = (): string[] => [...index.ofType('Schedule').map(({ title }) => title), ...builtInSchedules]
  const asSchedule = (value: Value): Conduct['schedule'] => {
    if (typeof value !== 'string') return undefined
    const declared = index.entry('Schedule', value)
    return declared ? (now, last) => declared.managed?.allows?.(now, last) === true : builtInSchedule(value)
  }

  if (applyIf !== undefined && typeof applyIf !== 'boolean' && !holdsDeferred(applyIf)) {
    report(faultOf(entry, 'invalid-value', `'apply_if' expects true or false, got ${inspect(applyIf)}`, 'apply_if'))
  }
  return {
    noop: read('noop', 'true or false', asBoolean, () => ['true', 'false']) ?? inherited?.noop,
    loglevel: read('loglevel', `one of ${logLevels.join(', ')}`, asLevel, () => logLevels) ?? inherited?.loglevel,
    // A container has no schedule, so a class may have a parameter of its own by this name.
    schedule: entry.isContainer
      ? undefined
      : (read('schedule', 'the name of a schedule', asSchedule, schedules) ?? inherited?.schedule),
  }
}
