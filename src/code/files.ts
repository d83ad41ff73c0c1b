import * as fs from 'node:fs'
import { problem, type Problem } from '../diagnostics/diagnostic.ts'
import { Source } from '../diagnostics/source.ts'
import globLibrary from './glob-library.cts'

/** All that the compiler and Hiera know of the disk. Paths are absolute, and links are followed. */
export interface Files {
  kind(path: string): 'file' | 'directory' | undefined
  /** A file's bytes, or undefined where there is no such file. */
  bytes(path: string): Buffer | undefined
  /** The names in a folder, sorted; none where there is no such folder. */
  list(path: string): readonly string[]
  /** The files, or else the folders, that match a pattern below a folder: absolute paths, in no particular order. */
  glob(folder: string, pattern: string, kind?: 'directory'): readonly string[]
  /** Where the data is that a hiera.yaml places at `path`, if it has been moved, as it has in a release. */
  dataPath?(path: string): string
}

export const maxFileBytes = 64 * 1024 * 1024

const utf8 = new TextDecoder('utf-8', { fatal: true })

/** A file of code or data as text, less any byte-order mark. */
export function readSource(files: Files, path: string): Source | undefined {
  const bytes = files.bytes(path)
  if (!bytes) return undefined
  try {
    return new Source(path, utf8.decode(bytes))
  } catch {
    const lossy = new Source(path, bytes.toString())
    const at = { file: path, line: lossy.lineAt(lossy.text.indexOf('\uFFFD')) }
    throw problem('not-utf8', 'This file is not valid UTF-8', at, { help: 'Save it with the UTF-8 encoding.' })
  }
}

function orAbsent<T>(path: string, read: () => T): T | undefined {
  try {
    return read()
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException
    if (code === 'ENOENT' || code === 'ENOTDIR' || code === 'ENAMETOOLONG') return undefined
    throw problem('unreadable-file', `Could not read ${path}: ${message}`)
  }
}

const stat = (path: string): fs.Stats | undefined => orAbsent(path, () => fs.statSync(path, { throwIfNoEntry: false }))

const tooLarge = (path: string): Problem =>
  problem('file-too-large', `${path} is larger than the limit of ${maxFileBytes / 2 ** 20} MiB`)

/** A pipe or a device tells no size, and may have no end. This stops one byte past the limit. */
function readStream(path: string): Buffer {
  const descriptor = fs.openSync(path, 'r')
  try {
    const room = Buffer.allocUnsafe(maxFileBytes + 1)
    let length = 0
    for (let count; (count = fs.readSync(descriptor, room, length, room.length - length, null)) > 0;) length += count
    return Buffer.from(room.subarray(0, length))
  } finally {
    fs.closeSync(descriptor)
  }
}

export const diskFiles: Files = {
  kind(path) {
    const stats = stat(path)
    return stats && (stats.isDirectory() ? 'directory' : 'file')
  },
  bytes(path) {
    const stats = stat(path)
    if (!stats || stats.isDirectory()) return undefined
    if (stats.size > maxFileBytes) throw tooLarge(path)
    const bytes = orAbsent(path, () => (stats.isFile() ? fs.readFileSync(path) : readStream(path)))
    if (bytes && bytes.length > maxFileBytes) throw tooLarge(path)
    return bytes
  },
  list: (path) => orAbsent(path, () => fs.readdirSync(path).sort()) ?? [],
  glob: (folder, pattern, kind) =>
    globLibrary().globSync(pattern, {
      cwd: folder,
      absolute: true,
      expandDirectories: false,
      onlyDirectories: kind === 'directory',
    }),
}
