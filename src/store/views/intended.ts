// The intended view, which only a deploy changes.
import { sha256Of } from '../../values/sha256.ts'
import { batchesOf, type Queries } from '../database.ts'
import { indexNodes, unindexNode } from '../search/write.ts'

/** Makes the view hold just `nodes`, each as the JSON of its hash, and `kept` as they are. It writes only what changed. */
export async function replaceIntended(
  queries: Queries,
  nodes: ReadonlyMap<string, string>,
  kept: ReadonlySet<string> = new Set(),
): Promise<void> {
  const rows = await queries.selectFrom('intended_nodes').select(['name', 'intent']).execute()
  const known = new Map(rows.map(({ name, intent }) => [name, intent]))
  const gone = [...known.keys()].filter((name) => !nodes.has(name) && !kept.has(name))
  const changed = [...nodes]
    .map(([name, node]) => ({ name, node, intent: sha256Of(node) }))
    .filter(({ name, intent }) => known.get(name) !== intent)

  for (const name of gone) await unindexNode(queries, 'intended', name)
  await indexNodes(queries, 'intended', changed)
  for (const batch of batchesOf([...gone, ...changed.map(({ name }) => name)]))
    await queries.deleteFrom('intended_nodes').where('name', 'in', batch).execute()
  for (const batch of batchesOf(changed)) {
    const values = batch.map(({ name, node, intent }) => {
      const { environment } = JSON.parse(node) as { environment: string }
      return { name, intent, environment }
    })
    await queries.insertInto('intended_nodes').values(values).execute()
  }
}
