// The search index. A node has one row in `search_values` for each value that it holds, under the number of its field;
// `search_keys` says, once for the whole fleet, which keys lead to that field.
import type { Schema } from '../schema.ts'

export type View = 'intended' | 'converged'

export interface SearchTables {
  search_nodes: { view: View; name: string; id: number; seen_at: number }
  /** Both are deflated JSON: the node's hash, and its `Entries`. */
  search_documents: { node: number; entries: Uint8Array; body: Uint8Array }
  /** With the kind `name`, a node that has the field has `name` under `key`. Otherwise it has the field's values. */
  search_keys: { view: View; key: string; kind: 'name' | 'values'; field: number; name: string }
  /** `whole` is the value, where that is too long for an index and `value` is only its stand-in. */
  search_values: { field: number; value: string; node: number; whole: string | null }
}

export async function createSearchTables(schema: Schema): Promise<void> {
  const [text, integer, bytes] = ['text', 'integer', 'bytes'] as const
  const isNarrow = { isNarrow: true }
  await schema.createTable(
    'search_nodes',
    ['view', 'name'],
    { view: text, name: text, id: integer, seen_at: integer },
    isNarrow,
  )
  await schema.queries.schema.createIndex('search_nodes_by_id').unique().on('search_nodes').column('id').execute()
  await schema.createTable('search_documents', ['node'], { node: integer, entries: bytes, body: bytes })
  await schema.createTable(
    'search_keys',
    ['view', 'key', 'kind', 'field'],
    { view: text, key: text, kind: text, field: integer, name: text },
    isNarrow,
  )
  await schema.createTable(
    'search_values',
    ['field', 'value', 'node'],
    { field: integer, node: integer, value: text, 'whole?': text },
    isNarrow,
  )
}
