// Sources that a server holds. On an agent, they stand in for the modules and mounts of this machine.
import type { WantedFile } from '../../catalog/types/file.ts'
import type { Content } from './content.ts'

export interface Served {
  readonly kind: 'file' | 'directory' | 'link'
  readonly uid: number
  readonly gid: number
  readonly mode: number
  readonly target?: string | undefined
  readonly content?: Content | undefined
}

/** The attributes that change what a server says of a source. */
export type SourceView = Pick<WantedFile, 'links' | 'source_permissions'>

export interface SourceQuestion extends SourceView {
  /** `puppet://HOST/MOUNT/PATH`, with a clean path. The host is mostly empty. */
  readonly location: string
  /** Present where all that a folder holds is wanted. */
  readonly tree?: { readonly limit?: number | undefined; readonly ignore?: readonly string[] | undefined } | undefined
}

export interface ServedFiles {
  /** Asks the server, where the catalog did not show that this source would be needed. */
  learn(question: SourceQuestion): Promise<void> | undefined
  find(location: string, view: SourceView): Served | undefined
  list(location: string, view: SourceView): readonly string[]
  /** A copy on this machine, for a module's code. */
  copyOf(location: string): string | undefined
  /** The folder in which backups wait until they are sent to a bucket on a server. */
  outbox(server: string | undefined, port: string | undefined): string
}
