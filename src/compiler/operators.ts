import { problem, warning } from '../diagnostics/diagnostic.ts'
import type { Span } from '../diagnostics/source.ts'
import type { BinaryExpression, Expression } from '../syntax/tree.ts'
import { arithmetic } from '../values/arithmetic.ts'
import { compare, equals } from '../values/compare.ts'
import { Hash } from '../values/hash.ts'
import { parseNumber } from '../values/numbers.ts'
import { Type } from '../values/types/type.ts'
import { isArray, isTruthy, RichValue, type Value } from '../values/value.ts'
import { evaluate } from './evaluate.ts'
import { placed } from './faults.ts'
import { isIn, matchOperator } from './matching.ts'
import type { Scope } from './scope.ts'
import { known, knownTruth } from './unresolved.ts'

/** Arithmetic reads a string as the number that it spells, unless `strict` forbids it. */
export function toNumber(value: Value, at: Span, scope: Scope): Value {
  if (typeof value !== 'string') return known(value, at, scope)
  const number = parseNumber(value)
  if (number === undefined) {
    const help = 'To join strings, interpolate them: "${a}${b}".'
    throw problem('not-a-number', `'${value}' is not a number`, at, { help })
  }
  const help = 'Convert it with Integer() or Float().'
  scope.compiler.frown(warning('string-as-number', `The string '${value}' is used as a number`, at, { help }))
  return number
}

function order(operator: '<' | '<=' | '>' | '>=', left: Value, right: Value): boolean {
  if (left instanceof Type && right instanceof Type) {
    const [narrow, wide] = operator[0] === '<' ? [left, right] : [right, left]
    return wide.accepts(narrow) && (operator.length === 2 || !narrow.accepts(wide))
  }
  if (left instanceof Type) return false
  const sign = compare(left, right)
  return operator === '<' ? sign < 0 : operator === '<=' ? sign <= 0 : operator === '>' ? sign > 0 : sign >= 0
}

const holds = (test: Expression, scope: Scope): boolean => isTruthy(knownTruth(evaluate(test, scope), test, scope))

export function evaluateBinary(expression: BinaryExpression, scope: Scope): Value {
  const { operator } = expression
  if (operator === 'and' || operator === 'or') {
    if (holds(expression.left, scope) === (operator === 'or')) return operator === 'or'
    return holds(expression.right, scope)
  }
  const left = known(evaluate(expression.left, scope), expression, scope)
  const right = known(evaluate(expression.right, scope), expression, scope)
  try {
    switch (operator) {
      case '==':
        return equals(left, right)
      case '!=':
        return !equals(left, right)
      case '=~':
        return matchOperator(left, right, scope)
      case '!~':
        return !matchOperator(left, right, scope)
      case 'in':
        return isIn(left, right, scope)
      case '<':
      case '<=':
      case '>':
      case '>=':
        return order(operator, left, right)
      default:
        if (isArray(left) || left instanceof Hash || left instanceof RichValue) return arithmetic(operator, left, right)
        return arithmetic(operator, toNumber(left, expression.left, scope), toNumber(right, expression.right, scope))
    }
  } catch (thrown) {
    throw placed(thrown, expression)
  }
}
