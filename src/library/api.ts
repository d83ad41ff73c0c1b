// The library's types. They are a promise to callers, so they name nothing else of bunraku.

/**
 * A Puppet value as plain JavaScript. `undef` is null, and an Integer is a bigint only where a number would not be
 * exact. A Sensitive value is unwrapped, and any other value, such as a Regexp, is its text.
 */
export type Data = null | boolean | number | bigint | string | readonly Data[] | { readonly [key: string]: Data }

export interface Fault {
  /** Stable between releases, unlike the message. */
  readonly code: string
  readonly severity: 'error' | 'warning'
  readonly message: string
  readonly file: string | undefined
  readonly line: number | undefined
  readonly help: string | undefined
}

/** Thrown for a fault in code, data or options. */
export class BunrakuError extends Error {
  override readonly name: string = 'BunrakuError'

  constructor(readonly faults: readonly Fault[]) {
    super(
      faults
        .map(({ message, file, line }) => (file ? `${file}${line ? `:${line}` : ''}: ${message}` : message))
        .join('\n'),
    )
  }
}

export interface ParseOptions {
  /** Names the text in faults. A name that ends in `.epp` makes it a template. */
  readonly file?: string
}

export interface SiteOptions {
  /** A control repo's folder, a manifest, or a folder of manifests. */
  readonly path?: string
  /** Code in place of the site manifest. */
  readonly code?: string
  /** The certname. By default that of the facts, or else this machine's. */
  readonly node?: string
  /** The facts, or the path of a file of them. By default there are none: this machine's are never used. */
  readonly facts?: string | Readonly<Record<string, Data>>
  /** Classes to declare, each with its parameters. */
  readonly classes?: Readonly<Record<string, Readonly<Record<string, Data>>>>
  /** Settings as on the command line, such as `{ modulepath: 'spec/modules', strict_variables: true }`. */
  readonly settings?: Readonly<Record<string, string | boolean>>
}

export interface LookupOptions extends SiteOptions {
  /** As in the function `lookup`: 'first', 'unique', 'hash', 'deep', or a hash with a `strategy`. */
  readonly merge?: Data
  /** Run the node's code first, for the top-scope variables that it sets. */
  readonly compile?: boolean
}

export interface Resource {
  readonly type: string
  readonly title: string
  readonly parameters: Readonly<Record<string, Data>>
  /** The names of the parameters that are Sensitive. */
  readonly sensitive: readonly string[]
  readonly tags: readonly string[]
  readonly file: string | undefined
  readonly line: number | undefined
}

export interface Catalog {
  readonly classes: readonly string[]
  /** In written order. */
  readonly resources: readonly Resource[]
  /** What `notice()` and its kin said. */
  readonly messages: readonly { readonly level: string; readonly message: string }[]
  readonly warnings: readonly Fault[]
  /** By its title, as in `resource('file', '/etc/motd')`. */
  resource(type: string, title: string): Resource | undefined
}
