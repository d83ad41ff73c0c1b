import type { Step } from './graph.ts'

const precedes = (a: Step, b: Step): boolean =>
  a.rank !== b.rank ? a.rank < b.rank : a.order !== b.order ? a.order < b.order : a.suborder < b.suborder

/** The steps whose dependencies are done, as a binary heap: the lowest rank first, then the earliest written. */
export class ReadyQueue {
  private readonly heap: Step[] = []

  peek(): Step | undefined {
    return this.heap[0]
  }

  push(step: Step): void {
    const { heap } = this
    let at = heap.length
    while (at > 0 && precedes(step, heap[(at - 1) >> 1]!)) {
      heap[at] = heap[(at - 1) >> 1]!
      at = (at - 1) >> 1
    }
    heap[at] = step
  }

  pop(): Step | undefined {
    const { heap } = this
    const first = heap[0]
    const last = heap.pop()
    if (!last || last === first) return first
    let at = 0
    for (let child = 1; child < heap.length; child = 2 * at + 1) {
      if (child + 1 < heap.length && precedes(heap[child + 1]!, heap[child]!)) child++
      if (!precedes(heap[child]!, last)) break
      heap[at] = heap[child]!
      at = child
    }
    heap[at] = last
    return first
  }

  /** Counts a step as done, and takes in those that waited only for it. */
  release({ links }: Step): void {
    for (const { to } of links) if (--to.waiting === 0) this.push(to)
  }

  /**
   * The steps that would follow `current`, for as long as `take` accepts them. It is told whether a step waits for one
   * of the resources before it. The queue is left as it was.
   */
  lookAhead(current: Step, take: (step: Step, dependent: boolean) => boolean): void {
    const released = new ReadyQueue()
    const borrowed: Step[] = []
    const waiting = new Map<Step, number>()
    const dependents = new Set<Step>()
    for (let step: Step | undefined = current; step && (step === current || take(step, dependents.has(step)));) {
      for (const { to } of step.links) {
        if (step.role === 'resource' || dependents.has(step)) dependents.add(to)
        waiting.set(to, (waiting.get(to) ?? to.waiting) - 1)
        if (waiting.get(to) === 0) released.push(to)
      }
      const [ours, theirs]: (Step | undefined)[] = [this.peek(), released.peek()]
      step = ours && (!theirs || precedes(ours, theirs)) ? this.pop() : released.pop()
      if (ours && step === ours) borrowed.push(ours)
    }
    for (const step of borrowed) this.push(step)
  }
}
