// What is known of each node: its facts, its latest catalog and its last run.
import type { Database, Queries } from './database.ts'
import type { Run } from './run.ts'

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
}

async function saveFacts(queries: Queries, certname: string, facts: string, now: number): Promise<void> {
  const latest = { facts, received_at: now }
  await queries
    .insertInto('facts')
    .values({ certname, ...latest })
    .onConflict((conflict) => conflict.column('certname').doUpdateSet(latest))
    .execute()
}

export class Nodes {
  constructor(private readonly database: Database) {}

  /** `facts` is JSON with `name` and `values`, as agents send it. */
  saveFacts(certname: string, facts: string): Promise<void> {
    return this.database.write(async (queries) => {
      await queries
        .insertInto('nodes')
        .values({ certname })
        .onConflict((conflict) => conflict.doNothing())
        .execute()
      await saveFacts(queries, certname, facts, this.database.now())
    })
  }

  /** The node's run needs that release, so it is kept at least until the node gets another. */
  recordCatalog(certname: string, { environment, release, facts }: ServedCatalog): Promise<void> {
    return this.database.write(async (queries) => {
      const latest = { environment, catalog_release: release, catalog_at: this.database.now() }
      await queries
        .insertInto('nodes')
        .values({ certname, ...latest })
        .onConflict((conflict) => conflict.column('certname').doUpdateSet(latest))
        .execute()
      if (facts !== undefined) await saveFacts(queries, certname, facts, latest.catalog_at)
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

  /** Forgets a node's facts, reports and backups, and lets go of its releases. False if nothing was known of it. */
  forget(certname: string): Promise<boolean> {
    return this.database.write(async (queries) => {
      let wasKnown = false
      for (const table of ['nodes', 'facts', 'good_releases', 'reports', 'bucket_files'] as const) {
        const { numDeletedRows } = await queries
          .deleteFrom(table)
          .where('certname', '=', certname)
          .executeTakeFirstOrThrow()
        wasKnown ||= numDeletedRows > 0
      }
      return wasKnown
    })
  }
}
