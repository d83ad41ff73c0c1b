// Reading files of any size in bounded memory.
import * as fs from 'node:fs'
import { readFollowing, readWithoutFollowing } from '../../host/pinned-path.ts'
import loadCrypto from '../../values/crypto.cts'

export interface FileOnDisk {
  readonly path: string | Buffer
  readonly follow: boolean
}

const chunkBytes = 256 * 1024

export const openFlags = (follow: boolean): number => (follow ? readFollowing : readWithoutFollowing)

export function* chunksOf({ path, follow }: FileOnDisk, limit = Infinity): Generator<Buffer> {
  const descriptor = fs.openSync(path, openFlags(follow))
  try {
    const stats = fs.fstatSync(descriptor)
    if (!stats.isFile()) throw new Error('It is not a plain file')
    const step = Math.min(chunkBytes, Math.max(stats.size, 4000))
    for (let left = limit; left > 0;) {
      const chunk = Buffer.allocUnsafe(Math.min(step, left))
      const length = fs.readSync(descriptor, chunk)
      if (length === 0) return
      left -= length
      yield chunk.subarray(0, length)
    }
  } finally {
    fs.closeSync(descriptor)
  }
}

export function sameBytes(ours: Iterable<Buffer>, theirs: Iterable<Buffer>): boolean {
  const rest = theirs[Symbol.iterator]()
  let pending: Buffer = Buffer.alloc(0)
  const refill = (): boolean => {
    while (pending.length === 0) {
      const next = rest.next()
      if (next.done) return false
      pending = next.value
    }
    return true
  }
  try {
    for (let chunk of ours) {
      while (chunk.length > 0) {
        if (!refill()) return false
        const length = Math.min(chunk.length, pending.length)
        if (chunk.compare(pending, 0, length, 0, length) !== 0) return false
        chunk = chunk.subarray(length)
        pending = pending.subarray(length)
      }
    }
    return !refill()
  } finally {
    rest.return?.()
  }
}

export function digestOf(algorithm: string, chunks: Iterable<Uint8Array>): string {
  const hash = loadCrypto().createHash(algorithm)
  for (const chunk of chunks) hash.update(chunk)
  return hash.digest('hex')
}

/** As Puppet's reports name content. */
export const fingerprint = (chunks: Iterable<Uint8Array>): string => `{sha256}${digestOf('sha256', chunks)}`
