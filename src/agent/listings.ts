// What a server says that a source holds, checked before any of it is believed.
import { unescape } from 'node:querystring'
import { problem } from '../diagnostics/diagnostic.ts'
import type { Served, SourceQuestion } from '../resources/file/served.ts'

export interface Entry extends Omit<Served, 'content'> {
  /** Below the source. The source itself is `.`. */
  readonly name: string
  /** Of a file. */
  readonly sha256?: string | undefined
  /** Where Puppet's server keeps this version of it. */
  readonly contentPath?: string | undefined
}

/** The answer to one question. A source that does not exist has no entries. */
export interface Listing extends SourceQuestion {
  readonly entries: readonly Entry[]
  /** Why the server would not say. */
  readonly refusal?: string | undefined
  /** A module's type reads it, which cannot wait for a download. */
  readonly forModule?: boolean | undefined
}

type Data = Readonly<Record<string, unknown>>

/** It names something below its folder, and nothing else. */
function isPlainPath(name: string): boolean {
  return name.split('/').every((part) => part !== '' && part !== '.' && part !== '..' && !part.includes('\0'))
}

const malformed = (what: string): Error => problem('bad-metadata', `The server's list of files is not valid: ${what}`)

const checksumOf = (data: Data): string | undefined =>
  /^\{sha256\}([\da-f]{64})$/.exec(String((Object(data['checksum']) as Data)['value']))?.[1]

/** Puppet's server follows a resource's own `checksum`, and the cache knows content by SHA-256 alone. */
export const hasSha256 = (value: unknown): boolean =>
  Object(value).type !== 'file' || checksumOf(Object(value)) !== undefined

function readEntry(value: unknown, isAlone: boolean): Entry {
  const data = Object(value) as Data
  const { type: kind, destination, content_uri: uri } = data
  const name = isAlone ? '.' : (data['relative_path'] ?? '.')
  if (typeof name !== 'string' || (name !== '.' && !isPlainPath(name)))
    throw malformed(`the name ${JSON.stringify(name)} leads outside its folder`)
  const number = (field: string, usual: number): number => (Number.isInteger(data[field]) ? Number(data[field]) : usual)
  const entry = { name, uid: number('owner', 0), gid: number('group', 0), mode: number('mode', 0o644) & 0o7777 }
  if (kind === 'directory') return { ...entry, kind }
  if (kind === 'link' && typeof destination === 'string') return { ...entry, kind, target: destination }
  const sha256 = checksumOf(data)
  if (kind !== 'file' || !sha256) throw malformed(`${name} is not a folder, a link, or a file with a SHA-256 checksum`)
  const contentPath = typeof uri === 'string' ? /^puppet:\/\/[^/]*(\/.+)/s.exec(uri)?.[1] : undefined
  return { ...entry, kind, sha256, contentPath: contentPath && unescape(contentPath) }
}

/** From one metadata object, or from a list of them. */
export function readEntries(data: unknown): Entry[] {
  if (!Array.isArray(data)) return [readEntry(data, true)]
  return data.map((one) => readEntry(one, false)).sort((a, b) => (a.name < b.name ? -1 : 1))
}
