import { error, type Diagnostic, type Note } from '../diagnostics/diagnostic.ts'
import { locate } from '../diagnostics/source.ts'
import type { Link, Step } from './graph.ts'

const maxCyclesShown = 10
const maxLinksShown = 40

interface Hop {
  readonly from: Step
  readonly link: Link
}

/** The steps in an order that respects every link. Those in or behind a cycle are left out. */
export function sortSteps(steps: readonly Step[]): Step[] {
  const sorted = steps.filter(({ waiting }) => waiting === 0)
  for (const { links } of sorted) for (const { to } of links) if (--to.waiting === 0) sorted.push(to)
  for (const { links } of sorted) for (const { to } of links) to.waiting++
  return sorted
}

/** Tarjan's strongly connected components, with a stack of our own so that a long chain cannot overflow. */
function tangles(steps: readonly Step[]): Set<Step>[] {
  const found: Set<Step>[] = []
  const visits = new Map<Step, { step: Step; index: number; low: number; next: number; open: boolean }>()
  const open: Step[] = []
  const visit = (step: Step): Step => {
    visits.set(step, { step, index: visits.size, low: visits.size, next: 0, open: true })
    open.push(step)
    return step
  }
  for (const root of steps) {
    const path = visits.has(root) ? [] : [visit(root)]
    while (path.length > 0) {
      const current = visits.get(path.at(-1)!)!
      const to = current.step.links[current.next++]?.to
      if (to) {
        const seen = visits.get(to)
        if (!seen) path.push(visit(to))
        else if (seen.open) current.low = Math.min(current.low, seen.index)
        continue
      }
      path.pop()
      const caller = path.length > 0 ? visits.get(path.at(-1)!) : undefined
      if (caller) caller.low = Math.min(caller.low, current.low)
      if (current.low < current.index) continue
      const members = open.splice(open.lastIndexOf(current.step))
      for (const member of members) visits.get(member)!.open = false
      if (members.length > 1 || current.step.links.some((link) => link.to === current.step))
        found.push(new Set(members))
    }
  }
  return found
}

/** The shortest way from a step back to itself. */
function shortestCycle(first: Step, tangle: ReadonlySet<Step>): Hop[] {
  const reachedBy = new Map<Step, Hop>()
  const queue = [first]
  for (const from of queue) {
    if (reachedBy.has(first)) break
    for (const link of from.links) {
      if (!tangle.has(link.to) || reachedBy.has(link.to)) continue
      reachedBy.set(link.to, { from, link })
      queue.push(link.to)
    }
  }
  const hops = [reachedBy.get(first)!]
  while (hops.at(-1)!.from !== first) hops.push(reachedBy.get(hops.at(-1)!.from)!)
  return hops.reverse()
}

function explain({ from, link: { to, reason, at } }: Hop): Note {
  const [first, second] = [from.entry.reference, to.entry.reference]
  if (reason === 'contains') {
    if (from.entry === to.entry) return { message: `${first} is empty` }
    const [container, member] = from.role === 'start' ? [from.entry, to.entry] : [to.entry, from.entry]
    const declared = member.resource.at
    return { message: `${container.reference} contains ${member.reference}`, at: declared && locate(declared) }
  }
  const message = {
    require: `${second} requires ${first}`,
    subscribe: `${second} subscribes to ${first}`,
    before: `${first} comes before ${second}`,
    notify: `${first} notifies ${second}`,
    automatic: `${first} comes before ${second} automatically`,
    generates: `${first} generates ${second}`,
    probe: `${second} reads a value of ${first}`,
  }[reason]
  return { message, at: at && locate(at) }
}

function draw(hops: readonly Hop[]): Diagnostic {
  const shown = hops.slice(0, maxLinksShown)
  const cut = hops.length - shown.length
  const names = shown.map(({ from }) => from.entry.reference).filter((name, index, all) => name !== all[index - 1])
  const chain = [...names, ...(cut > 0 ? [`(${cut} more)`] : []), names[0]].join(' -> ')
  const written = hops.find(({ link }) => link.at)?.link.at
  return error('dependency-cycle', `Dependency cycle: ${chain}`, written && locate(written), {
    notes: shown.map(explain),
    help: 'Remove one of these relationships, or turn it round.',
  })
}

/** One cycle from each tangle among the steps that `sortSteps` left out. */
export function describeCycles(stuck: readonly Step[]): Diagnostic[] {
  const earliest = (tangle: ReadonlySet<Step>): Step => [...tangle].reduce((a, b) => (b.order < a.order ? b : a))
  const all = tangles(stuck)
    .map((tangle) => ({ tangle, first: earliest(tangle) }))
    .sort((a, b) => a.first.order - b.first.order)
  const faults = all.slice(0, maxCyclesShown).map(({ tangle, first }) => draw(shortestCycle(first, tangle)))
  const more = all.length - faults.length
  return more > 0 ? [...faults, error('dependency-cycle', `Dependency cycles not shown: ${more}`)] : faults
}
