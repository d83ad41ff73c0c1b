// Nodes' names, as reviews sort them and see through them.
import { escapeRegexp } from '../../values/regexp.ts'

export const byText = (a: string, b: string): number => (a < b ? -1 : Number(a > b))

export const byName = (a: { name: string }, b: { name: string }): number => byText(a.name, b.name)

/** Equal for two nodes' texts that differ only in naming their own node. A short name counts only as a whole word. */
export function withoutName(text: string, node: string): string {
  const host = node.split('.')[0]!
  const rest = host === node ? text : text.replaceAll(node, '\0certname')
  return rest.replace(new RegExp(`(?<![a-z\\d])${escapeRegexp(host)}(?![a-z\\d])`, 'g'), '\0host')
}
