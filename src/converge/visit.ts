// One resource's turn: its changes, and then its refresh.
import type { ResourceStatus } from '../catalog/report.ts'
import type { Diagnostic } from '../diagnostics/diagnostic.ts'
import type { LogLevel } from '../diagnostics/log.ts'
import { redacted } from '../diagnostics/wording.ts'
import { ReadsUnknown, type CatalogView, type Change, type ManagedResource, type Turn } from '../resources/contract.ts'
import { diagnosticsOf } from './faults.ts'
import type { Entry } from './graph.ts'
import type { Recorder } from './recorder.ts'
import { nameCauses, silence, type Signals } from './refreshes.ts'

/** What a visit needs of the run around it. */
export interface Surroundings {
  readonly recorder: Recorder
  readonly catalog: CatalogView
  readonly showDiff: boolean
  /** Called just before the machine is touched. */
  aboutToChange(entry: Entry): void
  neighbours(entry: Entry): readonly ManagedResource[]
}

const changeOf = ({ from, to }: Change): string => `from '${from}' to '${to}'`

/** Neither the old value nor the new one is shown, and so no diff. */
function concealed(change: Change): Change {
  const { property, from, to, message } = change
  if (property === 'ensure') return { property, from, to, message, apply: () => change.apply() }
  return { property, from: redacted, to: redacted, apply: async () => void (await change.apply()) }
}

export class Visit implements Turn {
  readonly status: ResourceStatus
  readonly catalog: CatalogView
  readonly level: LogLevel
  private changed = false
  private pending = false

  constructor(
    readonly entry: Entry,
    readonly noop: boolean,
    private readonly around: Surroundings,
  ) {
    this.status = around.recorder.open(entry)
    this.catalog = around.catalog
    this.level = entry.conduct.loglevel ?? 'notice'
  }

  get hasFailed(): boolean {
    return this.status.failed || this.status.refresh === 'failed'
  }

  /** What its subscribers hear. */
  get signals(): Signals {
    if (!this.changed && !this.pending) return silence
    return { ...silence, [this.changed ? 'changed' : 'pending']: [this.entry.reference] }
  }

  say(level: LogLevel, message: string): void {
    this.around.recorder.say(this.entry, level, message)
  }

  neighbours(): readonly ManagedResource[] {
    return this.around.neighbours(this.entry)
  }

  fail(faults: readonly Diagnostic[], change?: Change): void {
    this.status.failed = true
    this.recordFailure(faults, change ? `${change.property}_changed` : 'resource_error', change)
  }

  async converge(managed: ManagedResource): Promise<void> {
    try {
      const changes = await managed.plan(this)
      for (const change of changes) await this.make(change)
      if (this.changed) await managed.flush?.(this)
    } catch (thrown) {
      // With nothing done yet, it may still wait for the value or be skipped.
      if (thrown instanceof ReadsUnknown && this.status.events.length === 0) throw thrown
      this.fail(diagnosticsOf(thrown))
    }
  }

  /** `causes` would have changed where `real` is false. */
  async refresh(managed: ManagedResource, causes: readonly string[], real: boolean, when = ''): Promise<void> {
    const because = `because ${nameCauses(causes)} ${real ? 'changed' : 'would change'}${when}`
    if (this.noop || !real) {
      this.pending = true
      this.status.refresh = 'noop'
      return this.record('noop', 'noop_restart', `would be refreshed ${because} (noop)`)
    }
    try {
      this.around.aboutToChange(this.entry)
      const idle = (await managed.refresh!(this)) === false
      if (idle && this.changed) return
      // As in Puppet, a refresh that finds nothing to do still counts, and still reaches the subscribers.
      this.changed = true
      this.status.refresh = 'done'
      this.record('success', 'restarted', `refreshed ${because}${idle ? ', with nothing to do' : ''}`)
    } catch (thrown) {
      this.status.refresh = 'failed'
      const faults = diagnosticsOf(thrown).map((fault) => ({
        ...fault,
        message: `the refresh failed: ${fault.message}`,
      }))
      this.recordFailure(faults, 'restarted')
    }
  }

  private async make(planned: Change): Promise<void> {
    const change = this.around.recorder.isConfidential(this.entry) ? concealed(planned) : planned
    const name = `${change.property}_changed`
    try {
      const diff = this.around.showDiff ? await change.diff?.() : undefined
      if (this.noop) {
        this.pending = true
        this.record('noop', name, `would change ${changeOf(change)} (noop)`, change)
      } else {
        this.around.aboutToChange(this.entry)
        const message = (await change.apply()) ?? change.message ?? `changed ${changeOf(change)}`
        this.changed = true
        this.record('success', name, message, change)
      }
      if (diff) this.around.recorder.diff(this.entry, this.level, diff, change.property)
    } catch (thrown) {
      this.fail(diagnosticsOf(thrown), change)
    }
  }

  private record(status: 'success' | 'noop', name: string, message: string, change?: Change): void {
    const { property, from, to } = change ?? {}
    this.around.recorder.say(this.entry, this.level, message, property)
    this.around.recorder.event(this.entry, this.status, { property, from, to, name, message, status })
  }

  private recordFailure(faults: readonly Diagnostic[], name: string, change?: Change): void {
    const { property, from, to } = change ?? {}
    const message = faults.map((fault) => this.around.recorder.fault(this.entry, fault, property)).join('\n')
    this.around.recorder.event(this.entry, this.status, { property, from, to, name, message, status: 'failure' })
  }
}
