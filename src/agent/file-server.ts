// Asks a server about files, and for their bytes, all from one release of one environment.
import { createHash } from 'node:crypto'
import { error, Problem, problem } from '../diagnostics/diagnostic.ts'
import type { SourceQuestion } from '../resources/file/served.ts'
import { complaintOf, Unreachable, type Connection, type Reply, type Request } from './connection.ts'
import { readEntries, type Entry, type Listing } from './listings.ts'
import { parseAddress, type Servers } from './servers.ts'

export const route = '/puppet/v3'
/** The one environment that every server has. */
export const defaultEnvironment = 'production'

/** A file is no longer what the server said that it was, as happens when code is deployed during a run. */
export class Changed extends Problem {
  constructor(location: string) {
    super([error('source-changed', `${location} changed on the server while it was being fetched`)])
  }
}

export const locationOf = (source: string, { name }: Entry): string => (name === '.' ? source : `${source}/${name}`)

function parseJson(reply: Reply): unknown {
  try {
    return JSON.parse(reply.text)
  } catch {
    throw problem('bad-metadata', "The server's list of files is not JSON")
  }
}

export class FileServer {
  constructor(
    private readonly servers: Servers,
    readonly connection: Connection,
    readonly environment: string,
    /** Until it is known, the server answers from its newest release and names that. */
    public codeId: string | null = null,
  ) {}

  async list(question: SourceQuestion): Promise<Listing> {
    const { location, links, source_permissions, tree } = question
    const [connection, path] = this.split(location)
    const reply = await connection.ask({
      path: `${route}/${tree ? 'file_metadatas' : 'file_metadata'}${path}`,
      query: {
        ...this.release(),
        links,
        checksum_type: 'sha256',
        source_permissions,
        ...(tree && { recurse: true, max_files: -1, recurselimit: tree.limit, ignore: tree.ignore }),
      },
    })
    if (reply.status === 404) return { ...question, entries: [] }
    if (reply.status !== 200) return { ...question, entries: [], refusal: `${reply.status}: ${complaintOf(reply)}` }
    const named = reply.headers['x-bunraku-release']
    if (typeof named === 'string' && connection === this.connection) this.codeId ??= named
    return { ...question, entries: readEntries(parseJson(reply)) }
  }

  /** Throws at their end unless the bytes are those of the entry, so whoever keeps them must wait for that. */
  async *bytes(location: string, { sha256, contentPath }: Entry): AsyncGenerator<Buffer> {
    const [connection, path] = this.split(location)
    const { codeId } = this
    const requests: Request[] = [{ path: `${route}/file_content${path}`, query: this.release() }]
    // Puppet's server can fail to give an old version, for one of a name with a space. The newest may have the same hash.
    if (contentPath && codeId && !connection.isBunraku)
      requests.unshift({
        path: `${route}/static_file_content${contentPath}`,
        query: { ...this.release(), code_id: codeId },
      })
    for (const request of requests) {
      const body = await connection.download({ ...request, accept: 'application/octet-stream' })
      if ('status' in body) {
        if (request !== requests.at(-1)) continue
        if (body.status === 404) throw new Changed(location)
        throw problem('source-refused', `The server refused ${location} (${body.status}): ${complaintOf(body)}`)
      }
      const hash = createHash('sha256')
      for await (const chunk of body) {
        hash.update(chunk)
        yield chunk
      }
      if (hash.digest('hex') !== sha256) throw new Changed(location)
      return
    }
  }

  /** Whether a fault is that of one source, which leaves the server and the rest of the catalog usable. */
  isFaultOf(location: string, thrown: unknown): thrown is Problem {
    if (!(thrown instanceof Problem) || thrown.diagnostics[0]?.code === 'interrupted') return false
    if (!location.startsWith('puppet:///')) return true
    // A mount is not part of a release, and may change at any time.
    return !(thrown instanceof Unreachable) && !location.startsWith('puppet:///modules/')
  }

  private release(): Record<string, string | undefined> {
    return { environment: this.environment, code_id: (this.connection.isBunraku && this.codeId) || undefined }
  }

  private split(location: string): [Connection, string] {
    const [, host, path] = /^puppet:\/\/([^/]*)(.*)$/s.exec(location)!
    return [host ? this.servers.to(parseAddress(host, this.connection.address.port)) : this.connection, path!]
  }
}
