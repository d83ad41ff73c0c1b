// A conditional makes no scope for variables, but the matches made inside it end with it.
import { problem } from '../diagnostics/diagnostic.ts'
import type { Choice, If, Option } from '../syntax/tree.ts'
import { inspect } from '../values/print.ts'
import { isTruthy, type Value } from '../values/value.ts'
import { evaluateBlock, isSplat } from './evaluate.ts'
import { placed } from './faults.ts'
import { matchesOption } from './matching.ts'
import type { Scope } from './scope.ts'
import { evaluateCondition, knownTruth } from './unresolved.ts'

export function evaluateIf({ test, negated, body, otherwise }: If, scope: Scope): Value {
  const { matches } = scope
  const value = evaluateBlock(
    isTruthy(evaluateCondition(test, scope, knownTruth)) === negated ? otherwise : body,
    scope,
  )
  scope.matches = matches
  return value
}

function choose(value: Value, options: readonly Option[], scope: Scope): Option | undefined {
  let fallback: Option | undefined
  for (const option of options) {
    for (const written of option.patterns) {
      const pattern = written.kind === 'parentheses' ? written.operand : written
      if (pattern.kind === 'default') {
        fallback = option
        continue
      }
      const given = evaluateCondition(pattern, scope)
      const candidates = isSplat(pattern) ? (given as readonly Value[]) : [given]
      try {
        if (candidates.some((candidate) => matchesOption(value, candidate, scope))) return option
      } catch (thrown) {
        throw placed(thrown, pattern)
      }
    }
  }
  return fallback
}

export function evaluateChoice(choice: Choice, scope: Scope): Value {
  const { matches } = scope
  const tested = evaluateCondition(choice.test, scope)
  const option = choose(tested, choice.options, scope)
  if (!option && choice.kind === 'selector') {
    const help = "Add an option for it, or a 'default'."
    throw problem('no-matching-option', `No option of this selector matches ${inspect(tested)}`, choice, { help })
  }
  const value = option ? evaluateBlock(option.body, scope) : null
  scope.matches = matches
  return value
}
