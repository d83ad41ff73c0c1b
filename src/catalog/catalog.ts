import type { Place } from '../diagnostics/source.ts'
import { capitalizeName, remembering } from '../values/text.ts'
import type { Value } from '../values/value.ts'

/** What `evaluation()` or the metaparameters of the same names have set. */
export interface Evaluation {
  readonly rank?: number | undefined
  readonly onError?: 'continue' | 'abort' | undefined
  readonly onUnresolved?: 'skip' | 'fail' | undefined
}

/** An unknown variable or a missing fact, as it was written, and where it was read. */
export interface Unresolved {
  readonly name: string
  readonly at?: Place | undefined
  /** The attribute that it went into, where that is known. */
  readonly attribute?: string | undefined
}

export interface Resource {
  /** Capitalised, as in a reference: `File`, `Apache::Vhost`, `Class`. */
  readonly type: string
  readonly title: string
  /** Puppet's words. A `compilable_type` is implemented by a provider; `unknown` covers nodes and `Class[main]`. */
  readonly kind: 'compilable_type' | 'defined_type' | 'class' | 'unknown'
  readonly tags: readonly string[]
  readonly exported: boolean
  /** In written order, and never `undef`. References are strings such as `File[/etc/motd]`; secrets stay `Sensitive`. */
  readonly parameters: ReadonlyMap<string, Value>
  /** Where it was declared. */
  readonly at?: Place | undefined
  /** Where each parameter was set, as far as that is known. */
  readonly places?: Pick<ReadonlyMap<string, Place>, 'get'> | undefined
  /** Its own settings, not those that it takes from its containers. Empty after a bare `evaluation()`. */
  readonly evaluation?: Evaluation | undefined
  /** The metaparameter `apply_if`: a boolean, or a `Deferred` that gives one. */
  readonly applyIf?: Value | undefined
  /** What its attributes mention that had no value. Such a resource is never applied. */
  readonly unresolved?: readonly Unresolved[] | undefined
}

/** `source` contains `target`. A class may have several containers. */
export interface Edge {
  readonly source: Resource
  readonly target: Resource
}

/** What the classes and defined resources with an unresolved value would have declared. None of it is applied. */
export interface Hypothetical {
  readonly resources: readonly Resource[]
  /** False where their code could not be followed to its end, so that there may be any others. */
  readonly complete: boolean
}

/** What one node should be: the contract between compiling and converging. */
export interface Catalog {
  /** The node's certname. */
  readonly name: string
  readonly environment: string
  readonly version: string | number
  readonly codeId: string | null
  readonly uuid: string
  readonly tags: readonly string[]
  readonly classes: readonly string[]
  /** In the order in which they run, unless a relationship says otherwise. */
  readonly resources: readonly Resource[]
  readonly edges: readonly Edge[]
  /** From `evaluation()` at top scope, which counts as the outermost container. */
  readonly evaluation?: Evaluation | undefined
  readonly hypothetical?: Hypothetical | undefined
  /** From a server: the texts in it that eyaml decrypted. */
  readonly decrypted?: readonly string[] | undefined
}

/** The `catalog_format` of its JSON. */
export const catalogFormat = 2

export function referenceTo({ type, title }: Pick<Resource, 'type' | 'title'>): string {
  return `${type}[${title}]`
}

export { capitalizeName }

/** Splits `File[/etc/motd]`; the type comes back capitalised, and so does the title of a class. */
export function parseReference(text: string): Pick<Resource, 'type' | 'title'> | undefined {
  const open = text.indexOf('[')
  if (open < 1 || text.indexOf(']') < open || !text.endsWith(']')) return undefined
  const type = capitalizeName(text.slice(text.startsWith('::') ? 2 : 0, open))
  const title = text.slice(open + 1, -1)
  return { type, title: type === 'Class' ? classTitle(title) : title }
}

/** The title under which a class is in the catalog. */
export const classTitle = remembering((name) => {
  const title = capitalizeName(name.replace(/^::/, ''))
  return title === '' || title === 'Main' ? 'main' : title
})
