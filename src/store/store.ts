// All that a server keeps, in one database that several processes may use at once.
import * as fs from 'node:fs'
import * as path from 'node:path'
import type { Settings } from '../code/settings/settings.ts'
import { problem, Problem } from '../diagnostics/diagnostic.ts'
import { Buckets } from './buckets.ts'
import { Certificates } from './certificates.ts'
import { Content } from './content.ts'
import { isEmpty } from './copy.ts'
import type { Database } from './database.ts'
import { formatOf, migrate, storeFormat } from './migrations.ts'
import { Nodes } from './nodes.ts'
import { otherOwner, type Owner } from './owner.ts'
import type { Postgres } from './postgres.ts'
import { prune, type Pruned } from './prune.ts'
import { Releases } from './releases.ts'
import { Reports } from './reports.ts'
import { Search } from './search/search.ts'
import type { Retention } from './retention.ts'
import { Sessions } from './sessions.ts'
import { openSqlite } from './sqlite.ts'
import { storeFile } from './store-file.ts'
import { Tokens } from './tokens.ts'
import { Views } from './views/views.ts'

export { storeFile }

export class Store {
  readonly content: Content
  readonly releases: Releases
  readonly nodes: Nodes
  readonly reports: Reports
  readonly buckets: Buckets
  readonly certificates: Certificates
  readonly search: Search
  readonly views: Views
  readonly tokens: Tokens
  readonly sessions: Sessions

  constructor(readonly database: Database) {
    this.content = new Content(database)
    this.releases = new Releases(database)
    this.nodes = new Nodes(database)
    this.reports = new Reports(database)
    this.buckets = new Buckets(database)
    this.certificates = new Certificates(database)
    this.search = new Search(database)
    this.views = new Views(database, this.search)
    this.tokens = new Tokens(database)
    this.sessions = new Sessions(database)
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
  /** A PostgreSQL URL. Without one, the store is SQLite's file under `statedir`. */
  readonly database?: string | undefined
  readonly passwordFile?: string | undefined
  /** For commands that have nothing to do where no server has run. */
  readonly mustExist?: boolean
  readonly now?: () => number
}

/** Is there once the store has moved to PostgreSQL, and says where to. It is empty until the move is done. */
export function movedNote(statedir: string): string {
  return path.join(statedir, 'store', 'moved')
}

/** The server's user, if this process is root's and that is another. With PostgreSQL, only the folder is there. */
export function storeOwner(statedir: string): Owner | undefined {
  return otherOwner(storeFile(statedir), path.dirname(storeFile(statedir)))
}

const noStore = (where: string, help: string): Problem =>
  problem('no-store', `There is no store in ${where}`, undefined, { help })

function hasMoved(statedir: string, to: string): Problem {
  const [message, next] = to
    ? [`The store in ${statedir} has moved to ${to}`, 'Set database.']
    : [`A move of the store in ${statedir} has not finished`, "If it was cut short, run 'bunraku store move' again."]
  const help = `${next} To go back to the store as it was before the move, remove ${movedNote(statedir)}.`
  return problem('store-moved', message, undefined, { help })
}

async function openFile(statedir: string, { mustExist, now = Date.now }: StoreOptions): Promise<Database> {
  const file = storeFile(statedir)
  const note = movedNote(statedir)
  try {
    if (fs.existsSync(note)) throw hasMoved(statedir, fs.readFileSync(note, 'utf8').trim())
    if (mustExist && !fs.statSync(file, { throwIfNoEntry: false }))
      throw noStore(statedir, "Give the server's --vardir, --statedir or --database, and run as the server's user.")
    fs.mkdirSync(statedir, { recursive: true })
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 })
    return await openSqlite(file, now)
  } catch (error) {
    throw error instanceof Problem
      ? error
      : problem('store-failed', `The store ${file} cannot be opened: ${(error as Error).message}`)
  }
}

async function migrated<Opened extends Database>(database: Opened, check?: () => Promise<void>): Promise<Opened> {
  try {
    await check?.()
    await migrate(database)
    return database
  } catch (error) {
    await database.close()
    throw error
  }
}

export async function openPostgres(url: string, options: StoreOptions): Promise<Postgres> {
  const database = (await import('./postgres.ts')).postgresAt(url, options.passwordFile, options.now ?? Date.now)
  await migrated(database, async () => {
    if (options.mustExist && (await formatOf(database.read, database.name)) === 0)
      throw noStore(database.name, "A server makes one at its first start, and 'bunraku store move' fills one.")
  })
  database.format = storeFormat
  return database
}

export async function openStore(statedir: string, options: StoreOptions = {}): Promise<Store> {
  const { database: url } = options
  return new Store(url ? await openPostgres(url, options) : await migrated(await openFile(statedir, options)))
}

export function storeOptionsOf(settings: Settings): StoreOptions {
  return { database: settings.get('database'), passwordFile: settings.get('database_password_file') }
}

/** The store that the settings name, on either engine. */
export async function openStoreOf(settings: Settings, options: Pick<StoreOptions, 'mustExist'> = {}): Promise<Store> {
  const statedir = settings.get('statedir')
  const store = await openStore(statedir, { ...storeOptionsOf(settings), ...options })
  try {
    const { engine, name } = store.database
    // A server would make a new CA, and no node would trust it.
    if (engine === 'postgres' && fs.existsSync(storeFile(statedir)) && (await isEmpty(store.database.read)))
      throw problem('store-not-moved', `${name} is empty, and there is a store in ${statedir}`, undefined, {
        help: "Move it with 'bunraku store move'. To start afresh, give another --statedir.",
      })
    return store
  } catch (error) {
    await store.close()
    throw error
  }
}
