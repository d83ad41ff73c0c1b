import { problem } from '../diagnostics/diagnostic.ts'
import type { Source } from '../diagnostics/source.ts'
import { checkNamed } from './checks.ts'
import { Cursor, maxNesting, type FileState } from './cursor.ts'
import { parseParameters } from './definitions.ts'
import { parseAssignment } from './expressions.ts'
import { parseStatements } from './statements.ts'
import { keywords } from './token.ts'
import type { Expression, Program } from './tree.ts'

/** In `${x}`, `${x[0]}` and `${x.f}` the word is a variable, even a keyword or a number. */
function startsWithVariable(cursor: Cursor): boolean {
  const { kind, start } = cursor.token
  const isNumber = kind === 'value' && /\d/.test(cursor.source.text[start]!)
  const isWord = kind === 'name' || kind === 'word' || (keywords.has(kind) && kind !== 'true' && kind !== 'false')
  return (isWord || isNumber) && ['}', '[', '.'].includes(cursor.peek().kind)
}

function newFile(source: Source): FileState {
  const file: FileState = {
    source,
    definitions: [],
    warnings: [],
    depth: 0,
    interpolated(offset) {
      // A string is scanned before the parser descends into it, so nested strings are counted here.
      if (++file.depth > maxNesting) {
        throw problem('too-deep', `Code is nested more than ${maxNesting} levels deep`, {
          source,
          start: offset,
          end: offset,
        })
      }
      const cursor = new Cursor(file, offset)
      if (startsWithVariable(cursor)) {
        const { start, end } = cursor.token
        cursor.token = { kind: 'variable', start, end, text: source.text.slice(start, end), value: undefined }
      }
      const expression = parseAssignment(cursor)
      // The brace is not taken, since what follows it is text and no token.
      if (!cursor.at('}')) throw cursor.unexpected("'}'")
      file.depth--
      return { expression, end: cursor.token.end }
    },
  }
  return file
}

export function parseManifest(source: Source): Program {
  // The whole file would be one line, and its first comment would silently hide all the rest.
  if (!source.text.includes('\n') && source.text.trimEnd().includes('\r')) {
    const help = 'Save it with LF line ends.'
    throw problem('cr-line-ends', 'The lines of this file end in CR alone', { file: source.path, line: 1 }, { help })
  }
  const file = newFile(source)
  const body = parseStatements(new Cursor(file, 0), 'end', '')
  return { source, body, definitions: file.definitions, parameters: undefined, warnings: file.warnings }
}

export function parseTemplate(source: Source): Program {
  const file = newFile(source)
  const cursor = new Cursor(file, 0, true)
  if (cursor.at('text') && cursor.peek().kind === '|') {
    cursor.take()
    throw cursor.unexpected('code', "A template's parameters come before all text. Open their tag with <%-.")
  }
  const parameters = cursor.accept('|') ? parseParameters(cursor, '|') : undefined
  if (parameters) checkNamed(parameters)
  return { source, body: parseStatements(cursor, 'end'), definitions: [], parameters, warnings: file.warnings }
}

/** One expression that fills the text, such as a type given on the command line. */
export function parseLoneExpression(source: Source): Expression {
  const cursor = new Cursor(newFile(source), 0)
  const expression = parseAssignment(cursor)
  cursor.expect('end', 'nothing more')
  return expression
}
