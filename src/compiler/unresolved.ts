// Following values that are not known at compile time: those that nobody set, and those that a probe will find.
import type { Evaluation, Unresolved } from '../catalog/catalog.ts'
import { evaluationSettings, readEvaluation } from '../catalog/evaluation.ts'
import { holdsProbed, probedCalls, probedTooEarly } from '../catalog/probed.ts'
import { Problem } from '../diagnostics/diagnostic.ts'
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

/** Gathers the unresolved values that some work reads into `marks`, or drops them. */
export function marking(scope: Scope, marks: Unresolved[] | undefined, work: () => Value): Value {
  const { compiler } = scope
  const around = compiler.unresolved
  compiler.unresolved = marks
  try {
    return work()
  } catch (thrown) {
    // What cannot be computed from an unresolved value is unresolved too, and a trial goes on.
    if (compiler.isTrial && marks?.length && thrown instanceof Problem) return null
    throw thrown
  } finally {
    compiler.unresolved = around
  }
}

export function evaluateMarking(expression: Expression, scope: Scope, marks: Unresolved[] | undefined): Value {
  return marking(scope, marks, () => evaluate(expression, scope))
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

/**
 * For a value of which only the truth matters. `if $content` asks whether a parameter was given, and text, an array or a
 * secret is true whatever a probe puts into it.
 */
export function knownTruth(value: Value, test: Expression, scope: Scope): Value {
  const isCertain = test.kind === 'variable' && !(value instanceof Deferred && value.name !== probedCalls.text)
  return isCertain ? value : known(value, test, scope)
}

/** A condition marks nothing, and cannot wait for a probe. */
export function evaluateCondition(test: Expression, scope: Scope, check: typeof knownTruth = known): Value {
  return check(scope.compiler.unresolved ? evaluateMarking(test, scope, undefined) : evaluate(test, scope), test, scope)
}
