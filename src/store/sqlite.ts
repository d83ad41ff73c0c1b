// The SQLite engine. Several processes use one file, so a writer waits its turn without holding up its event loop.
import * as fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler, type CompiledQuery, type QueryResult } from 'kysely'
import Sqlite from 'libsql'
import { problem } from '../diagnostics/diagnostic.ts'
import { longestWaitSeconds, storableParameters, type Database, type Queries, type Work } from './database.ts'
import { queriesOf } from './dialect.ts'

const keptStatements = 200

function isBusy(error: unknown): boolean {
  return String((error as { code?: unknown }).code).startsWith('SQLITE_BUSY')
}

/** The driver gives a blob as an ArrayBuffer. */
function withBuffers(row: Record<string, unknown>): Record<string, unknown> {
  for (const name in row) if (row[name] instanceof ArrayBuffer) row[name] = Buffer.from(row[name])
  return row
}

class Connection {
  private readonly sqlite: Sqlite.Database
  private readonly statements = new Map<string, Sqlite.Statement>()

  constructor(private readonly file: string) {
    this.sqlite = new Sqlite(file)
  }

  executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    const [sql, parameters] = [query.sql, storableParameters(query.parameters)]
    return this.patiently(() => {
      const statement = this.statements.get(sql) ?? this.sqlite.prepare(sql)
      // Out of the cache while it runs: one that failed may still hold its place in the file.
      this.statements.delete(sql)
      const result = statement.reader
        ? { rows: (statement.all(parameters) as Record<string, unknown>[]).map(withBuffers) as Row[] }
        : { rows: [], numAffectedRows: BigInt(statement.run(parameters).changes) }
      if (this.statements.size >= keptStatements) this.statements.delete(this.statements.keys().next().value!)
      this.statements.set(sql, statement)
      return result
    })
  }

  async run(sql: string): Promise<void> {
    await this.patiently(() => this.sqlite.exec(sql))
  }

  /** After a full disk, SQLite has rolled back by itself. */
  rollBack(): void {
    if (this.sqlite.open && this.sqlite.inTransaction) this.sqlite.exec('rollback')
  }

  close(): void {
    if (!this.sqlite.open) return
    this.statements.clear()
    this.sqlite.close()
  }

  private async patiently<T>(attempt: () => T): Promise<T> {
    const deadline = performance.now() + longestWaitSeconds * 1000
    for (let pause = 1; ; pause = Math.min(pause * 2, 25)) {
      // The driver would end the process for this.
      if (!this.sqlite.open) throw problem('store-failed', `The store ${this.file} is closed`)
      try {
        return attempt()
      } catch (error) {
        if (!isBusy(error)) throw problem('store-failed', `The store ${this.file} failed: ${(error as Error).message}`)
        if (performance.now() > deadline)
          throw problem('store-busy', `Another process has held the store ${this.file} for ${longestWaitSeconds} s`)
      }
      await sleep(pause)
    }
  }
}

function queriesOn(connection: Connection): Queries {
  return queriesOf(
    {
      createAdapter: () => new SqliteAdapter(),
      createQueryCompiler: () => new SqliteQueryCompiler(),
      createIntrospector: (queries) => new SqliteIntrospector(queries),
    },
    (query) => connection.executeQuery(query),
  )
}

/** One after another, since a connection has room for one. */
function transactionsOn(
  connection: Connection,
  begin: string,
): { run: Database['snapshot']; finished(): Promise<unknown> } {
  const queries = queriesOn(connection)
  let queue: Promise<unknown> = Promise.resolve()

  async function transact<T>(work: Work<T>): Promise<T> {
    await connection.run(begin)
    try {
      const result = await work(queries)
      await connection.run('commit')
      return result
    } finally {
      connection.rollBack()
    }
  }

  return {
    run(work) {
      const result = queue.then(() => transact(work))
      queue = result.catch(() => undefined)
      return result
    },
    finished: () => queue,
  }
}

/** A scratch file has no side files, and is not safe from a crash. */
export async function openSqlite(file: string, now: () => number, { isScratch = false } = {}): Promise<Database> {
  // SQLite gives its two side files the mode of this one. Closing a file drops the process's locks on it, so one that
  // exists is left alone.
  if (!fs.existsSync(file)) fs.writeFileSync(file, '', { flag: 'a', mode: 0o600 })
  fs.accessSync(file, fs.constants.R_OK | fs.constants.W_OK)
  const [writer, reader] = [new Connection(file), new Connection(file)]
  await writer.run(`pragma journal_mode = ${isScratch ? 'memory' : 'wal'}`)
  await writer.run('pragma synchronous = full; pragma foreign_keys = on; pragma journal_size_limit = 67108864')
  const write = transactionsOn(writer, 'begin immediate')
  const viewer = new Connection(file)
  const snapshot = transactionsOn(viewer, 'begin')

  return {
    engine: 'sqlite',
    name: file,
    read: queriesOn(reader),
    now,
    write: write.run,
    snapshot: snapshot.run,
    asOnlyDeploy: (_, work) => work(),
    async close() {
      await Promise.all([write.finished(), snapshot.finished()])
      viewer.close()
      // The driver really closes only when its statements are collected, so it leaves the log unmerged.
      await writer.run('pragma wal_checkpoint(passive)').catch(() => undefined)
      reader.close()
      writer.close()
    },
  }
}

/** Keeps every other process out of a store until the result is called. It fails at once if one has it open. */
export function lockOut(file: string): () => void {
  const sqlite = new Sqlite(file)
  try {
    sqlite.exec('pragma locking_mode = exclusive; begin exclusive; commit')
  } catch (error) {
    // Any other failure is of a damaged store, which nobody can be using.
    if (isBusy(error)) {
      sqlite.close()
      throw problem('store-in-use', `Another process is using the store ${file}`, undefined, {
        help: 'Stop the server first.',
      })
    }
  }
  return () => sqlite.close()
}
