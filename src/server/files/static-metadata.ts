// What makes a catalog static: it carries the metadata of its modules' files, so that an agent asks for none.
import * as path from 'node:path'
import type { SourcedResource } from '../compile/job.ts'
import { Recent } from '../recent.ts'
import { Refusal } from '../refusal.ts'
import { isChecksumType } from './checksum.ts'
import { listingOf, metadataOf, type Detail, type Metadata } from './metadata.ts'
import { splitPath } from './mount.ts'
import type { ReleaseMounts } from './release-mounts.ts'

type Field = 'metadata' | 'recursive_metadata'

/** A source that names a server is that server's to answer for. */
const moduleSource = /^puppet:\/\/\/(modules\/.+)$/s

function withContentUri([, module, ...names]: readonly string[], metadata: Metadata): object {
  const file = path.posix.join('modules', module!, 'files', ...names, metadata.relative_path ?? '.')
  return { ...metadata, content_uri: `puppet:///${file}` }
}

export class StaticMetadata {
  /** As JSON. Nodes share most of their sources, and a release never changes. */
  private readonly known = new Recent<readonly [Field, string] | undefined>(5000)

  constructor(private readonly mounts: ReleaseMounts) {}

  /** The fields to add to a catalog, as JSON, each after a comma. */
  async fields(resources: readonly SourcedResource[], checksumType: string): Promise<string> {
    const fields: Record<Field, string[]> = { metadata: [], recursive_metadata: [] }
    for (const { type, title, sources, options } of resources) {
      if (type.toLowerCase() !== 'file' || options['ensure'] === 'absent') continue
      if (sources.length === 0 || !sources.every((source) => moduleSource.test(source))) continue
      const key = JSON.stringify([sources, options, checksumType])
      const found = await this.known.get(key, () =>
        // What cannot be told here is left for the agent to ask, and then fails that one resource.
        this.describe(sources, options, checksumType).catch((error) =>
          error instanceof Refusal ? undefined : Promise.reject(error),
        ),
      )
      if (found) fields[found[0]].push(`${JSON.stringify(title)}:${found[1]}`)
    }
    const filled = Object.entries(fields).filter(([, entries]) => entries.length > 0)
    return filled.map(([name, entries]) => `,"${name}":{${entries.join(',')}}`).join('')
  }

  private async describe(
    sources: readonly string[],
    options: SourcedResource['options'],
    usualChecksum: string,
  ): Promise<readonly [Field, string] | undefined> {
    const option = (name: string, fallback: string): string => String(options[name] ?? fallback)
    const detail: Detail = {
      follow: option('links', 'manage') === 'follow',
      checksumType: option('checksum', usualChecksum),
      permissions: option('source_permissions', 'ignore') !== 'ignore',
    }
    if (!isChecksumType(detail.checksumType)) return undefined
    const recurses = ['true', 'remote'].includes(option('recurse', 'false'))
    const depth = Number(option('recurselimit', 'Infinity'))
    const reach = { depth, ignore: [options['ignore'] ?? []].flat(), maxFiles: Infinity }
    const trees: Record<string, object[]> = {}
    for (const written of sources) {
      // An agent looks a source up without its closing slashes.
      const source = written.replace(/(?<!\/)\/+$/, '')
      const names = splitPath(moduleSource.exec(written)![1]!)
      const location = this.mounts.locate(names)
      if (!location) continue
      if (!recurses) {
        const metadata = await metadataOf(location, detail)
        if (metadata) return ['metadata', JSON.stringify({ ...withContentUri(names, metadata), source })]
        continue
      }
      const listing = await listingOf(location, detail, reach)
      if (!listing) continue
      trees[source] = listing.map((metadata) => withContentUri(names, metadata))
      if (option('sourceselect', 'first') !== 'all') break
    }
    return Object.keys(trees).length > 0 ? ['recursive_metadata', JSON.stringify(trees)] : undefined
  }
}
