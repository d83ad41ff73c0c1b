// Releases, and which of them each environment serves.
import { problem } from '../diagnostics/diagnostic.ts'
import { claimContent } from './content.ts'
import type { Database, Queries, Work } from './database.ts'
import { entriesText, readEntries, type Release, type ReleaseLayout } from './release.ts'

export type SwitchReason = 'deploy' | 'rollback' | 'remove' | 'refuse'

export interface Switch {
  readonly environment: string
  /** Undefined where the environment was removed or refused. */
  readonly id: string | undefined
  readonly reason: SwitchReason
  readonly at: number
  /** False once the release has been pruned. */
  readonly isKept: boolean
  readonly configVersion: string | undefined
}

function readLayout(text: string): ReleaseLayout {
  return { manifest: undefined, hieraConfig: undefined, knockoutReach: undefined, ...JSON.parse(text) }
}

export function hashesOf({ entries }: Release): string[] {
  return [...entries.values()].flatMap(({ hash }) => hash ?? [])
}

async function currentOf(queries: Queries, environment: string): Promise<string | undefined> {
  const row = await queries
    .selectFrom('environments')
    .select('release_id')
    .where('name', '=', environment)
    .executeTakeFirst()
  return row?.release_id
}

function latestSwitch(
  queries: Queries,
  environment: string,
): Promise<{ sequence: number; reason: string } | undefined> {
  return queries
    .selectFrom('switches')
    .select(['sequence', 'reason'])
    .where('environment', '=', environment)
    .orderBy('sequence', 'desc')
    .limit(1)
    .executeTakeFirst()
}

export class Releases {
  constructor(private readonly database: Database) {}

  /**
   * Its content must be in the store already. Adding a release again takes its new `configVersion`, and keeps it from
   * pruning for long enough to switch to it.
   */
  add(release: Release): Promise<void> {
    const { id, environment, layout, configVersion, entries } = release
    return this.database.write(async (queries) => {
      const now = this.database.now()
      const missing = await claimContent(queries, hashesOf(release), now)
      if (missing.length > 0)
        throw problem('missing-content', `The store lacks ${missing.length} of the files of release ${id}`)
      const fresh = { wanted_at: now, config_version: configVersion ?? null }
      await queries
        .insertInto('releases')
        .values({ id, environment, layout: JSON.stringify(layout), added_at: now, ...fresh })
        .onConflict((conflict) => conflict.column('id').doUpdateSet(fresh))
        .execute()
      await queries
        .insertInto('release_entries')
        .values({ release_id: id, entries: entriesText(entries) })
        .onConflict((conflict) => conflict.doNothing())
        .execute()
    }, 'content')
  }

  async get(id: string): Promise<Release | undefined> {
    const row = await this.database.read
      .selectFrom('releases')
      .innerJoin('release_entries', 'release_id', 'id')
      .select(['environment', 'layout', 'config_version', 'entries'])
      .where('id', '=', id)
      .executeTakeFirst()
    if (!row) return undefined
    const { environment, layout, config_version, entries } = row
    return {
      id,
      environment,
      layout: readLayout(layout),
      configVersion: config_version ?? undefined,
      entries: readEntries(entries),
    }
  }

  /** The environment of a release, if the store has it. It is cheap, unlike `get`. */
  async environmentOf(id: string): Promise<string | undefined> {
    const row = await this.database.read
      .selectFrom('releases')
      .select('environment')
      .where('id', '=', id)
      .executeTakeFirst()
    return row?.environment
  }

  async layoutOf(id: string): Promise<ReleaseLayout | undefined> {
    const row = await this.database.read.selectFrom('releases').select('layout').where('id', '=', id).executeTakeFirst()
    return row && readLayout(row.layout)
  }

  /** It is the one part of a release that a later deploy of the same files can change. */
  async configVersionOf(id: string): Promise<string | undefined> {
    const row = await this.database.read
      .selectFrom('releases')
      .select('config_version')
      .where('id', '=', id)
      .executeTakeFirst()
    return row?.config_version ?? undefined
  }

  /** The ids of all releases in the store. */
  async ids(): Promise<string[]> {
    return (await this.database.read.selectFrom('releases').select('id').execute()).map(({ id }) => id)
  }

  /** Whether any environment has been served. A deploy that was killed may have added a release and got no further. */
  async hasServed(): Promise<boolean> {
    const served = this.database.read.selectFrom('switches').select('sequence').where('release_id', 'is not', null)
    return (await served.limit(1).execute()).length > 0
  }

  /** Whether an environment exists, but has no release because its code was refused. */
  async isRefused(environment: string): Promise<boolean> {
    return (await latestSwitch(this.database.read, environment))?.reason === 'refuse'
  }

  /** The environments that are served or refused. */
  async environments(): Promise<string[]> {
    const names = new Set((await this.allCurrent()).keys())
    const once = this.database.read.selectFrom('switches').select('environment').where('reason', '=', 'refuse')
    for (const { environment } of await once.distinct().execute())
      if (await this.isRefused(environment)) names.add(environment)
    return [...names]
  }

  /** The id of the release that an environment serves. It is cheap enough to ask at each request. */
  current(environment: string): Promise<string | undefined> {
    return currentOf(this.database.read, environment)
  }

  /** Release ids by environment, in order of name. */
  async allCurrent(): Promise<Map<string, string>> {
    const rows = await this.database.read.selectFrom('environments').selectAll().orderBy('name').execute()
    return new Map(rows.map(({ name, release_id }) => [name, release_id]))
  }

  /**
   * Makes an environment serve a release, or with no id removes it. Gives the id that it served before. `also` is done
   * in the same transaction, even if the release is the same. Nodes' writes go on beside it, so it must change none of
   * their rows.
   */
  switch(
    environment: string,
    id: string | undefined,
    reason: SwitchReason = id === undefined ? 'remove' : 'deploy',
    also?: Work<void>,
  ): Promise<string | undefined> {
    return this.database.write(async (queries) => {
      await also?.(queries)
      const at = this.database.now()
      const before = await currentOf(queries, environment)
      const last = await latestSwitch(queries, environment)
      if (before === id && (last?.reason === 'refuse') === (reason === 'refuse')) return before
      // Runs that began on the old release go on asking for it.
      const wanted = await queries
        .updateTable('releases')
        .set({ wanted_at: at })
        .where('id', 'in', [before ?? '', id ?? ''])
        .where('environment', '=', environment)
        .returning('id')
        .execute()
      await queries.deleteFrom('environments').where('name', '=', environment).execute()
      if (id !== undefined) {
        if (!wanted.some((release) => release.id === id))
          throw problem('unknown-release', `The store has no release ${id} of the environment ${environment}`)
        await queries
          .insertInto('environments')
          .values({ name: environment, release_id: id, switched_at: at })
          .execute()
      }
      await queries
        .insertInto('switches')
        .values({ environment, sequence: (last?.sequence ?? 0) + 1, release_id: id ?? null, reason, at })
        .execute()
      return before
    }, 'switches')
  }

  /** An environment's switches, the latest first. */
  async history(environment: string): Promise<Switch[]> {
    const rows = await this.database.read
      .selectFrom('switches')
      .leftJoin('releases', 'id', 'release_id')
      .select(['release_id', 'reason', 'at', 'id', 'config_version'])
      .where('switches.environment', '=', environment)
      .orderBy('sequence', 'desc')
      .execute()
    return rows.map((row) => ({
      environment,
      id: row.release_id ?? undefined,
      reason: row.reason as SwitchReason,
      at: row.at,
      isKept: row.id !== null,
      configVersion: row.config_version ?? undefined,
    }))
  }
}
