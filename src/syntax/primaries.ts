// Operands: literals, names, collections and the conditionals.
import { checkOneDefault, checkVariableName, warnOfRepeatedKeys } from './checks.ts'
import type { Cursor } from './cursor.ts'
import { parseAssignment, parseExpression } from './expressions.ts'
import { parseBlock } from './statements.ts'
import { syntaxError } from './token.ts'
import type { Block, Expression, Option } from './tree.ts'

const constants: Readonly<Record<string, boolean | null>> = { true: true, false: false, undef: null }
/** Where `type` and `function` are plain words, as in `{ type => 'a' }`. */
const afterPlainWord: ReadonlySet<string> = new Set(['=>', ',', ']', '}', ')'])

export function parsePrimary(cursor: Cursor): Expression {
  const { source } = cursor
  const { kind, start, end, text } = cursor.token
  switch (kind) {
    case 'value':
      return cursor.take().value!
    case 'variable':
      checkVariableName(text, { source, start, end })
      cursor.take()
      return { kind, source, start, end, name: text }
    case 'name':
    case 'typeName':
      cursor.take()
      return { kind, source, start, end, name: text }
    case 'word':
    case 'true':
    case 'false':
    case 'undef':
      cursor.take()
      return { kind: 'literal', source, start, end, value: kind === 'word' ? text : constants[kind]! }
    case 'default':
      cursor.take()
      return { kind, source, start, end }
    case '[':
    case 'list[': {
      cursor.take()
      const elements = parseArguments(cursor, ']')
      return { kind: 'array', source, start, end: cursor.end, elements }
    }
    case '{':
      cursor.take()
      return hashOf(
        cursor,
        start,
        cursor.list('}', () => parseEntry(cursor, parseAssignment(cursor))),
      )
    case '(':
    case 'line(': {
      cursor.take()
      const operand = parseAssignment(cursor)
      cursor.expect(')')
      return { kind: 'parentheses', source, start, end: cursor.end, operand }
    }
    case 'if':
    case 'unless':
      return parseIf(cursor)
    case 'case':
      return parseCase(cursor)
    case '<%=':
      return parseRender(cursor)
    case 'text':
      cursor.take()
      return { kind, source, start, end, text }
    default:
      return parseKeywordAsWord(cursor)
  }
}

function parseKeywordAsWord(cursor: Cursor): Expression {
  const { source } = cursor
  const { kind, start, end } = cursor.token
  if (kind === 'type' || kind === 'function') {
    const next = cursor.peek().kind
    if (afterPlainWord.has(next) || (kind === 'type' && next === '(')) {
      cursor.take()
      return { kind: 'name', source, start, end, name: kind }
    }
  }
  if (kind === 'attr' || kind === 'private') {
    throw syntaxError(`'${kind}' is a reserved word`, source, start, end, 'Put it in quotes to make it a string.')
  }
  throw cursor.unexpected('a value')
}

function parseEntry(cursor: Cursor, key: Expression): [Expression, Expression] {
  cursor.expect('=>')
  return [key, parseAssignment(cursor)]
}

function hashOf(cursor: Cursor, start: number, entries: [Expression, Expression][]): Expression {
  warnOfRepeatedKeys(entries, cursor.file.warnings)
  return { kind: 'hash', source: cursor.source, start, end: cursor.end, entries }
}

/** The items of a call or an array. Each run of `key => value` among them is one hash. */
export function parseArguments(cursor: Cursor, close: string): Expression[] {
  const items: Expression[] = []
  let entries: [Expression, Expression][] = []
  const endRun = (): void => {
    if (entries.length === 0) return
    items.push(hashOf(cursor, entries[0]![0].start, entries))
    entries = []
  }
  cursor.list(close, () => {
    const item = parseAssignment(cursor)
    if (cursor.at('=>')) {
      entries.push(parseEntry(cursor, item))
    } else {
      endRun()
      items.push(item)
    }
  })
  endRun()
  return items
}

function parseIf(cursor: Cursor): Expression {
  const { kind, start } = cursor.take()
  const negated = kind === 'unless'
  const test = parseExpression(cursor)
  const body = parseBlock(cursor)
  let otherwise: Block = []
  if (!negated && cursor.at('elsif')) {
    cursor.descend()
    otherwise = [parseIf(cursor)]
    cursor.file.depth--
  } else if (cursor.accept('else')) {
    if (cursor.at('if')) throw cursor.unexpected("'{'", "Write 'elsif'.")
    otherwise = parseBlock(cursor)
  }
  return { kind: 'if', source: cursor.source, start, end: cursor.end, test, negated, body, otherwise }
}

function parseCase(cursor: Cursor): Expression {
  const { start } = cursor.take()
  const test = parseExpression(cursor)
  cursor.expect('{')
  const options: Option[] = []
  do {
    const patterns = [parseExpression(cursor)]
    while (cursor.accept(',')) patterns.push(parseExpression(cursor))
    cursor.expect(':', "',' or ':'")
    options.push({ patterns, body: parseBlock(cursor) })
  } while (!cursor.accept('}'))
  checkOneDefault(options)
  return { kind: 'case', source: cursor.source, start, end: cursor.end, test, options }
}

export function parseSelector(cursor: Cursor, test: Expression): Expression {
  const parseOption = (): Option => {
    const pattern = parseExpression(cursor)
    cursor.expect('=>')
    return { patterns: [pattern], body: [parseExpression(cursor)] }
  }
  cursor.descend()
  const braced = cursor.accept('{')
  if (cursor.at('}')) throw cursor.unexpected('an option')
  const options = braced ? cursor.list('}', parseOption) : [parseOption()]
  cursor.file.depth--
  checkOneDefault(options)
  return { kind: 'selector', source: cursor.source, start: test.start, end: cursor.end, test, options }
}

function parseRender(cursor: Cursor): Expression {
  const { start } = cursor.take()
  const body = [parseExpression(cursor)]
  cursor.expect('%>')
  return { kind: 'render', source: cursor.source, start, end: cursor.end, body }
}
