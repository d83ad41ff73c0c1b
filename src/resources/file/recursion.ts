// Finds what a recursive file resource manages besides its own path.
import type { WantedFile } from '../../catalog/types/file.ts'
import { problem } from '../../diagnostics/diagnostic.ts'
import { statOf } from '../../host/pinned-path.ts'
import type { Turn } from '../contract.ts'
import { objectionToPurge } from '../declared-driver.ts'
import { nameMatcher } from '../name-patterns.ts'
import { fileAt } from './file-index.ts'
import { linkedTree } from './goal.ts'
import { wantsLabel } from './selinux.ts'
import { isWeb, missingSource, type Sources } from './sources.ts'

const manyFiles = 1000

export function checkCount(count: number, limit: number): void {
  if (limit > 0 && count > limit) throw problem('too-many-files', `It holds more entries than max_files, ${limit}`)
}

export function warnOfCount(count: number, limit: number, turn: Turn): void {
  if (limit !== 0 || count <= manyFiles) return
  turn.say('warning', `It holds ${count} entries. Set max_files to allow for that many.`)
}

export const below = (folder: string, name: string): string => (folder === '/' ? `/${name}` : `${folder}/${name}`)

/** The folders to copy from, or none where the source is a single file. */
async function sourceFolders(file: WantedFile, sources: Sources, secret: boolean): Promise<string[]> {
  if (!file.source) return []
  const found: string[] = []
  for (const location of file.source) {
    if (isWeb(location)) return found
    await sources.learn(location, file, true)
    const path = sources.pathOf(location)
    if (path === undefined || !sources.find(path, file)) continue
    if (sources.isFolder(path, file)) found.push(path)
    if (file.sourceselect === 'first' || found.length === 0) return found
  }
  if (found.length === 0) throw missingSource(file.source, secret)
  return found
}

/** The entries below a recursive file, each folder before what it holds. */
export async function entriesBelow(
  top: WantedFile,
  sources: Sources,
  secret: boolean,
  turn: Turn,
): Promise<WantedFile[]> {
  const follow = top.links === 'follow'
  const linked = linkedTree(top)
  const roots = linked ? [linked] : await sourceFolders(top, sources, secret)
  if ((top.ensure === 'absent' && top.force) || (top.source && roots.length === 0)) return []
  const ignored = await nameMatcher(top.ignore ?? [], false)
  const objection = top.purge && objectionToPurge(turn.catalog, 'file')
  if (objection) turn.say('warning', objection)
  const managesLocal =
    top.recurse === 'true' && !objection && (top.purge || wantsLabel(top) || !!(top.owner ?? top.group ?? top.mode))
  const isFolder = (path: string): boolean => sources.isFolder(path, top)
  const entries: WantedFile[] = []
  const blank = { recurse: 'false', content: undefined, checksum_value: undefined } as const
  const inherited: WantedFile = Object.assign(Object.create(top), blank)
  const entered = new Set<string>()

  function add(path: string, ensure?: string, source?: string, target?: string): void {
    entries.push(Object.assign(Object.create(inherited), { path, ensure, source: source && [source], target }))
    checkCount(entries.length, top.max_files)
  }

  function walk(folder: string, isLocal: boolean, origins: readonly string[], depth: number): void {
    if (depth > (top.recurselimit ?? Infinity)) return
    const listed = isLocal ? [folder, ...origins] : origins
    // Links that are followed can lead round in a circle.
    const identity = follow ? listed.map((path) => sources.identity(path)).join('\0') : folder
    if (entered.has(identity)) return
    entered.add(identity)
    for (const name of new Set(listed.flatMap((path) => sources.list(path, top)).sort())) {
      const path = below(folder, name)
      if (ignored(name) || fileAt(turn.catalog, path)) continue
      const copies = origins.map((origin) => below(origin, name)).filter((copy) => sources.find(copy, top))
      const hasLocalFolder = isLocal && isFolder(path)
      if (copies[0] !== undefined) {
        const copiesFolder = isFolder(copies[0])
        if (!linked) add(path, undefined, copies[0])
        else if (copiesFolder) add(path, 'directory')
        else add(path, 'link', undefined, copies[0])
        if (copiesFolder) walk(path, hasLocalFolder, copies.filter(isFolder), depth + 1)
      } else if (isLocal && statOf(path)) {
        add(path, top.purge ? 'absent' : undefined)
        // What is purged whole needs no list of its content, and a purge never reaches through a link.
        if (hasLocalFolder && !(top.purge && (top.force || statOf(path)?.isSymbolicLink())))
          walk(path, true, [], depth + 1)
      } else if (name.includes('\uFFFD')) {
        turn.say('warning', `${path} is left alone, because its name is not UTF-8`)
      }
    }
    entered.delete(identity)
  }

  walk(top.path, managesLocal && isFolder(top.path), top.ensure === 'absent' ? [] : roots, 1)
  warnOfCount(entries.length, top.max_files, turn)
  return entries
}
