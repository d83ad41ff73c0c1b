// The intended view, which only a deploy changes.
import { sha256Of } from '../../values/sha256.ts'
import { batchesOf, type Queries, type Work } from '../database.ts'
import { planIndexing, unindexNode } from '../search/write.ts'

/**
 * Gives the work that makes the view hold just `nodes`, each as the JSON of its hash, and `kept` as they are. That
 * writes only what changed, and must be done before the deploy's lock is given up.
 */
export async function planIntended(
  read: Queries,
  nodes: ReadonlyMap<string, string>,
  kept: ReadonlySet<string> = new Set(),
): Promise<Work<void>> {
  const before = await read.selectFrom('intended_nodes').select(['name', 'intent']).execute()
  const known = new Map(before.map(({ name, intent }) => [name, intent]))
  const gone = [...known.keys()].filter((name) => !nodes.has(name) && !kept.has(name))
  const changed = [...nodes]
    .map(([name, node]) => ({ name, node, intent: sha256Of(node) }))
    .filter(({ name, intent }) => known.get(name) !== intent)
  const rows = changed.map(({ name, node, intent }) => {
    const { environment } = JSON.parse(node) as { environment: string }
    return { name, intent, environment }
  })
  const index = await planIndexing(read, 'intended', changed)

  return async (queries) => {
    for (const name of gone) await unindexNode(queries, 'intended', name)
    await index(queries)
    for (const batch of batchesOf([...gone, ...changed.map(({ name }) => name)]))
      await queries.deleteFrom('intended_nodes').where('name', 'in', batch).execute()
    for (const batch of batchesOf(rows)) await queries.insertInto('intended_nodes').values(batch).execute()
  }
}
