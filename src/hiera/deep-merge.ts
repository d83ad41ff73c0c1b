import { problem } from '../diagnostics/diagnostic.ts'
import { Hash } from '../values/hash.ts'
import { compareText } from '../values/text.ts'
import { Float, identityOf, isArray, isInteger, isTruthy, type Value } from '../values/value.ts'
import { arrayOf, distinct, elementsOf, entriesOf, hashOf, outranking, type Traced } from '../data/traced.ts'

export interface DeepOptions {
  readonly knockoutPrefix?: string | undefined
  readonly sortMergedArrays?: boolean
  readonly mergeHashArrays?: boolean
  /** These four come only through `unconstrained_deep`. */
  readonly overwriteArrays?: boolean
  readonly keepArrayDuplicates?: boolean
  readonly mergeNilValues?: boolean
  readonly preserveUnmergeables?: boolean
}

export interface Knockout {
  readonly mark: Traced
  readonly removed: readonly Traced[]
}

/** Merges two values as Puppet's `deep` does, and notes in `knockouts` what each mark removed. */
export class DeepMerge {
  constructor(
    private readonly options: DeepOptions,
    private readonly knockouts: Knockout[] = [],
  ) {}

  merge(high: Traced, low: Traced): Traced {
    const { options } = this
    if (high.value === null && !options.mergeNilValues) return low
    if (!isTruthy(low.value) && !options.preserveUnmergeables) return replace(high, low)
    if (high.value instanceof Hash) {
      if (low.value instanceof Hash) return this.hashes(high, low)
      if (high.value.size === 0 || options.preserveUnmergeables) return low
      // Puppet takes the hash whole at its first key, and then merges each later key with itself.
      return replace(this.hashes(high, high, 1), low)
    }
    if (isArray(high.value)) return options.overwriteArrays ? replace(high, low) : this.arrayOnto(high, low)
    if (options.preserveUnmergeables) return low
    if (!this.isMark(high)) return replace(high, low)
    this.knockouts.push({ mark: high, removed: high === low ? [] : [low] })
    return { ...high, value: '' }
  }

  private isMark({ value }: Traced): boolean {
    const prefix = this.options.knockoutPrefix
    return prefix !== undefined && typeof value === 'string' && value.startsWith(prefix)
  }

  private hashes(high: Traced, low: Traced, skipped = 0): Traced {
    const below = entriesOf(low)
    const entries = new Map(below)
    for (const [name, [key, above]] of [...(high === low ? below : entriesOf(high))].slice(skipped)) {
      const under = below.get(name)?.[1]
      // With nothing below it, a value is merged with itself: that drops its marks and repeats, and sorts it.
      const alone = !under || !isTruthy(under.value)
      const merged = this.merge(above, alone ? above : under)
      entries.set(name, [key, alone && under ? replace(merged, under) : merged])
    }
    return hashOf(entries, high)
  }

  private arrayOnto(high: Traced, low: Traced): Traced {
    const { options } = this
    const written = elementsOf(high)
    const above = written.filter((element) => !this.isMark(element))
    const marks = written.filter((element) => this.isMark(element))
    const clearing = marks.find(({ value }) => value === options.knockoutPrefix)
    if (!isArray(low.value)) return options.preserveUnmergeables ? low : replace(arrayOf(above, high), low)
    let below = high === low ? written : elementsOf(low)
    if (clearing) {
      this.knockouts.push({ mark: clearing, removed: high === low ? [] : below })
      below = []
    }
    if (marks.length > 0) below = this.knockOut(marks, below, high === low)
    const allHashes = (elements: readonly Traced[]): boolean => elements.every(({ value }) => value instanceof Hash)
    let merged: Traced[]
    if (options.mergeHashArrays && allHashes(above) && allHashes(below)) {
      merged = below.map((element, index) => (above[index] ? this.merge(above[index], element) : element))
      merged = merged.concat(above.slice(below.length))
    } else if (options.keepArrayDuplicates) {
      merged = high === low ? above : below.concat(above)
    } else {
      merged = distinct(below.concat(above))
    }
    return arrayOf(options.sortMergedArrays ? merged.sort(byValue) : merged, high)
  }

  private knockOut(marks: readonly Traced[], below: readonly Traced[], ownElements: boolean): Traced[] {
    const removedBy = new Map<Value, Traced[]>()
    for (const mark of marks) {
      const target = (mark.value as string).slice(this.options.knockoutPrefix!.length)
      if (target === '') continue
      const removed: Traced[] = []
      removedBy.set(target, removed).set(mark.value, removed)
      this.knockouts.push({ mark, removed: ownElements ? [] : removed })
    }
    return below.filter((element) => !removedBy.get(element.value)?.push(element))
  }
}

function replace(high: Traced, low: Traced): Traced {
  return high === low ? high : outranking(high, low)
}

function byValue(left: Traced, right: Traced): number {
  const order = rubyOrder(left.value, right.value)
  if (order !== undefined) return order
  throw problem('hiera-cannot-sort', 'sort_merged_arrays can order only strings, only numbers or only arrays of them')
}

function rubyOrder(left: Value, right: Value): number | undefined {
  if (typeof left === 'string' && typeof right === 'string') return compareText(left, right)
  const [a, b] = [left instanceof Float ? left.value : left, right instanceof Float ? right.value : right]
  if (isInteger(a) && isInteger(b)) return a < b ? -1 : Number(a > b)
  if (!isArray(a) || !isArray(b)) return identityOf(left) === identityOf(right) ? 0 : undefined
  for (let index = 0; index < Math.min(a.length, b.length); index++) {
    const order = rubyOrder(a[index]!, b[index]!)
    if (order !== 0) return order
  }
  return a.length - b.length
}
