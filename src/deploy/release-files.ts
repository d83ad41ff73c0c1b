// A release's files, as its entries say that they are. What a damaged folder has gained or lost so changes nothing,
// and bytes that differ are an error. Compile workers load this, so it must not load the store.
import * as fs from 'node:fs'
import * as path from 'node:path'
import { diskFiles, type Files } from '../code/files.ts'
import { problem, type Problem } from '../diagnostics/diagnostic.ts'
import { globInOrder } from '../hiera/glob.ts'
import { entriesText, readEntries, type Entries } from '../store/release.ts'
import { sha256Of } from '../values/sha256.ts'

/** Paths are those that the release was deployed from. */
export function entryFiles(entries: Entries, read: (file: string, hash: string) => Buffer | undefined): Files {
  let children: Map<string, string[]> | undefined
  const listAll = (): Map<string, string[]> => {
    const found = new Map<string, string[]>()
    // Entries are sorted, and so each folder's names are.
    for (const file of entries.keys()) {
      const [folder, name] = [path.dirname(`/${file}`), path.basename(file)]
      if (!found.get(folder)?.push(name)) found.set(folder, [name])
    }
    return found
  }
  const files: Files = {
    kind: (file) => (file === '/' ? 'directory' : entries.get(file.slice(1))?.kind),
    bytes(file) {
      const hash = entries.get(file.slice(1))?.hash
      return hash === undefined ? undefined : read(file, hash)
    },
    list: (folder) => (children ??= listAll()).get(folder) ?? [],
    // To Ruby, whose rules these are, a last `**` is only a `*`.
    glob: (folder, pattern) => globInOrder(files, folder, pattern.replace(/\*\*$/, '**/*')),
  }
  return files
}

/** Holds the entries, for processes that have no store. */
export const indexFile = (folder: string): string => `${folder}/.bunraku-index`

export function indexText(entries: Entries): string {
  const text = entriesText(entries)
  return `${sha256Of(text)}\n${text}`
}

/** The server watches the index's time, and so learns from this that the folder must be mended. */
function damaged(folder: string, file: string): Problem {
  try {
    fs.utimesSync(indexFile(folder), new Date(), new Date())
  } catch {
    // It is gone, which the server sees too.
  }
  const help = 'A server writes it again from the store within seconds.'
  return problem('release-damaged', `The release's copy of ${file} is missing or damaged`, undefined, { help })
}

/** A compile's code and its inventory are mostly in one release. */
let lastIndex: { readonly folder: string; readonly entries: Entries } | undefined

function readIndex(folder: string): Entries {
  if (lastIndex?.folder === folder) return lastIndex.entries
  const file = indexFile(folder)
  // It may be larger than `diskFiles` reads.
  const [hash, text = ''] = fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split('\n') : []
  if (hash !== sha256Of(text)) throw damaged(folder, 'its list of files')
  lastIndex = { folder, entries: readEntries(text) }
  return lastIndex.entries
}

/** Of a release that is laid out in `folder`. Paths are those that it was deployed from. */
export function checkedFiles(folder: string, entries = readIndex(folder)): Files {
  return entryFiles(entries, (file, hash) => {
    const bytes = diskFiles.bytes(folder + file)
    if (bytes && sha256Of(bytes) === hash) return bytes
    throw damaged(folder, file)
  })
}
