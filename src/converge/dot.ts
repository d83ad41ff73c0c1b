// The graphs of `--graph`, in Graphviz's language and under Puppet's three names.
import type { Step } from './graph.ts'
import type { Plan } from './plan.ts'

type Arrow = readonly [from: string, to: string]

const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`

function digraph(name: string, nodes: readonly string[], arrows: readonly Arrow[]): string {
  const lines = new Set([...nodes.map(quoted), ...arrows.map(([from, to]) => `${quoted(from)} -> ${quoted(to)}`)])
  const body = [`label = "${name}"`, 'node [fontsize = 8]', ...lines].map((line) => `    ${line}\n`)
  return `digraph ${name} {\n${body.join('')}}\n`
}

function nameOf({ role, entry }: Step): string {
  return role === 'resource' ? entry.reference : `${role} of ${entry.reference}`
}

/** By file name. A plan with a cycle can be drawn too, which is when a drawing helps most. */
export function drawGraphs({ index: { entries }, steps }: Plan): Record<string, string> {
  const references = entries.map(({ reference }) => reference)
  const links = steps.flatMap((from) => from.links.map(({ to, reason }) => ({ from, to, reason })))
  const containment = entries.flatMap(({ reference, members }) =>
    members.map((member): Arrow => [reference, member.reference]),
  )
  const related = links
    .filter(({ reason }) => reason !== 'contains')
    .map(({ from, to }): Arrow => [from.entry.reference, to.entry.reference])
  const expanded = links.map(({ from, to }): Arrow => [nameOf(from), nameOf(to)])
  return {
    'resources.dot': digraph('Resources', references, containment),
    'relationships.dot': digraph('Relationships', references, related),
    'expanded_relationships.dot': digraph('Expanded_relationships', steps.map(nameOf), expanded),
  }
}
