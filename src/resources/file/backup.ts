import * as fs from 'node:fs'
import type { Objection } from '../../catalog/types/declaration.ts'
import { reveal, wordOf } from '../../catalog/types/kinds.ts'
import { problem, warning } from '../../diagnostics/diagnostic.ts'
import { readOptional } from '../../host/read-optional.ts'
import { StagedFile, writeAtomically, type Ownership } from '../../host/atomic-write.ts'
import { removeTree, statOf } from '../../host/pinned-path.ts'
import type { CatalogView } from '../contract.ts'
import type { Machine } from '../machine.ts'
import { chunksOf, digestOf, type FileOnDisk } from './bytes.ts'

export type Backup = { readonly suffix: string } | { readonly bucket: string }

/** Turns the `backup` attribute into a place. */
export function backupFinder(
  machine: Machine,
): (setting: string | false, catalog: CatalogView) => Backup | Objection | undefined {
  const warned = new Set<string>()
  const { clientbucketdir, log, served } = machine.options
  return (setting, catalog) => {
    if (setting === false) return undefined
    if (setting.startsWith('.')) return { suffix: setting }
    const bucket = catalog.find('Filebucket', setting)
    if (!bucket && setting !== 'puppet') {
      const help = 'Declare it, or give a suffix that starts with a dot.'
      return { code: 'unknown-filebucket', attribute: 'backup', message: `there is no Filebucket[${setting}]`, help }
    }
    const [path, server, port] = ['path', 'server', 'port'].map((name) =>
      wordOf(reveal(bucket?.parameters.get(name) ?? null)),
    )
    if (path === 'false' && served) return { bucket: served.outbox(server, port) }
    if (path === 'false' && !warned.has(setting)) {
      warned.add(setting)
      const message = `Filebucket[${setting}] is on a server, which only an agent can reach; backups go to ${clientbucketdir}`
      log.report(warning('remote-filebucket', message, bucket?.at))
    }
    return { bucket: path?.startsWith('/') ? path : clientbucketdir }
  }
}

function copy(file: FileOnDisk, to: string, ownership: Ownership, modified?: Date): void {
  const staged = new StagedFile(to, ownership)
  try {
    for (const chunk of chunksOf(file)) staged.write(chunk)
    if (modified) staged.setModified(modified)
    staged.commit()
  } finally {
    staged.discard()
  }
}

function add(bucket: string, file: FileOnDisk, name: string): void {
  const digest = digestOf('sha256', chunksOf(file))
  const folder = [bucket, ...digest.slice(0, 8), digest].join('/')
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 })
  const kept = { path: `${folder}/contents`, follow: false }
  // The file is about to be replaced, so a copy that has been damaged since it was made will not do.
  if (!statOf(kept.path) || digestOf('sha256', chunksOf(kept)) !== digest) copy(file, kept.path, { mode: 0o440 })
  const names = readOptional(`${folder}/paths`) ?? ''
  if (!names.split('\n').includes(name)) writeAtomically(`${folder}/paths`, `${names}${name}\n`, { mode: 0o640 })
}

/** The bucket may be on another disk than the file, so a fault says which of the two is meant. */
function store(bucket: string, file: FileOnDisk, name: string): void {
  try {
    add(bucket, file, name)
  } catch (thrown) {
    throw problem('backup-failed', `Could not back ${name} up in ${bucket}: ${(thrown as Error).message}`)
  }
}

/** Keeps the content of a plain file. `name` is its path as people know it. */
export function backUp(backup: Backup | undefined, file: FileOnDisk, stats: fs.Stats, name: string): void {
  if (!backup || !stats.isFile()) return
  if ('bucket' in backup) return store(backup.bucket, file, name)
  const owner = process.geteuid?.() === 0 ? { uid: stats.uid, gid: stats.gid } : {}
  copy(file, file.path + backup.suffix, { mode: stats.mode & 0o7777, ...owner }, stats.mtime)
}

/** Takes away whatever is at a path, after backing it up. */
export function removeWithBackup(backup: Backup | undefined, path: string, stats: fs.Stats, name: string): void {
  if (backup && 'suffix' in backup) {
    const kept = path + backup.suffix
    const older = statOf(kept)
    if (older && stats.isDirectory()) removeWithBackup(undefined, kept, older, name)
    fs.renameSync(path, kept)
  } else if (stats.isDirectory()) {
    removeTree(path, backup && ((file, below) => store(backup.bucket, { path: file, follow: false }, name + below)))
  } else {
    backUp(backup, { path, follow: false }, stats, name)
    fs.unlinkSync(path)
  }
}
