// The nodes that have a fault or a change in common, in a line.
import { counted } from '../../diagnostics/wording.ts'
import { harmless } from '../plain-text.ts'

const usuallyNamed = 5

/** `show` makes a name safe for where the line goes. `most` is how many are named. */
export function nodeList(
  names: readonly string[],
  total: number,
  { show = harmless, most = usuallyNamed } = {},
): string {
  // "And 1 more" is no shorter than the name.
  const named = names.length <= most + 1 ? names : names.slice(0, most)
  const rest = names.length > named.length ? ` and ${names.length - named.length} more` : ''
  const list = `${named.map((name) => show(name)).join(', ')}${rest}`
  if (names.length === 1) return list
  return `${names.length === total ? `all ${total} nodes` : `${names.length} of ${counted(total, 'node')}`}: ${list}`
}
