// What a query means: whether a node in memory answers it.
import { distance } from 'fastest-levenshtein'
import type { Hash } from '../../values/hash.ts'
import { compareText } from '../../values/text.ts'
import { flattenNode, type Field } from './fields.ts'
import { anyOne, anyRun, type Pattern, type Query, type Wildcard } from './query.ts'

const widthAt = (text: string, at: number): number => (text.codePointAt(at)! > 0xffff ? 2 : 1)

/** Only the latest `*` is ever tried again, where a regular expression would try them all, in exponential time. */
function fitsWildcard(parts: Wildcard, text: string): boolean {
  let [index, at, star, starEnd] = [0, 0, -1, 0]
  while (index < parts.length || at < text.length) {
    const part = parts[index++]
    if (part === anyRun) {
      if (index === parts.length) return true
      star = index
      starEnd = at
    } else if (part === anyOne && at < text.length) at += widthAt(text, at)
    else if (typeof part === 'string' && text.startsWith(part, at)) at += part.length
    else if (star < 0 || starEnd >= text.length) return false
    else {
      index = star
      at = starEnd += widthAt(text, starEnd)
    }
  }
  return true
}

/** The library counts UTF-16 units, so each character is first given a unit of its own. */
function isWithinEdits(left: string, right: string, edits: number): boolean {
  if (Math.abs(left.length - right.length) > 2 * edits) return false
  const units = new Map<string, string>()
  const narrow = (text: string): string =>
    Array.from(text, (char) => units.get(char) ?? units.set(char, String.fromCharCode(units.size)).get(char)).join('')
  const isNarrow = !/[\ud800-\udfff]/.test(left + right)
  return (isNarrow ? distance(left, right) : distance(narrow(left), narrow(right))) <= edits
}

export function fits(pattern: Pattern, text: string): boolean {
  switch (pattern.kind) {
    case 'any':
      return true
    case 'exact':
      return text === pattern.text
    case 'wildcard':
      return fitsWildcard(pattern.parts, text)
    case 'fuzzy':
      return isWithinEdits(pattern.text, text, pattern.edits)
    case 'range': {
      const { low, high } = pattern
      if (low && compareText(text, low.text) < (low.isIncluded ? 0 : 1)) return false
      return !high || compareText(high.text, text) >= (high.isIncluded ? 0 : 1)
    }
  }
}

function answers(query: Query, fields: readonly Field[]): boolean {
  if (query.kind === 'not') return !answers(query.query, fields)
  if (query.kind !== 'term')
    return query.queries[query.kind === 'and' ? 'every' : 'some']((inner) => answers(inner, fields))
  const isKey = (key: string): boolean => fits(query.key, key)
  const isValue = (value: string): boolean => fits(query.value, value)
  return fields.some(
    ({ name, keys, values, parentKeys }) =>
      (keys.some(isKey) && values.some(isValue)) || (parentKeys.some(isKey) && isValue(name)),
  )
}

const flattened = new WeakMap<Hash, readonly Field[]>()

/** `node` is the hash that the functions and commands show. It is flattened once, however often it is asked. */
export function matches(query: Query, node: Hash): boolean {
  if (!flattened.has(node)) flattened.set(node, flattenNode(node).fields)
  return answers(query, flattened.get(node)!)
}
