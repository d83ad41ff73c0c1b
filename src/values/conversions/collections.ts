import { problem } from '../../diagnostics/diagnostic.ts'
import { hashFromArray } from '../arithmetic.ts'
import { Hash } from '../hash.ts'
import { elementsOf, sequenceOf } from '../iterator.ts'
import { inspect } from '../print.ts'
import { arg, checkArguments, oneOf, optional } from '../signature.ts'
import { Binary, isArray, type Value } from '../value.ts'
import { cannotBe } from './arguments.ts'

export function toArray(args: readonly Value[]): Value {
  const [from, wrap] = checkArguments('Array.new', [arg.any, optional(arg.boolean)], args)
  if (wrap) return isArray(from) ? from : [from]
  return from instanceof Binary ? [...from.bytes] : elementsOf(sequenceOf(from) ?? cannotBe('Array', from))
}

export function toHash(args: readonly Value[]): Value {
  const [from, shape] = checkArguments('Hash.new', [arg.any, optional(oneOf('tree', 'hash_tree'))], args)
  const elements = elementsOf(sequenceOf(from) ?? cannotBe('Hash', from))
  return shape ? fromPaths(elements, shape === 'hash_tree') : hashFromArray(elements)
}

/** Builds a tree from `[path, value]` pairs, such as `tree_each` gives. */
function fromPaths(entries: readonly Value[], onlyHashes: boolean): Hash {
  const asHash = (array: readonly Value[]): Hash => new Hash(array.entries())
  const root = new Hash()
  // Containers are copied as they come in, because later entries are written into them.
  const copy = (value: Value): Value => {
    if (isArray(value)) return value.map(copy)
    return value instanceof Hash ? new Hash(Array.from(value, ([key, element]) => [key, copy(element)])) : value
  }
  for (const entry of entries) {
    const [path, given] = isArray(entry) && entry.length === 2 ? entry : []
    if (!isArray(path) || given === undefined) {
      throw problem('wrong-argument', 'Hash.new builds a tree from [path, value] pairs, where each path is an Array')
    }
    const own = copy(given)
    const value = isArray(own) && (onlyHashes || path.length === 0) ? asHash(own) : own
    if (path.length === 0 && value instanceof Hash) for (const [key, element] of value) root.set(key, element)
    let place: Value = root
    for (const [depth, key] of path.entries()) {
      const present: Value | undefined =
        place instanceof Hash ? place.get(key) : isArray(place) ? place[key as number] : null
      const next: Value = depth === path.length - 1 ? value : (present ?? new Hash())
      if (place instanceof Hash) place.set(key, next)
      else if (isArray(place) && typeof key === 'number' && key >= 0 && key < place.length + 10_000) {
        const array = place as Value[]
        while (array.length < key) array.push(null)
        array[key] = next
      } else throw problem('bad-conversion', `the path ${inspect(path)} leads through a value that cannot hold it`)
      place = next
    }
  }
  return root
}
