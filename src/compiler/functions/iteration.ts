import { problem } from '../../diagnostics/diagnostic.ts'
import { exactlyEquals } from '../../values/compare.ts'
import { Hash } from '../../values/hash.ts'
import { elementsOf, isIterable, sequenceOf, ValueIterator, type Sequence } from '../../values/iterator.ts'
import { Regexp } from '../../values/regexp.ts'
import { textLength } from '../../values/text.ts'
import { reducedTypeOf } from '../../values/types/infer.ts'
import { elementTypeOf } from '../../values/types/iterable.ts'
import { anyType } from '../../values/types/scalars.ts'
import { isInteger, isTruthy, type Integer, type Value } from '../../values/value.ts'
import { Break, type Call, type FunctionFamily, type Lambda } from './function.ts'
import { allowsBlock, arg, canTake, either, needsBlock, optional, parameter, rest, takes } from './signature.ts'

export const iterable = parameter<Value>('an Array, a Hash or another Iterable', isIterable)
const collection = either(arg.array, arg.hash)
const positive = parameter<Integer>('an Integer[1]', (value) => isInteger(value) && value > 0)

const hasEntries = (value: Value): boolean =>
  value instanceof Hash || (value instanceof ValueIterator && value.ofEntries)

/** The arguments for a block: an element, or with two parameters its index and itself, or its key and its value. */
function argumentsFor(source: Value, takesTwo: boolean): (element: Value, index: number) => readonly Value[] {
  if (!takesTwo) return (element) => [element]
  return hasEntries(source) ? (entry) => entry as readonly Value[] : (element, index) => [index, element]
}

/** Calls the block for each element and hands on its result, until `visit` returns true. Says whether it did. */
function walk(
  source: Value,
  block: Lambda,
  visit: (result: Value, element: Value, index: number) => boolean | void,
  takesTwo = canTake(block, 2),
): boolean {
  const sequence = sequenceOf(source)!
  const toArguments = argumentsFor(source, takesTwo)
  for (let index = 0; index < sequence.length; index++) {
    const element = sequence.at(index)!
    if (visit(block.call(toArguments(element, index)), element, index)) return true
  }
  return false
}

/** `any`, `all`, `index`, `partition` and `group_by` do without it: in Puppet a `break()` passes through them. */
export function untilBreak(loop: () => unknown): void {
  try {
    loop()
  } catch (thrown) {
    if (!(thrown instanceof Break)) throw thrown
  }
}

/** Calls the block, if there is one, with each element of a view; otherwise gives the view as an iterator. */
function through(source: Value, view: Sequence, { block }: Call, ofEntries: boolean): Value {
  const iterator = new ValueIterator(view, () => elementTypeOf(reducedTypeOf(source)) ?? anyType, ofEntries)
  if (!block) return iterator
  untilBreak(() => walk(iterator, block, () => {}, false))
  return null
}

function slices(source: Value, size: number): Sequence {
  const sequence = sequenceOf(source)!
  const slice = (start: number): Sequence => ({
    length: Math.min(size, sequence.length - start),
    at: (index) => sequence.at(start + index),
  })
  return { length: Math.ceil(sequence.length / size), at: (index) => elementsOf(slice(index * size)) }
}

function indexOf(source: Value, wanted: Value): Value {
  if (typeof source === 'string') {
    const offset =
      wanted instanceof Regexp
        ? wanted.search(source, 0)?.index
        : typeof wanted === 'string'
          ? source.indexOf(wanted)
          : -1
    return offset === undefined || offset < 0 ? null : textLength(source.slice(0, offset))
  }
  if (source instanceof Hash) return [...source].find(([, value]) => exactlyEquals(value, wanted))?.[0] ?? null
  const index = elementsOf(sequenceOf(source)!).findIndex((element) => exactlyEquals(element, wanted))
  return index < 0 ? null : index
}

