// A release: one environment's code at one moment, with all that it needs, named by its content.

export interface ReleaseEntry {
  readonly kind: 'file' | 'directory'
  /** Permission bits. */
  readonly mode: number
  /** The SHA-256 of a file's content, in hexadecimal. */
  readonly hash?: string | undefined
  readonly size?: number | undefined
}

/** By path, sorted, with links followed. */
export type Entries = ReadonlyMap<string, ReleaseEntry>

/** Where things are in a release. Every path is relative to the release's top. */
export interface ReleaseLayout {
  /** The environment's own folder. */
  readonly root: string
  readonly modulePath: readonly string[]
  readonly manifest: string | undefined
  /** The global layer's hiera.yaml. */
  readonly hieraConfig: string | undefined
  /** The chef-repo, in the releases of the environment that carries it. */
  readonly inventory?: string | undefined
  readonly knockoutReach: 'all' | 'adjacent' | undefined
}

export interface Release {
  /** The hash of all the rest but `configVersion`. It is the `code_id` of its catalogs. */
  readonly id: string
  readonly environment: string
  readonly layout: ReleaseLayout
  /** What `config_version` printed at deploy. */
  readonly configVersion: string | undefined
  readonly entries: Entries
}

/** A release that is laid out on disk, as Ruby needs it to be. The folder never changes. */
export interface CheckedOutRelease extends Release {
  readonly folder: string
}

type StoredEntry = [path: string, mode: number, hash?: string, size?: number]

export function entriesText(entries: Entries): string {
  return JSON.stringify(
    [...entries].map(([path, { kind, mode, hash, size }]) =>
      kind === 'file' ? [path, mode, hash, size] : [path, mode],
    ),
  )
}

export function readEntries(text: string): Entries {
  return new Map(
    (JSON.parse(text) as StoredEntry[]).map(([path, mode, hash, size]) => [
      path,
      hash === undefined ? { kind: 'directory', mode } : { kind: 'file', mode, hash, size },
    ]),
  )
}
