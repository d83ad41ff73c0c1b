import { problem } from '../diagnostics/diagnostic.ts'
import { checkHasEffect } from './checks.ts'
import type { Cursor } from './cursor.ts'
import { parseDefinition, startsDefinition } from './definitions.ts'
import { parseAssignment } from './expressions.ts'
import type { Block, Expression } from './tree.ts'

/** The functions that may be called without parentheses. */
const statementFunctions: ReadonlySet<string> = new Set(
  'include require contain realize tag debug info notice warning err fail break next return import'.split(' '),
)
/** After one of those names, these tokens show that it is not such a call. */
const notAnArgument: ReadonlySet<string> = new Set(['(', '[', '.', '}', 'end', ';', '=', '->', '~>', 'text', '<%='])

/**
 * Statements up to the token `close`. `namespace` is given where definitions may stand: it is empty at the top of a
 * file, and the name of the class inside a class.
 */
export function parseStatements(cursor: Cursor, close: string, namespace?: string): Block {
  const statements: Expression[] = []
  while (!cursor.at(close)) {
    if (cursor.at('end')) throw cursor.unexpected(`'${close}'`)
    const previous = statements.at(-1)
    statements.push(parseStatement(cursor, namespace))
    if (previous) checkHasEffect(previous)
    if (cursor.accept(';') && cursor.at(close)) throw cursor.unexpected("another statement after ';'")
  }
  return statements
}

export function parseBlock(cursor: Cursor, namespace?: string): Block {
  cursor.expect('{')
  cursor.descend()
  const block = parseStatements(cursor, '}', namespace)
  cursor.file.depth--
  cursor.take()
  return block
}

function parseStatement(cursor: Cursor, namespace: string | undefined): Expression {
  if (startsDefinition(cursor)) return parseDefinition(cursor, namespace)
  const { kind, text: name, start, end } = cursor.token
  if (kind !== 'name' || !statementFunctions.has(name) || notAnArgument.has(cursor.peek().kind)) {
    return parseAssignment(cursor)
  }
  if (name === 'import') {
    const help = 'Put the code in a module, or make the main manifest a folder.'
    throw problem('syntax', "There is no 'import'", { source: cursor.source, start, end }, { help })
  }
  cursor.take()
  const args = [parseAssignment(cursor)]
  while (cursor.accept(',')) args.push(parseAssignment(cursor))
  return { kind: 'call', source: cursor.source, start, end: cursor.end, name, args, lambda: undefined, isMethod: false }
}
