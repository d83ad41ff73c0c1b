// Gives each resource of a plan its one turn, and decides what a failure means for the rest.
import type { Report, SkipReason } from '../catalog/report.ts'
import { coreTypeNames } from '../catalog/types/index.ts'
import { error, problem, warning, type Diagnostic } from '../diagnostics/diagnostic.ts'
import { unmasked, type Mask } from '../diagnostics/mask.ts'
import { secondsSince } from '../host/pause.ts'
import { ReadsUnknown, type ManagedResource } from '../resources/contract.ts'
import { inspect } from '../values/print.ts'
import { answerSignals } from './answer-signals.ts'
import type { CatalogIndex } from './catalog-index.ts'
import { resolveDeferred, type Resolver } from './deferred.ts'
import { diagnosticsOf, marksOf } from './faults.ts'
import type { Entry, Step } from './graph.ts'
import { parseProbeOutput } from './module-protocol.ts'
import type { Plan } from './plan.ts'
import { dataFileReader, ProbeValues, Unpublished } from './probe-values.ts'
import { Readiness } from './readiness.ts'
import { Recorder, type RunLog } from './recorder.ts'
import { mergeCauses, Refreshes, silence, type RefreshLedger } from './refreshes.ts'
import { Selection, type SelectionOptions } from './selection.ts'
import { Stoppages } from './stoppages.ts'
import { Traversal } from './traversal.ts'
import { Visit, type Surroundings } from './visit.ts'

export interface RunOptions extends SelectionOptions {
  readonly log: RunLog
  readonly noop?: boolean | undefined
  readonly showDiff?: boolean | undefined
  /** Hides secrets that are plain strings in the catalog, such as decrypted eyaml. */
  readonly mask?: Mask | undefined
  readonly ledger?: RefreshLedger | undefined
  /** Called once, before the first change that may run a program, and so may change anything on the machine. */
  readonly beforeFirstProgram?: (() => void) | undefined
  /** Once it is aborted, the current resource is finished and no other is begun. */
  readonly signal?: AbortSignal | undefined
}

/** Signal handlers run only between turns of the event loop, which a run of synchronous resources never reaches. */
const millisecondsBetweenYields = 5
const yieldToSignals = (): Promise<void> => new Promise((resolve) => setImmediate(() => setImmediate(resolve)))

const typesWithoutPrograms = new Set(['File', 'Notify', 'Tidy'])

class Run implements Surroundings {
  readonly recorder: Recorder
  readonly showDiff: boolean
  private readonly traversal: Traversal
  private readonly selection: Selection
  private readonly refreshes: Refreshes
  private readonly stoppages: Stoppages
  private readonly containers: number
  private readonly probed: ProbeValues
  private readonly resolver: Resolver
  private readonly readiness: Readiness
  private hasRunProgram = false

  constructor(
    private readonly plan: Plan,
    private readonly report: Report,
    private readonly options: RunOptions,
  ) {
    this.recorder = new Recorder(options.log, report, options.mask ?? unmasked)
    this.showDiff = options.showDiff === true
    this.traversal = new Traversal(plan.steps)
    this.selection = new Selection(options)
    report.isFiltered = this.selection.isByTags
    this.refreshes = new Refreshes(options.ledger)
    this.stoppages = new Stoppages(plan.inheritance)
    this.probed = new ProbeValues(report.inventory)
    this.resolver = { callFunction: plan.options.callFunction, probed: (key) => this.probed.read(key) }
    this.readiness = new Readiness(plan, this.traversal, this.resolver)
    this.containers = plan.index.entries.filter(({ isContainer }) => isContainer).length
  }

  get catalog(): CatalogIndex {
    return this.plan.index
  }

  private get total(): number {
    return this.catalog.entries.length - this.containers
  }

  async perform(): Promise<void> {
    for (const entry of this.catalog.entries) if (entry.resource.applyIf === false) this.stoppages.leaveAlone(entry)
    // These marks are known already, so a container that they abort is not even begun.
    for (const entry of this.catalog.entries) {
      const doomed = entry.isMarked && this.plan.inheritance.failsOnUnresolved(entry)
      if (doomed && !this.stoppages.isLeftAlone(entry) && !this.selection.leavesOut(entry))
        this.stoppages.abortAround(entry)
    }
    let yielded = -Infinity
    for (let step = this.traversal.next(); step; step = this.traversal.next()) {
      if (step.role !== 'resource') this.passGate(step)
      else {
        if (performance.now() - yielded > millisecondsBetweenYields) {
          await yieldToSignals()
          yielded = performance.now()
        }
        if (!(await this.giveTurn(step.entry))) continue
      }
      this.stoppages.passOn(step)
      this.traversal.finish(step)
    }
    this.report.completed = this.report.resources.every(({ skipped }) => skipped !== 'interrupted')
  }

