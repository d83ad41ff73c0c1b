// Operators, by precedence, and what may follow an operand.
import { problem } from '../diagnostics/diagnostic.ts'
import { checkAssignable } from './checks.ts'
import type { Cursor } from './cursor.ts'
import { parseLambda } from './definitions.ts'
import { parseArguments, parsePrimary, parseSelector } from './primaries.ts'
import { parseCollection, parseResource } from './resources.ts'
import type { Arrow, BinaryOperator, Expression } from './tree.ts'

const levels = ['or', 'and', '?', '< <= > >=', '== !=', '<< >>', '+ -', '* / %', '=~ !~', 'in']
const precedence: ReadonlyMap<string, number> = new Map(
  levels.flatMap((operators, level) => operators.split(' ').map((operator) => [operator, level] as const)),
)
const prefixes: ReadonlyMap<string, 'not' | 'negate' | 'splat'> = new Map([
  ['!', 'not'],
  ['-', 'negate'],
  ['*', 'splat'],
])
const arrows: ReadonlySet<string> = new Set(['->', '~>', '<-', '<~'])

/** The loosest level: anything that can be a statement. */
export function parseAssignment(cursor: Cursor): Expression {
  const target = parseRelationship(cursor)
  if (cursor.at('+=') || cursor.at('-=')) {
    const operator = cursor.take().kind
    const help = `Variables never change. Assign the result of '${operator[0]}' to a new one.`
    throw problem('syntax', `There is no '${operator}' operator`, cursor.spanFrom(target.start), { help })
  }
  if (!cursor.accept('=')) return target
  checkAssignable(target)
  cursor.descend()
  const value = parseAssignment(cursor)
  cursor.file.depth--
  if (value.kind === 'collection') throw problem('bad-assignment', 'A collector has no value to assign', value)
  return { kind: 'assignment', source: cursor.source, start: target.start, end: cursor.end, target, value }
}

function parseRelationship(cursor: Cursor): Expression {
  let left = parseResource(cursor)
  while (arrows.has(cursor.token.kind)) {
    const arrow = cursor.take().kind as Arrow
    const right = parseResource(cursor)
    left = { kind: 'relationship', source: cursor.source, start: left.start, end: cursor.end, arrow, left, right }
  }
  return left
}

/** An expression that stops before a `{`, as the condition of an `if` must. */
export function parseExpression(cursor: Cursor, lowest = 0): Expression {
  let left = parseUnary(cursor)
  for (;;) {
    const level = precedence.get(cursor.token.kind)
    if (level === undefined || level < lowest) return left
    const operator = cursor.take().kind as BinaryOperator | '?'
    if (operator === '?') {
      left = parsePostfix(cursor, parseSelector(cursor, left))
    } else {
      const right = parseExpression(cursor, level + 1)
      left = { kind: 'binary', source: cursor.source, start: left.start, end: cursor.end, operator, left, right }
    }
  }
}

function parseUnary(cursor: Cursor): Expression {
  cursor.descend()
  const kind = prefixes.get(cursor.token.kind)
  let result: Expression
  if (kind) {
    const { start } = cursor.take()
    const operand = parseUnary(cursor)
    result = { kind, source: cursor.source, start, end: cursor.end, operand }
  } else {
    result = parsePostfix(cursor, parsePrimary(cursor))
  }
  cursor.file.depth--
  return result
}

export function parseAccess(cursor: Cursor, target: Expression): Expression {
  cursor.take()
  if (cursor.at(']')) throw cursor.unexpected('a key or an index')
  const keys = parseArguments(cursor, ']')
  return { kind: 'access', source: cursor.source, start: target.start, end: cursor.end, target, keys }
}

function parsePostfix(cursor: Cursor, operand: Expression): Expression {
  let target = operand
  for (;;) {
    switch (cursor.token.kind) {
      case '[':
        target = parseAccess(cursor, target)
        break
      case '.': {
        cursor.take()
        const { text } = cursor.at('type') ? cursor.take() : cursor.expect('name', "a function's name")
        target = parseCall(cursor, text, target.start, target, true)
        break
      }
      case '(':
        if (target.kind === 'name') target = parseCall(cursor, target.name, target.start)
        else if (isTypeExpression(target)) target = parseCall(cursor, 'new', target.start, target)
        else return target
        break
      case '<|':
      case '<<|':
        target = parseCollection(cursor, target)
        break
      default:
        return target
    }
  }
}

function isTypeExpression(expression: Expression): boolean {
  return expression.kind === 'typeName' || (expression.kind === 'access' && expression.target.kind === 'typeName')
}

function parseCall(
  cursor: Cursor,
  written: string,
  start: number,
  receiver?: Expression,
  isMethod = false,
): Expression {
  const args = cursor.accept('(') ? parseArguments(cursor, ')') : []
  if (receiver) args.unshift(receiver)
  const lambda = cursor.at('|') ? parseLambda(cursor) : undefined
  const name = written.startsWith('::') ? written.slice(2) : written
  return { kind: 'call', source: cursor.source, start, end: cursor.end, name, args, lambda, isMethod }
}
