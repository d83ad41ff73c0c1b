// The files of one set, as the `file` type and modules' code see them during a run.
import { problem } from '../diagnostics/diagnostic.ts'
import { chunksOf, type FileOnDisk } from '../resources/file/bytes.ts'
import { hasDigest, type Content } from '../resources/file/content.ts'
import type { Served, ServedFiles, SourceQuestion, SourceView } from '../resources/file/served.ts'
import type { ContentCache } from './content-cache.ts'
import { locationOf, type FileServer } from './file-server.ts'
import type { Entry, Listing } from './listings.ts'
import { outboxFor } from './remote-bucket.ts'

export const moduleView: SourceView = { links: 'follow', source_permissions: 'ignore' }

const keyOf = (location: string, { links, source_permissions }: SourceView): string =>
  `${links} ${source_permissions === 'ignore'} ${location}`

const notKept = (location: string): Error =>
  problem('source-not-kept', `${location} is not in the last good set, and no server can give it`)

export class SetFiles implements ServedFiles {
  private readonly entries = new Map<string, Entry>()
  private readonly children = new Map<string, Set<string>>()
  private readonly answered = new Map<string, Listing>()

  constructor(
    listings: readonly Listing[],
    private readonly cache: ContentCache,
    /** Gives what the cache lacks, if there is a server to ask. */
    private readonly server: FileServer | undefined,
  ) {
    for (const listing of listings) this.add(listing)
  }

  learn(question: SourceQuestion): Promise<void> | undefined {
    const { location, tree } = question
    const key = keyOf(location, question)
    const answer = this.answered.get(`tree ${key}`) ?? (tree ? undefined : this.answered.get(key))
    if (answer?.refusal) throw problem('source-refused', `The server refused ${location} (${answer.refusal})`)
    if (answer || (!tree && this.entries.has(key))) return undefined
    if (!this.server) throw notKept(location)
    return this.server.list(question).then((listing) => this.add(listing))
  }

  find(location: string, view: SourceView): Served | undefined {
    const entry = this.entries.get(keyOf(location, view))
    return entry && { ...entry, content: entry.sha256 ? this.contentOf(location, entry) : undefined }
  }

  list(location: string, view: SourceView): readonly string[] {
    return [...(this.children.get(keyOf(location, view)) ?? [])]
  }

  copyOf(location: string): string | undefined {
    const key = keyOf(location, moduleView)
    const answer = this.answered.get(key)
    if (answer?.refusal) throw problem('source-refused', `The server refused ${location} (${answer.refusal})`)
    if (!answer)
      throw problem(
        'source-not-named',
        `A module's code may read only the sources that the catalog names, and not ${location}`,
      )
    const sha256 = this.entries.get(key)?.sha256
    const path = sha256 && this.cache.find(sha256, true)?.path
    if (sha256 && !path) throw notKept(location)
    return path
  }

  outbox(server: string | undefined, port: string | undefined): string {
    return outboxFor(this.cache.folder, server, port)
  }

  private add(listing: Listing): void {
    this.answered.set(`${listing.tree ? 'tree ' : ''}${keyOf(listing.location, listing)}`, listing)
    for (const entry of listing.entries) {
      const key = keyOf(locationOf(listing.location, entry), listing)
      this.entries.set(key, entry)
      if (entry.name === '.') continue
      const parent = key.slice(0, key.lastIndexOf('/'))
      this.children.set(parent, (this.children.get(parent) ?? new Set()).add(key.slice(parent.length + 1)))
    }
  }

  private contentOf(location: string, entry: Entry): Content {
    const { cache, server } = this
    const sha256 = entry.sha256!
    return {
      isIn: (file: FileOnDisk) => hasDigest(file, { algorithm: 'sha256', value: sha256 }),
      label: () => `{sha256}${sha256}`,
      chunks() {
        const kept = cache.find(sha256, true)
        if (kept) return chunksOf({ path: kept.path, follow: false })
        if (!server) throw notKept(location)
        return server.bytes(location, entry)
      },
      get remote() {
        return !cache.find(sha256)
      },
    }
  }
}