  aboutToChange(entry: Entry): void {
    this.recorder.progress(entry, this.total, true)
    this.refreshes.anticipate(entry.start)
    if (this.hasRunProgram || typesWithoutPrograms.has(entry.resource.type)) return
    this.hasRunProgram = true
    this.options.beforeFirstProgram?.()
  }

  neighbours(current: Entry): readonly ManagedResource[] {
    const neighbours: Entry[] = []
    // A failure must be able to stop what follows, so nothing is done ahead of time where one aborts.
    const aborts = (entry: Entry): boolean => this.plan.inheritance.abortsOnError(entry)
    const held = (step: Step): boolean => {
      const { entry } = step
      const unsure = entry.isIncomplete || entry.resource.applyIf !== undefined || this.stoppages.isLeftAlone(entry)
      return unsure || this.stoppages.of(step) !== undefined
    }
    if (aborts(current)) return []
    this.traversal.lookAhead(current.start, (step, dependent) => {
      const { entry } = step
      if (held(step)) return false
      if (step.role !== 'resource') return true
      const alike = entry.driver === current.driver && entry.managed && !entry.stale && entry.faults.length === 0
      if (dependent || !alike || this.isNoop(entry) || this.selection.leavesOut(entry) || aborts(entry)) return false
      neighbours.push(entry)
      return true
    })
    for (const { start } of neighbours) this.refreshes.anticipate(start)
    return neighbours.map(({ managed }) => managed!)
  }

  private isNoop({ conduct }: Entry): boolean {
    return conduct.noop ?? this.options.noop === true
  }

  private passGate(step: Step): void {
    const { entry } = step
    if (step.role === 'start' && (entry.resource.applyIf !== undefined || entry.isMarked)) {
      this.enterContainer(entry)
    }
    let signals = this.refreshes.signalsAt(step)
    if (signals !== silence && entry.isContainer) {
      const { changed, pending, withheld } = signals
      // As in Puppet, a container passes a refresh on only if it is itself part of a real run.
      if (this.selection.leavesOut(entry)) signals = { ...silence, withheld: mergeCauses(withheld, changed) }
      else if (this.options.noop) signals = { ...silence, pending: mergeCauses(pending, changed) }
    }
    this.refreshes.send(step, signals)
  }

  /** A container is in the report only where something is wrong with it. */
  private enterContainer(entry: Entry): void {
    if (this.options.signal?.aborted) return
    let faults: readonly Diagnostic[] | undefined
    let unresolved: readonly Diagnostic[] | undefined
    try {
      if (!this.applies(entry)) return
      if (!this.selection.leavesOut(entry)) unresolved = marksOf(entry)
    } catch (thrown) {
      if (this.stoppages.of(entry.start)) return
      if (thrown instanceof Unpublished) unresolved = [unpublished(thrown)]
      else faults = diagnosticsOf(thrown)
    }
    if (!faults && !unresolved) return
    const visit = new Visit(entry, false, this)
    if (unresolved) this.leaveUnresolved(visit, unresolved)
    else visit.fail(faults!)
    if (visit.hasFailed) this.stoppages.failed(entry)
  }

  /** False where the resource has been put off. */
  private async giveTurn(entry: Entry): Promise<boolean> {
    const began = performance.now()
    const unsuitable = entry.managed?.unsuitable ? await this.unsuitable(entry) : undefined
    if (unsuitable && !this.traversal.lastChance) {
      this.traversal.postpone(entry.start)
      return false
    }
    const visit = new Visit(entry, this.isNoop(entry), this)
    this.recorder.progress(entry, this.total, false)
    let managed: ManagedResource | undefined
    try {
      visit.status.skipped = await this.excuse(visit)
      if (!visit.status.skipped && !visit.hasFailed) {
        if (unsuitable) throw problem('no-suitable-provider', unsuitable)
        managed = await this.readiness.of(visit)
        await (managed.probe ? this.probe(visit, managed) : visit.converge(managed))
      }
    } catch (thrown) {
      if (thrown instanceof ReadsUnknown) {
        if (this.waitsFor(visit, thrown)) return false
        managed = undefined
      } else this.giveUp(visit, thrown)
    }
    const signals = this.refreshes.signalsAt(entry.start)
    if (signals !== silence || managed?.refresh) await answerSignals(visit, managed, signals, this.refreshes)
    else this.refreshes.close(entry, false)
    if (managed) {
      this.selection.checked(entry)
      if (managed.probe || (!visit.noop && visit.status.events.length > 0)) this.warnOtherDrivers(entry)
    }
    if (visit.hasFailed) this.stoppages.failed(entry)
    this.refreshes.send(entry.start, visit.signals)
    visit.status.seconds = secondsSince(began)
    return true
  }

  private giveUp(visit: Visit, thrown: unknown): void {
    if (thrown instanceof Unpublished) this.leaveUnresolved(visit, [unpublished(thrown)])
    else visit.fail(diagnosticsOf(thrown))
  }

