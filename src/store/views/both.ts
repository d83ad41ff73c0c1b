// One query put to both views, with the answers side by side.
import type { Segment } from '../../hiera/key.ts'
import { breathe } from '../../host/breathe.ts'
import { toJson } from '../../values/json.ts'
import { compareText } from '../../values/text.ts'
import type { Queries } from '../database.ts'
import { storedNode } from '../search/documents.ts'
import type { View } from '../search/tables.ts'
import { pageOf, type NodeSummary, type Page, type Paging } from './fleet.ts'
import { hashIn } from './hash-in.ts'
import { valueAt } from './node-paths.ts'
import type { Thresholds } from './standing.ts'
import { summariesOf } from './summaries.ts'

export interface Comparison extends Paging {
  /** Whose values each node is to have. */
  readonly paths?: readonly (readonly Segment[])[] | undefined
  /** Leaves out the nodes that match in both views. */
  readonly onlyDiffering?: boolean | undefined
}

/** As JSON, where that view has one. */
type Values = Partial<Record<View, string>>

export interface ComparedNode {
  readonly name: string
  /** Whether it matches there. */
  readonly in_intended: boolean
  readonly in_converged: boolean
  readonly summary: NodeSummary
  readonly values?: readonly Values[] | undefined
}

export interface Compared extends Page<ComparedNode> {
  readonly intended_total: number
  readonly converged_total: number
}

async function valuesOf(
  queries: Queries,
  { name, converged_at }: NodeSummary,
  paths: NonNullable<Comparison['paths']>,
): Promise<Values[]> {
  const values = paths.map((): Values => ({}))
  for (const view of converged_at === null ? (['intended'] as const) : (['intended', 'converged'] as const)) {
    const json = await storedNode(queries, view, name)
    if (json === undefined) continue
    const node = hashIn(json)
    for (const [index, path] of paths.entries()) {
      const value = valueAt(node, path)
      if (value !== undefined) values[index]![view] = toJson(value)
    }
  }
  // Reading a page of nodes with their facts is long enough to hold up agents.
  await breathe()
  return values
}

export async function compared(
  queries: Queries,
  thresholds: Thresholds,
  { intended, converged }: Readonly<Record<View, ReadonlySet<string>>>,
  { paths, onlyDiffering, ...paging }: Comparison,
): Promise<Compared> {
  const all = [...new Set([...intended, ...converged])]
  const shown = onlyDiffering ? all.filter((name) => intended.has(name) !== converged.has(name)) : all
  const { total, nodes: names } = pageOf(shown.sort(compareText), paging)
  const nodes: ComparedNode[] = []
  for (const summary of await summariesOf(queries, thresholds, names)) {
    const { name } = summary
    const values = paths && (await valuesOf(queries, summary, paths))
    nodes.push({ name, in_intended: intended.has(name), in_converged: converged.has(name), summary, values })
  }
  return { total, intended_total: intended.size, converged_total: converged.size, nodes }
}
