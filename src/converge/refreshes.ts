// Who is to be refreshed and why, in this run or in a later one.
import type { Entry, Step } from './graph.ts'

/** The refreshes that outlive a run. Targets are references, and each has the name of one thing that changed. */
export interface RefreshLedger {
  causeOf(target: string): string | undefined
  /** Must be on the disk when it returns: the change that calls for these refreshes comes next. */
  owe(targets: readonly string[], cause: string): void
  settle(target: string): void
}

/** What has reached a step. Each list names a few of the resources that it came from. */
export interface Signals {
  /** Real changes. */
  readonly changed: readonly string[]
  /** Changes that noop held back. */
  readonly pending: readonly string[]
  /** Real changes that came through a container which the tags left out. Their refresh waits for another run. */
  readonly withheld: readonly string[]
}

export const silence: Signals = { changed: [], pending: [], withheld: [] }

const causesNamed = 3

export function mergeCauses(known: readonly string[], more: readonly string[]): readonly string[] {
  if (more.length === 0 || known.length > causesNamed) return known
  return known.length === 0 ? more : [...new Set([...known, ...more])].slice(0, causesNamed + 1)
}

export function nameCauses(causes: readonly string[]): string {
  const names = causes.length > causesNamed ? [...causes.slice(0, causesNamed), 'others'] : causes
  return names.length > 1 ? `${names.slice(0, -1).join(', ')} and ${names.at(-1)}` : names.join('')
}

export class Refreshes {
  private readonly heard = new Map<Step, Signals>()
  private readonly forewarned = new Set<Step>()
  /** Those written down in this run just in case, as against the debts of earlier runs. */
  private readonly precautions = new Set<Entry>()

  constructor(private readonly ledger: RefreshLedger | undefined) {}

  /** Whether a refresh can be owed to a later run. */
  get hasLedger(): boolean {
    return this.ledger !== undefined
  }

  signalsAt(step: Step): Signals {
    return this.heard.get(step) ?? silence
  }

  send({ links }: Step, signals: Signals): void {
    if (signals === silence) return
    for (const { to, refreshes } of links) {
      if (!refreshes) continue
      const { changed, pending, withheld } = this.signalsAt(to)
      this.heard.set(to, {
        changed: mergeCauses(changed, signals.changed),
        pending: mergeCauses(pending, signals.pending),
        withheld: mergeCauses(withheld, signals.withheld),
      })
    }
  }

  /**
   * Writes down the refreshes that a change is about to call for, so that a kill cannot lose them. Each step is
   * visited once in a run, which is enough because nothing is refreshed before all that notifies it is done.
   */
  anticipate(source: Step): void {
    if (!this.ledger) return
    const targets: Entry[] = []
    const senders = [source]
    for (const { links } of senders) {
      for (const { to, refreshes } of links) {
        if (!refreshes || this.forewarned.has(to)) continue
        this.forewarned.add(to)
        if (to.role !== 'resource') senders.push(to)
        else if (this.canRefresh(to.entry) && this.ledger.causeOf(to.entry.reference) === undefined)
          targets.push(to.entry)
      }
    }
    if (targets.length === 0) return
    for (const target of targets) this.precautions.add(target)
    this.ledger.owe(
      targets.map(({ reference }) => reference),
      source.entry.reference,
    )
  }

  /** The change for which an earlier run left a refresh undelivered. */
  debtOf(entry: Entry): string | undefined {
    return this.precautions.has(entry) ? undefined : this.ledger?.causeOf(entry.reference)
  }

  /** The refresh has been tried. One that failed is not owed: it would fail in every run from now on. */
  delivered({ reference }: Entry): void {
    if (this.ledger?.causeOf(reference) !== undefined) this.ledger.settle(reference)
  }

  /** Ends a resource's turn. Unless its refresh `remains`, what was written down just in case is struck out. */
  close(entry: Entry, remains: boolean): void {
    if (!remains && this.precautions.has(entry)) this.delivered(entry)
  }

  canRefresh({ managed, isIncomplete }: Entry): boolean {
    return managed ? managed.refresh !== undefined : isIncomplete
  }
}
