import { problem, type Problem } from '../diagnostics/diagnostic.ts'
import type { Source, Span } from '../diagnostics/source.ts'
import { Lexer } from './lexer.ts'
import type { StringContext } from './strings.ts'
import { syntaxError, type Token } from './token.ts'
import type { Definition } from './tree.ts'

const maxNesting = 500

/** What all the cursors of one file share: a string's interpolations each get a cursor of their own. */
export interface FileState extends StringContext {
  readonly definitions: Definition[]
  depth: number
}

/** Counts one more level of nesting, so that no input can overflow the stack here or in the evaluator. */
export function descend(file: FileState, start: number, end: number): void {
  if (++file.depth <= maxNesting) return
  throw problem('too-deep', `Code is nested more than ${maxNesting} levels deep`, { source: file.source, start, end })
}

/** The parser's position among the tokens. */
export class Cursor {
  readonly source: Source
  token: Token
  /** Where the last token that was taken ends. */
  end: number
  private readonly lexer: Lexer
  private following: Token | undefined

  constructor(
    readonly file: FileState,
    offset: number,
    isTemplate = false,
  ) {
    this.source = file.source
    this.end = offset
    this.lexer = new Lexer(file, offset, isTemplate)
    this.token = this.lexer.next()
  }

  at(kind: string): boolean {
    return this.token.kind === kind
  }

  peek(): Token {
    return (this.following ??= this.lexer.next())
  }

  take(): Token {
    const { token } = this
    this.end = token.end
    this.token = this.following ?? this.lexer.next()
    this.following = undefined
    return token
  }

  accept(kind: string): boolean {
    if (this.token.kind !== kind) return false
    this.take()
    return true
  }

  expect(kind: string, wanted = `'${kind}'`): Token {
    if (this.token.kind !== kind) throw this.unexpected(wanted)
    return this.take()
  }

  /** Items up to and including `close`, separated by commas, of which the last is optional. */
  list<T>(close: string, item: () => T): T[] {
    const items: T[] = []
    while (!this.at(close)) {
      items.push(item())
      if (!this.accept(',')) break
    }
    this.expect(close, `',' or '${close}'`)
    return items
  }

  descend(): void {
    descend(this.file, this.token.start, this.token.end)
  }

  spanFrom(start: number): Span {
    return { source: this.source, start, end: this.end }
  }

  unexpected(wanted: string, help?: string): Problem {
    const { kind, start, end, value } = this.token
    if (kind === 'end') {
      return syntaxError(
        `The file ends where ${wanted} should be`,
        this.source,
        Math.max(0, this.end - 1),
        this.end,
        help,
      )
    }
    // A string may be a password, so it is described and not repeated.
    const isString = value !== undefined && /["'@]/.test(this.source.text[start]!)
    const found = kind === 'text' ? 'template text' : isString ? 'a string' : `'${this.source.text.slice(start, end)}'`
    return syntaxError(`Syntax error at ${found}: expected ${wanted}`, this.source, start, end, help)
  }
}
