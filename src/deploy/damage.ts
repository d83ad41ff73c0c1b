// Whether a release's folder still holds what the store says. Its files are not synced one by one, so a machine that
// lost power may have left some short or zeroed, and anything on the machine may have changed them since.
import * as fs from 'node:fs'
import { breathe } from '../host/breathe.ts'
import { chunksOf, digestOf } from '../resources/file/bytes.ts'
import type { CheckedOutRelease, ReleaseEntry, ReleaseLayout } from '../store/release.ts'
import { indexFile } from './release-files.ts'

export function isIntact(path: string, { kind, hash }: Pick<ReleaseEntry, 'kind' | 'hash'>): boolean {
  try {
    if (kind === 'directory') return fs.lstatSync(path).isDirectory()
    return digestOf('sha256', chunksOf({ path, follow: false })) === hash
  } catch {
    return false
  }
}

/** Only compiles read these, and check them as they do. There may be so many that all else leaves them out. */
export function isNodeFile({ inventory }: ReleaseLayout, file: string): boolean {
  return inventory !== undefined && file.startsWith(`${inventory}/nodes/`)
}

/** It reads every byte. */
export async function damagedEntries({ folder, entries }: CheckedOutRelease): Promise<Map<string, ReleaseEntry>> {
  const damaged = new Map<string, ReleaseEntry>()
  for (const [file, entry] of entries) {
    if (!isIntact(`${folder}/${file}`, entry)) damaged.set(file, entry)
    await breathe()
  }
  return damaged
}

function stampOf(file: string): number {
  try {
    const { mtimeMs, size, mode } = fs.lstatSync(file)
    // Whole times would add up to more than a number holds exactly.
    return (mtimeMs % 1e8) + size + mode
  } catch {
    return -1
  }
}

/** A number that changes when a file is written or removed, or a compile has met damage. It reads no file. */
export async function folderStamp({ folder, layout, entries }: CheckedOutRelease): Promise<number> {
  let sum = stampOf(indexFile(folder))
  for (const [file, { kind }] of entries) {
    if (kind === 'directory' || isNodeFile(layout, file)) continue
    sum += stampOf(`${folder}/${file}`)
    await breathe()
  }
  return sum
}
