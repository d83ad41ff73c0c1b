// Releases laid out on disk. The folders are a cache of the store: any of them can be made again.
import * as fs from 'node:fs'
import * as path from 'node:path'
import { problem, Problem } from '../diagnostics/diagnostic.ts'
import { writeAtomically } from '../host/atomic-write.ts'
import { breathe } from '../host/breathe.ts'
import type { CheckedOutRelease, Release, ReleaseEntry } from '../store/release.ts'
import type { Store } from '../store/store.ts'
import { sha256Of } from '../values/sha256.ts'
import { damagedEntries, isIntact, isNodeFile } from './damage.ts'
import { indexFile, indexText } from './release-files.ts'

export interface MendedRelease extends CheckedOutRelease {
  /** What was found damaged in its folder, and has been written again. */
  readonly mended: readonly string[]
}

const batchBytes = 16 * 1024 * 1024
/** What has lain half written for this long was left by a process that died. */
const abandonedMilliseconds = 3_600_000
const scratchPrefix = '.partial-'

/** By folder. */
const underWay = new Map<string, Promise<MendedRelease>>()
/** By environment, the last that this process checked out. The next takes the files that did not change from it. */
const latest = new Map<string, CheckedOutRelease>()

/** The number is the version of the folders' format. */
export const releasesFolder = (statedir: string): string => path.join(statedir, 'releases', '1')

/** Entries have the true modes. On disk nothing is set-uid, and nothing is closed to its owner. */
const modeOnDisk = ({ kind, mode }: ReleaseEntry): number => (mode & 0o777) | (kind === 'file' ? 0o400 : 0o700)

function linked(from: CheckedOutRelease | undefined, file: string, entry: ReleaseEntry, target: string): boolean {
  const twin = from?.entries.get(file)
  if (!twin || twin.hash !== entry.hash || twin.mode !== entry.mode) return false
  try {
    if (!isNodeFile(from!.layout, file) && !isIntact(`${from!.folder}/${file}`, entry)) return false
    fs.linkSync(`${from!.folder}/${file}`, target)
    return true
  } catch {
    // That folder is gone, or the file system has no hard links.
    return false
  }
}

/** In a folder that is in use, each file is replaced by a rename, so that no compile finds it missing or half there. */
async function writeRelease(store: Store, release: Release, folder: string, isInUse = false): Promise<void> {
  let batch: [string, ReleaseEntry][] = []
  let size = 0
  const flush = async (): Promise<void> => {
    const contents = await store.content.getMany(batch.map(([, { hash }]) => hash!))
    for (const [target, entry] of batch) {
      const bytes = contents.get(entry.hash!)
      if (!bytes) throw problem('missing-content', `The store lacks a file of release ${release.id}`)
      if (sha256Of(bytes) !== entry.hash) {
        const message = `The store's copy of ${target.slice(folder.length)} in release ${release.id} is damaged`
        throw problem('damaged-content', message, undefined, {
          help: 'Restore a backup, or change the file and deploy.',
        })
      }
      if (isInUse) writeAtomically(target, bytes, { mode: modeOnDisk(entry) })
      else {
        fs.writeFileSync(target, bytes)
        fs.chmodSync(target, modeOnDisk(entry))
      }
      await breathe()
    }
    ;[batch, size] = [[], 0]
  }
  const from = isInUse ? undefined : latest.get(release.environment)
  // Entries are sorted, so a folder comes before what it holds.
  for (const [file, entry] of release.entries) {
    const target = `${folder}/${file}`
    const found = isInUse ? fs.lstatSync(target, { throwIfNoEntry: false }) : undefined
    if (found && (found.isDirectory() || entry.kind === 'directory')) fs.rmSync(target, { recursive: true })
    if (entry.kind === 'directory') {
      fs.mkdirSync(target, { recursive: true })
      fs.chmodSync(target, modeOnDisk(entry))
    } else if (!linked(from, file, entry, target)) {
      batch.push([target, entry])
      if ((size += entry.size!) >= batchBytes) await flush()
    }
    await breathe()
  }
  await flush()
}

