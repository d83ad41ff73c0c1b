// All that a server keeps, in one database that several processes may use at once.
import * as fs from 'node:fs'
import * as path from 'node:path'
import { problem, Problem } from '../diagnostics/diagnostic.ts'
import { Buckets } from './buckets.ts'
import { Certificates } from './certificates.ts'
import { Content } from './content.ts'
import type { Database } from './database.ts'
import { migrate } from './migrations.ts'
import { Nodes } from './nodes.ts'
import { prune, type Pruned, type Retention } from './prune.ts'
import { Releases } from './releases.ts'
import { Reports } from './reports.ts'
import { openSqlite } from './sqlite.ts'

export class Store {
  readonly content: Content
  readonly releases: Releases
  readonly nodes: Nodes
  readonly reports: Reports
  readonly buckets: Buckets
  readonly certificates: Certificates

  constructor(readonly database: Database) {
    this.content = new Content(database)
    this.releases = new Releases(database)
    this.nodes = new Nodes(database)
    this.reports = new Reports(database)
    this.buckets = new Buckets(database)
    this.certificates = new Certificates(database)
  }

  prune(retention: Retention): Promise<Pruned> {
    return prune(this.database, retention)
  }

  /** Waits for the writes that have begun. */
  close(): Promise<void> {
    return this.database.close()
  }
}

export interface StoreOptions {
  /** For commands that have nothing to do where no server has run. */
  readonly mustExist?: boolean
  readonly now?: () => number
}

export function storeFile(statedir: string): string {
  return path.join(statedir, 'store', 'store.db')
}

export async function openStore(statedir: string, { mustExist, now = Date.now }: StoreOptions = {}): Promise<Store> {
  const file = storeFile(statedir)
  let database: Database | undefined
  try {
    if (mustExist && !fs.statSync(file, { throwIfNoEntry: false }))
      throw problem('no-store', `There is no store in ${statedir}`, undefined, {
        help: "Give the server's --vardir or --statedir, and run as the server's user.",
      })
    fs.mkdirSync(statedir, { recursive: true })
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 })
    database = await openSqlite(file, now)
    await migrate(database, file)
    return new Store(database)
  } catch (error) {
    await database?.close()
    throw error instanceof Problem
      ? error
      : problem('store-failed', `The store ${file} cannot be opened: ${(error as Error).message}`)
  }
}
