// A line for each node of a page.
import { sql, type SelectQueryBuilder } from 'kysely'
import { cut } from '../../diagnostics/wording.ts'
import { batchesOf, type Queries } from '../database.ts'
import { isAmong } from '../lists.ts'
import type { Run } from '../run.ts'
import { conditions, type NodeFilter, type NodeSummary, type Page } from './fleet.ts'
import {
  hasCondition,
  standings,
  symptomsOf,
  withCondition,
  type Column,
  type Standing,
  type Thresholds,
} from './standing.ts'

type LastRun = Pick<NodeSummary, 'last_report_id' | 'last_run'>

const longestError = 300

const timeText = (time: number | null): string | null => (time === null ? null : new Date(time).toISOString())

/** `more` are the columns that it has besides those of the filter. */
function filtered(
  queries: Queries,
  thresholds: Thresholds,
  filter: NodeFilter,
  ...more: readonly Column[]
): SelectQueryBuilder<{ fleet: Standing }, 'fleet', object> {
  const { name, condition } = filter
  const exact = (['state', 'status', 'environment', 'release'] as const).filter((each) => filter[each] !== undefined)
  const columns = ['name', ...exact, ...(condition ? symptomsOf(condition) : []), ...more] as const
  let query = standings(queries, thresholds, { columns })
  for (const column of exact) query = query.where(column, '=', filter[column]!)
  if (condition) query = query.where(withCondition(condition))
  if (name) {
    const pattern = `%${name.toLowerCase().replace(/[%_!]/g, '!$&')}%`
    query = query.where(sql<boolean>`lower(name) like ${pattern} escape '!'`)
  }
  return query
}

async function lastRuns(queries: Queries, names: readonly string[]): Promise<Map<string, LastRun>> {
  const runs = new Map<string, LastRun>()
  for (const batch of batchesOf(names, 100)) {
    const rows = await queries
      .selectFrom('nodes')
      .select(['certname', 'run'])
      .select(({ selectFrom }) =>
        selectFrom('reports')
          .select('id')
          .whereRef('reports.certname', '=', 'nodes.certname')
          .whereRef('reports.run_time', '=', 'nodes.run_time')
          .whereRef('reports.run', '=', 'nodes.run')
          .limit(1)
          .as('id'),
      )
      .where(isAmong(queries, 'certname', batch))
      .where('run', 'is not', null)
      .execute()
    for (const { certname, run, id } of rows) {
      const { resources, noop, catalog, errors } = JSON.parse(run!) as Run
      const error = errors[0] ? cut(errors[0].message, longestError) : null
      runs.set(certname, { last_report_id: id, last_run: { resources, noop, problem: catalog.problem, error } })
    }
  }
  return runs
}

function summaryOf(node: Standing, run: LastRun = { last_report_id: null, last_run: null }): NodeSummary {
  const { name, state, environment, release, status, catalog_source } = node
  return {
    name,
    state,
    conditions: conditions.filter((condition) => hasCondition(node, condition)),
    in_inventory: node.in_inventory === 1,
    environment,
    release,
    status,
    catalog_source,
    last_run_at: timeText(node.last_run_at),
    converged_at: timeText(node.converged_at),
    heard_at: timeText(node.heard_at),
    ...run,
  }
}

/** In the order of `names`, less those that are unknown. */
export async function summariesOf(
  queries: Queries,
  thresholds: Thresholds,
  names: readonly string[],
): Promise<NodeSummary[]> {
  const rows = await standings(queries, thresholds, { names }).selectAll().execute()
  const runs = await lastRuns(queries, names)
  const found = new Map(rows.map((row) => [row.name, summaryOf(row, runs.get(row.name))]))
  return names.flatMap((name) => found.get(name) ?? [])
}

export async function summaries(
  queries: Queries,
  thresholds: Thresholds,
  filter: NodeFilter,
): Promise<Page<NodeSummary>> {
  const { sort = 'name', order = 'asc', offset = 0, limit = Infinity } = filter
  const fleet = filtered(queries, thresholds, filter, sort)
  const sorted =
    sort === 'name' ? fleet.orderBy(sort, order) : fleet.orderBy(sort, (by) => by[order]().nullsLast()).orderBy('name')
  const rows = await sorted.select('name').limit(Math.min(limit, Number.MAX_SAFE_INTEGER)).offset(offset).execute()
  const isLastPage = rows.length < limit && (rows.length > 0 || offset === 0)
  const { total } = isLastPage
    ? { total: offset + rows.length }
    : await filtered(queries, thresholds, filter)
        .select(sql<number>`count(*)`.as('total'))
        .executeTakeFirstOrThrow()
  const names = rows.map(({ name }) => name)
  return { total, nodes: await summariesOf(queries, thresholds, names) }
}
