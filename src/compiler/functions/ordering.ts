import { problem } from '../../diagnostics/diagnostic.ts'
import { compare, exactlyEquals, order, refuseToCompare } from '../../values/compare.ts'
import { rubyText } from '../../values/format/ruby-text.ts'
import { isNumeric, toNumber } from '../../values/numbers.ts'
import { compareText, remembering } from '../../values/text.ts'
import { isArray, kindOf, type Value } from '../../values/value.ts'
import type { Call, FunctionFamily, PuppetFunction } from './function.ts'
import { allowsBlock, arg, either, optional, rest, takes } from './signature.ts'

type Comparator = (left: Value, right: Value) => number

/** Ruby's `<=>`: case counts, and arrays compare element by element. */
function naturalOrder(left: Value, right: Value): number {
  if (typeof left === 'string' && typeof right === 'string') return compareText(left, right)
  if (!isArray(left) || !isArray(right)) {
    return order(left, right) ?? (exactlyEquals(left, right) ? 0 : refuseToCompare(left, right))
  }
  for (let at = 0; at < left.length && at < right.length; at++) {
    const result = naturalOrder(left[at]!, right[at]!)
    if (result !== 0) return result
  }
  return left.length - right.length
}

/** The order of `min` and `max` on mixed values: as numbers where both look like one, and otherwise as text. */
function looseOrder(left: Value, right: Value): number {
  const [a, b] = [rubyText(left), rubyText(right)]
  const numeric = /^-?\d+([.eE]\d+)?$/
  return numeric.test(a) && numeric.test(b) ? Number(a) - Number(b) : compareText(a, b)
}

function comparatorOf({ name, block }: Call): Comparator | undefined {
  if (!block) return undefined
  return (left, right) => {
    const result = block.call([left, right])
    if (isNumeric(result)) return toNumber(result)
    throw problem('wrong-block', `the block of ${name} must give a number, got ${kindOf(result)}`)
  }
}

/** A merge sort, as Ruby's is on Linux: a block that is not a true order then still gives Puppet's result. */
function sorted(elements: readonly Value[], comparator: Comparator): readonly Value[] {
  if (elements.length < 2) return elements
  const left = sorted(elements.slice(0, elements.length >> 1), comparator)
  const right = sorted(elements.slice(elements.length >> 1), comparator)
  const merged: Value[] = []
  let [a, b] = [0, 0]
  while (a < left.length && b < right.length)
    merged.push(comparator(left[a]!, right[b]!) <= 0 ? left[a++]! : right[b++]!)
  return merged.concat(left.slice(a), right.slice(b))
}

function extreme(direction: 1 | -1): PuppetFunction {
  return takes(
    [arg.any, rest(arg.any)],
    (args, call) => {
      const candidates = args.length === 1 && isArray(args[0]) ? args[0] : args
      if (candidates.length === 0) throw problem('wrong-argument', `${call.name} needs at least one value`)
      const comparator = comparatorOf(call) ?? (candidates.every(isNumeric) ? naturalOrder : looseOrder)
      return candidates.reduce((best, next) => (comparator(next, best) * direction > 0 ? next : best))
    },
    allowsBlock(2),
  )
}

const segments = remembering((version): readonly string[] => version.match(/[-.]|\d+|[^-.\d]+/g) ?? [])

function compareVersions(left: string, right: string): number {
  const [ours, theirs] = [segments(left), segments(right)]
  const rank = (segment: string): number => (segment === '-' ? 0 : segment === '.' ? 1 : 2)
  for (let at = 0; at < ours.length && at < theirs.length; at++) {
    const [a, b] = [ours[at]!, theirs[at]!]
    if (a === b) continue
    if (rank(a) !== rank(b)) return Math.sign(rank(a) - rank(b))
    // A number with a leading zero compares as text, as the digits of a fraction would.
    if (/^[1-9]/.test(a) && /^[1-9]/.test(b)) return BigInt(a) < BigInt(b) ? -1 : 1
    return compareText(a.toUpperCase(), b.toUpperCase())
  }
  return compareText(left, right)
}

/** Puppet strips dots and zeros alike, so that here '10.0' is the same as '1'. */
const withoutTrailingZeros = (version: string): string => version.replace(/^([^-]*?)[.0]*(?=-|$)/, '$1')

export const orderingFunctions: FunctionFamily = {
  min: extreme(-1),
  max: extreme(1),

  sort: takes(
    [either(arg.array, arg.string)],
    ([source], call) => {
      const elements = sorted([...source], comparatorOf(call) ?? naturalOrder)
      return typeof source === 'string' ? elements.join('') : elements
    },
    allowsBlock(2),
  ),

  compare: takes([arg.any, arg.any, optional(arg.boolean)], ([left, right, ignoresCase]) => {
    if (ignoresCase === undefined) return compare(left, right) + 0
    if (typeof left === 'string' && typeof right === 'string') return (ignoresCase ? compare : compareText)(left, right)
    throw problem('wrong-argument', 'compare takes a third argument only for Strings')
  }),

  versioncmp: takes([arg.string, arg.string, optional(arg.boolean)], ([left, right, ignoresZeros]) =>
    ignoresZeros
      ? compareVersions(withoutTrailingZeros(left), withoutTrailingZeros(right))
      : compareVersions(left, right),
  ),
}
