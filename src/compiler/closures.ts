// Lambdas, and functions written in Puppet.
import { problem } from '../diagnostics/diagnostic.ts'
import type { Span } from '../diagnostics/source.ts'
import { argumentCount } from '../diagnostics/wording.ts'
import type { FunctionDefinition, LambdaExpression, Parameter } from '../syntax/tree.ts'
import { ArrayType } from '../values/types/collections.ts'
import { describeMismatch } from '../values/types/mismatch.ts'
import { isArray, type Value } from '../values/value.ts'
import { evaluate, evaluateBlock } from './evaluate.ts'
import type { CompilerFunction } from './functions/compiler-function.ts'
import type { Lambda } from './functions/function.ts'
import type { Scope } from './scope.ts'

/** Thrown by `next()`, which leaves a lambda, and `return()`, which leaves a function, class or defined type. */
export class Jump {
  constructor(
    readonly kind: 'next' | 'return',
    readonly value: Value,
    readonly at: Span,
  ) {}
}

/** Evaluates a parameter's default. Its matches are its own. */
export function evaluateDefault(parameter: Parameter, all: readonly Parameter[], scope: Scope): Value {
  const { matches } = scope
  scope.binding = all
  try {
    return evaluate(parameter.default!, scope)
  } finally {
    scope.binding = undefined
    scope.matches = matches
  }
}

class Closure implements Lambda {
  readonly minArguments: number
  readonly maxArguments: number

  constructor(
    private readonly code: LambdaExpression,
    private readonly around: Scope,
    /** A function's name; a lambda has none. */
    private readonly name?: string,
  ) {
    const { parameters } = code
    this.minArguments = parameters.findLastIndex((parameter) => !parameter.default && !parameter.takesRest) + 1
    this.maxArguments = parameters.at(-1)?.takesRest ? Infinity : parameters.length
  }

  call(args: readonly Value[], isRecorded?: true): Value {
    const { tracer } = this.around.compiler
    if (tracer && !isRecorded) return tracer.closure(this.code, args, this.call.bind(this, args, true))
    const scope = this.around.local()
    if (this.name) {
      // An empty list hides the matches of top scope.
      scope.matches = []
      scope.watcher = undefined
    }
    this.bind(args, scope)
    const global = scope.global()
    const { running } = global
    if (global.body === scope.body) global.running = scope
    let result: Value
    try {
      result = evaluateBlock(this.code.body, scope)
    } catch (thrown) {
      if (!(thrown instanceof Jump) || (thrown.kind === 'return' && !this.name)) throw thrown
      result = thrown.value
    } finally {
      global.running = running
    }
    const type = this.code.returnType && scope.compiler.types.of(this.code.returnType, scope)
    if (!type || type.has(result)) return result
    throw this.fault('wrong-result', `its result ${describeMismatch(type, result)}`, this.code.returnType!)
  }

  private bind(args: readonly Value[], scope: Scope): void {
    const { parameters } = this.code
    if (args.length < this.minArguments || args.length > this.maxArguments) {
      const wanted = argumentCount(this.minArguments, this.maxArguments)
      throw this.fault('wrong-arguments', `it takes ${wanted}, not ${args.length}`, this.code)
    }
    for (let index = 0; index < parameters.length; index++) {
      const parameter = parameters[index]!
      let value: Value
      if (index >= args.length && parameter.default) value = evaluateDefault(parameter, parameters, scope)
      else value = parameter.takesRest ? args.slice(index) : args[index]!
      if (parameter.takesRest && !isArray(value)) value = [value]
      if (parameter.type) this.check(parameter, value, scope)
      scope.assign(parameter.name, value, parameter)
    }
  }

  private check(parameter: Parameter, value: Value, scope: Scope): void {
    const type = scope.compiler.types.of(parameter.type!, scope)
    // The type of a starred parameter is that of each argument, unless it is written as an Array.
    const checked = parameter.takesRest && !(type instanceof ArrayType) ? (value as readonly Value[]) : [value]
    for (const argument of checked) {
      if (!type.has(argument))
        throw this.fault('wrong-type', `$${parameter.name} ${describeMismatch(type, argument)}`, parameter)
    }
  }

  private fault(code: string, message: string, at: Span): Error {
    return problem(code, `${this.name ?? 'This block'}: ${message}`, undefined, {
      notes: [{ message: 'as defined here', at }],
    })
  }
}

export function makeLambda(code: LambdaExpression, scope: Scope): Lambda {
  return new Closure(code, scope)
}

export function makeFunction(definition: FunctionDefinition, top: Scope): CompilerFunction {
  const closure = new Closure(definition, top, definition.name)
  return (args, call) => {
    if (call.block) throw problem('unexpected-block', `${definition.name} does not take a block`)
    return call.compiler.deeper(call.at, () => closure.call(args))
  }
}
