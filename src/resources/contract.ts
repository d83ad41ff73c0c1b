// What the engine asks of a resource type, whether it is written in TypeScript or in a module's Ruby.
import { referenceTo, type Resource } from '../catalog/catalog.ts'
import type { TypeNaming } from '../catalog/naming.ts'
import type { Diagnostic } from '../diagnostics/diagnostic.ts'
import type { LogLevel } from '../diagnostics/log.ts'
import type { Value } from '../values/value.ts'

export type Eventually<T> = T | Promise<T>

export type RelationKind = 'require' | 'before' | 'subscribe' | 'notify'

/** An automatic relationship. It is dropped where its target is absent or a written one runs the other way. */
export interface AutoRelation {
  readonly kind: RelationKind
  readonly target: Resource
}

/** Thrown by a resource that reads, of another, what has no value or has none yet. */
export class ReadsUnknown extends Error {
  constructor(readonly resource: Resource) {
    super(`it depends on ${referenceTo(resource)}, which has an unresolved value`)
  }
}

/** The catalog of this run, with what has been generated so far, and with its hypothetical resources. */
export interface CatalogView {
  /** By title, by key or by alias. `type` is capitalised. */
  find(type: string, name: string): Resource | undefined
  resources(): Iterable<Resource>
  ofType(type: string): readonly Resource[]
  isHypothetical(resource: Resource): boolean
  /**
   * A marked resource on account of which the catalog may lack resources, or misname one of `type`. While there is
   * one, it means nothing that something is not in the catalog.
   */
  gap(type?: string): Resource | undefined
  /** Gives a resource that has not run yet a new value, as concat gives its file the content. */
  setParameter(resource: Resource, name: string, value: Value): void
}

/** What a resource may use while it is its turn. */
export interface Turn {
  readonly noop: boolean
  readonly catalog: CatalogView
  /** Its `loglevel`. */
  readonly level: LogLevel
  /** Says something in the resource's name, such as a command's output. */
  say(level: LogLevel, message: string): void
  /**
   * The resources that are certain to be applied straight after this one, in order, whether or not this one succeeds:
   * of the same type, not noop, not skipped, and waiting for nothing that has yet to finish. Packages use it to go to
   * the package manager together. Each still gets its own turn, and reports its own change.
   */
  neighbours?(): Iterable<ManagedResource>
}

/** One difference between what is and what should be. None of its text may hold a secret. */
export interface Change {
  readonly property: string
  readonly from: string
  readonly to: string
  /** What is said once it is done, such as `created`; by default, that it changed from one to the other. */
  readonly message?: string | undefined
  /** A unified diff, made only when it will be shown and before `apply`. */
  diff?(): Eventually<string | undefined>
  /** Throws to fail this change; the resource's other changes are still tried. Text returned replaces `message`. */
  apply(): Eventually<string | void>
}

/** A resource that has passed validation. The engine calls these in the order in which they are listed. */
export interface ManagedResource {
  /** Resources to add before the run; they take this one's containers, tags and place in the order. */
  generate?(catalog: CatalogView): Eventually<readonly Resource[]>
  autoRelations?(catalog: CatalogView): readonly AutoRelation[]
  /** Why no provider can serve it yet. It is then put off to the end of the run, and fails if that still holds. */
  unsuitable?(): Eventually<string | undefined>
  /**
   * Resources to add when its turn comes. They run right after it, in this order, and before its dependents, which
   * hear of their changes. One that the catalog already has is left as it is, and only gains that ordering.
   */
  expand?(turn: Turn): Eventually<readonly Resource[]>
  /**
   * Reads the machine and changes nothing, so that a dry run and a real run agree. Each change is applied before the
   * next is taken.
   */
  plan(turn: Turn): Eventually<Iterable<Change>>
  /** Called after at least one change was applied. */
  flush?(turn: Turn): Eventually<void>
  /**
   * Present on types that answer to a notification. False means that there was nothing to do; as in Puppet, the
   * refresh still counts and still reaches the subscribers.
   */
  refresh?(turn: Turn): Eventually<void | false>
  /** Present on probes: runs the command and gives its standard output, or throws. */
  probe?(turn: Turn): Eventually<string>
  /** Present on probes: at most `limit` bytes of a file that its output names, read as its user. */
  probeFile?(path: string, limit: number): Buffer
  /** What the machine has now, as attributes, for `bunraku resource`. */
  current?(): Eventually<ReadonlyMap<string, Value>>
  /** Present on schedules: whether a resource that was last checked at `last` may run at `now`. */
  allows?(now: Date, last: Date | undefined): boolean
}

export interface ResourceTypeDriver {
  readonly naming: TypeNaming
  /**
   * Validates resources of this type, all in one call, and changes nothing. The result lines up with `resources`,
   * with undefined for each one that has a fault. Metaparameters are the engine's business and are not checked.
   */
  prepare(
    resources: readonly Resource[],
    catalog: CatalogView,
    report: (fault: Diagnostic) => void,
  ): readonly (ManagedResource | undefined)[]
  /** What the machine has of this type, for `resources { purge => true }` and, with all attributes, for listing. */
  instances?(detailed?: boolean): Eventually<readonly Resource[]>
  /** A module's own words on its type and on each attribute, for `bunraku describe`. */
  describe?(): { readonly doc: string; readonly attributes: ReadonlyMap<string, string> }
  /** The machine has been changed by something that this driver did not see, so what it remembers may be stale. */
  forget?(): void
  /** Called once, when the run is over. */
  finish?(): Eventually<void>
}

/** The driver of a type, by its name in lower case. */
export type DriverLookup = (type: string) => ResourceTypeDriver | undefined
