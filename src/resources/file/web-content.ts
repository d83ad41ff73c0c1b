import type * as fs from 'node:fs'
import type { WantedFile } from '../../catalog/types/file.ts'
import { problem } from '../../diagnostics/diagnostic.ts'
import { crypto } from '../../host/builtins.ts'
import type { FileOnDisk } from './bytes.ts'
import { hasDigest, promisedDigest, type Content, type Digest } from './content.ts'

/** A password or a signed query must not reach a log. */
export function shownUrl(location: string): string {
  const { origin, pathname } = new URL(location)
  return origin + pathname
}

function unreachable(location: string, error: unknown): Error {
  const { message, cause } = error as Error
  const reason = cause instanceof Error ? cause.message || (cause as NodeJS.ErrnoException).code : message
  return problem('source-unreachable', `Could not fetch ${shownUrl(location)}: ${reason}`)
}

async function request(location: string, method: 'HEAD' | 'GET'): Promise<Response> {
  const url = new URL(location)
  const headers: Record<string, string> = { 'accept-encoding': 'identity', 'user-agent': 'bunraku' }
  try {
    if (url.username || url.password) {
      const credentials = decodeURIComponent(`${url.username}:${url.password}`)
      headers.authorization = `Basic ${Buffer.from(credentials).toString('base64')}`
      url.username = url.password = ''
    }
    return await fetch(url, { method, headers })
  } catch (error) {
    throw unreachable(location, error)
  }
}

function announcedDigest(headers: Headers): Digest | undefined {
  for (const algorithm of ['sha256', 'sha1', 'md5']) {
    const value = headers.get(`x-checksum-${algorithm}`)
    if (value) return { algorithm, value: value.toLowerCase() }
  }
  const md5 = headers.get('content-md5')
  return md5 ? { algorithm: 'md5', value: Buffer.from(md5, 'base64').toString('hex') } : undefined
}

export class WebContent implements Content {
  readonly remote = true

  private constructor(
    private readonly location: string,
    readonly digest: Digest | undefined,
    private readonly modified: Date | undefined,
  ) {}

  /** Undefined where the server says that there is no such file. */
  static async find(location: string, wanted: WantedFile): Promise<WebContent | undefined> {
    const promised = promisedDigest(wanted)
    if (promised && wanted.source!.length === 1) return new WebContent(location, promised, undefined)
    let response = await request(location, 'HEAD')
    // Some servers know no HEAD, and a signed URL is good for one method only.
    if ([403, 405, 501].includes(response.status)) response = await request(location, 'GET')
    await response.body?.cancel()
    if (response.status === 404 || response.status === 410) return undefined
    if (!response.ok) throw unreachable(location, new Error(`the server answered ${response.status}`))
    const modified = new Date(response.headers.get('last-modified') ?? NaN)
    const trusted = Number.isNaN(modified.getTime()) ? undefined : modified
    return new WebContent(location, promised ?? announcedDigest(response.headers), trusted)
  }

  async isIn(file: FileOnDisk, stats: fs.Stats): Promise<boolean> {
    if (this.digest) return hasDigest(file, this.digest)
    if (this.modified) return stats.mtime >= this.modified
    const hash = crypto().createHash('sha256')
    for await (const chunk of this.chunks()) hash.update(chunk)
    return hasDigest(file, { algorithm: 'sha256', value: hash.digest('hex') })
  }

  async *chunks(): AsyncGenerator<Buffer> {
    const response = await request(this.location, 'GET')
    try {
      if (!response.ok) {
        await response.body?.cancel()
        throw new Error(`the server answered ${response.status}`)
      }
      for await (const chunk of response.body ?? []) yield Buffer.from(chunk)
    } catch (error) {
      throw unreachable(this.location, error)
    }
  }

  label(): string {
    return this.digest ? `{${this.digest.algorithm}}${this.digest.value}` : shownUrl(this.location)
  }
}
