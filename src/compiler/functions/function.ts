import type { Log } from '../../diagnostics/log.ts'
import type { Span } from '../../diagnostics/source.ts'
import type { Type } from '../../values/types/type.ts'
import type { Value } from '../../values/value.ts'

/** A block of Puppet code, or of Ruby, that a function may call. */
export interface Lambda {
  readonly minArguments: number
  /** Infinity where the last parameter takes the rest. */
  readonly maxArguments: number
  call(args: readonly Value[]): Value
}

/** One call, as the function sees it. A `Problem` thrown without a place is given the place of the call. */
export interface Call {
  readonly name: string
  readonly at: Span
  readonly block: Lambda | undefined
  readonly log: Log
  /** A variable as the caller sees it: `x`, `::x` or `a::b::x`. Undefined where it is not set. */
  variable(name: string): Value | undefined
  callFunction(name: string, args: readonly Value[], block?: Lambda): Value
  /** A type from its text, with the environment's aliases. */
  parseType(text: string): Type
}

export type PuppetFunction<C extends Call = Call> = (args: readonly Value[], call: C) => Value

/** Functions by name. Each file of this folder exports one family. */
export type FunctionFamily<C extends Call = Call> = Readonly<Record<string, PuppetFunction<C>>>

/** Thrown by `break()`, and caught by the function that is iterating. Not an Error: it needs no stack. */
export class Break {
  constructor(readonly at: Span) {}
}
