// Some files of the disk at one moment. A file's bytes are pinned by their hash when they are first read, so whatever
// is checked and whatever is stored are the same bytes, or else the snapshot says that the disk has changed.
import * as fs from 'node:fs'
import * as path from 'node:path'
import { maxFileBytes, type Files } from '../code/files.ts'
import { error, problem, Problem } from '../diagnostics/diagnostic.ts'
import { globInOrder } from '../hiera/glob.ts'
import { breathe } from '../host/breathe.ts'
import { maxContentBytes } from '../store/content.ts'
import type { ReleaseEntry } from '../store/release.ts'
import { sha256Of } from '../values/sha256.ts'

const maxEntries = 500_000
/** Beyond this, bytes are read again when they are needed. */
const maxKeptBytes = 64 * 1024 * 1024

export interface Item {
  readonly kind: ReleaseEntry['kind']
  readonly mode: number
  /** Undefined for a folder that is here only because it holds something that is. */
  readonly stats: fs.Stats | undefined
  hash?: string | undefined
  bytes?: Buffer | undefined
}

export class Changed extends Problem {
  constructor(file: string) {
    const help = 'Try again when whatever writes it has finished.'
    super([error('still-changing', 'This kept changing while it was being read', { file }, { help })])
  }
}

export const identityOf = ({ dev, ino }: fs.Stats): string => `${dev}:${ino}`

/** Changes whenever the file does. No program can set a ctime back. */
export const stampOf = (stats: fs.Stats): string =>
  `${identityOf(stats)}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}`

export function isWithin(folder: string, file: string): boolean {
  return file.startsWith(folder) && (file.length === folder.length || file[folder.length] === '/' || folder === '/')
}

/** Runs a read of something that was there a moment ago. */
export function reading<T>(file: string, read: () => T): T {
  try {
    return read()
  } catch (thrown) {
    const { code } = thrown as NodeJS.ErrnoException
    if (code === undefined) throw thrown
    if (code === 'ENOENT' || code === 'ENOTDIR') throw new Changed(file)
    throw problem('unreadable-file', `This could not be read (${code})`, { file })
  }
}

/** Undefined where there is nothing, or a link that leads nowhere. */
export function statOf(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file, { throwIfNoEntry: false })
  } catch (thrown) {
    const { code } = thrown as NodeJS.ErrnoException
    if (code === 'ENOTDIR' || code === 'ELOOP' || code === 'ENAMETOOLONG') return undefined
    throw problem('unreadable-file', `This could not be read (${code})`, { file })
  }
}

export class Snapshot implements Files {
  /** By absolute path. */
  readonly items = new Map<string, Item>()
  private readonly children = new Map<string, Set<string>>()
  private keptBytes = 0

  /** `onDisk` says where a path really is: a branch of git is checked out in one place, and deployed as another. */
  constructor(readonly onDisk: (file: string) => string) {}

  put(file: string, stats: fs.Stats | undefined): void {
    if (file === '/') return
    if (this.items.size >= maxEntries) {
      throw problem('too-many-files', `A release may hold ${maxEntries} files and folders at most`, { file })
    }
    const kind = stats?.isFile() ? 'file' : 'directory'
    if (kind === 'file' && stats!.size > maxContentBytes) {
      throw problem('file-too-large', `This is larger than the limit of ${maxContentBytes / 2 ** 20} MiB`, { file })
    }
    const parent = path.dirname(file)
    if (!this.items.has(parent)) this.put(parent, undefined)
    this.children.set(parent, (this.children.get(parent) ?? new Set<string>()).add(path.basename(file)))
    this.items.set(file, { kind, mode: stats ? stats.mode & 0o7777 : 0o755, stats })
  }

  remove(file: string): void {
    for (const name of this.list(file)) this.remove(`${file}/${name}`)
    this.children.get(path.dirname(file))?.delete(path.basename(file))
    this.items.delete(file)
  }

  kind(file: string): Item['kind'] | undefined {
    return file === '/' ? 'directory' : this.items.get(file)?.kind
  }

  list(folder: string): readonly string[] {
    return [...(this.children.get(folder) ?? [])].sort()
  }

  glob(folder: string, pattern: string): readonly string[] {
    return globInOrder(this, folder, pattern)
  }

  /** Every file below a folder. */
  filesIn(folder: string): string[] {
    if (this.kind(folder) === 'file') return [folder]
    return this.list(folder).flatMap((name) => this.filesIn(path.join(folder, name)))
  }

  bytes(file: string): Buffer | undefined {
    const item = this.items.get(file)
    if (item?.kind !== 'file') return undefined
    if (item.stats!.size > maxFileBytes) {
      throw problem('file-too-large', `This is larger than the limit of ${maxFileBytes / 2 ** 20} MiB`, { file })
    }
    return this.content(file)
  }

  content(file: string): Buffer {
    const item = this.items.get(file)!
    if (item.bytes) return item.bytes
    const bytes = reading(file, () => {
      // Without O_NONBLOCK, a pipe that has taken the file's place would never open.
      const descriptor = fs.openSync(this.onDisk(file), fs.constants.O_RDONLY | fs.constants.O_NONBLOCK)
      try {
        if (stampOf(fs.fstatSync(descriptor)) !== stampOf(item.stats!)) throw new Changed(file)
        return fs.readFileSync(descriptor)
      } finally {
        fs.closeSync(descriptor)
      }
    })
    const hash = sha256Of(bytes)
    if (bytes.length !== item.stats!.size || (item.hash ??= hash) !== hash) throw new Changed(file)
    if (this.keptBytes + bytes.length <= maxKeptBytes) {
      this.keptBytes += bytes.length
      item.bytes = bytes
    }
    return bytes
  }

  /** Gives every file its hash, and reads only those whose stamps `known` lacks. */
  async pin(known: ReadonlyMap<string, string>): Promise<void> {
    for (const [file, item] of this.items) {
      if (item.kind === 'file' && !(item.hash ??= known.get(stampOf(item.stats!)))) this.content(file)
      await breathe()
    }
  }

  /** Throws unless the disk is still as it was. Otherwise the snapshot could be half of one version and half of the next. */
  async confirm(): Promise<void> {
    for (const [file, { stats }] of this.items) {
      const now = stats && statOf(this.onDisk(file))
      if (stats && (!now || stampOf(now) !== stampOf(stats))) throw new Changed(file)
      await breathe()
    }
  }

  /** Differs between two snapshots if anything was written in between. */
  fingerprint(): string {
    return sha256Of(Array.from(this.items, ([file, { stats }]) => `${file}\0${stats ? stampOf(stats) : ''}`).join('\0'))
  }
}
