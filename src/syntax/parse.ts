import { problem } from '../diagnostics/diagnostic.ts'
import { refusingOverflow } from '../diagnostics/overflow.ts'
import type { Source } from '../diagnostics/source.ts'
import { checkNamed } from './checks.ts'
import { Cursor, descend, type FileState } from './cursor.ts'
import { parseParameters } from './definitions.ts'
import { parseAssignment } from './expressions.ts'
import { parseStatements } from './statements.ts'
import { servesAsName } from './token.ts'
import type { Expression, Program } from './tree.ts'
import { Warnings } from './warnings.ts'

/** In `${x}`, `${x[0]}` and `${x.f}` the word is a variable, even a keyword or a number. */
function startsWithVariable(cursor: Cursor): boolean {
  const { kind, start } = cursor.token
  const isNumber = kind === 'value' && /\d/.test(cursor.source.text[start]!)
  const isWord = kind === 'word' || servesAsName(kind)
  return (isWord || isNumber) && ['}', '[', '.'].includes(cursor.peek().kind)
}

function newFile(source: Source): FileState {
  const file: FileState = {
    source,
    definitions: [],
    warnings: new Warnings(),
    afterHeredocs: undefined,
    openHeredocs: 0,
    depth: 0,
    interpolated(offset) {
      // A string is scanned before the parser descends into it, so nested strings are counted here.
      descend(file, offset, offset)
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

function parseWhole<T>(source: Source, isTemplate: boolean, parse: (cursor: Cursor) => T): T {
  let cursor: Cursor | undefined
  return refusingOverflow(
    () => parse((cursor = new Cursor(newFile(source), 0, isTemplate))),
    () => ({ file: source.path, line: source.lineAt(cursor?.end ?? 0) }),
  )
}

export function parseManifest(source: Source): Program {
  // The whole file would be one line, and its first comment would silently hide all the rest.
  if (!source.text.includes('\n') && source.text.trimEnd().includes('\r')) {
    const help = 'Save it with LF line ends.'
    throw problem('cr-line-ends', 'The lines of this file end in CR alone', { file: source.path, line: 1 }, { help })
  }
  return parseWhole(source, false, (cursor) => {
    const body = parseStatements(cursor, 'end', '')
    const { definitions, warnings } = cursor.file
    return { source, body, definitions, parameters: undefined, warnings: warnings.list }
  })
}

export function parseTemplate(source: Source): Program {
  return parseWhole(source, true, (cursor) => {
    if (cursor.at('text') && cursor.peek().kind === '|') {
      cursor.take()
      throw cursor.unexpected('code', "A template's parameters come before all text. Open their tag with <%-.")
    }
    const parameters = cursor.accept('|') ? parseParameters(cursor, '|') : undefined
    if (parameters) checkNamed(parameters)
    const body = parseStatements(cursor, 'end')
    return { source, body, definitions: [], parameters, warnings: cursor.file.warnings.list }
  })
}

/** One expression that fills the text, such as a type given on the command line. */
export function parseLoneExpression(source: Source): Expression {
  return parseWhole(source, false, (cursor) => {
    const expression = parseAssignment(cursor)
    cursor.expect('end', 'nothing more')
    return expression
  })
}
