// The small things that the agent does with its own files.
import * as fs from 'node:fs'
import { chunksOf, digestOf } from '../resources/file/bytes.ts'

export const isSystemError = (thrown: unknown): thrown is Error => thrown instanceof Error && 'syscall' in thrown

export function holds(path: string, sha256: string): boolean {
  try {
    return digestOf('sha256', chunksOf({ path, follow: false })) === sha256
  } catch {
    return false
  }
}

export function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder).sort()
  } catch {
    return []
  }
}

/** What cannot be removed now is tried again by the next run. */
export function discard(path: string): void {
  try {
    fs.rmSync(path, { recursive: true, force: true })
  } catch (thrown) {
    if (!isSystemError(thrown)) throw thrown
  }
}

export const privateFolder = (folder: string): void => void fs.mkdirSync(folder, { recursive: true, mode: 0o700 })
