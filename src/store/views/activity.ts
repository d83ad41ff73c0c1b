// Which nodes still count as part of the fleet.
import type { SelectQueryBuilder } from 'kysely'
import type { Queries } from '../database.ts'
import type { Tables } from '../tables.ts'

/** A node last heard before this time is silent. As in PuppetDB, a `node_ttl` of 0 lets no node expire. */
export function activeSince(now: number, ttlSeconds: number): number {
  return ttlSeconds === 0 ? 0 : Math.max(0, now - ttlSeconds * 1000)
}

/** A subquery: the nodes that are neither deactivated nor silent. */
export function activeNodes(
  queries: Queries,
  since: number,
): SelectQueryBuilder<Tables, 'nodes', { certname: string }> {
  return queries
    .selectFrom('nodes')
    .select('nodes.certname')
    .where('nodes.deactivated_at', 'is', null)
    .where('nodes.heard_at', '>=', since)
}
