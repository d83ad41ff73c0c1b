// A whole run of one catalog: the lock, validation, the hooks, converging, and the report.
import type { Catalog } from '../catalog/catalog.ts'
import type { Report } from '../catalog/report.ts'
import { drawGraphs } from '../converge/dot.ts'
import { diagnosticsOf } from '../converge/faults.ts'
import { planRun, type Plan, type PlanOptions } from '../converge/plan.ts'
import { converge, type RunOptions } from '../converge/run.ts'
import { error, Problem, type Diagnostic } from '../diagnostics/diagnostic.ts'
import type { Log } from '../diagnostics/log.ts'
import { masked } from '../diagnostics/mask.ts'
import { locate } from '../diagnostics/source.ts'
import { secondsSince } from '../host/pause.ts'
import { run, shell } from '../host/process.ts'
import { takeRunLock, type LockOptions } from '../host/run-lock.ts'
import { describeEnding } from '../host/tools.ts'
import { StoredCheckTimes } from './check-times.ts'
import { OwedRefreshes } from './owed-refreshes.ts'
import { writeReportFiles, type ReportPaths } from './report-files.ts'
import { saveState } from './state-file.ts'

export interface RunCatalogOptions
  extends PlanOptions, Omit<RunOptions, 'ledger' | 'checkTimes'>, Omit<LockOptions, 'log'>, ReportPaths {
  /** Holds the lock and what one run leaves for the next. Without it a run takes no lock and remembers nothing. */
  readonly statedir?: string | undefined
  /** Where the graphs go, if they are wanted. */
  readonly graphdir?: string | undefined
  readonly prerunCommand?: string | undefined
  readonly postrunCommand?: string | undefined
  /** Seconds spent before the run, under Puppet's names: `config_retrieval`, for one. */
  readonly phases?: Readonly<Record<string, number>> | undefined
}

type Subject = Pick<Catalog, 'name' | 'environment' | 'version' | 'uuid' | 'codeId'>

export function emptyReport({ name, environment, version, uuid, codeId }: Subject, noop: boolean): Report {
  return {
    host: name,
    environment,
    catalog: { version, uuid, codeId },
    time: Date.now(),
    noop,
    completed: false,
    errors: [],
    resources: [],
    logs: [],
    phases: {},
    inventory: new Map(),
  }
}

/** Puts faults of the run as a whole into its report. */
export function recordFaults(report: Report, faults: readonly Diagnostic[]): void {
  for (const { code, severity, message, at: place } of faults) {
    const at = place && locate(place)
    if (severity === 'error') report.errors.push(error(code, message, at))
    const level = severity === 'error' ? 'err' : 'warning'
    report.logs.push({ level, message, source: 'Puppet', tags: [], time: Date.now(), at })
  }
}

function reportFaults(report: Report, log: Log, faults: readonly Diagnostic[]): void {
  for (const fault of faults) log.report(fault)
  recordFaults(report, faults)
}

async function reporting<T>(report: Report, log: Log, work: () => Promise<T>): Promise<T | undefined> {
  try {
    return await work()
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown
    reportFaults(report, log, thrown.diagnostics)
    return undefined
  }
}

async function runHook(setting: string, command: string | undefined, report: Report, log: Log): Promise<boolean> {
  if (!command) return true
  const result = await run(shell(command))
  if (result.status === 0) return true
  const said = result.output.trim()
  const message = `The ${setting} '${command}' ${describeEnding(result)}${said && `:\n${said}`}`
  reportFaults(report, log, [error('hook-failed', message)])
  return false
}

async function convergeWithState(plan: Plan, report: Report, options: RunCatalogOptions): Promise<void> {
  const { statedir, log } = options
  const ledger = statedir === undefined ? undefined : new OwedRefreshes(`${statedir}/owed_refreshes.jsonl`, log)
  const checkTimes = statedir === undefined ? undefined : new StoredCheckTimes(`${statedir}/check_times.jsonl`, log)
  const began = performance.now()
  try {
    await converge(plan, report, { ...options, ledger, checkTimes })
  } finally {
    report.phases['transaction_evaluation'] = secondsSince(began)
    ledger?.close()
    checkTimes?.close()
  }
  if (report.completed) return
  const left = report.resources.filter(({ skipped }) => skipped === 'interrupted').length
  const message = `The run was interrupted, with ${left} of ${report.resources.length} resources left`
  reportFaults(report, log, [error('interrupted', message)])
}

async function finishDrivers(plan: Plan, report: Report, log: Log): Promise<void> {
  for (const driver of plan.usedDrivers()) {
    try {
      await driver.finish?.()
    } catch (thrown) {
      reportFaults(report, log, diagnosticsOf(thrown))
    }
  }
}

/** Undefined for a catalog with faults, which are then logged and in the report. Nothing on the machine is changed. */
export async function validPlan(
  catalog: Catalog,
  report: Report,
  options: RunCatalogOptions,
): Promise<Plan | undefined> {
  const { log, graphdir, mask } = options
  const plan = await reporting(report, log, () => planRun(catalog, options))
  if (!plan) return undefined
  if (graphdir !== undefined) {
    for (const [name, text] of Object.entries(drawGraphs(plan)))
      saveState(log, `${graphdir}/${name}`, mask?.(text) ?? text)
  }
  reportFaults(report, log, mask ? plan.faults.map((fault) => masked(fault, mask)) : plan.faults)
  return report.errors.length > 0 ? undefined : plan
}

/** The caller holds the run lock. */
export async function runPlan(plan: Plan, report: Report, options: RunCatalogOptions): Promise<void> {
  const { log } = options
  try {
    if (await runHook('prerun_command', options.prerunCommand, report, log))
      await reporting(report, log, () => convergeWithState(plan, report, options))
  } finally {
    await finishDrivers(plan, report, log)
    await runHook('postrun_command', options.postrunCommand, report, log)
  }
}

/** `before` are the phases that came before `began`. */
export function recordPhases(report: Report, began: number, before: Readonly<Record<string, number>> = {}): void {
  const took = secondsSince(began)
  const total = Object.values(before).reduce((sum, seconds) => sum + seconds, took)
  Object.assign(report.phases, before, { catalog_application: took, total })
}

/** Whatever is wrong with the catalog or the machine is logged and is in the report; it is not thrown. */
export async function runCatalog(catalog: Catalog, options: RunCatalogOptions): Promise<Report> {
  const { log, statedir } = options
  const report = emptyReport(catalog, options.noop === true)
  const began = performance.now()
  const release = statedir === undefined ? () => {} : await reporting(report, log, () => takeRunLock(statedir, options))
  try {
    const plan = release && (await validPlan(catalog, report, options))
    if (plan) await runPlan(plan, report, options)
    recordPhases(report, began, options.phases)
    // The files belong to whoever holds the lock.
    if (release) writeReportFiles(report, options, log)
    return report
  } finally {
    release?.()
  }
}
