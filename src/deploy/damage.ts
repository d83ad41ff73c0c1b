// Whether a release's folder still holds what the store says. Its files are not synced one by one, so a machine that
// lost power may have left some short or zeroed, and anything on the machine may have changed them since.
import * as fs from 'node:fs'
import { breathe } from '../host/breathe.ts'
import { chunksOf, digestOf } from '../resources/file/bytes.ts'
import type { CheckedOutRelease, ReleaseEntry } from '../store/release.ts'

export function isIntact(path: string, { kind, hash }: ReleaseEntry): boolean {
  try {
    if (kind === 'directory') return fs.lstatSync(path).isDirectory()
    return digestOf('sha256', chunksOf({ path, follow: false })) === hash
  } catch {
    return false
  }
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

/** A number that changes when a file is written or removed. It reads no file. */
export async function folderStamp({ folder, entries }: CheckedOutRelease): Promise<number> {
  let sum = 0
  for (const [file, { kind }] of entries) {
    if (kind === 'directory') continue
    try {
      const { mtimeMs, size, mode } = fs.lstatSync(`${folder}/${file}`)
      // Whole times would add up to more than a number holds exactly.
      sum += (mtimeMs % 1e8) + size + mode
    } catch {
      sum--
    }
    await breathe()
  }
  return sum
}
