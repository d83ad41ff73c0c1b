// Bytes by their SHA-256: the files of releases, and those that nodes back up.
import { sql } from 'kysely'
import { problem } from '../diagnostics/diagnostic.ts'
import { sha256Of } from '../values/sha256.ts'
import { batchesOf, engineOf, type Database, type Queries } from './database.ts'

export const maxContentBytes = 512 * 1024 * 1024

/** Others wait for a transaction, so none writes much more than this. */
const transactionBytes = 16 * 1024 * 1024

/** PostgreSQL sends bytes as text of twice the length, and Node has no text of 512 MB. */
const pieceBytes = 32 * 1024 * 1024

/** Marks content as wanted, which keeps pruning from it for a while, and gives the hashes that the store lacks. */
export async function claimContent(queries: Queries, hashes: Iterable<string>, now: number): Promise<string[]> {
  const missing = new Set(hashes)
  for (const batch of batchesOf([...missing])) {
    const found = await queries
      .updateTable('content')
      .set({ wanted_at: now })
      .where('hash', 'in', batch)
      .returning('hash')
      .execute()
    for (const { hash } of found) missing.delete(hash)
  }
  return [...missing]
}

export async function insertContent(
  queries: Queries,
  byHash: ReadonlyMap<string, Uint8Array>,
  now: number,
): Promise<void> {
  for (const batch of batchesOf(await claimContent(queries, byHash.keys(), now), 100)) {
    const rows = batch.map((hash) => ({ hash, bytes: byHash.get(hash)! }))
    await queries
      .insertInto('content')
      .values(rows.map(({ hash, bytes }) => ({ hash, size: bytes.length, wanted_at: now })))
      .onConflict((conflict) => conflict.doNothing())
      .execute()
    // In SQLite a statement keeps its last values, and each length of batch would be another statement.
    for (const some of batchesOf(rows, engineOf(queries) === 'sqlite' ? 1 : rows.length)) {
      await queries
        .insertInto('content_bytes')
        .values(some)
        .onConflict((conflict) => conflict.doNothing())
        .execute()
    }
  }
}

/** What the store lacks is left out. */
export async function readContent(queries: Queries, hashes: Iterable<string>): Promise<Map<string, Buffer>> {
  const isWhole = engineOf(queries) === 'sqlite'
  const read = (batch: readonly string[], start: number): Promise<{ hash: string; bytes: Buffer }[]> =>
    queries
      .selectFrom('content_bytes')
      .select([
        'hash',
        (isWhole ? sql<Buffer>`bytes` : sql<Buffer>`substr(bytes, ${start + 1}, ${pieceBytes})`).as('bytes'),
      ])
      .where('hash', 'in', batch)
      .execute()
  const readRest = async (hash: string, first: Buffer): Promise<Buffer | undefined> => {
    const pieces = [first]
    while (pieces.at(-1)!.length === pieceBytes) {
      const [next] = await read([hash], pieces.length * pieceBytes)
      if (!next) return undefined
      pieces.push(next.bytes)
    }
    return Buffer.concat(pieces)
  }
  const found = new Map<string, Buffer>()
  for (const batch of batchesOf([...new Set(hashes)])) {
    for (const { hash, bytes } of await read(batch, 0)) {
      const whole = isWhole || bytes.length < pieceBytes ? bytes : await readRest(hash, bytes)
      if (whole) found.set(hash, whole)
    }
  }
  return found
}

export class Content {
  constructor(private readonly database: Database) {}

  /** Which of these must still be `put`. The rest are safe from pruning for long enough to add their release. */
  missing(hashes: Iterable<string>): Promise<string[]> {
    return this.database.write((queries) => claimContent(queries, hashes, this.database.now()), 'content')
  }

  /** Gives the hashes, in order. It reads `contents` as it goes, so a generator need not hold them all. */
  async put(contents: Iterable<Uint8Array> | AsyncIterable<Uint8Array>): Promise<string[]> {
    const hashes: string[] = []
    const batch = new Map<string, Uint8Array>()
    let size = 0
    const flush = async (): Promise<void> => {
      await this.database.write((queries) => insertContent(queries, batch, this.database.now()), 'content')
      batch.clear()
      size = 0
    }
    for await (const bytes of contents) {
      if (bytes.length > maxContentBytes)
        throw problem('too-large', `The store takes no file of more than ${maxContentBytes / 2 ** 20} MB`)
      hashes.push(sha256Of(bytes))
      batch.set(hashes.at(-1)!, bytes)
      size += bytes.length
      if (size >= transactionBytes) await flush()
    }
    if (batch.size > 0) await flush()
    return hashes
  }

  async get(hash: string): Promise<Buffer | undefined> {
    return (await this.getMany([hash])).get(hash)
  }

  /** What the store lacks is left out. */
  getMany(hashes: Iterable<string>): Promise<Map<string, Buffer>> {
    return readContent(this.database.read, hashes)
  }
}
