// Which `rank`, `on_error` and `on_unresolved` hold for each resource.
import type { Evaluation } from '../catalog/catalog.ts'
import type { Entry } from './graph.ts'

interface Found<T> {
  readonly value: T
  readonly distance: number
  /** The nearest that set this value. There are several only where a class has several containers. */
  readonly setters: readonly Entry[]
}

/** One setting. An entry has its own, or else that of its nearest container, or else that of top scope. */
class Setting<T> {
  private readonly found = new Map<Entry, Found<T>>()

  constructor(
    private readonly read: (settings: Evaluation) => T | undefined,
    private readonly outweighs: (one: T, other: T) => boolean,
    private readonly topScope: Evaluation,
  ) {}

  /** Its containers must have been settled. */
  settle(entry: Entry): void {
    const own = entry.resource.evaluation && this.read(entry.resource.evaluation)
    const found =
      own === undefined
        ? ((entry.parent && this.found.get(entry.parent)) ?? this.around(entry))
        : { value: own, distance: 0, setters: [entry] }
    if (found) this.found.set(entry, found)
  }

  around({ containers }: Entry): Found<T> | undefined {
    let best: Found<T> | undefined
    for (const container of containers) {
      const found = this.found.get(container)
      if (!found || (best && found.distance > best.distance)) continue
      if (!best || found.distance < best.distance || this.outweighs(found.value, best.value)) best = found
      else if (found.value === best.value)
        best = { ...best, setters: [...new Set([...best.setters, ...found.setters])] }
    }
    return best && { ...best, distance: best.distance + 1 }
  }

  of(entry: Entry): Found<T> | undefined {
    return this.found.get(entry) ?? this.outermost()
  }

  outermost(): Found<T> | undefined {
    const value = this.read(this.topScope)
    return value === undefined ? undefined : { value, distance: Infinity, setters: [] }
  }
}

export class Inheritance {
  private readonly rank: Setting<number>
  private readonly onError: Setting<'continue' | 'abort'>
  private readonly onUnresolved: Setting<'skip' | 'fail'>

  constructor(topScope: Evaluation = {}) {
    this.rank = new Setting(
      ({ rank }) => rank,
      (one, other) => one < other,
      topScope,
    )
    this.onError = new Setting(
      ({ onError }) => onError,
      (one, other) => one === 'abort' && other !== 'abort',
      topScope,
    )
    this.onUnresolved = new Setting(
      ({ onUnresolved }) => onUnresolved,
      (one) => one === 'fail',
      topScope,
    )
  }

  settle(entry: Entry): void {
    this.rank.settle(entry)
    this.onError.settle(entry)
    this.onUnresolved.settle(entry)
  }

  rankOf(entry: Entry): number {
    return this.rank.of(entry)?.value ?? 0
  }

  abortsOnError(entry: Entry): boolean {
    return this.onError.of(entry)?.value === 'abort'
  }

  failsOnUnresolved(entry: Entry): boolean {
    return this.onUnresolved.of(entry)?.value === 'fail'
  }

  /**
   * The containers that stop when a resource fails, where `all` is the whole catalog. One that stops has failed in
   * turn, so it stops the next container out if that aborts too.
   */
  abortedBy(failed: Entry): readonly Entry[] | 'all' {
    const aborted = new Set<Entry>()
    const rules = [this.onError.of(failed)]
    for (const rule of rules) {
      if (rule?.value !== 'abort') continue
      if (rule.setters.length === 0) return 'all'
      // A single resource that says `abort` speaks for the container that it is written in.
      for (const container of rule.setters.flatMap((setter) => (setter.isContainer ? setter : setter.containers))) {
        if (!aborted.has(container)) rules.push(this.onError.around(container) ?? this.onError.outermost())
        aborted.add(container)
      }
    }
    return [...aborted]
  }
}
