// Matches as Ruby does, for the patterns where JavaScript's engine would give another answer. That engine forgets a
// repetition's groups at the start of each round, refuses a round that is empty, and lets a reference to an unset
// group match. It also lacks `\K`, `\G`, calls and atomic groups. Here it only tests single characters and anchors.
import { problem } from '../diagnostics/diagnostic.ts'
import { readPattern, type Pattern, type Repeat, type Tree } from './regexp-tree.ts'

/** Gives the step to take next, or undefined where the walk must go back. */
type Step = (walk: Walk) => Step | undefined

const arrived: Step = () => undefined

/** An open group, repetition or call. These lists are shared and never changed, so going back costs nothing. */
interface Open {
  readonly start: number
  /** Of a repetition, those that are done. Of a call, how deep it is. */
  readonly count: number
  readonly after?: Step
  /** Of a repetition, as they were when the round began. */
  readonly captures?: Capture | undefined
  readonly outer: Open | undefined
}

/** Group 0 stands for `\K`. */
interface Capture {
  readonly group: number
  readonly start: number
  readonly end: number
  readonly earlier: Capture | undefined
}

interface WayBack {
  readonly step: Step
  readonly at: number
  readonly open: Open | undefined
  readonly captures: Capture | undefined
}

/** JavaScript's engine has a like limit, and the same error for it. */
const maxWaysBack = 1_000_000

const forward = (text: string, at: number): number => at + ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1)
const backward = (text: string, at: number): number => at - ((text.codePointAt(at - 2) ?? 0) > 0xffff ? 2 : 1)

function latest(captures: Capture | undefined, group: number): Capture | undefined {
  let capture = captures
  while (capture && capture.group !== group) capture = capture.earlier
  return capture
}

class Walk {
  at = 0
  open: Open | undefined
  captures: Capture | undefined
  private readonly waysBack: WayBack[] = []

  constructor(
    readonly text: string,
    readonly searchStart: number,
  ) {}

  /** Notes a step to take from here if all that follows fails. */
  otherwise(step: Step): void {
    const { at, open, captures } = this
    if (this.waysBack.push({ step, at, open, captures }) > maxWaysBack) throw new RangeError('Too many ways to go back')
  }

  passes(leaf: RegExp): boolean {
    leaf.lastIndex = this.at
    if (!leaf.test(this.text)) return false
    this.at = leaf.lastIndex
    return true
  }

  /** Walks from `at` until it has arrived, and then forgets its ways back. One that fails leaves all as it was. */
  run(first: Step, at: number): boolean {
    const { waysBack } = this
    const floor = waysBack.length
    this.otherwise(arrived)
    this.at = at
    for (let step = first; step !== arrived;) {
      const next = step(this)
      if (next) step = next
      else ({ step, at: this.at, open: this.open, captures: this.captures } = waysBack.pop()!)
    }
    const isMatch = waysBack.length > floor
    waysBack.length = floor
    return isMatch
  }
}

/** In characters. */
function mostWidth(tree: Tree): number {
  switch (tree.kind) {
    case 'leaf':
      return { none: 0, one: 1, varies: Infinity }[tree.width]
    case 'sequence':
    case 'choice':
      return tree.parts.reduce((sum, part) => sum + mostWidth(part), 0)
    case 'repeat':
      return tree.most * mostWidth(tree.body) || 0
    case 'capture':
    case 'atomic':
      return mostWidth(tree.body)
    default:
      return tree.kind === 'reference' || tree.kind === 'call' || tree.kind === 'absent' ? Infinity : 0
  }
}

/** Goes on from the furthest place first, and then from each nearer one down to the start of `walk.open`. */
function retreating(next: Step): Step {
  const retreat: Step = (walk) => {
    if (walk.at > walk.open!.start) walk.otherwise(back)
    walk.open = walk.open!.outer
    return next
  }
  const back: Step = (walk) => {
    walk.at = backward(walk.text, walk.at)
    return retreat
  }
  return retreat
}

/**
 * What Ruby does after a round that took no text. It leaves the repetition, unless the round changed a group: then it
 * goes round again, or fails if the group had been empty somewhere else.
 */
