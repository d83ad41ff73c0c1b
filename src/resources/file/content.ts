import * as fs from 'node:fs'
import type { WantedFile } from '../../catalog/types/file.ts'
import type { Eventually } from '../contract.ts'
import { chunksOf, digestOf, fingerprint, openFlags, sameBytes, type FileOnDisk } from './bytes.ts'

/** What a file should hold, wherever that comes from. */
export interface Content {
  isIn(file: FileOnDisk, stats: fs.Stats): Eventually<boolean>
  chunks(): Iterable<Buffer> | AsyncIterable<Buffer>
  /** Names it in a report. */
  label(): string
  /** Set where reading it again is costly, so that it is not read just for a diff. */
  readonly remote?: boolean
}

export class InlineContent implements Content {
  constructor(private readonly content: string | Buffer) {}

  isIn(file: FileOnDisk, { size, blocks }: fs.Stats): boolean {
    const { content } = this
    // The files of /proc and /sys take up no blocks, and their size says nothing of their content.
    if (Buffer.byteLength(content) !== size) return blocks === 0 && sameBytes(chunksOf(file), this.chunks())
    // Bytes that are not UTF-8 are read as U+FFFD, so text that holds one is compared as bytes.
    if (typeof content !== 'string' || content.includes('\uFFFD')) return sameBytes(chunksOf(file), this.chunks())
    // One native call opens, reads and closes. Node takes numeric flags here, though its typings do not.
    return fs.readFileSync(file.path, { encoding: 'utf8', flag: openFlags(file.follow) as never }) === content
  }

  chunks(): Buffer[] {
    return [typeof this.content === 'string' ? Buffer.from(this.content) : this.content]
  }

  label(): string {
    return fingerprint(this.chunks())
  }
}

export interface Digest {
  readonly algorithm: string
  readonly value: string
}

export function promisedDigest({ checksum = 'sha256', checksum_value: value }: WantedFile): Digest | undefined {
  return value === undefined || !/^(md5|sha\d+)$/.test(checksum) ? undefined : { algorithm: checksum, value }
}

export const hasDigest = (file: FileOnDisk, { algorithm, value }: Digest): boolean =>
  digestOf(algorithm, chunksOf(file)) === value

/** A file that has the promised digest is not compared further. */
export const promising = (content: Content, digest: Digest): Content => ({
  ...content,
  isIn: (file) => hasDigest(file, digest),
})

const liteBytes = 512

export class CopiedContent implements Content {
  constructor(
    private readonly source: FileOnDisk,
    private readonly stats: fs.Stats,
    private readonly wanted: WantedFile,
  ) {}

  isIn(file: FileOnDisk, stats: fs.Stats): boolean {
    const { checksum } = this.wanted
    const digest = promisedDigest(this.wanted)
    if (digest) return hasDigest(file, digest)
    if (checksum === 'mtime' || checksum === 'ctime') return stats[`${checksum}Ms`] >= this.stats[`${checksum}Ms`]
    const limit = checksum?.endsWith('lite') ? liteBytes : Infinity
    return sameBytes(chunksOf(file, limit), chunksOf(this.source, limit))
  }

  chunks(): Iterable<Buffer> {
    return chunksOf(this.source)
  }

  label(): string {
    return fingerprint(this.chunks())
  }
}
