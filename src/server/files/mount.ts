// A mount is a tree of files that nodes may read, such as one module's `files` or a section of fileserver.conf.
import { badRequest, forbidden } from '../refusal.ts'

export interface Entry {
  readonly kind: 'file' | 'directory' | 'link'
  /** Where it is on the server's disk. For a link, that is the link itself. */
  readonly file: string
  readonly mode: number
  readonly owner: number
  readonly group: number
  /** The SHA-256 of a file, where it is known without reading it. */
  readonly sha256?: string | undefined
  /** The text of a link. */
  readonly destination?: string | undefined
}

export interface Mount {
  /** What is at a path that `splitPath` gave. Unless `follow` is set, a link at the path's end is itself the answer. */
  find(names: readonly string[], follow: boolean): Promise<Entry | undefined>
  /** The names in a directory, sorted. */
  list(names: readonly string[]): Promise<readonly string[]>
}

/** The names of a path that a node sent. */
export function splitPath(path: string): string[] {
  if (path.includes('\0')) throw badRequest('A path cannot hold a NUL')
  const names = path.split('/').filter((name) => name !== '' && name !== '.')
  if (names.includes('..')) throw forbidden("a path cannot hold '..'")
  return names
}
