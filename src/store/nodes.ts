// What is known of each node: its facts, its latest catalog and its last run.
import { catalogTables, saveCatalog } from './catalogs/catalogs.ts'
import type { PackedCatalog } from './catalogs/pack.ts'
import { nodeScope, type Database, type Queries } from './database.ts'
import type { Run } from './run.ts'
import type { Tables } from './tables.ts'
import { awaitRun, leaveView } from './views/converged.ts'

export interface StoredNode {
  readonly certname: string
  /** Of the latest catalog that it was given. */
  readonly environment: string | undefined
  readonly catalogRelease: string | undefined
  readonly catalogAt: number | undefined
  readonly lastGoodRelease: string | undefined
  readonly lastRun: Run | undefined
}

export interface ServedCatalog {
  readonly environment: string
  readonly release: string
  /** The request's facts, to save with it in one commit. */
  readonly facts?: string | undefined
  /** What a run of it brings to the converged view. */
  readonly uuid?: string | undefined
  /** The JSON of the intended node that it was compiled from. */
  readonly intent?: string | undefined
  /** The facts that it was compiled with, where those are not the request's. */
  readonly compiledFacts?: string | undefined
  readonly packed?: PackedCatalog | undefined
  /** The certificate's, by short name. */
  readonly extensions?: Readonly<Record<string, string>> | undefined
}

type NodeChanges = Partial<Omit<Tables['nodes'], 'certname'>>

/** It adds the node's row if there is none. */
export async function updateNode(queries: Queries, certname: string, changes: NodeChanges): Promise<void> {
  await queries
    .insertInto('nodes')
    .values({ certname, ...changes })
    .onConflict((conflict) => conflict.column('certname').doUpdateSet(changes))
    .execute()
}

/** A node that asks for anything is back from being deactivated. A report may be of a run that began before. */
function noteRequest(queries: Queries, certname: string, now: number, changes: NodeChanges = {}): Promise<void> {
  return updateNode(queries, certname, { heard_at: now, deactivated_at: null, ...changes })
}

async function saveFacts(queries: Queries, certname: string, facts: string, now: number): Promise<void> {
  const latest = { facts, received_at: now }
  await queries
    .insertInto('facts')
    .values({ certname, ...latest })
    .onConflict((conflict) => conflict.column('certname').doUpdateSet(latest))
    .execute()
}

const nodeTables = ['nodes', 'facts', 'good_releases', 'reports', 'bucket_files', 'served_catalogs'] as const

export class Nodes {
  constructor(private readonly database: Database) {}

  /** `facts` is JSON with `name` and `values`, as agents send it. */
  saveFacts(certname: string, facts: string): Promise<void> {
    return this.change(certname, async (queries, now) => {
      await noteRequest(queries, certname, now)
      await saveFacts(queries, certname, facts, now)
    })
  }

  /** The node's run needs that release, so it is kept at least until the node gets another. */
  recordCatalog(certname: string, served: ServedCatalog): Promise<void> {
    const { environment, release, facts, uuid, intent = null, compiledFacts = facts, packed, extensions = {} } = served
    return this.change(certname, async (queries, now) => {
      await noteRequest(queries, certname, now, { environment, catalog_release: release, catalog_at: now })
      if (facts !== undefined) await saveFacts(queries, certname, facts, now)
      if (packed) await saveCatalog(queries, certname, packed, { release, extensions }, now)
      if (uuid !== undefined && compiledFacts !== undefined)
        await awaitRun(queries, certname, { uuid, environment, intended: intent, facts: compiledFacts }, now)
    })
  }

  async facts(certname: string): Promise<string | undefined> {
    return (
      await this.database.read.selectFrom('facts').select('facts').where('certname', '=', certname).executeTakeFirst()
    )?.facts
  }

  async get(certname: string): Promise<StoredNode | undefined> {
    const { read } = this.database
    const row = await read.selectFrom('nodes').selectAll().where('certname', '=', certname).executeTakeFirst()
    if (!row) return undefined
    const good = await read
      .selectFrom('good_releases')
      .select('release_id')
      .where('certname', '=', certname)
      .orderBy('run_time', 'desc')
      .executeTakeFirst()
    return {
      certname,
      environment: row.environment ?? undefined,
      catalogRelease: row.catalog_release ?? undefined,
      catalogAt: row.catalog_at ?? undefined,
      lastGoodRelease: good?.release_id,
      lastRun: row.run === null ? undefined : (JSON.parse(row.run) as Run),
    }
  }

  async names(): Promise<string[]> {
    const rows = await this.database.read.selectFrom('nodes').select('certname').orderBy('certname').execute()
    return rows.map(({ certname }) => certname)
  }

  /**
   * Takes a node out of the converged view, and its exports out of other nodes' catalogs, until it next asks for a
   * catalog. A run that is under way does not bring it back. False if it has never been heard from.
   */
  deactivate(certname: string): Promise<boolean> {
    return this.change(certname, async (queries, now) => {
      await leaveView(queries, certname)
      await queries.deleteFrom('served_catalogs').where('certname', '=', certname).execute()
      const { numUpdatedRows } = await queries
        .updateTable('nodes')
        .set({ deactivated_at: now })
        .where('certname', '=', certname)
        .executeTakeFirstOrThrow()
      return numUpdatedRows > 0
    })
  }

  /** Forgets all that came from a node, and lets go of its releases. False if nothing was known of it. */
  forget(certname: string): Promise<boolean> {
    return this.change(certname, async (queries) => {
      await leaveView(queries, certname)
      let wasKnown = false
      for (const table of [...nodeTables, ...catalogTables]) {
        const { numDeletedRows } = await queries
          .deleteFrom(table)
          .where('certname', '=', certname)
          .executeTakeFirstOrThrow()
        wasKnown ||= numDeletedRows > 0
      }
      return wasKnown
    })
  }

  private change<T>(certname: string, work: (queries: Queries, now: number) => Promise<T>): Promise<T> {
    return this.database.write((queries) => work(queries, this.database.now()), nodeScope(certname))
  }
}
