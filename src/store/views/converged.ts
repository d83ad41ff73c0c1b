// The converged view. A catalog waits, with the intent and the facts that made it, until its run is reported. Catalogs
// are ordered by when they were served, so no node's clock decides which run is the newest.
import { sha256Of } from '../../values/sha256.ts'
import type { Queries } from '../database.ts'
import { indexNode, touchNode, unindexNode } from '../search/write.ts'
import { convergedNode, type Convergence } from './converged-node.ts'

/** An agent that could not deliver a report sends it after a later run, by when it has had other catalogs. */
const awaitedCatalogs = 4

export interface AwaitedCatalog extends Pick<Convergence, 'environment' | 'intended' | 'facts'> {
  readonly uuid: string
}

export async function awaitRun(
  queries: Queries,
  certname: string,
  catalog: AwaitedCatalog,
  now: number,
): Promise<void> {
  const earlier = await queries
    .selectFrom('served_catalogs')
    .select('sequence')
    .where('certname', '=', certname)
    .orderBy('sequence', 'desc')
    .execute()
  const sequence = (earlier[0]?.sequence ?? 0) + 1
  await queries
    .insertInto('served_catalogs')
    .values({ certname, sequence, served_at: now, ...catalog })
    .execute()
  const oldest = earlier[awaitedCatalogs - 1]
  if (oldest) await stopAwaiting(queries, certname, oldest.sequence)
}

async function stopAwaiting(queries: Queries, certname: string, upTo: number): Promise<void> {
  await queries.deleteFrom('served_catalogs').where('certname', '=', certname).where('sequence', '<=', upTo).execute()
}

/** For a run that did not converge. A run of the same catalog from the agent's cache never does either. */
export async function dropAwaited(queries: Queries, certname: string, uuid: string): Promise<void> {
  await queries.deleteFrom('served_catalogs').where('certname', '=', certname).where('uuid', '=', uuid).execute()
}

export async function enterView(queries: Queries, convergence: Convergence, now: number): Promise<void> {
  const { certname, intended, at } = convergence
  const latest = { intent: intended === null ? null : sha256Of(intended), run_time: Date.parse(at), reported_at: now }
  await indexNode(queries, 'converged', certname, convergedNode(convergence), now)
  await queries
    .insertInto('converged_nodes')
    .values({ certname, ...latest })
    .onConflict((conflict) => conflict.column('certname').doUpdateSet(latest))
    .execute()
}

export interface WholeRun extends Pick<Convergence, 'certname' | 'inventory' | 'at'> {
  /** Its catalog's. */
  readonly uuid: string
}

/** False for a catalog that is not awaited: one that a later run has overtaken, or that was served before `since`. */
export async function converge(queries: Queries, run: WholeRun, since: number, now: number): Promise<boolean> {
  const catalog = await queries
    .selectFrom('served_catalogs')
    .select(['sequence', 'environment', 'intended', 'facts'])
    .where('certname', '=', run.certname)
    .where('uuid', '=', run.uuid)
    .where('served_at', '>=', since)
    .executeTakeFirst()
  if (!catalog) return false
  await enterView(queries, { ...run, ...catalog }, now)
  await stopAwaiting(queries, run.certname, catalog.sequence)
  return true
}

/** Any report keeps a node in the view. One that has left by its silence comes back only by converging. */
export async function stayInView(queries: Queries, certname: string, since: number, now: number): Promise<void> {
  const { numUpdatedRows } = await queries
    .updateTable('converged_nodes')
    .set({ reported_at: now })
    .where('certname', '=', certname)
    .where('reported_at', '>=', since)
    .executeTakeFirstOrThrow()
  if (numUpdatedRows > 0) await touchNode(queries, 'converged', certname, now)
}

export async function leaveView(queries: Queries, certname: string): Promise<void> {
  await queries.deleteFrom('converged_nodes').where('certname', '=', certname).execute()
  await unindexNode(queries, 'converged', certname)
}