/** Renamed first, so that no folder with a release's name is ever half there. */
async function discard(folder: string): Promise<void> {
  const bin = fs.mkdtempSync(path.join(path.dirname(folder), scratchPrefix))
  try {
    fs.renameSync(folder, `${bin}/old`)
  } catch (thrown) {
    if ((thrown as NodeJS.ErrnoException).code !== 'ENOENT') throw thrown
  } finally {
    await fs.promises.rm(bin, { recursive: true, force: true })
  }
}

/** Gives the paths that it has written again. */
async function mend(store: Store, release: CheckedOutRelease): Promise<string[]> {
  const entries = await damagedEntries(release)
  if (entries.size > 0) await writeRelease(store, { ...release, entries }, release.folder, true)
  // A folder of an earlier bunraku has no index.
  const [index, text] = [indexFile(release.folder), indexText(release.entries)]
  if (!isIntact(index, { kind: 'file', hash: sha256Of(text) })) writeAtomically(index, text, { mode: 0o600 })
  return [...entries.keys()]
}

async function layOutRelease(store: Store, release: Release, folder: string): Promise<void> {
  fs.mkdirSync(path.dirname(folder), { recursive: true, mode: 0o700 })
  const scratch = fs.mkdtempSync(path.join(path.dirname(folder), scratchPrefix))
  try {
    await writeRelease(store, release, scratch)
    fs.writeFileSync(indexFile(scratch), indexText(release.entries), { mode: 0o600 })
    fs.renameSync(scratch, folder)
  } catch (thrown) {
    await fs.promises.rm(scratch, { recursive: true, force: true })
    // Another process may have been quicker.
    if (!fs.existsSync(folder)) throw thrown
  }
}

async function checkOutAnew(store: Store, id: string, folder: string): Promise<MendedRelease> {
  const release = await store.releases.get(id)
  if (!release) throw problem('unknown-release', `The store has no release ${id}`)
  let mended: string[] = []
  try {
    if (fs.existsSync(folder)) mended = await mend(store, { ...release, folder })
    else await layOutRelease(store, release, folder)
  } catch (thrown) {
    if (thrown instanceof Problem || !(thrown as NodeJS.ErrnoException).syscall) throw thrown
    throw problem('checkout-failed', `Could not lay out release ${id}: ${(thrown as Error).message}`)
  }
  const checkedOut = { ...release, folder, mended }
  latest.set(release.environment, checkedOut)
  return checkedOut
}

/** A folder that is there already is checked and mended, and calls at the same time share the work. */
export function checkOut(store: Store, id: string, statedir: string): Promise<MendedRelease> {
  const folder = `${releasesFolder(statedir)}/${id}`
  if (!underWay.has(folder)) {
    underWay.set(
      folder,
      checkOutAnew(store, id, folder).finally(() => underWay.delete(folder)),
    )
  }
  return underWay.get(folder)!
}

/** Removes the folders of releases that the store no longer has, and gives their ids. */
export async function removeStaleCheckouts(store: Store, statedir: string): Promise<string[]> {
  const parent = releasesFolder(statedir)
  // In this order, a release that is added meanwhile is not taken for one that is gone.
  const names = fs.existsSync(parent) ? fs.readdirSync(parent) : []
  const kept = new Set(await store.releases.ids())
  for (const [environment, { id }] of latest) if (!kept.has(id)) latest.delete(environment)
  const gone = names.filter((name) => /^[\da-f]{64}$/.test(name) && !kept.has(name))
  for (const id of gone) await discard(`${parent}/${id}`)
  for (const name of names.filter((each) => each.startsWith(scratchPrefix))) {
    const touched = fs.statSync(`${parent}/${name}`, { throwIfNoEntry: false })?.mtimeMs ?? Infinity
    if (Date.now() - touched > abandonedMilliseconds) await discard(`${parent}/${name}`)
  }
  return gone
}
