// Searches either view of the fleet, by its index.
import { sql } from 'kysely'
import { problem } from '../../diagnostics/diagnostic.ts'
import { breathe } from '../../host/breathe.ts'
import { parseQuery } from '../../inventory/query/parse.ts'
import type { Query } from '../../inventory/query/query.ts'
import { batchesOf, type Database, type Queries } from '../database.ts'
import { isAmong } from '../lists.ts'
import { allOf } from './conditions.ts'
import { unpack } from './entries.ts'
import { evaluate } from './evaluate.ts'
import type { View } from './tables.ts'
import { Terms } from './terms.ts'

export interface SearchOptions {
  readonly offset?: number | undefined
  readonly limit?: number | undefined
  /** Leaves out the nodes that were last heard from before this time. */
  readonly seenSince?: number | undefined
}

export interface FoundNode {
  readonly name: string
  readonly json: string
}

const longestSearchSeconds = 30

/** SQLite answers on the server's own thread, so a long search must give way to other requests, and must end. */
function pacer(database: Database): () => Promise<void> {
  const deadline = database.now() + longestSearchSeconds * 1000
  return async () => {
    if (database.now() > deadline)
      throw problem('search-too-slow', `The search took more than ${longestSearchSeconds} s`, undefined, {
        help: 'Use fewer terms that have a wildcard in the key or at the start of the value.',
      })
    await breathe()
  }
}

interface Page {
  /** On all pages together. */
  readonly total: number
  readonly rows: readonly { id: number; name: string }[]
}

/** Nodes come sorted by name, and all are as they were at one moment. A bad query is a Problem. */
export class Search {
  constructor(private readonly database: Database) {}

  async find(view: View, query: string, options: SearchOptions = {}): Promise<{ total: number; nodes: FoundNode[] }> {
    const parsed = parseQuery(query)
    return this.database.snapshot(async (queries) => {
      const pause = pacer(this.database)
      const { total, rows } = await pageOf(queries, view, parsed, options, pause)
      const nodes: FoundNode[] = []
      for (const batch of batchesOf(rows, 100)) {
        await pause()
        const ids = batch.map(({ id }) => id)
        const documents = await queries
          .selectFrom('search_documents')
          .select(['node', 'body'])
          .where(isAmong(queries, 'node', ids))
          .execute()
        const bodies = new Map(documents.map(({ node, body }) => [node, body]))
        for (const { id, name } of batch) nodes.push({ name, json: unpack(bodies.get(id)!) })
      }
      return { total, nodes }
    })
  }

  async names(view: View, query: string, options: SearchOptions = {}): Promise<{ total: number; names: string[] }> {
    const parsed = parseQuery(query)
    const { total, rows } = await this.database.snapshot((queries) =>
      pageOf(queries, view, parsed, options, pacer(this.database)),
    )
    return { total, names: rows.map(({ name }) => name) }
  }
}

async function pageOf(
  queries: Queries,
  view: View,
  query: Query,
  { offset = 0, limit = Infinity, seenSince }: SearchOptions,
  pause: () => Promise<void>,
): Promise<Page> {
  const { ids, isInverted } = await evaluate(new Terms(queries, view, query, pause), query)
  if (ids.size === 0 && !isInverted) return { total: 0, rows: [] }
  const among = isAmong(queries, 'id', [...ids])
  const where = allOf([
    // Ids belong to one view. Naming it as well could send the planner through all of that view's names.
    isInverted ? sql`view = ${view} and not (${among})` : among,
    ...(seenSince === undefined ? [] : [sql`seen_at >= ${Math.ceil(Math.max(seenSince, 0))}`]),
  ])
  const most = Math.min(limit, Number.MAX_SAFE_INTEGER)
  const { rows } = await sql<Page['rows'][number]>`
    select id, name from search_nodes where ${where} order by name limit ${most} offset ${offset}`.execute(queries)
  if (rows.length < limit && (rows.length > 0 || offset === 0)) return { total: offset + rows.length, rows }
  const counted = await sql<{ total: number }>`select count(*) as total from search_nodes where ${where}`.execute(
    queries,
  )
  return { total: counted.rows[0]!.total, rows }
}
