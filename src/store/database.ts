import type { Kysely } from 'kysely'
import type { Tables } from './schema.ts'

export type Queries = Kysely<Tables>

/** What the parts of the store need of an engine. */
export interface Database {
  /** For reading. It never waits for a writer, and sees all that any process has committed. */
  readonly read: Queries
  /** One transaction, with no other writer beside it. It is on the disk when the promise resolves. */
  write<T>(work: (queries: Queries) => Promise<T>): Promise<T>
  readonly binaryType: 'blob' | 'bytea'
  now(): number
  close(): Promise<void>
}

/** Engines limit the parameters of one statement. */
export function* batchesOf<T>(items: readonly T[], size = 500): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size)
}
