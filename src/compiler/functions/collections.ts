import { rubyText } from '../../values/format/ruby-text.ts'
import { Hash } from '../../values/hash.ts'
import { elementsOf, sequenceOf } from '../../values/iterator.ts'
import { isNumeric } from '../../values/numbers.ts'
import { textLength } from '../../values/text.ts'
import { Binary, flatten, isArray, Sensitive, type Value } from '../../values/value.ts'
import type { FunctionFamily } from './function.ts'
import { iterable } from './iteration.ts'
import { allowsBlock, arg, either, ofKind, optional, parameter, rest, takes } from './signature.ts'

const sized = either(arg.string, arg.array, arg.hash, ofKind<Binary>('Binary'))
const secretText = parameter<Sensitive>(
  'a Sensitive[String]',
  (value) => value instanceof Sensitive && typeof value.value === 'string',
)

const length = takes([sized], ([value]) => {
  if (typeof value === 'string') return textLength(value)
  return value instanceof Hash ? value.size : value instanceof Binary ? value.bytes.length : value.length
})

function isEmpty(value: Value): boolean {
  if (value instanceof Sensitive) return value.value === ''
  if (value instanceof Hash) return value.size === 0
  if (value instanceof Binary) return value.bytes.length === 0
  return !isNumeric(value) && (value === null || value === '' || (isArray(value) && value.length === 0))
}

/** As in Ruby, an empty array inside still takes a place between two separators. */
function join(elements: readonly Value[], separator: string): string {
  return elements.map((element) => (isArray(element) ? join(element, separator) : rubyText(element))).join(separator)
}

function unique(elements: Iterable<Value>, keyOf: (element: Value) => Value = (element) => element): Value[] {
  const firsts = new Hash()
  for (const element of elements) {
    const key = keyOf(element)
    if (!firsts.has(key)) firsts.set(key, element)
  }
  return [...firsts.values()]
}

/** From the keys that share a value to those values. */
function uniqueEntries(hash: Hash, keyOf: (value: Value) => Value): Hash {
  const groups = new Hash()
  for (const [key, value] of hash) {
    const shared = keyOf(value)
    if (!groups.has(shared)) groups.set(shared, [])
    ;(groups.get(shared) as Value[]).push(key)
  }
  return new Hash(
    Array.from(groups.values() as Iterable<Value[]>, (keys) => [keys, unique(keys.map((key) => hash.get(key)!))]),
  )
}

export const collectionFunctions: FunctionFamily = {
  length,
  size: length,
  empty: takes([either(sized, arg.undef, arg.numeric, secretText)], ([value]) => isEmpty(value)),
  keys: takes([arg.hash], ([hash]) => [...hash.keys()]),
  values: takes([arg.hash], ([hash]) => [...hash.values()]),
  flatten: takes([rest(arg.any)], (args) => flatten(args)),
  join: takes([arg.array, optional(arg.string)], ([elements, separator = '']) => join(elements, separator)),
  unique: takes(
    [iterable],
    ([source], { block }) => {
      const keyOf = (element: Value): Value => (block ? block.call([element]) : element)
      if (source instanceof Hash) return uniqueEntries(source, keyOf)
      const elements = unique(elementsOf(sequenceOf(source)!), keyOf)
      return typeof source === 'string' ? elements.join('') : elements
    },
    allowsBlock(1),
  ),
}
