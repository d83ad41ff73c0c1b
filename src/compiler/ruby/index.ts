import { Problem } from '../../diagnostics/diagnostic.ts'
import type { Callbacks, RubyBridge } from '../../ruby/bridge.ts'
import type { Value } from '../../values/value.ts'
import type { Compiler } from '../compiler.ts'
import type { CompilerCall, CompilerFunction } from '../functions/compiler-function.ts'
import type { Scope } from '../scope.ts'
import { catalogCallbacks } from './catalog-callbacks.ts'
import { isShared } from './identity.ts'
import { RubyFunctions } from './functions.ts'
import { scopeCallbacks } from './scope-callbacks.ts'
import { templateCallbacks } from './templates.ts'

/** The compile whose state each child holds. */
const users = new WeakMap<RubyBridge, RubyCode>()

/** A call into Ruby that has not returned yet. */
export interface Visit {
  readonly call: CompilerCall
  readonly args: readonly Value[]
}

/** The Ruby of modules, as one compile sees it. Nothing is started until a template or a function needs it. */
export class RubyCode {
  /** The innermost is last. */
  readonly visits: Visit[] = []
  private readonly functions = new RubyFunctions(this)
  private readonly scopes: Scope[] = []
  private readonly numbers = new Map<Scope, number>()
  private callbacks: Callbacks | undefined

  constructor(readonly compiler: Compiler) {
    // Now, since this compile may need a type described before any function, and the last one's child may be dead.
    if (users.delete(compiler.bridge)) compiler.bridge.reset()
  }

  function(name: string, file: string, kind: 'modern' | 'legacy'): CompilerFunction {
    return this.functions.load(name, file, kind)
  }

  get visit(): Visit {
    return this.visits.at(-1)!
  }

  /** Ruby knows a scope by its number. Top scope is 0. */
  numberOf(scope: Scope): number {
    if (scope === this.compiler.top) return 0
    let number = this.numbers.get(scope)
    if (number === undefined) this.numbers.set(scope, (number = this.scopes.push(scope)))
    return number
  }

  scope(number: number): Scope {
    return this.scopes[number - 1] ?? this.compiler.top
  }

  /** Runs a handler of the shim, which can call back into this compile. `file` is whose Ruby it is. */
  run(method: string, message: readonly Value[], file: string, visit: Visit): Value {
    const { bridge } = this.compiler
    if (users.get(bridge) !== this) this.takeOver(file)
    this.callbacks ??= {
      ...scopeCallbacks(this),
      ...catalogCallbacks(this),
      ...templateCallbacks(this),
      ...this.functions.callbacks(),
    }
    this.visits.push(visit)
    try {
      return this.compiler.deeper(visit.call.at, () => bridge.call(method, message, this.callbacks))
    } catch (thrown) {
      const isDeath = thrown instanceof Problem && thrown.diagnostics[0]!.code === 'ruby-died'
      throw isDeath ? thrown.placeAt({ file }) : thrown
    } finally {
      this.visits.pop()
    }
  }

  private takeOver(file: string): void {
    const { bridge, log, types } = this.compiler
    bridge.need(file)
    if (users.has(bridge)) bridge.reset()
    bridge.attach(log, {
      parseType: (text) => types.parse(text),
      isShared: (value) => this.visits.length > 0 && isShared(value, this.visit.call.scope),
    })
    bridge.notify('compile.start', [])
    users.set(bridge, this)
  }
}
