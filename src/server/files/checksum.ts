import { createHash } from 'node:crypto'
import * as fs from 'node:fs'
import { Recent } from '../recent.ts'
import type { Entry } from './mount.ts'

export interface Checksum {
  readonly type: string
  readonly value: string | null
}

export const isChecksumType = (type: string): boolean =>
  /^((md5|sha1|sha256)(lite)?|sha(224|384|512)|[mc]time|none)$/.test(type)

const liteBytes = 512
const digests = new Recent<string>(20_000)

async function digestOf(file: string, type: string): Promise<string> {
  const hash = createHash(type.replace(/lite$/, ''))
  for await (const chunk of fs.createReadStream(file, type.endsWith('lite') ? { end: liteBytes - 1 } : {}))
    hash.update(chunk)
  return hash.digest('hex')
}

const timeText = (time: Date): string => `${time.toISOString().slice(0, 19).replace('T', ' ')} +0000`

async function sumOf({ file, sha256 }: Entry, type: string): Promise<string> {
  if (type === 'none') return ''
  if (type === 'sha256' && sha256) return sha256
  const stats = await fs.promises.stat(file)
  if (type === 'mtime' || type === 'ctime') return timeText(stats[type])
  // Not its SHA-256, even where that is known: the file on the disk may be damaged now, and mended later.
  const version = [stats.dev, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join(' ')
  return digests.get(`${type} ${version}`, () => digestOf(file, type))
}

export async function checksumOf(entry: Entry, wanted: string): Promise<Checksum> {
  // A link's checksum would be that of its target, which may be outside the mount. No agent needs it.
  if (entry.kind === 'link') return { type: wanted, value: null }
  const type = entry.kind === 'directory' ? 'ctime' : wanted
  return { type, value: `{${type}}${await sumOf(entry, type)}` }
}
