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

/** The compile whose state each child holds. It is known by a token, so that this does not keep it alive. */
const users = new WeakMap<RubyBridge, symbol>()

/** What Ruby knows a scope by. Top scope is 0. */
export type ScopeName = string | 0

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
  private readonly scopes = new Map<ScopeName, Scope>()
  private readonly names = new Map<Scope, ScopeName>()
  private readonly nameCounts = new Map<string, number>()
  private readonly token = Symbol()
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

  /** A name that is new in this compile, and that another node's compile is likely to give to the same thing. */
  newName(stem: string): string {
    const count = (this.nameCounts.get(stem) ?? 0) + 1
    this.nameCounts.set(stem, count)
    return `${stem} ${count}`
  }

  nameOf(scope: Scope): ScopeName {
    if (scope === this.compiler.top) return 0
    let name = this.names.get(scope)
    if (name === undefined) {
      const { type, title } = scope.body.resource
      // Not every title is valid UTF-8, and the name has to come back as it went.
      name = this.newName(`${type} ${title.replace(/[^ -~]/g, '')}`)
      this.names.set(scope, name)
      this.scopes.set(name, scope)
    }
    return name
  }

  scope(name: ScopeName): Scope {
    return this.scopes.get(name) ?? this.compiler.top
  }

  /** Runs a handler of the shim, which can call back into this compile. `file` is whose Ruby it is. */
  run(method: string, message: readonly Value[], file: string, visit: Visit): Value {
    const { bridge } = this.compiler
    if (users.get(bridge) !== this.token) this.takeOver(file)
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
    users.set(bridge, this.token)
  }
}
