// What the server and its compile workers say to each other. All of it is plain data.
import type { FleetQuestion } from '../../compiler/fleet.ts'
import type { Diagnostic } from '../../diagnostics/diagnostic.ts'
import type { LogEntry } from '../../diagnostics/log.ts'
import type { PackedCatalog } from '../../store/catalogs/pack.ts'
import type { CheckedOutRelease } from '../../store/release.ts'
import type { Body } from '../compression.ts'

export interface CompileJob {
  readonly release: Omit<CheckedOutRelease, 'entries'>
  /** The release that carries the inventory, if there is one. */
  readonly inventory?: Pick<CheckedOutRelease, 'folder' | 'layout'> | undefined
  readonly certname: string
  /** The certificate's extensions, by short name. */
  readonly extensions: Readonly<Record<string, string>>
  /** The request's `facts`, as JSON with `name` and `values`. */
  readonly facts: string
  /** What the classifier printed, if there is one. */
  readonly classification: string | undefined
  /** Puppet's own agent does not fall back after a bad catalog, so its catalogs are checked here. */
  readonly forPuppet: boolean
  /** Whether the catalog carries the release as its `code_id`. */
  readonly isStatic: boolean
  /** By default, rich data that is not compressed. */
  readonly accepted?: Accepted | undefined
}

/** What the client can read. */
export interface Accepted {
  readonly richData: boolean
  readonly gzip: boolean
}

/** A static catalog also asks for its files' metadata: fields to add to it, as JSON, each after a comma. */
export type CompileQuestion =
  FleetQuestion | { readonly kind: 'metadata'; readonly sourced: readonly SourcedResource[] }

/** A `file` resource, or any other, that names files of the server. */
export interface SourcedResource {
  readonly type: string
  readonly title: string
  /** Each `puppet:` URL among its parameters; for a file, all of `source`, in order. */
  readonly sources: readonly string[]
  /** Those of `ensure`, `recurse`, `recurselimit`, `ignore`, `links`, `checksum`, `sourceselect` and `source_permissions` that are set. */
  readonly options: Readonly<Record<string, string | readonly string[]>>
}

export interface CompiledCatalog {
  /** What the node is sent. */
  readonly body: Body
  /** What the store keeps. */
  readonly packed: PackedCatalog
  /** The JSON of the intended node that it was compiled from, unless the inventory lacks the node. */
  readonly intent: string | undefined
}

export interface CompileOutcome {
  /** Undefined after an error. */
  readonly catalog: CompiledCatalog | undefined
  /** Errors and warnings, placed as `FileLine`s in the files that were deployed. */
  readonly diagnostics: readonly Diagnostic[]
  readonly messages: readonly LogEntry[]
  readonly seconds: number
}
