// Following values that are not known at compile time: those that nobody set, and those that a probe will find.
import type { Evaluation, Unresolved } from '../catalog/catalog.ts'
import { evaluationSettings, readEvaluation } from '../catalog/evaluation.ts'
import { holdsProbed, probedTooEarly } from '../catalog/probed.ts'
import type { Span } from '../diagnostics/source.ts'
import type { Expression } from '../syntax/tree.ts'
import { Deferred } from '../values/deferred.ts'
import type { Value } from '../values/value.ts'
import { evaluate } from './evaluate.ts'
import type { DraftResource } from './resource.ts'
import type { Scope } from './scope.ts'

/** What a resource's `evaluation()` and its metaparameters say. The call outweighs the definition. */
export function evaluationOf(resource: DraftResource): Evaluation | undefined {
  let evaluation = resource.evaluation
  for (const name of evaluationSettings) {
    const setting = resource.settings.get(name)
    if (setting && setting.value !== null && !resource.declares(name)) {
      evaluation = { ...evaluation, ...readEvaluation([[name, setting.value]], setting.at) }
    }
  }
  return evaluation
}

/** Notes that code read something unset. False where that does not count, because `on_unresolved` is not set there. */
export function markUnresolved(name: string, at: Span, scope: Scope): boolean {
  const { compiler, watcher } = scope
  if (!compiler.watchesUnresolved || !watcher || !evaluationOf(watcher.resource)?.onUnresolved) return false
  compiler.unresolved?.push({ name, at })
  return true
}

/** Evaluates an expression, and gathers the unresolved values that it reads into `marks`, or drops them. */
export function evaluateMarking(expression: Expression, scope: Scope, marks: Unresolved[] | undefined): Value {
  const { compiler } = scope
  const around = compiler.unresolved
  compiler.unresolved = marks
  try {
    return evaluate(expression, scope)
  } finally {
    compiler.unresolved = around
  }
}

/** A place for marks, where any can arise. */
export function newMarks(scope: Scope): Unresolved[] | undefined {
  return scope.compiler.watchesUnresolved ? [] : undefined
}

export function isProbed(value: Value, scope: Scope): boolean {
  return scope.compiler.watchesProbed && holdsProbed(value)
}

/** A value that only the run will know cannot be held to a parameter's type. */
export function isLater(value: Value, scope: Scope): boolean {
  return value instanceof Deferred || isProbed(value, scope)
}

/** For a value that the compile itself must act on. */
export function known(value: Value, at: Span, scope: Scope): Value {
  if (isProbed(value, scope)) throw probedTooEarly(at)
  return value
}

/** A condition marks nothing, and cannot wait for a probe. */
export function evaluateCondition(test: Expression, scope: Scope): Value {
  return known(scope.compiler.unresolved ? evaluateMarking(test, scope, undefined) : evaluate(test, scope), test, scope)
}
