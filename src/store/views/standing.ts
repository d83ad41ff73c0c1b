// Where each node stands between its intent and its runs. It is SQL, so that only a page's rows leave the database.
import { sql, type RawBuilder, type SelectQueryBuilder } from 'kysely'
import type { Queries } from '../database.ts'
import { isAmong } from '../lists.ts'
import type { Condition, NodeState } from './fleet.ts'

/** A node that was last heard from before one of these times is that. */
export interface Thresholds {
  readonly silent: number
  readonly overdue: number
}

export interface Standing {
  readonly name: string
  readonly state: NodeState
  /** 1 or 0, as are the next two. */
  readonly in_inventory: number
  /** It has not been deactivated. */
  readonly is_active: number
  readonly is_overdue: number
  readonly environment: string | null
  readonly release: string | null
  readonly status: string | null
  readonly catalog_source: string | null
  readonly last_run_at: number | null
  readonly converged_at: number | null
  readonly heard_at: number | null
}

export type Column = keyof Standing

/** Each column: for a node that has been heard from, and for one that is only in the inventory. */
function formulas({ silent, overdue }: Thresholds): Record<Column, [heard: RawBuilder<unknown>, unheard?: string]> {
  const state = sql`case
    when converged.certname is not null then
      case when coalesce(converged.intent, '') = coalesce(intended.intent, '') then 'converged' else 'behind' end
    when deactivated_at is not null then 'deactivated'
    when coalesce(heard_at, 0) < ${silent} then 'silent'
    else 'unconverged' end`
  return {
    name: [sql`nodes.certname`, 'name'],
    state: [state, "'unconverged'"],
    in_inventory: [sql`case when intended.name is null then 0 else 1 end`, '1'],
    is_active: [sql`case when deactivated_at is null then 1 else 0 end`, '1'],
    is_overdue: [sql`case when run_status is not null and heard_at < ${overdue} then 1 else 0 end`, '0'],
    environment: [sql`coalesce(intended.environment, nodes.environment)`, 'environment'],
    release: [sql`coalesce(run_release, catalog_release)`],
    status: [sql`run_status`],
    catalog_source: [sql`run_source`],
    last_run_at: [sql`nodes.run_time`],
    converged_at: [sql`converged.run_time`],
    heard_at: [sql`heard_at`],
  }
}

/**
 * A row for each node that has been heard from or is in the inventory, or for those of `names`. It has only `columns`,
 * by default all, because an engine then leaves out the joins that those do not need.
 */
export function standings(
  queries: Queries,
  thresholds: Thresholds,
  { columns, names }: { readonly columns?: readonly Column[]; readonly names?: readonly string[] },
): SelectQueryBuilder<{ fleet: Standing }, 'fleet', object> {
  const wanted = Object.entries(formulas(thresholds)).filter(([name]) => columns?.includes(name as Column) ?? true)
  const among = (column: string): RawBuilder<unknown> => (names ? isAmong(queries, column, names) : sql`true`)
  const fleet = sql<Standing>`(
    select ${sql.join(wanted.map(([name, [heard]]) => sql`${heard} as ${sql.id(name)}`))} from nodes
    left join intended_nodes as intended on intended.name = nodes.certname
    left join converged_nodes as converged on converged.certname = nodes.certname and reported_at >= ${thresholds.silent}
    where ${among('nodes.certname')}
    union all
    select ${sql.raw(wanted.map(([, [, unheard = 'null']]) => unheard).join(', '))} from intended_nodes
    where ${among('name')} and not exists (select 1 from nodes where certname = name)
  )`
  return queries.selectFrom(fleet.as('fleet')) as never
}

const tests = {
  failed: ['status', 'failed'],
  cached: ['catalog_source', 'cached'],
  overdue: ['is_overdue', 1],
  behind: ['state', 'behind'],
  unconverged: ['state', 'unconverged'],
} as const satisfies Record<Condition, readonly [Column, string | number]>

type Symptom = (typeof tests)[Condition][0] | 'is_active'

/** The columns that tell whether a node has any of these. */
export const symptomsOf = (...some: readonly Condition[]): Symptom[] => [
  ...new Set(some.map((condition) => tests[condition][0])),
  'is_active',
]

/** A deactivated node has none, since somebody has dealt with it. */
export function hasCondition(node: Pick<Standing, Symptom>, condition: Condition): boolean {
  const [column, value] = tests[condition]
  return node[column] === value && node.is_active === 1
}

/** Likewise, in a query of `standings`. */
export function withCondition(condition: Condition): RawBuilder<boolean> {
  const [column, value] = tests[condition]
  return sql`${sql.ref(column)} = ${sql.lit(value)} and is_active = 1`
}
