import type { Regexp } from '../values/regexp.ts'

export interface TitlePattern {
  readonly pattern: Regexp
  /** The attribute that each group of the pattern sets. */
  readonly captures: readonly string[]
}

/** How a resource type names its resources: all that the compiler needs to know of it. */
export interface TypeNaming {
  /** In lower case. */
  readonly name: string
  /** The attributes that identify a resource: one namevar, or the parts of a composite key. */
  readonly keys: readonly string[]
  /** Its own attributes, without the metaparameters. */
  readonly attributes: readonly string[]
  /** Tried in order. With none, the title is the value of the only key. */
  readonly titlePatterns: readonly TitlePattern[]
  /** False where two resources may share a key, as two execs may share a command. */
  readonly uniqueKeys: boolean
}
