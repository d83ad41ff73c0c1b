// What stands in the way of a resource: a failure before it, an aborted container, or `apply_if`.
import type { Entry, Step } from './graph.ts'
import type { Inheritance } from './inheritance.ts'

export interface Stoppage {
  readonly reason: 'dependency' | 'aborted' | 'unresolved'
  readonly because: string
}

/** Visits an entry and all that it holds or has generated, except below one for which `visit` returns false. */
function descend(top: Entry, visit: (entry: Entry) => boolean): void {
  const queue = [top]
  for (const entry of queue) {
    if (!visit(entry)) continue
    for (const member of entry.members) queue.push(member)
    for (const child of entry.generated) if (child.parent === entry) queue.push(child)
  }
}

export class Stoppages {
  private readonly blocked = new Map<Step, Stoppage>()
  private readonly aborted = new Map<Entry, Stoppage>()
  private readonly leftAlone = new Set<Entry>()
  private everything: Stoppage | undefined

  constructor(private readonly inheritance: Inheritance) {}

  of(step: Step): Stoppage | undefined {
    const blocked = this.blocked.get(step)
    // A container whose members all ran before the abort reached it has done its work.
    return step.role === 'end' ? blocked : (blocked ?? this.aborted.get(step.entry) ?? this.everything)
  }

  /** What stopped a step stops its dependents, even where the step itself was left out of the run. */
  passOn(step: Step): void {
    const stoppage = this.of(step)
    if (stoppage) for (const { to } of step.links) if (!this.blocked.has(to)) this.blocked.set(to, stoppage)
  }

  failed(entry: Entry): void {
    this.blocked.set(entry.start, { reason: 'dependency', because: `${entry.reference} failed` })
    this.abortAround(entry)
  }

  unresolved({ start, reference }: Entry): void {
    this.blocked.set(start, { reason: 'unresolved', because: `${reference} has an unresolved value` })
  }

  abortAround(culprit: Entry): void {
    const containers = this.inheritance.abortedBy(culprit)
    const stoppage = (what: string): Stoppage => ({
      reason: 'aborted',
      because: `${what} was aborted by the failure of ${culprit.reference}`,
    })
    if (containers === 'all') this.everything ??= stoppage('the run')
    else {
      for (const container of containers) {
        const why = stoppage(container.reference)
        descend(container, (entry) => !this.aborted.has(entry) && Boolean(this.aborted.set(entry, why)))
      }
    }
  }

  leaveAlone(top: Entry): void {
    descend(top, (entry) => !this.leftAlone.has(entry) && Boolean(this.leftAlone.add(entry)))
  }

  isLeftAlone(entry: Entry): boolean {
    return this.leftAlone.has(entry)
  }
}
