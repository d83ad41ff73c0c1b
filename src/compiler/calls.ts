// Finding functions by name, and calling them.
import { probedTooEarly } from '../catalog/probed.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import type { Log } from '../diagnostics/log.ts'
import type { Span } from '../diagnostics/source.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import type { Hiera } from '../hiera/hiera.ts'
import type { CallExpression } from '../syntax/tree.ts'
import { Deferred } from '../values/deferred.ts'
import type { Type } from '../values/types/type.ts'
import { RichValue, type Value } from '../values/value.ts'
import { makeFunction, makeLambda } from './closures.ts'
import type { Compiler } from './compiler.ts'
import { evaluateList } from './evaluate.ts'
import { reachedFrom } from './faults.ts'
import type { CompilerCall, CompilerFunction } from './functions/compiler-function.ts'
import type { Lambda } from './functions/function.ts'
import { coreFunction, coreFunctionNames } from './functions/index.ts'
import { pureFunctions } from './functions/pure.ts'
import type { Body, Scope } from './scope.ts'
import { isProbed } from './unresolved.ts'

export class Invocation implements CompilerCall {
  readonly compiler: Compiler
  readonly hiera: Hiera
  readonly log: Log

  constructor(
    readonly name: string,
    readonly at: Span,
    readonly scope: Scope,
    readonly block: Lambda | undefined = undefined,
  ) {
    this.compiler = scope.compiler
    this.hiera = scope.compiler.hiera
    this.log = scope.compiler.log
  }

  get className(): string | undefined {
    let body: Body | undefined = this.scope.body
    while (body && body.author?.kind !== 'class') body = body.parent
    return body?.author?.kind === 'class' ? body.author.name : undefined
  }

  variable(name: string): Value | undefined {
    return this.scope.lookup(name)
  }

  callFunction(name: string, args: readonly Value[], block?: Lambda): Value {
    const { compiler, at } = this
    const run = (): Value => requireFunction(name, compiler)(args, new Invocation(name, at, this.scope, block))
    return compiler.tracer ? compiler.tracer.call(name, args, at, run) : run()
  }

  parseType(text: string): Type {
    return this.compiler.types.parse(text)
  }
}

function loadFunction(name: string, compiler: Compiler): CompilerFunction | undefined {
  const { definitions, environment, top } = compiler
  const inSite = definitions.functions.get(name)
  const core = inSite ? makeFunction(inSite, top) : coreFunction(name)
  const file = core ? undefined : environment.functionFile(name)
  if (!file) return core
  if (file.kind === 'puppet') return makeFunction(definitions.soleDefinition(file.path, 'function', name), top)
  return compiler.ruby.function(name, file.path, file.kind)
}

export function findFunction(name: string, compiler: Compiler): CompilerFunction | undefined {
  let found = compiler.functions.get(name)
  if (found) return found
  found = loadFunction(name.toLowerCase(), compiler)
  if (found) compiler.functions.set(name, found)
  return found
}

function requireFunction(name: string, compiler: Compiler): CompilerFunction {
  const found = findFunction(name, compiler)
  if (found) return found
  const { definitions, environment } = compiler
  const others = [...coreFunctionNames(), ...definitions.functions.keys(), ...environment.rubyFunctionNames()]
  const help = didYouMean(name, others) ?? 'Is the module that provides it on the module path?'
  throw problem('unknown-function', `There is no function '${name}'`, undefined, { help })
}

/** A value with members of its own, which come before functions of the same names. */
interface WithMembers {
  member?(name: string): Value | undefined
  callMethod?(name: string, args: readonly Value[], block: Lambda | undefined): Value | undefined
}

function callMember(name: string, [receiver, ...args]: readonly Value[], block: Lambda | undefined): Value | undefined {
  if (!(receiver instanceof RichValue)) return undefined
  const object = receiver as WithMembers
  const member = args.length === 0 && !block ? object.member?.(name) : undefined
  return member === undefined ? object.callMethod?.(name, args, block) : member
}

/** A pure function of a probed value is put off to the run. Wrapping the value needs no waiting. */
function callLater(call: Invocation, args: readonly Value[]): Value | undefined {
  const { name, block, at } = call
  if (name === 'new' && /^(Sensitive|Deferred)$/.test(String(args[0]))) return undefined
  if (name === 'create_resources' || name === 'epp' || name === 'inline_epp') return undefined
  if (block || !Object.hasOwn(pureFunctions, name)) throw probedTooEarly(at)
  return new Deferred(name, args)
}

export function evaluateCall(expression: CallExpression, scope: Scope): Value {
  const { name, lambda } = expression
  const args = evaluateList(expression.args, scope)
  if (name === 'probed') scope.compiler.watchesProbed = true
  // The result is unresolved whatever it is, and a function that acts must not act on the missing value.
  if (scope.compiler.isTrial && scope.compiler.unresolved?.length && !Object.hasOwn(pureFunctions, name)) return null
  const call = new Invocation(name, expression, scope, lambda && makeLambda(lambda, scope))
  try {
    let result = isProbed(args, scope) ? callLater(call, args) : undefined
    if (result === undefined && expression.isMethod) result = callMember(name, args, call.block)
    return result === undefined ? requireFunction(name, scope.compiler)(args, call) : result
  } catch (thrown) {
    throw reachedFrom(thrown, `in this call of ${name}`, expression)
  }
}