function afterEmptyRound({ captures, open, at }: Walk): 'leave' | 'repeat' | 'fail' {
  let verdict: 'leave' | 'fail' = 'leave'
  for (let capture = captures; capture && capture !== open!.captures; capture = capture.earlier) {
    if (capture.group === 0) continue
    const before = latest(open!.captures, capture.group)
    if (!before || before.start !== before.end) return 'repeat'
    if (before.end !== at) verdict = 'fail'
  }
  return verdict
}

export class Walker {
  private readonly pattern: Pattern
  private readonly leaves = new Map<string, RegExp>()
  private readonly called = new Map<number, Step>()
  private first: Step | undefined

  /** `translate` is given parts of the pattern that hold no choice and no group. */
  constructor(
    source: string,
    private readonly translate: (leaf: string) => RegExp,
  ) {
    this.pattern = readPattern(source)
  }

  get hasEmptyRounds(): boolean {
    return this.pattern.hasEmptyRounds
  }

  /** The first match at or after a UTF-16 offset. */
  search(text: string, from: number): RegExpExecArray | undefined {
    const first = (this.first ??= this.step(this.pattern.groups[0]!, arrived))
    const walk = new Walk(text, from)
    for (let start = from; start <= text.length; start = forward(text, start)) {
      if (walk.run(first, start)) return this.matchOf(walk, start)
    }
    return undefined
  }

  private matchOf({ text, at, captures }: Walk, start: number): RegExpExecArray {
    const texts = this.pattern.groups.map((): string | undefined => undefined)
    for (let each = captures; each; each = each.earlier) texts[each.group] ??= text.slice(each.start, each.end)
    const index = Math.min(latest(captures, 0)?.start ?? start, at)
    texts[0] = text.slice(index, at)
    const named = [...this.pattern.names].map(([name, numbers]) => [
      name,
      numbers.map((number) => texts[number]).findLast((each) => each !== undefined),
    ])
    const groups = named.length > 0 ? Object.assign(Object.create(null), Object.fromEntries(named)) : undefined
    return Object.assign(texts, { index, input: text, groups }) as RegExpExecArray
  }

  private leaf(source: string): RegExp {
    if (!this.leaves.has(source)) {
      const { source: translated, flags } = this.translate(source)
      this.leaves.set(source, new RegExp(translated, flags.replace('g', 'y')))
    }
    return this.leaves.get(source)!
  }

  /** The first step of a part of the pattern, given the one that follows the part. */
  private step(tree: Tree, next: Step): Step {
    switch (tree.kind) {
      case 'leaf': {
        const leaf = this.leaf(tree.source)
        return (walk) => (walk.passes(leaf) ? next : undefined)
      }
      case 'sequence':
        return tree.parts.reduceRight((after, part) => this.step(part, after), next)
      case 'choice':
        return tree.parts
          .map((part) => this.step(part, next))
          .reduceRight((later, option) => (walk) => {
            walk.otherwise(later)
            return option
          })
      case 'repeat':
        return this.characters(tree, next) ?? this.loop(tree, next)
      case 'capture':
        return this.capture(tree.group, tree.body, next)
      case 'atomic': {
        const body = this.step(tree.body, arrived)
        return (walk) => (walk.run(body, walk.at) ? next : undefined)
      }
      case 'ahead':
      case 'behind': {
        const holds = tree.kind === 'ahead' ? this.ahead(tree.body) : this.behind(tree.body)
        return (walk) => {
          const { at } = walk
          if (holds(walk) === tree.isNegated) return undefined
          walk.at = at
          return next
        }
      }
      case 'absent':
        return this.absent(tree.body, next)
      case 'reference':
        return this.reference(this.numbersOf(tree.target), tree.ignoresCase, next)
      case 'call':
        return this.call(this.numbersOf(tree.target)[0]!, next)
      case 'keep':
        return this.capture(0, { kind: 'sequence', parts: [] }, next)
      case 'searchStart':
        return (walk) => (walk.at === walk.searchStart ? next : undefined)
    }
  }

  private numbersOf(target: number | string): readonly number[] {
    const numbers = typeof target === 'number' ? [target] : this.pattern.names.get(target)
    if (!numbers || !this.pattern.groups[numbers[0]!])
      throw problem('bad-regexp', `The pattern has no group '${target}'`)
    return numbers
  }