export const iterationFunctions: FunctionFamily = {
  each: takes(
    [iterable],
    ([source], { block }) => {
      untilBreak(() => walk(source, block!, () => {}))
      return source
    },
    needsBlock(1, 2),
  ),

  map: takes(
    [iterable],
    ([source], { block }) => {
      const results: Value[] = []
      untilBreak(() => walk(source, block!, (result) => void results.push(result)))
      return results
    },
    needsBlock(1, 2),
  ),

  filter: takes(
    [iterable],
    ([source], { block }) => {
      const kept: Value[] = []
      untilBreak(() => walk(source, block!, (result, element) => void (isTruthy(result) && kept.push(element))))
      const staysHash = source instanceof Hash || (hasEntries(source) && canTake(block!, 2))
      return staysHash ? new Hash(kept as [Value, Value][]) : kept
    },
    needsBlock(1, 2),
  ),

  reduce: takes(
    [iterable, optional(arg.any)],
    ([source, start], { block }) => {
      const sequence = sequenceOf(source)!
      let memo = start
      untilBreak(() => {
        for (let index = 0; index < sequence.length; index++) {
          memo = memo === undefined ? sequence.at(index) : block!.call([memo, sequence.at(index)!])
        }
      })
      return memo ?? null
    },
    needsBlock(2),
  ),

  any: takes([iterable], ([source], { block }) => walk(source, block!, isTruthy), needsBlock(1, 2)),
  all: takes(
    [iterable],
    ([source], { block }) => !walk(source, block!, (result) => !isTruthy(result)),
    needsBlock(1, 2),
  ),

  index: takes(
    [iterable, optional(arg.any)],
    ([source, wanted], { block }) => {
      if ((wanted === undefined) === (block === undefined)) {
        throw problem('wrong-argument-count', 'index takes either a value to find or a block')
      }
      if (!block) return indexOf(source, wanted!)
      const takesTwo = canTake(block, 2)
      // A block of one parameter gets the values of a hash, not its entries.
      const searched = source instanceof Hash && !takesTwo ? [...source.values()] : source
      let found: Value = null
      walk(searched, block, (result, _, index) => {
        if (isTruthy(result)) found = source instanceof Hash ? [...source.keys()][index]! : index
        return isTruthy(result)
      })
      return found
    },
    allowsBlock(1, 2),
  ),

  partition: takes(
    [collection],
    ([source], { block }) => {
      const parts: [Value[], Value[]] = [[], []]
      walk(source, block!, (result, element) => void parts[isTruthy(result) ? 0 : 1].push(element), !canTake(block!, 1))
      return parts
    },
    needsBlock(1, 2),
  ),

  group_by: takes(
    [collection],
    ([source], { block }) => {
      const groups = new Hash()
      const add = (key: Value, element: Value): void => {
        if (!groups.has(key)) groups.set(key, [])
        ;(groups.get(key) as Value[]).push(element)
      }
      walk(source, block!, add, !canTake(block!, 1))
      return groups
    },
    needsBlock(1, 2),
  ),

  slice: takes(
    [iterable, positive],
    ([source, count], { block }) => {
      const size = Number(count)
      const pieces = slices(source, size)
      if (!block) return elementsOf(pieces)
      const spreads = block.maxArguments > 1
      if (!canTake(block, spreads ? size : 1))
        throw problem('wrong-block', `slice needs a block with 1 or ${size} parameters`)
      const filler = source instanceof Hash ? [] : null
      untilBreak(() => {
        for (let index = 0; index < pieces.length; index++) {
          const piece = pieces.at(index) as readonly Value[]
          const wanted = block.maxArguments === Infinity ? Math.max(piece.length, block.minArguments) : size
          block.call(spreads ? [...piece, ...Array<Value>(wanted - piece.length).fill(filler)] : [piece])
        }
      })
      return source
    },
    allowsBlock(),
  ),

  step: takes(
    [iterable, positive],
    ([source, count], call) => {
      const [sequence, step] = [sequenceOf(source)!, Number(count)]
      const view = { length: Math.ceil(sequence.length / step), at: (index: number) => sequence.at(index * step) }
      return through(source, view, call, hasEntries(source))
    },
    allowsBlock(1),
  ),

  reverse_each: takes(
    [iterable],
    ([source], call) => {
      const sequence = sequenceOf(source)!
      return through(
        source,
        { length: sequence.length, at: (index) => sequence.at(sequence.length - 1 - index) },
        call,
        false,
      )
    },
    allowsBlock(1),
  ),

  with: takes([rest(arg.any)], (args, { block }) => block!.call(args), needsBlock()),
  // oxlint-disable-next-line no-thenable -- it is Puppet's name, and a family is never awaited
  then: takes([arg.any], ([value], { block }) => (value === null ? null : block!.call([value])), needsBlock(1)),
  lest: takes([arg.any], ([value], { block }) => value ?? block!.call([]), needsBlock(0)),
  break: takes([], (_, { at }) => {
    throw new Break(at)
  }),
}
