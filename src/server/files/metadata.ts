// What an agent is told of a file, or of a tree of them, before it decides whether to fetch any.
import { nameMatcher } from '../../resources/name-patterns.ts'
import { badRequest } from '../refusal.ts'
import { checksumOf, type Checksum } from './checksum.ts'
import type { Entry, Mount } from './mount.ts'

export interface Metadata {
  readonly path: string
  readonly relative_path: string | null
  readonly links: 'follow' | 'manage'
  readonly owner: number
  readonly group: number
  readonly mode: number
  readonly checksum: Checksum
  readonly type: Entry['kind']
  readonly destination: string | null
}

export interface Detail {
  readonly follow: boolean
  readonly checksumType: string
  /** Whether the file's own owner and mode are told. */
  readonly permissions: boolean
}

export interface Reach {
  /** How many levels below the top to list. */
  readonly depth: number
  /** Shell patterns of names to leave out. */
  readonly ignore: readonly string[]
  readonly maxFiles: number
}

export interface Location {
  readonly mount: Mount
  readonly names: readonly string[]
}

/** No listing is longer than this, whatever its `max_files`. */
export const longestListing = 200_000

const neutral = { owner: process.getuid?.() ?? 0, group: process.getgid?.() ?? 0, mode: 0o644 }

async function describe(entry: Entry, top: Entry, relative: string | null, detail: Detail): Promise<Metadata> {
  const { owner, group, mode } = detail.permissions ? entry : neutral
  return {
    path: top.file,
    relative_path: relative,
    links: detail.follow ? 'follow' : 'manage',
    owner,
    group,
    mode,
    checksum: await checksumOf(entry, detail.checksumType),
    type: entry.kind,
    destination: entry.destination ?? null,
  }
}

export async function metadataOf({ mount, names }: Location, detail: Detail): Promise<Metadata | undefined> {
  const entry = await mount.find(names, detail.follow)
  return entry && describe(entry, entry, null, detail)
}

/** The top, as `.`, and then each directory before what it holds. */
export async function listingOf(
  { mount, names }: Location,
  detail: Detail,
  reach: Reach,
): Promise<Metadata[] | undefined> {
  const top = await mount.find(names, detail.follow)
  if (!top) return undefined
  const isIgnored = await nameMatcher(reach.ignore, false)
  const limit = Math.min(reach.maxFiles, longestListing)
  const listing: Metadata[] = []
  const visit = async (entry: Entry, below: readonly string[], ancestors: readonly string[]): Promise<void> => {
    if (listing.length >= limit) throw badRequest(`The directory holds more than the limit of ${limit} entries`)
    listing.push(await describe(entry, top, below.join('/') || '.', detail))
    // A link to a directory above it would lead round for ever.
    if (entry.kind !== 'directory' || below.length >= reach.depth || ancestors.includes(entry.file)) return
    for (const name of await mount.list([...names, ...below])) {
      const child = isIgnored(name) ? undefined : await mount.find([...names, ...below, name], detail.follow)
      if (child) await visit(child, [...below, name], [...ancestors, entry.file])
    }
  }
  await visit(top, [], [])
  return listing
}
