// The evaluator's dispatch: one case for each kind of expression.
import { probedNot } from '../catalog/probed.ts'
import type { Block, Expression, RegexpLiteral } from '../syntax/tree.ts'
import { negate } from '../values/arithmetic.ts'
import { Hash } from '../values/hash.ts'
import { elementsOf, ValueIterator } from '../values/iterator.ts'
import { Regexp } from '../values/regexp.ts'
import { DEFAULT, Float, isArray, isTruthy, type Value } from '../values/value.ts'
import { evaluateAccess } from './access.ts'
import { evaluateCall } from './calls.ts'
import { evaluateCollection } from './collectors.ts'
import { evaluateChoice, evaluateIf } from './conditionals.ts'
import { evaluateResource } from './declare.ts'
import { placed } from './faults.ts'
import { evaluateBinary, toNumber } from './operators.ts'
import { evaluateAmendment } from './overrides.ts'
import { evaluateRelationship } from './relationships.ts'
import type { Scope } from './scope.ts'
import { evaluateHeredoc, evaluateInterpolation } from './text.ts'
import { isProbed } from './unresolved.ts'
import { evaluateAssignment, evaluateVariable } from './variables.ts'

/** The tracer calls back with `isRecorded`, so that an untraced compile pays for one test and no extra call. */
export function evaluate(expression: Expression, scope: Scope, isRecorded?: true): Value {
  if (scope.compiler.tracer && !isRecorded) return scope.compiler.tracer.evaluate(expression, scope)
  switch (expression.kind) {
    case 'literal':
      return expression.value
    case 'variable':
      return evaluateVariable(expression, scope)
    case 'name':
      return expression.name
    case 'call':
      return evaluateCall(expression, scope)
    case 'if':
      return evaluateIf(expression, scope)
    case 'binary':
      return evaluateBinary(expression, scope)
    case 'assignment':
      return evaluateAssignment(expression, scope)
    case 'interpolation':
      return evaluateInterpolation(expression, scope)
    case 'access':
      return evaluateAccess(expression, scope)
    case 'typeName':
      return scope.compiler.types.require(expression.name, expression)
    case 'array':
      return evaluateList(expression.elements, scope)
    case 'hash': {
      const hash = new Hash()
      for (const [key, value] of expression.entries) hash.set(evaluate(key, scope), evaluate(value, scope))
      return hash
    }
    case 'parentheses':
      return evaluate(expression.operand, scope)
    case 'not': {
      const operand = evaluate(expression.operand, scope)
      return isProbed(operand, scope) ? probedNot(operand) : !isTruthy(operand)
    }
    case 'case':
    case 'selector':
      return evaluateChoice(expression, scope)
    case 'resource':
      return evaluateResource(expression, scope)
    case 'text':
      scope.output!.push(expression.text)
      return null
    case 'render':
      scope.output!.push(evaluateBlock(expression.body, scope))
      return null
    case 'regexp':
      return evaluateRegexp(expression)
    case 'default':
      return DEFAULT
    case 'float':
      return new Float(expression.value)
    case 'negate':
      return evaluateNegation(expression.operand, scope)
    case 'splat':
      return unfold(evaluate(expression.operand, scope))
    case 'heredoc':
      return evaluateHeredoc(expression, scope)
    case 'relationship':
      return evaluateRelationship(expression, scope)
    case 'amendment':
      return evaluateAmendment(expression, scope)
    case 'collection':
      evaluateCollection(expression, scope)
      return null
    case 'definition':
      return null
  }
}

export function evaluateBlock(block: Block, scope: Scope): Value {
  let value: Value = null
  for (const statement of block) {
    try {
      value = evaluate(statement, scope)
    } catch (thrown) {
      throw placed(thrown, statement)
    }
  }
  return value
}

export function isSplat(expression: Expression): boolean {
  return expression.kind === 'splat' || (expression.kind === 'parentheses' && isSplat(expression.operand))
}

/** Arguments or elements, with each `*x` spread out. */
export function evaluateList(expressions: Block, scope: Scope): Value[] {
  const values = expressions.map((expression) => evaluate(expression, scope))
  return expressions.some(isSplat)
    ? values.flatMap((value, at) => (isSplat(expressions[at]!) ? value : [value]))
    : values
}

function unfold(value: Value): readonly Value[] {
  if (isArray(value)) return value
  if (value === null) return []
  if (value instanceof ValueIterator) return elementsOf(value.sequence)
  return value instanceof Hash ? [...value] : [value]
}

function evaluateRegexp(literal: RegexpLiteral): Value {
  const regexp = new Regexp(literal.pattern)
  try {
    regexp.check()
  } catch (thrown) {
    throw placed(thrown, literal)
  }
  return regexp
}

function evaluateNegation(operand: Expression, scope: Scope): Value {
  try {
    return negate(toNumber(evaluate(operand, scope), operand, scope))
  } catch (thrown) {
    throw placed(thrown, operand)
  }
}
