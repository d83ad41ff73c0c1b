// A resource type as data. One declaration drives validation, typed access, naming and the reference.
import type { Kind } from './kinds.ts'
import { anything } from './kinds.ts'

export interface Attribute<T = unknown> {
  readonly kind: Kind<T>
  readonly doc: string
  readonly default?: T
  /** Never shown, whether or not it is wrapped as Sensitive. */
  readonly secret?: boolean
  /** `inert` is accepted and does nothing, as under Puppet on Linux. `refused` is a fault, and `doc` says why. */
  readonly standing?: 'inert' | 'refused'
}

export type Attributes = Readonly<Record<string, Attribute>>

/** The attributes of one resource, read and with their defaults. */
export type Wanted<A extends Attributes> = {
  readonly [Name in keyof A]: A[Name] extends { readonly kind: Kind<infer T> }
    ? A[Name] extends { readonly default: unknown }
      ? T
      : T | undefined
    : never
}

/** A fault that lies between attributes. It is placed at `attribute`. */
export interface Objection {
  readonly code: string
  readonly attribute: string
  readonly message: string
  readonly help?: string
}

export interface TypeDeclaration<A extends Attributes = Attributes> {
  readonly name: string
  /** Markdown; the first sentence stands alone as the summary. */
  readonly doc: string
  readonly example: string
  /** The first is the namevar, which the title sets. */
  readonly keys: readonly [string, ...string[]]
  /** As Ruby writes it; its one group sets the namevar. */
  readonly titlePattern?: string
  readonly sharedKeys?: boolean
  readonly attributes: A
  /** The providers that are built in, each with its line of reference text. */
  readonly providers?: Readonly<Record<string, string>>
  /** Puppet's providers that are not built in. */
  readonly missingProviders?: readonly string[]
  /** What the type runs after without being told to. */
  readonly autorequires?: string
  check?(wanted: Wanted<A>): Objection | undefined
}

export type WantedOf<D> = D extends TypeDeclaration<infer A> ? Wanted<A> : never

export function resourceType<A extends Attributes>(declaration: TypeDeclaration<A>): TypeDeclaration<A> {
  return declaration
}

export function optional<T>(kind: Kind<T>, doc: string): Attribute<T> {
  return { kind, doc }
}

export function defaulted<T>(kind: Kind<T>, value: NoInfer<T>, doc: string): Attribute<T> & { readonly default: T } {
  return { kind, doc, default: value }
}

/** The namevar, which always has a value because the title stands in for it. */
export function namevar<T>(kind: Kind<T>, doc: string): Attribute<T> & { readonly default: T } {
  return { kind, doc: `${doc} Defaults to the title.` } as Attribute<T> & { readonly default: T }
}

export function inert(doc: string): Attribute {
  return { kind: anything, doc, standing: 'inert' }
}

export function unsupported(why: string): Attribute {
  return { kind: anything, doc: why, standing: 'refused' }
}
