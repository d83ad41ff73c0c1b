// The order of a run: which step is next, as the graph grows and resources are put off.
import { Step, type Entry } from './graph.ts'
import { ReadyQueue } from './queue.ts'

export class Traversal {
  private readonly ready = new ReadyQueue()
  private readonly started = new Set<Step>()
  private putOff: Step[] = []
  private progressed = false
  private readonly gates: Step[] = []
  private added = 0
  /** Nothing has run since the resources that were put off were last tried, so waiting longer cannot help. */
  lastChance = false

  constructor(steps: readonly Step[]) {
    for (const step of steps) if (step.waiting === 0) this.ready.push(step)
  }

  next(): Step | undefined {
    if (!this.ready.peek() && this.putOff.length > 0) {
      this.lastChance = !this.progressed
      this.progressed = false
      for (const step of this.putOff) this.ready.push(step)
      this.putOff = []
    }
    const step = this.ready.pop() ?? this.stuckGate()
    if (step) this.started.add(step)
    return step
  }

  postpone(step: Step): void {
    this.started.delete(step)
    this.putOff.push(step)
  }

  finish(step: Step): void {
    this.progressed = true
    this.ready.release(step)
  }

  lookAhead(current: Step, take: (step: Step, dependent: boolean) => boolean): void {
    this.ready.lookAhead(current, take)
  }

  /** Those of the steps that have yet to have their turn. */
  pending(steps: readonly Step[]): Step[] {
    return steps.filter((step) => !this.started.has(step))
  }

  /** Takes a step back, to come again once `awaited` are done. False, with nothing changed, if one of them waits for it. */
  retryAfter(step: Step, awaited: readonly Step[]): boolean {
    const dependents = new Set(awaited.length > 0 ? [step] : [])
    for (const { links } of dependents) for (const { to } of links) dependents.add(to)
    if (awaited.some((other) => dependents.has(other))) return false
    this.started.delete(step)
    for (const other of awaited) other.link({ to: step, refreshes: false, reason: 'probe' })
    if (awaited.length === 0) this.ready.push(step)
    return true
  }

  /** Puts resources between a step, whose turn it is, and its dependents. `added` are those that are new. */
  insertAfter(step: Step, children: readonly Entry[], added: readonly Entry[]): void {
    const waiting = new Set(this.pending(children.map(({ start }) => start)))
    if (waiting.size === 0) return
    const gate = new Step(step.entry, 'end')
    for (const late of [...added.map(({ start }) => start), gate]) {
      late.rank = step.rank
      late.order = step.order
      late.suborder = ++this.added
    }
    gate.links = step.links.filter(({ to }) => !waiting.has(to))
    step.links = step.links.filter(({ to }) => waiting.has(to))
    step.link({ to: gate, refreshes: true, reason: 'generates' })
    for (const child of waiting) {
      // One that is free to run is in the queue already, and cannot come before this step anyway.
      if (child.waiting > 0 || child.suborder > 0) step.link({ to: child, refreshes: false, reason: 'generates' })
      child.link({ to: gate, refreshes: true, reason: 'generates' })
    }
    this.gates.push(gate)
  }

  /** A gate may wait for a resource that was written to come after one of the gate's dependents. What is written wins. */
  private stuckGate(): Step | undefined {
    let gate = this.gates.pop()
    while (gate && this.started.has(gate)) gate = this.gates.pop()
    if (gate) gate.waiting = Infinity
    return gate
  }
}
