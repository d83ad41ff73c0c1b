// Removes what nothing needs. It is safe beside a server and a deploy: whatever they touch is marked as wanted, in the
// same transaction, and nothing is removed that was wanted within the grace period.
import { sql } from 'kysely'
import { breathe } from '../host/breathe.ts'
import { Buckets } from './buckets.ts'
import { batchesOf, nodeScope, type Database, type Queries } from './database.ts'
import { hashesOf, Releases } from './releases.ts'
import type { Retention } from './retention.ts'
import { pruneSearchKeys } from './search/prune.ts'
import { activeSince } from './views/activity.ts'
import { leaveView } from './views/converged.ts'
import { pruneRunCounts } from './views/run-counts.ts'

export interface Pruned {
  readonly reports: number
  /** Their ids. */
  readonly releases: readonly string[]
  readonly files: number
  readonly bytes: number
}

const day = 86_400_000
const grace = day / 24
/** For how long a removed environment can be brought back, and an environment that a node has left counts for it. */
const lingering = 14 * day
const keptSwitches = 100

async function pruneReports(database: Database, before: number): Promise<number> {
  const size = 200
  for (let count = 0; ; await breathe()) {
    const removed = await database.write(async (queries) => {
      const old = queries.selectFrom('reports').select(['certname', 'id']).where('received_at', '<', before).limit(size)
      const { numDeletedRows } = await queries
        .deleteFrom('reports')
        .where(sql<boolean>`(certname, id) in ${old}`)
        .executeTakeFirstOrThrow()
      return Number(numDeletedRows)
    })
    count += removed
    if (removed < size) return count
  }
}

/** Reads leave these nodes out already. Each is looked at again in its own turn, as it may have converged since. */
async function pruneConverged(database: Database, since: number): Promise<void> {
  const { read } = database
  const silent = await read.selectFrom('converged_nodes').select('certname').where('reported_at', '<', since).execute()
  for (const { certname } of silent) {
    await database.write(async (queries) => {
      const node = await queries
        .selectFrom('converged_nodes')
        .selectAll()
        .where('certname', '=', certname)
        .executeTakeFirst()
      if (node && node.reported_at < since) await leaveView(queries, certname)
    }, nodeScope(certname))
    await breathe()
  }
  await database.write((queries) => queries.deleteFrom('served_catalogs').where('served_at', '<', since).execute())
}

/** Also cuts each environment's history to its stated length. */
async function rollbackTargets(queries: Queries, earlierReleases: number, now: number): Promise<string[]> {
  const targets: string[] = []
  for (const { environment } of await queries.selectFrom('switches').select('environment').distinct().execute()) {
    const history = await queries
      .selectFrom('switches')
      .selectAll()
      .where('environment', '=', environment)
      .orderBy('sequence', 'desc')
      .execute()
    const latest = history[0]!
    const isGone = latest.reason === 'remove' && latest.at < now - lingering
    const kept = isGone
      ? []
      : [...new Set(history.flatMap(({ release_id }) => release_id ?? []))].slice(0, earlierReleases + 1)
    targets.push(...kept)
    const stale = queries.deleteFrom('switches').where('environment', '=', environment)
    await (
      isGone ? stale : stale.where('sequence', '<=', latest.sequence - Math.max(keptSwitches, earlierReleases + 1))
    ).execute()
  }
  return targets
}

async function releasesOfNodes(queries: Queries): Promise<(string | null)[]> {
  await queries
    .deleteFrom('good_releases')
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom('good_releases as later')
          .select('later.certname')
          .whereRef('later.certname', '=', 'good_releases.certname')
          .where((term) => term('later.run_time', '>', term('good_releases.run_time', '+', lingering))),
      ),
    )
    .execute()
  const good = await queries.selectFrom('good_releases').select('release_id as id').distinct().execute()
  const latest = await queries.selectFrom('nodes').select('catalog_release as id').distinct().execute()
  return [...good, ...latest].map(({ id }) => id)
}

function pruneReleases(database: Database, earlierReleases: number, now: number): Promise<string[]> {
  return database.write(async (queries) => {
    const current = (await queries.selectFrom('environments').select('release_id').execute()).map(
      (row) => row.release_id,
    )
    const needed = new Set([
      ...current,
      ...(await rollbackTargets(queries, earlierReleases, now)),
      ...(await releasesOfNodes(queries)),
    ])
    const idle = await queries
      .selectFrom('releases')
      .select('id')
      .where('wanted_at', '<', now - grace)
      .execute()
    const unneeded = idle.map(({ id }) => id).filter((id) => !needed.has(id))
    for (const batch of batchesOf(unneeded)) {
      await queries.deleteFrom('releases').where('id', 'in', batch).execute()
      await queries.deleteFrom('release_entries').where('release_id', 'in', batch).execute()
    }
    return unneeded
  })
}

/** Gives the sizes of what it removed. The search holds no lock, so each removal checks again that nobody came since. */
async function pruneContent(database: Database, before: number): Promise<number[]> {
  const { read } = database
  const idle = await read.selectFrom('content').select('hash').where('wanted_at', '<', before).execute()
  const unneeded = new Set(idle.map(({ hash }) => hash))
  for (const { hash } of await read.selectFrom('bucket_files').select('hash').execute()) unneeded.delete(hash)
  const releases = new Releases(database)
  for (const id of await releases.ids()) {
    const release = unneeded.size > 0 ? await releases.get(id) : undefined
    for (const hash of release ? hashesOf(release) : []) unneeded.delete(hash)
    await breathe()
  }
  const sizes: number[] = []
  for (const batch of batchesOf([...unneeded])) {
    await database.write(async (queries) => {
      const removed = await queries
        .deleteFrom('content')
        .where('hash', 'in', batch)
        .where('wanted_at', '<', before)
        .returning(['hash', 'size'])
        .execute()
      const hashes = removed.map(({ hash }) => hash)
      if (hashes.length > 0) await queries.deleteFrom('content_bytes').where('hash', 'in', hashes).execute()
      sizes.push(...removed.map(({ size }) => size))
    })
    await breathe()
  }
  return sizes
}

export async function prune(database: Database, retention: Retention): Promise<Pruned> {
  const { reportSeconds, earlierReleases, nodeSeconds = Infinity, backupSeconds = Infinity } = retention
  await new Buckets(database).expire(backupSeconds)
  const now = database.now()
  const oldestReport = Math.max(0, now - reportSeconds * 1000)
  const reports = await pruneReports(database, oldestReport)
  await database.write((queries) => pruneRunCounts(queries, oldestReport))
  await pruneConverged(database, activeSince(now, nodeSeconds))
  await pruneSearchKeys(database)
  const releases = await pruneReleases(database, earlierReleases, now)
  const sizes = await pruneContent(database, now - grace)
  return { reports, releases, files: sizes.length, bytes: sizes.reduce((sum, size) => sum + size, 0) }
}