  /** A resource has read another's value that is not there. True where it may yet be, and the turn is taken back. */
  private waitsFor(visit: Visit, { resource, message }: ReadsUnknown): boolean {
    const { entry } = visit
    const other = this.catalog.entryOf(resource)!
    const probes = this.traversal.pending(other.probes.map(({ start }) => start))
    try {
      if (!other.isMarked && probes.length === 0) this.readiness.resolveEarly(other)
    } catch (thrown) {
      this.giveUp(visit, thrown)
      return false
    }
    if (!other.isMarked && this.traversal.retryAfter(entry.start, probes)) {
      // Its code was cut short, and may remember half of an answer.
      entry.stale = true
      this.recorder.withdraw()
      return true
    }
    const notes = marksOf(other)?.flatMap((mark) => mark.notes ?? [{ message: mark.message }])
    const help = other.isMarked ? undefined : 'The probe that gives that value is ordered after this resource.'
    this.leaveUnresolved(visit, [error('unresolved-value', message, undefined, { notes, help })])
    return false
  }

  /** The core drivers keep track of their own changes, but not of a probe's, a module's type's or its provider's. */
  private warnOtherDrivers({ driver, resource: { type, parameters } }: Entry): void {
    if (type !== 'Probe' && coreTypeNames.includes(type.toLowerCase()) && !parameters.has('provider')) return
    for (const other of this.plan.usedDrivers()) if (other !== driver) other.forget?.()
  }

  /** Only a resource that is going to run is worth waiting for. */
  private async unsuitable(entry: Entry): Promise<string | undefined> {
    const idle = this.options.signal?.aborted || entry.isIncomplete || this.stoppages.isLeftAlone(entry)
    if (idle || this.stoppages.of(entry.start) || this.selection.leavesOut(entry)) return undefined
    try {
      return await entry.managed!.unsuitable!()
    } catch (thrown) {
      entry.faults = diagnosticsOf(thrown)
      return undefined
    }
  }

  /** Why a resource is not to be evaluated, if there is a reason. */
  private async excuse(visit: Visit): Promise<SkipReason | undefined> {
    const { entry } = visit
    if (this.options.signal?.aborted) return 'interrupted'
    const stoppage = this.stoppages.of(entry.start)
    const leftOut = this.selection.leavesOut(entry)
    if (leftOut) {
      // What it generated may be selected on its own, and must not run half made: concat's file needs its content.
      const needed = !stoppage && entry.generated.some((child) => !this.selection.leavesOut(child))
      if (needed) await this.readiness.of(visit)
      visit.say('debug', leftOut === 'tags' ? 'left out by its tags' : 'not due by its schedule')
      return leftOut
    }
    if (stoppage ? this.stoppages.isLeftAlone(entry) : !this.applies(entry)) {
      visit.say('info', 'left alone because apply_if is false')
      return 'apply_if'
    }
    const marks = marksOf(entry)
    if (marks) {
      this.leaveUnresolved(visit, marks)
      return visit.status.skipped
    }
    if (stoppage) visit.say('warning', `skipped because ${stoppage.because}`)
    return stoppage?.reason
  }

  private applies(entry: Entry): boolean {
    if (this.stoppages.isLeftAlone(entry)) return false
    const { applyIf = true } = entry.resource
    const value = resolveDeferred(applyIf, this.resolver)
    if (value === false) this.stoppages.leaveAlone(entry)
    else if (value !== true) throw problem('invalid-value', `'apply_if' expects true or false, got ${inspect(value)}`)
    return value
  }

  private leaveUnresolved(visit: Visit, faults: readonly Diagnostic[]): void {
    const { entry } = visit
    if (this.plan.inheritance.failsOnUnresolved(entry)) return visit.fail(faults)
    for (const { code, message, notes, help } of faults) {
      this.recorder.fault(entry, warning(code, `skipped because ${message}`, undefined, { notes, help }))
    }
    visit.status.skipped = 'unresolved'
    this.stoppages.unresolved(entry)
  }

  private async probe(visit: Visit, managed: ManagedResource): Promise<void> {
    const readData = dataFileReader((path, limit) => managed.probeFile!(path, limit))
    const { values, ignored } = parseProbeOutput(await managed.probe!(visit), visit.entry.resource.title, readData)
    for (const { line, why, malformed } of ignored) {
      visit.say(malformed ? 'warning' : 'info', `line ${line} of its output was ignored: ${why}`)
    }
    for (const value of values) this.probed.publish(value)
  }
}

function unpublished({ key }: Unpublished): Diagnostic {
  return error('unresolved-value', `no probe has published '${key}'`)
}

/** Converges the machine, and fills in the report. A resource that fails is recorded there, and is not thrown. */
export function converge(plan: Plan, report: Report, options: RunOptions): Promise<void> {
  return new Run(plan, report, options).perform()
}
