// The files that nodes back up. Each node has a bucket of its own, and cannot tell what is in another's.
import { sql } from 'kysely'
import { problem } from '../diagnostics/diagnostic.ts'
import { sha256Of } from '../values/sha256.ts'
import { insertContent, readContent } from './content.ts'
import { nodeScope, type Database, type Queries } from './database.ts'

/** What a backup counts for at the least, so that a quota bounds their number and the room for their paths too. */
export const leastBackupBytes = 16 * 1024

const hour = 3_600_000

export interface BackupOptions {
  /** Where the file was on the node. */
  readonly path?: string | undefined
  /** The most that the node's backups may take together. */
  readonly quotaBytes?: number
}

/** Content that nodes share counts for each, or a node could tell what another has. */
async function bytesOfOthers(queries: Queries, certname: string, checksum: string): Promise<number> {
  const least = sql.lit(leastBackupBytes)
  const { bytes } = await queries
    .selectFrom('bucket_files')
    .innerJoin('content', 'content.hash', 'bucket_files.hash')
    .select(sql<number | null>`sum(case when size < ${least} then ${least} else size end)`.as('bytes'))
    .where('certname', '=', certname)
    .where('checksum', '!=', checksum)
    .executeTakeFirstOrThrow()
  return bytes ?? 0
}

/** A `checksum` is any name for the content, such as `sha256/HEX`. The caller checks that it is right. */
export class Buckets {
  constructor(private readonly database: Database) {}

  /** Over the quota, it is a Problem with the code `bucket-full`. No backup is ever dropped to make room. */
  put(certname: string, checksum: string, bytes: Uint8Array, options: BackupOptions = {}): Promise<void> {
    const { path, quotaBytes = Infinity } = options
    const hash = sha256Of(bytes)
    return this.database.write(async (queries) => {
      if ((await bytesOfOthers(queries, certname, checksum)) + Math.max(bytes.length, leastBackupBytes) > quotaBytes)
        throw problem(
          'bucket-full',
          `This backup would take ${certname} over bucket_quota, ${quotaBytes / 2 ** 20} MB`,
          undefined,
          {
            help: 'On the server, raise bucket_quota, or set bucket_ttl so that old backups go.',
          },
        )
      const latest = { hash, path: path ?? null, stored_at: this.database.now() }
      await insertContent(queries, new Map([[hash, bytes]]), latest.stored_at)
      await queries
        .insertInto('bucket_files')
        .values({ certname, checksum, ...latest })
        .onConflict((conflict) => conflict.columns(['certname', 'checksum']).doUpdateSet(latest))
        .execute()
    }, nodeScope(certname))
  }

  /** An agent that hears yes does not send the file again, so it counts as backed up anew. */
  async has(certname: string, checksum: string): Promise<boolean> {
    const row = await this.find(certname, checksum)
    const now = this.database.now()
    if (!row || row.stored_at > now - hour) return row !== undefined
    return this.database.write(async (queries) => {
      const { numUpdatedRows } = await queries
        .updateTable('bucket_files')
        .set({ stored_at: now })
        .where('certname', '=', certname)
        .where('checksum', '=', checksum)
        .executeTakeFirstOrThrow()
      return numUpdatedRows > 0
    }, nodeScope(certname))
  }

  async get(certname: string, checksum: string): Promise<Buffer | undefined> {
    const row = await this.find(certname, checksum)
    return row && (await readContent(this.database.read, [row.hash])).get(row.hash)
  }

  /** Drops the backups that are older than this. Their content goes when the store is next pruned. */
  async expire(seconds: number): Promise<void> {
    const before = this.database.now() - seconds * 1000
    if (before <= 0) return
    const old = this.database.read.selectFrom('bucket_files').select('certname').where('stored_at', '<', before)
    for (const { certname } of await old.distinct().execute()) {
      await this.database.write(
        (queries) =>
          queries.deleteFrom('bucket_files').where('certname', '=', certname).where('stored_at', '<', before).execute(),
        nodeScope(certname),
      )
    }
  }

  private find(certname: string, checksum: string): Promise<{ hash: string; stored_at: number } | undefined> {
    return this.database.read
      .selectFrom('bucket_files')
      .select(['hash', 'stored_at'])
      .where('certname', '=', certname)
      .where('checksum', '=', checksum)
      .executeTakeFirst()
  }
}
