// The files that nodes back up. Each node has a bucket of its own, and cannot tell what is in another's.
import { hashOf, insertContent } from './content.ts'
import type { Database } from './database.ts'

/** A `checksum` is any name for the content, such as `sha256/HEX`. The caller checks that it is right. */
export class Buckets {
  constructor(private readonly database: Database) {}

  put(certname: string, checksum: string, bytes: Uint8Array, path?: string): Promise<void> {
    const hash = hashOf(bytes)
    return this.database.write(async (queries) => {
      const latest = { hash, path: path ?? null, stored_at: this.database.now() }
      await insertContent(queries, new Map([[hash, bytes]]), latest.stored_at)
      await queries
        .insertInto('bucket_files')
        .values({ certname, checksum, ...latest })
        .onConflict((conflict) => conflict.columns(['certname', 'checksum']).doUpdateSet(latest))
        .execute()
    })
  }

  async has(certname: string, checksum: string): Promise<boolean> {
    const row = await this.database.read
      .selectFrom('bucket_files')
      .select('hash')
      .where('certname', '=', certname)
      .where('checksum', '=', checksum)
      .executeTakeFirst()
    return row !== undefined
  }

  async get(certname: string, checksum: string): Promise<Buffer | undefined> {
    const row = await this.database.read
      .selectFrom('bucket_files')
      .innerJoin('content_bytes', 'content_bytes.hash', 'bucket_files.hash')
      .select('bytes')
      .where('certname', '=', certname)
      .where('checksum', '=', checksum)
      .executeTakeFirst()
    return row?.bytes as Buffer | undefined
  }
}
