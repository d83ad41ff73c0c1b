import { SqliteAdapter, type Kysely } from 'kysely'
import type { Log } from '../diagnostics/log.ts'
import type { Tables } from './tables.ts'

export type Queries = Kysely<Tables>

export type Work<T> = (queries: Queries) => Promise<T>

export type Engine = 'sqlite' | 'postgres'

export function engineOf(queries: Queries): Engine {
  return queries.getExecutor().adapter instanceof SqliteAdapter ? 'sqlite' : 'postgres'
}

/**
 * What a write is confined to. On PostgreSQL, writes of different scopes go on side by side, so one with a scope must
 * change only rows that are its own, and may add a row that others share only with `onConflict`.
 */
export type Scope = `node ${string}` | 'certificates' | 'content' | 'switches' | 'tokens'

export const nodeScope = (certname: string): Scope => `node ${certname}`

/** How long a writer waits for its turn. */
export const longestWaitSeconds = 60

export interface Patience {
  readonly seconds: number
  /** Is told if there is a wait. */
  readonly log: Log
}

/** What the parts of the store need of an engine. */
export interface Database {
  readonly engine: Engine
  /** For messages: the file, or the URL without its password. */
  readonly name: string
  /** For reading. It never waits for a writer, and sees all that any process has committed. */
  readonly read: Queries
  /**
   * One transaction, with no other writer of its scope beside it, or with no scope, no other writer at all. It is on
   * the disk when the promise resolves. `work` must not begin another write, nor go on after a statement has failed.
   */
  write<T>(work: Work<T>, scope?: Scope): Promise<T>
  /** Reads that all see one moment. It holds up no writer. `work` must not begin another snapshot. */
  snapshot<T>(work: Work<T>): Promise<T>
  /**
   * Has the deploys of all machines take turns. If the turn is lost, as when the database restarts, switches and writes
   * with no scope fail until `work` ends. The caller keeps the deploys of its own machine apart.
   */
  asOnlyDeploy<T>(patience: Patience, work: () => Promise<T>): Promise<T>
  now(): number
  close(): Promise<void>
}

/** A text as it comes back from either engine: PostgreSQL holds no NUL, and UTF-8 no lone surrogate. */
export function storable(text: string): string {
  return text.replace(/[\0\p{Surrogate}]/gu, '\ufffd')
}

/** Both drivers also send a lone surrogate as U+FFFD by themselves, which saves a pass over every long text. */
export function storableParameters(parameters: readonly unknown[]): unknown[] {
  return parameters.map((value) => (typeof value === 'string' && value.includes('\0') ? storable(value) : value))
}

/** Engines limit the parameters of one statement. */
export function* batchesOf<T>(items: readonly T[], size = 500): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size)
}
