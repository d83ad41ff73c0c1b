// One run of the agent: a fresh set if a valid one can be had, or else the last good one, and then the report.
import { randomUUID } from 'node:crypto'
import { Apply } from '../apply/apply.ts'
import { writeReportFiles } from '../apply/report-files.ts'
import { emptyReport, recordFaults, recordPhases, runPlan, validPlan } from '../apply/run-catalog.ts'
import { reportJson } from '../catalog/report-shapes.ts'
import type { Delivery, Report } from '../catalog/report.ts'
import { error, faultsOf, Problem, type Diagnostic } from '../diagnostics/diagnostic.ts'
import { pause } from '../host/pause.ts'
import type { Address } from '../host/proxy.ts'
import { takeRunLock } from '../host/run-lock.ts'
import { Unreachable } from './connection.ts'
import { ContentCache } from './content-cache.ts'
import { overtime, type Context } from './context.ts'
import { Unsigned } from './enrolment.ts'
import { catalogSource, CompileFailed, Fetch, siteOf, type Fetching, type Loaded } from './fetch.ts'
import { defaultEnvironment, FileServer } from './file-server.ts'
import { LastGood, type CatalogSet } from './last-good.ts'
import { sendBackups } from './remote-bucket.ts'
import { ReportQueue } from './report-queue.ts'
import { SetFiles } from './served-files.ts'
import { listedServers, Servers } from './servers.ts'
import { saveStatus } from './status.ts'

const ageOf = ({ fetched }: CatalogSet): number => Math.max(0, Math.round((Date.now() - fetched) / 1000))

class AgentRun {
  private readonly fetching: Fetching
  private readonly lastGood: LastGood
  private readonly addresses: readonly Address[]
  /** The server that has answered, if any has. */
  private server: Address | undefined
  private fresh: CatalogSet | undefined
  private problem: Delivery['problem'] = null
  /** Why there is no fresh catalog, and then why there is no other. */
  private readonly faults: Diagnostic[] = []

  constructor(private readonly context: Context) {
    const { settings, log, certname } = context
    const cache = new ContentCache(`${settings.get('statedir')}/agent`, log)
    this.addresses = listedServers(settings)
    this.lastGood = new LastGood(cache, certname, log)
    const [servers, previous] = [new Servers(context), this.lastGood.set]
    this.fetching = { ...context, servers, cache, previous, transaction: randomUUID(), phases: {} }
  }

  async run(): Promise<Report> {
    const { settings, signal } = this.context
    const { servers, cache } = this.fetching
    try {
      let report: Report | undefined
      if (settings.get('use_cached_catalog') && this.lastGood.set && !this.objectionTo(this.lastGood.set)) {
        this.server = this.addresses[0]
        report = await this.applyLastGood()
      }
      report ??= await this.applyFresh()
      if (!report && !signal.aborted && settings.get('usecacheonfailure')) report = await this.applyLastGood()
      // An agent that is stopped before it has a catalog has learnt nothing that monitoring should hear of.
      if (!report && signal.aborted && signal.reason !== overtime) return this.nothingApplied()
      report ??= this.nothingApplied()
      await this.publish(report)
      return report
    } finally {
      servers.close()
      cache.close()
      if (this.fresh || this.lastGood.set) this.lastGood.clearAway(this.fresh)
    }
  }

  private async applyFresh(): Promise<Report | undefined> {
    const loaded = await this.fetch()
    if (!loaded) return undefined
    const { set } = loaded
    this.fresh = set
    const report = await this.applyIfValid(loaded, 'fresh', async () => {
      if (!this.context.settings.get('noop') && !this.isVisiting(set.environment)) await this.lastGood.replace(set)
    })
    if (!report) this.problem = 'invalid'
    return report
  }

  private async fetch(): Promise<Loaded | undefined> {
    const { log, signal } = this.context
    for (const address of this.addresses) {
      let enrolled = false
      try {
        return await this.fetching.servers.session(address, (connection) => {
          enrolled = true
          this.server = address
          return new Fetch(connection, this.fetching).fresh()
        })
      } catch (thrown) {
        const isAbsent = thrown instanceof Unreachable || !enrolled || signal.aborted
        if (isAbsent) this.server = undefined
        if (thrown instanceof Unreachable && address !== this.addresses.at(-1)) {
          log.report({ ...thrown.diagnostics[0]!, severity: 'warning' })
          continue
        }
        this.problem = isAbsent ? 'unreachable' : thrown instanceof CompileFailed ? 'compile_failed' : 'invalid'
        // Not even a fault of our own, over a reply that nobody foresaw, may keep the last good set from running.
        this.fail(faultsOf(thrown))
        break
      }
    }
    return undefined
  }

  private async applyLastGood(): Promise<Report | undefined> {
    const { set } = this.lastGood
    const objection = set && this.objectionTo(set)
    if (objection) this.fail([error('cache-refused', `The last good set is not applied: ${objection}`)])
    if (!set || objection) return undefined
    let apply: Apply | undefined
    let loaded: Loaded
    try {
      apply = new Apply(await siteOf(set.environment, set.plugins, this.fetching))
      loaded = { set, apply, catalog: apply.catalog(catalogSource(set.catalog)), files: this.filesOf(set) }
    } catch (thrown) {
      apply?.close()
      if (!(thrown instanceof Problem)) throw thrown
      this.fail(thrown.diagnostics)
      return undefined
    }
    this.context.log.say('notice', `Using the last good catalog, of ${new Date(set.fetched).toISOString()}`)
    return this.applyIfValid(loaded, 'cached')
  }

