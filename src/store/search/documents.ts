// The nodes of both views, as they were indexed last.
import type { Queries } from '../database.ts'
import { unpack } from './entries.ts'
import type { View } from './tables.ts'

interface Stored {
  readonly id: number
  readonly entries: Uint8Array
  readonly body: Uint8Array
}

export async function storedDocuments(
  queries: Queries,
  view: View,
  names: readonly string[],
): Promise<Map<string, Stored>> {
  const rows = await queries
    .selectFrom('search_nodes')
    .innerJoin('search_documents', 'node', 'id')
    .select(['name', 'id', 'entries', 'body'])
    .where('view', '=', view)
    .where('name', 'in', names)
    .execute()
  return new Map(rows.map((row) => [row.name, row]))
}

/** Its JSON. */
export async function storedNode(queries: Queries, view: View, name: string): Promise<string | undefined> {
  const [known] = (await storedDocuments(queries, view, [name])).values()
  return known && unpack(known.body)
}
