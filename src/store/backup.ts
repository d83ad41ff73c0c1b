// A backup is one SQLite file in the store's own format, so every later release can restore it by migrating it.
import * as fs from 'node:fs'
import * as path from 'node:path'
import { sql } from 'kysely'
import { problem, Problem } from '../diagnostics/diagnostic.ts'
import { StagedFile } from '../host/atomic-write.ts'
import { formatOf } from './migrations.ts'
import { otherOwner } from './owner.ts'
import { lockOut, openSqlite } from './sqlite.ts'
import { openStore, storeFile, type Store } from './store.ts'

function failure(what: string, error: unknown): Problem {
  return error instanceof Problem ? error : problem('backup-failed', `${what}: ${(error as Error).message}`)
}

function sync(file: string): void {
  const descriptor = fs.openSync(file, 'r')
  fs.fsyncSync(descriptor)
  fs.closeSync(descriptor)
}

/** The store as it is at one moment. Others go on writing meanwhile. */
export async function backUp(store: Store, statedir: string, file: string): Promise<void> {
  let staged: StagedFile | undefined
  try {
    if (fs.realpathSync(path.dirname(file)) === fs.realpathSync(path.dirname(storeFile(statedir))))
      throw problem('backup-failed', "A backup cannot go in the store's own folder")
    if (fs.lstatSync(file, { throwIfNoEntry: false })?.isFile() === false)
      throw problem('backup-failed', `${file} exists, and is not a regular file`)
    staged = new StagedFile(file, { mode: 0o600 })
    await sql`vacuum into ${path.resolve(staged.temporary)}`.execute(store.database.read)
    staged.commit()
    sync(path.dirname(file))
  } catch (error) {
    throw failure(`Could not write ${file}`, error)
  } finally {
    staged?.discard()
  }
}

async function checkCopy(copy: string, name: string): Promise<void> {
  const damaged = problem('bad-backup', `${name} is damaged, or is not a backup of a store`)
  try {
    const database = await openSqlite(copy, Date.now)
    try {
      if ((await formatOf(database.read, name)) === 0) throw damaged
      const { rows } = await sql<{ integrity_check: string }>`pragma integrity_check(1)`.execute(database.read)
      if (rows[0]?.integrity_check !== 'ok') throw damaged
    } finally {
      await database.close()
    }
  } catch (error) {
    throw error instanceof Problem && error.diagnostics[0]!.code === 'store-failed' ? damaged : error
  }
}

/**
 * Certificates signed after the backup are still about, so the CA skips to a serial that it cannot have reached: the
 * seconds since 2025. That also holds when one backup is restored twice.
 */
function resumeAuthority(store: Store): Promise<void> {
  return store.certificates.change(async (writer) => {
    const authority = await writer.authority()
    if (!authority) return
    const byClock = BigInt(Math.floor((Date.now() - Date.UTC(2025, 0)) / 1000))
    const byCount = BigInt(`0x${authority.nextSerial}`) + 1_000_000n
    const nextSerial = (byClock > byCount ? byClock : byCount).toString(16).toUpperCase()
    await writer.saveAuthority({ ...authority, nextSerial, cadir: null })
  })
}

/** Nothing changes unless the backup is whole. With `replace`, a store that is there is moved to the folder it gives. */
export async function restore(file: string, statedir: string, replace: boolean): Promise<string | undefined> {
  const folder = path.dirname(storeFile(statedir))
  let scratch: string | undefined
  let unlock: (() => void) | undefined
  try {
    if (fs.existsSync(storeFile(statedir))) {
      if (!replace)
        throw problem('store-exists', `There is a store in ${statedir} already`, undefined, {
          help: 'With --force, it is moved aside.',
        })
      unlock = lockOut(storeFile(statedir))
    }
    fs.mkdirSync(statedir, { recursive: true })
    scratch = fs.mkdtempSync(path.join(statedir, '.restoring-'))
    const copy = storeFile(scratch)
    fs.mkdirSync(path.dirname(copy), { mode: 0o700 })
    fs.copyFileSync(file, copy)
    fs.chmodSync(copy, 0o600)
    await checkCopy(copy, file)
    const store = await openStore(scratch)
    await resumeAuthority(store).finally(() => store.close())
    sync(copy)
    const owner = otherOwner(storeFile(statedir), statedir)
    if (owner) {
      const home = path.dirname(copy)
      for (const name of [...fs.readdirSync(home), '.']) fs.lchownSync(path.join(home, name), owner.uid, owner.gid)
    }
    const aside = fs.existsSync(folder)
      ? `${folder}.replaced-${new Date().toISOString().replace(/[-:.]/g, '')}`
      : undefined
    // Closing removes the log by its path, which is about to be the new store's.
    unlock?.()
    unlock = undefined
    if (aside) fs.renameSync(folder, aside)
    fs.renameSync(path.dirname(copy), folder)
    sync(statedir)
    return aside
  } catch (error) {
    throw failure(`Could not restore ${file}`, error)
  } finally {
    unlock?.()
    if (scratch) fs.rmSync(scratch, { recursive: true, force: true })
  }
}