  /** What the cache lacks may still come from a server, since only bytes with the set's own hash are taken. */
  private filesOf({ environment, codeId }: CatalogSet): FileServer | undefined {
    const { servers } = this.fetching
    return this.server && new FileServer(servers, servers.to(this.server), environment, codeId)
  }

  private async applyIfValid(
    loaded: Loaded,
    source: 'fresh' | 'cached',
    accept?: () => Promise<void>,
  ): Promise<Report | undefined> {
    const { set, apply, catalog, files } = loaded
    const { settings, log, signal } = this.context
    try {
      const began = performance.now()
      const options = { ...apply.options(new SetFiles(set.sources, this.fetching.cache, files)), signal }
      const report = emptyReport({ ...catalog, name: this.nodeName(), codeId: set.codeId }, settings.get('noop'))
      const plan = await validPlan(catalog, report, options)
      if (!plan) {
        this.faults.push(...report.errors)
        return undefined
      }
      await accept?.()
      log.say('info', `Applying configuration version '${catalog.version}' of the environment '${set.environment}'`)
      this.explain(report, source, ageOf(set))
      apply.writeSummary(catalog)
      await runPlan(plan, report, options)
      recordPhases(report, began, this.fetching.phases)
      return report
    } finally {
      apply.close()
    }
  }

  private nothingApplied(): Report {
    const { settings } = this.context
    const environment = this.fresh?.environment ?? settings.get('environment')
    const report = emptyReport(
      { name: this.nodeName(), environment, version: '', uuid: '', codeId: null },
      settings.get('noop'),
    )
    recordFaults(report, this.faults.splice(0))
    this.explain(report, 'none', null)
    recordPhases(report, performance.now(), this.fetching.phases)
    return report
  }

  /** The faults on the way to a catalog are told, but do not fail a run of the last good one. */
  private explain(report: Report, source: Delivery['source'], ageSeconds: number | null): void {
    const before = emptyReport({ name: '', environment: '', ...report.catalog }, false)
    recordFaults(before, this.faults)
    report.logs.unshift(...before.logs)
    const { transaction } = this.fetching
    const askedEnvironment = this.context.settings.get('environment')
    report.delivery = {
      source,
      problem: this.problem,
      ageSeconds,
      errors: before.errors,
      transaction,
      askedEnvironment,
    }
  }

  private async publish(report: Report): Promise<void> {
    const { settings, log, signal } = this.context
    const { servers, cache, transaction } = this.fetching
    writeReportFiles(
      report,
      { lastRunFile: settings.get('lastrunfile'), lastRunReport: settings.get('lastrunreport') },
      log,
    )
    saveStatus(report, settings, log)
    const server = signal.aborted ? undefined : this.server
    if (server) await sendBackups(cache.folder, servers, server, report.environment, log)
    if (!settings.get('report')) return
    const connect = server && (() => servers.to(servers.addressFor('report', server)))
    await new ReportQueue(cache.folder, log).deliver(reportJson(report, transaction), connect)
  }

  private objectionTo(set: CatalogSet): string | undefined {
    const { settings } = this.context
    const asked = settings.get('environment')
    if (this.isVisiting(asked) || (settings.get('strict_environment_mode') && set.environment !== asked))
      return `it is of the environment '${set.environment}', not '${asked}'`
    if (ageOf(set) > settings.get('cache_max_age'))
      return `it is ${ageOf(set)} seconds old, which is beyond cache_max_age`
    return undefined
  }

  /** Whether only this run's `--environment` puts the node in an environment. */
  private isVisiting(environment: string): boolean {
    const { settings } = this.context
    const usual = this.lastGood.set?.environment
    const isAsked = settings.isOnCommandLine('environment') && environment === settings.get('environment')
    return isAsked && environment !== usual && environment !== (settings.inConfig('environment') ?? defaultEnvironment)
  }

  private nodeName(): string {
    return this.context.settings.get('node_name_value') || this.context.certname
  }

  private fail(faults: readonly Diagnostic[]): void {
    for (const fault of faults) this.context.log.report(fault)
    this.faults.push(...faults)
  }
}

async function withLock<T>({ settings, log, signal }: Context, work: () => Promise<T>): Promise<T> {
  const waits = { waitForLock: settings.get('waitforlock'), maxWaitForLock: settings.get('maxwaitforlock') }
  const release = await takeRunLock(settings.get('statedir'), { log, signal, ...waits })
  return work().finally(release)
}

/** The lock is free between attempts, so that a node that waits can still `apply`. The run that follows tells of any fault. */
async function waitForCertificate(context: Context): Promise<void> {
  const { settings, log, signal } = context
  const [servers, addresses] = [new Servers(context), listedServers(settings)]
  const deadline = performance.now() + settings.get('maxwaitforcert') * 1000
  for (let attempt = 0; !servers.isEnrolled() && !signal.aborted; attempt++) {
    const wait = Math.min(settings.get('waitforcert'), (deadline - performance.now()) / 1000)
    if (wait <= 0) return
    try {
      await withLock(context, () => servers.session(addresses[attempt % addresses.length]!, async () => {}))
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown
      if (!(thrown instanceof Unsigned || thrown instanceof Unreachable)) return
      if (thrown instanceof Unreachable && (attempt + 1) % addresses.length > 0) continue
      log.say('notice', `${thrown.message}. Trying again in ${Math.ceil(wait)} seconds`)
      await pause(wait, signal)
    } finally {
      servers.close()
    }
  }
}

/** Throws only where no run could begin: for a bad setting, or while another run holds the lock. */
export async function runAgent(context: Context): Promise<Report> {
  await waitForCertificate(context)
  return withLock(context, async () => new AgentRun(context).run())
}
