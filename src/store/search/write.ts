// Keeps the index in step with the nodes, inside the caller's transaction. A write touches only that node's rows, but
// for keys that nobody had before.
import { breathe } from '../../host/breathe.ts'
import type { Hash } from '../../values/hash.ts'
import { toJson } from '../../values/json.ts'
import { batchesOf, storable, type Queries, type Work } from '../database.ts'
import { hashIn } from '../views/hash-in.ts'
import { Changes, differenceOf, type Difference } from './changes.ts'
import { storedDocuments } from './documents.ts'
import { entriesOf, keyRows, numberOf, pack, packEntries, unpackEntries, type Entries } from './entries.ts'
import { type SearchTables, type View } from './tables.ts'

export interface NodeToIndex {
  readonly name: string
  /** The hash that the functions show, or its JSON. */
  readonly node: Hash | string
  /** When it was last heard from. Left out, a node that is there keeps its time, and a new one has 0. */
  readonly seenAt?: number | undefined
}

const nodesAtOnce = 100
/** What is planned ahead waits in memory. */
const rowsPlannedAhead = 1_000_000

/** What one node's rows need. */
interface Revision extends Omit<NodeToIndex, 'node'>, Difference {
  /** Undefined for a node that the view lacks. */
  readonly id: number | undefined
  /** Undefined where it has not changed. */
  readonly document?: Omit<SearchTables['search_documents'], 'node'>
}

/** A number comes from the name, since a counter would make the first reports of all nodes wait for each other. */
async function addNodes(queries: Queries, view: View, nodes: readonly Revision[]): Promise<Map<string, number>> {
  const ids = new Map<string, number>()
  for (let step = 0, left = nodes; left.length > 0; step++) {
    const rows = left.map(({ name, seenAt = 0 }) => {
      return { view, name, id: (numberOf(`${view} ${name}`) % 2 ** 31) + step, seen_at: seenAt }
    })
    const added = await queries
      .insertInto('search_nodes')
      .values(rows)
      .onConflict((conflict) => conflict.column('id').doNothing())
      .returning(['name', 'id'])
      .execute()
    for (const { name, id } of added) ids.set(name, id)
    left = left.filter(({ name }) => !ids.has(name))
  }
  return ids
}

/** It only reads. The keys that the nodes bring go to `changes`. */
async function plan(
  queries: Queries,
  changes: Changes,
  view: View,
  nodes: readonly NodeToIndex[],
): Promise<Revision[]> {
  const known = await storedDocuments(
    queries,
    view,
    nodes.map(({ name }) => storable(name)),
  )
  return nodes.map(({ name, node, seenAt }) => {
    const old = known.get(storable(name))
    const same = { name: storable(name), id: old?.id, seenAt, removed: [], added: [] }
    const body = pack(typeof node === 'string' ? node : toJson(node))
    if (old && body.equals(old.body)) return same
    const before: Entries = old ? unpackEntries(old.entries) : new Map()
    const { entries, fields } = entriesOf(view, typeof node === 'string' ? hashIn(node) : node)
    for (const [number, field] of fields)
      if (!before.has(number)) changes.addKeys(number, () => keyRows(view, number, field))
    const document = { entries: packEntries(entries), body }
    return { ...same, document, ...differenceOf(before, entries) }
  })
}

async function revise(queries: Queries, changes: Changes, view: View, revisions: readonly Revision[]): Promise<void> {
  const strangers = revisions.filter(({ id }) => id === undefined)
  const newIds = await addNodes(queries, view, strangers)
  const documents: SearchTables['search_documents'][] = []
  for (const revision of revisions) {
    const { name, id, seenAt, document } = revision
    if (id !== undefined && seenAt !== undefined) await touchNode(queries, view, name, seenAt)
    const node = id ?? newIds.get(name)!
    changes.addValues(node, revision)
    if (document) documents.push({ node, ...document })
  }
  if (documents.length === 0) return
  await queries
    .insertInto('search_documents')
    .values(documents)
    .onConflict((conflict) =>
      conflict
        .column('node')
        .doUpdateSet(({ ref }) => ({ entries: ref('excluded.entries'), body: ref('excluded.body') })),
    )
    .execute()
}

/**
 * Works out what has changed, which is most of the cost, and gives the work that writes it. So that part need not hold
 * a transaction, if nobody else writes these nodes in between. Each name may come once.
 */
export async function planIndexing(read: Queries, view: View, nodes: readonly NodeToIndex[]): Promise<Work<void>> {
  const changes = new Changes()
  const batches = [...batchesOf(nodes, nodesAtOnce)]
  const planned: Revision[][] = []
  let rows = 0
  for (const batch of batches) {
    if (rows >= rowsPlannedAhead) break
    if (planned.length > 0) await breathe()
    planned.push(await plan(read, changes, view, batch))
    for (const { removed, added } of planned.at(-1)!) rows += removed.length + added.length
  }
  return async (queries) => {
    for (const [index, batch] of batches.entries()) {
      if (index > 0) await breathe()
      await revise(queries, changes, view, planned.shift() ?? (await plan(queries, changes, view, batch)))
      if (changes.isFull) await changes.write(queries)
    }
    await changes.write(queries)
  }
}

export async function indexNodes(queries: Queries, view: View, nodes: readonly NodeToIndex[]): Promise<void> {
  const write = await planIndexing(queries, view, nodes)
  await write(queries)
}

export function indexNode(
  queries: Queries,
  view: View,
  name: string,
  node: Hash | string,
  seenAt?: number,
): Promise<void> {
  return indexNodes(queries, view, [{ name, node, seenAt }])
}

/** False if the view did not have it. */
export async function unindexNode(queries: Queries, view: View, name: string): Promise<boolean> {
  const [known] = (await storedDocuments(queries, view, [name])).values()
  if (!known) return false
  const changes = new Changes()
  changes.addValues(known.id, differenceOf(unpackEntries(known.entries), new Map()))
  await changes.write(queries)
  await queries.deleteFrom('search_documents').where('node', '=', known.id).execute()
  await queries.deleteFrom('search_nodes').where('id', '=', known.id).execute()
  return true
}

export async function touchNode(queries: Queries, view: View, name: string, seenAt: number): Promise<void> {
  await queries
    .updateTable('search_nodes')
    .set({ seen_at: seenAt })
    .where('view', '=', view)
    .where('name', '=', name)
    .execute()
}
