import type { Source } from '../diagnostics/source.ts'
import {
  resumeAfterHeredocs,
  scanHeredoc,
  scanQuoted,
  variableName,
  warnOfCrlf,
  type StringContext,
} from './strings.ts'
import { scanTemplateText } from './template-text.ts'
import { keywords, matchAt, shared, skip, syntaxError, type Token } from './token.ts'
import type { Expression } from './tree.ts'

const blanks = /(?:[ \t\r\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]+|#[^\n]*)+/y
/** The rounds are counted, since the engine keeps a way back for each. */
const blankLines = /(?:[ \t\r\n]+|#[^\n]*){1,1000}/y
const bareWord = /(?:::)?[a-z_](?:[\w-]*\w)?(?:::[a-z_](?:[\w-]*\w)?)*/y
const qualifiedName = /^(?:::)?[a-z]\w*(?:::[a-z]\w*)*$/
const typeName = /(?:::)?[A-Z]\w*(?:::[A-Z]\w*)*/y
const number = /(?:0[xX][\da-fA-F]+|\d+(\.\d+)?([eE]-?\d+)?)\b/y
const punctuation = /<<\||\|>>|<\||\|>|=>|==|=~|!=|!~|<<|>>|<=|>=|<-|<~|->|~>|\+>|\+=|-=|@@|[-+*/%=<>!?|.,:;@()[\]{}]/y
const tagEnd = /-?%>/y

/** After one of these, a slash divides. Anywhere else it opens a regular expression. */
const operandEnds: ReadonlySet<string> = new Set(') ] |> |>> name word typeName variable value true false'.split(' '))

/** Turns text into tokens, one at a time, since the code inside a string is parsed as soon as it is met. */
export class Lexer {
  private readonly source: Source
  private readonly text: string
  private previous = ''
  private readonly queued: Token[] = []
  private tag: { kind: 'code' | 'expression'; start: number } | undefined

  constructor(
    private readonly context: StringContext,
    private at: number,
    isTemplate: boolean,
  ) {
    this.source = context.source
    this.text = this.source.text
    if (isTemplate) this.queueTemplateText(false)
  }

  next(): Token {
    let token = this.queued.length > 0 ? this.queued.shift() : undefined
    while (!token) token = this.scan() ?? this.queued.shift()
    this.previous = token.kind
    return token
  }

  private scan(): Token | undefined {
    this.skipSpace()
    const { text, at } = this
    const character = text[at]
    if (character === undefined) {
      if (this.tag) throw syntaxError('This tag is never closed by %>', this.source, this.tag.start - 2, this.tag.start)
      return this.emit('end', at)
    }
    if ((character >= 'a' && character <= 'z') || character === '_') return this.word()
    if (character >= 'A' && character <= 'Z') return this.typeName(skip(typeName, text, at))
    if (character >= '0' && character <= '9') return this.value(this.number())
    switch (character) {
      case '$':
        return this.variable()
      case ',':
      case '{':
      case '}':
      case ']':
      case ')':
        return this.emit(character, at + 1, character)
      case "'":
      case '"':
        return this.value(scanQuoted(this.context, at))
      case '[':
        return this.emit(at === 0 || /\s/.test(text[at - 1]!) ? 'list[' : '[', at + 1)
      case '(':
        return this.emit(this.startsLine(at) ? 'line(' : '(', at + 1)
      case ':':
        if (text[at + 1] === ':') return this.rootedName()
        break
      case '@':
        if (text[at + 1] === '(') return this.value(scanHeredoc(this.context, at))
        break
      case '/':
        if (!operandEnds.has(this.previous)) return this.regexp() ?? this.emit('/', at + 1)
        break
      case '-':
      case '%':
        if (this.tag && skip(tagEnd, text, at) > at) return this.closeTag(character === '-')
    }
    const end = skip(punctuation, text, at)
    if (end === at) throw this.strayCharacter()
    const operator = shared(text.slice(at, end))
    return this.emit(operator, end, operator)
  }

  private skipSpace(): void {
    const { text } = this
    for (;;) {
      const character = text[this.at]
      if (character === undefined) return
      if (character > ' ' && character <= '~' && character !== '#' && character !== '/') return
      // A line that has opened heredocs is followed by their text, so its end must be noticed.
      let end = this.context.afterHeredocs ? this.at : skip(blankLines, text, this.at)
      if (end === this.at) end = skip(blanks, text, this.at)
      if (end > this.at) {
        this.at = end
      } else if (character === '\n') {
        this.at = resumeAfterHeredocs(this.context, this.at)
      } else if (text.startsWith('/*', this.at)) {
        const close = text.indexOf('*/', this.at + 2)
        if (close < 0) throw syntaxError('This comment is never closed by */', this.source, this.at, this.at + 2)
        this.at = close + 2
      } else {
        return
      }
    }
  }

  private startsLine(offset: number): boolean {
    let before = offset - 1
    while (this.text[before] === ' ' || this.text[before] === '\t') before--
    return before < 0 || this.text[before] === '\n'
  }

  private emit(kind: string, end: number, text = this.text.slice(this.at, end), value?: Expression): Token {
    const token = { kind, start: this.at, end, text, value }
    this.at = end
    return token
  }

  private value(value: Expression): Token {
    return this.emit('value', value.end, '', value)
  }

  private word(): Token {
    const end = skip(bareWord, this.text, this.at)
    const word = shared(this.text.slice(this.at, end))
    return this.emit(keywords.has(word) ? word : qualifiedName.test(word) ? 'name' : 'word', end, word)
  }

  private typeName(end: number): Token {
    return this.emit('typeName', end, shared(this.text.slice(this.at, end)))
  }

  private rootedName(): Token {
    const end = skip(typeName, this.text, this.at)
    if (end > this.at) return this.typeName(end)
    if (skip(bareWord, this.text, this.at) > this.at) return this.word()
    throw syntaxError("A name must follow '::'", this.source, this.at, this.at + 2)
  }

  private variable(): Token {
    const end = skip(variableName, this.text, this.at + 1)
    if (end === this.at + 1) throw syntaxError("A variable's name must follow '$'", this.source, this.at, end)
    return this.emit('variable', end, shared(this.text.slice(this.at + 1, end)))
  }

  private number(): Expression {
    const { source, text, at: start } = this
    const match = matchAt(number, text, start)
    const end = match ? start + match[0].length : skip(/[\w.]+/y, text, start)
    const fail = (why: string): Error =>
      syntaxError(`${text.slice(start, end)} ${why}`, source, start, end, 'Put it in quotes to make it a string.')
    if (!match) throw fail('is not a number')
    const [digits, fraction, exponent] = match
    const isOctal = /^0\d/.test(digits)
    if (fraction !== undefined || exponent !== undefined) {
      if (isOctal) throw fail('is not a number: a leading zero makes it octal')
      if (!Number.isFinite(Number(digits))) throw fail('is too large for a Float')
      return { kind: 'float', source, start, end, value: Number(digits) }
    }
    if (isOctal && /[89]/.test(digits)) throw fail('is not a number: a leading zero makes it octal')
    // Millions of digits would take many seconds to convert.
    const exact = Number(digits) < Infinity ? BigInt(isOctal ? `0o${digits}` : digits) : Infinity
    if (exact >= 2n ** 63n) throw fail('does not fit in a 64-bit Integer')
    return { kind: 'literal', source, start, end, value: exact <= Number.MAX_SAFE_INTEGER ? Number(exact) : exact }
  }

  private regexp(): Token | undefined {
    const { source, text, at: start } = this
    let at = start + 1
    while (at < text.length && text[at] !== '/') at += text[at] === '\\' ? 2 : 1
    if (at >= text.length) return undefined
    const pattern = text.slice(start + 1, at).replaceAll('\\/', '/')
    return this.value({ kind: 'regexp', source, start, end: at + 1, pattern })
  }

  private closeTag(trim: boolean): undefined {
    const close = this.emit('%>', this.at + (trim ? 3 : 2))
    if (this.tag?.kind === 'expression') this.queued.push(close)
    this.queueTemplateText(trim)
    return undefined
  }

  private queueTemplateText(trim: boolean): void {
    const { text, end, next } = scanTemplateText(this.source, this.at, trim)
    if (text.includes('\r\n')) warnOfCrlf(this.context, this.at)
    const token = this.emit('text', end, text)
    if (text) this.queued.push(token)
    if (next === 'expression') this.queued.push({ kind: '<%=', start: end - 3, end, text: '<%=', value: undefined })
    this.tag = next === 'nothing' ? undefined : { kind: next, start: end }
  }

  private strayCharacter(): Error {
    const point = this.text.codePointAt(this.at)!
    const character = String.fromCodePoint(point)
    const code = `U+${point.toString(16).toUpperCase().padStart(4, '0')}`
    const shown = /\p{C}/u.test(character) ? `the invisible character ${code}` : `'${character}'`
    const help = /[‘’“”]/.test(character) ? 'That is a typographic quote. Use \' or ".' : undefined
    return syntaxError(`Syntax error at ${shown}`, this.source, this.at, this.at + character.length, help)
  }
}
