import type { Hiera } from '../../hiera/hiera.ts'
import type { Compiler } from '../compiler.ts'
import type { Scope } from '../scope.ts'
import type { Call, PuppetFunction } from './function.ts'

/** A call as seen by the functions that reach into the compile. */
export interface CompilerCall extends Call {
  /** The caller's. */
  readonly scope: Scope
  readonly compiler: Compiler
  readonly hiera: Hiera
}

export type CompilerFunction = PuppetFunction<CompilerCall>