  private capture(group: number, body: Tree, next: Step): Step {
    const inner = this.step(body, (walk) => {
      walk.captures = { group, start: walk.open!.start, end: walk.at, earlier: walk.captures }
      walk.open = walk.open!.outer
      return next
    })
    return (walk) => {
      walk.open = { start: walk.at, count: 0, outer: walk.open }
      return inner
    }
  }

  /** A greedy run of single characters leaves one way back, however long it is. */
  private characters({ least, most, isLazy, body }: Repeat, next: Step): Step | undefined {
    if (isLazy || body.kind !== 'leaf' || body.width !== 'one') return undefined
    const [leaf, retreat] = [this.leaf(body.source), retreating(next)]
    return (walk) => {
      let count = 0
      for (; count < least; count++) if (!walk.passes(leaf)) return undefined
      walk.open = { start: walk.at, count, outer: walk.open }
      while (count < most && walk.passes(leaf)) count++
      return retreat
    }
  }

  private loop({ least, most, isLazy, body }: Repeat, next: Step): Step {
    const leave: Step = (walk) => {
      walk.open = walk.open!.outer
      return next
    }
    const begin = (walk: Walk, count: number, outer: Open | undefined): Step => {
      walk.open = { start: walk.at, count, captures: walk.captures, outer }
      if (count < least) return round
      if (count >= most) return leave
      walk.otherwise(isLazy ? round : leave)
      return isLazy ? leave : round
    }
    const round = this.step(body, (walk) => {
      const { start, count, outer } = walk.open!
      const verdict = walk.at === start && count >= least && most > 1 ? afterEmptyRound(walk) : 'repeat'
      return verdict === 'repeat' ? begin(walk, count + 1, outer) : verdict === 'leave' ? leave : undefined
    })
    return (walk) => begin(walk, 0, walk.open)
  }

  private ahead(body: Tree): (walk: Walk) => boolean {
    const inner = this.step(body, arrived)
    return (walk) => walk.run(inner, walk.at)
  }

  private behind(body: Tree): (walk: Walk) => boolean {
    const endsHere: Step = (walk) => (walk.at === walk.open!.start ? arrived : undefined)
    const parts = body.kind === 'choice' ? body.parts : [body]
    const options = parts.map((part) => [this.step(part, endsHere), mostWidth(part)] as const)
    return (walk) => {
      const { at, open, text } = walk
      walk.open = { start: at, count: 0, outer: open }
      const holds = options.some(([inner, width]) => {
        for (let start = at, count = 0; start >= 0 && count <= width; start = backward(text, start), count++)
          if (walk.run(inner, start)) return true
        return false
      })
      walk.open = open
      return holds
    }
  }

  /** `(?~body)` is any text that holds no match of the body. */
  private absent(body: Tree, next: Step): Step {
    let furthest = 0
    const retreat = retreating(next)
    const inner = this.step(body, ({ text, at }) => {
      furthest = Math.min(furthest, backward(text, at))
      return undefined
    })
    return (walk) => {
      const { at, text } = walk
      furthest = text.length
      for (let start = at; start <= furthest; start = forward(text, start)) walk.run(inner, start)
      walk.open = { start: at, count: 0, outer: walk.open }
      walk.at = furthest
      return furthest < at ? undefined : retreat
    }
  }

  private reference(groups: readonly number[], ignoresCase: boolean, next: Step): Step {
    const lastFirst = groups.toReversed()
    return (walk) => {
      const { text, at, captures } = walk
      for (const group of lastFirst) {
        const capture = latest(captures, group)
        if (!capture) continue
        const wanted = text.slice(capture.start, capture.end)
        const found = text.slice(at, at + wanted.length)
        if (ignoresCase ? found.toLowerCase() !== wanted.toLowerCase() : found !== wanted) continue
        walk.at += found.length
        return next
      }
      return undefined
    }
  }

  private call(group: number, next: Step): Step {
    const back: Step = (walk) => {
      const { after, outer } = walk.open!
      walk.open = outer
      return after
    }
    return (walk) => {
      // Not before it is called, since a group may call itself.
      if (!this.called.has(group)) this.called.set(group, this.step(this.pattern.groups[group]!, back))
      let caller = walk.open
      while (caller && !caller.after) caller = caller.outer
      const count = (caller?.count ?? 0) + 1
      if (count > maxWaysBack) throw new RangeError('Too many calls')
      walk.open = { start: walk.at, count, after: next, outer: walk.open }
      return this.called.get(group)
    }
  }
}
