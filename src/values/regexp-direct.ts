// Translates the common part of Ruby's regular expressions in one pass. A real site has hundreds of
// patterns, and the general translator costs far more to load and to run: see bench/values.ts.
import { compilable } from './regexp-limits.ts'

const word = '\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}'
const space = ' \\t-\\r'

/** Escapes that mean the same inside a class and outside. */
const sharedEscapes: Readonly<Record<string, string>> = {
  ...Object.fromEntries([...'dDwWntrfv'].map((letter) => [letter, `\\${letter}`])),
  a: '\\x07',
  e: '\\x1b',
}
const classEscapes: Readonly<Record<string, string>> = {
  ...sharedEscapes,
  s: space,
  S: '\\0-\\x08\\x0e-\\x1f!-\\u{10ffff}',
  h: '0-9a-fA-F',
}
const plainEscapes: Readonly<Record<string, string>> = {
  ...sharedEscapes,
  s: `[${space}]`,
  S: `[^${space}]`,
  h: '[0-9a-fA-F]',
  H: '[^0-9a-fA-F]',
  A: '^',
  z: '$',
  Z: '(?=\\n?$)',
}
/** In Ruby `\w` is ASCII, but word boundaries and POSIX brackets know all of Unicode. */
const wordBoundary = `(?:(?<=[${word}])(?![${word}])|(?<![${word}])(?=[${word}]))`
const brackets: Readonly<Record<string, readonly [ascii: string, unicode: string]>> = {
  alpha: ['a-zA-Z', '\\p{Alphabetic}'],
  alnum: ['a-zA-Z0-9', '\\p{Alphabetic}\\p{Nd}'],
  blank: [' \\t', '\\p{Zs}\\t'],
  digit: ['0-9', '\\p{Nd}'],
  lower: ['a-z', '\\p{Lowercase}'],
  upper: ['A-Z', '\\p{Uppercase}'],
  space: [space, '\\p{White_Space}'],
  word: ['\\w', word],
  xdigit: ['0-9a-fA-F', '0-9a-fA-F'],
}

const quantifier = /(?:[*+?]|\{(?:\d+,\d*|,\d+)\})\??|\{\d+\}/y
const groupOpening = /\(\?(?:[=!]|<[=!]|<[A-Za-z_]\w*>|([imx]*)(?:-([imx]*))?([:)]))/y
const characterCode = /0(?![0-7])|x[0-7][\da-fA-F]|u[\da-fA-F]{4}|u\{[\da-fA-F]+\}/y
const bracket = /\[:([a-z]+):\]/y

export interface Translation {
  readonly regexp: RegExp
  /** Whether text beyond ASCII needs the other, slower form. */
  readonly asciiOnly: boolean
  /** Whether it repeats more than one character. If so, `regexp` is sure to be right only about where a match starts. */
  readonly repeatsParts: boolean
  /** Whether a round of a repetition may pass over a group, which `regexp` then forgets. */
  readonly forgetsGroups: boolean
  /** Whether `regexp` may be wrong even about whether there is a match. */
  readonly isInexact: boolean
}

/** Undefined where the pattern uses something rarer. With `ascii`, the result may hold for ASCII text only. */
export function translateDirectly(source: string, ascii: boolean): Translation | undefined {
  try {
    return new Translator(source, ascii).translate()
  } catch (error) {
    if (error instanceof SyntaxError) return undefined
    throw error
  }
}

class Translator {
  private at = 0
  private flags = ''
  /** The translation so far. None is empty. */
  private readonly pieces: string[] = []
  /** The piece at which the last thing that can be repeated starts. */
  private atomStart = 0
  /** The piece that opens the latest group that captures. */
  private captureStart = -1
  private repeatsParts = false
  private repeatsGroups = false
  private refersBack = false
  private readonly open: { flags: string; start: number; implied: boolean }[] = []
  private plainGroups = 0
  private asciiOnly = false
  /** Named groups switch plain ones off. */
  private readonly plainGroup: string

  constructor(
    private readonly source: string,
    private readonly ascii: boolean,
  ) {
    this.plainGroup = /(?<!\\)\(\?<[A-Za-z_]\w*>/.test(source) ? '(?:' : '('
  }

  translate(): Translation | undefined {
    while (this.at < this.source.length) {
      const piece = this.piece()
      if (piece === undefined) return undefined
      if (piece) this.pieces.push(piece)
    }
    this.closeImpliedGroups()
    return {
      regexp: new RegExp(compilable(this.pieces.join('')), 'gu'),
      asciiOnly: this.asciiOnly,
      repeatsParts: this.repeatsParts,
      forgetsGroups: this.repeatsGroups,
      isInexact: this.refersBack,
    }
  }

  private take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = this.at
    const match = token.exec(this.source)
    if (match) this.at = token.lastIndex
    return match
  }

  private piece(): string | undefined {
    const character = String.fromCodePoint(this.source.codePointAt(this.at)!)
    if (character === '(') return this.openGroup()
    const repeat = '*+?{'.includes(character) && this.take(quantifier)
    if (repeat) return this.repeated(repeat[0])
    this.at += character.length
    if (this.flags.includes('x') && /[ \t\n\r\f#]/.test(character)) {
      if (character === '#') this.take(/[^\n]*/y)
      return ''
    }
    this.atomStart = this.pieces.length
    switch (character) {
      case '\\':
        return this.escape()
      case '[':
        return this.characterClass()
      case ')':
        return this.closeGroup()
      case '|':
        return '|'
      case '.':
        return this.flags.includes('m') ? '[^]' : '[^\\n]'
      case '^':
        return '(?<=^|\\n(?!$))'
      case '$':
        return '(?=\\n|$)'
      default:
        return this.literal(character)
    }
  }

  private repeated(count: string): string | undefined {
    const first = this.pieces[this.atomStart]
    const isPossessive = count.length === 1 && this.source[this.at] === '+'
    if (isPossessive || first === undefined || first === '|') return undefined
    this.pieces[this.atomStart] = `(?:${first}`
    const isPart = this.atomStart < this.pieces.length - 1
    if (isPart && count !== '?') this.repeatsParts = true
    if (this.captureStart > this.atomStart && count[0] !== '?') this.repeatsGroups = true
    // JavaScript's `?` will not match empty text, which would leave the group in `(\d*)?` unset where Ruby has ''.
    if (count === '?' && (isPart || first.endsWith(')'))) return '|)'
    return `)${count.replace('{,', '{0,')}`
  }

  private literal(character: string): string | undefined {
    if (this.flags.includes('i')) {
      if (character > '\x7f') return undefined
      if (/[a-z]/i.test(character)) return `[${character.toLowerCase()}${character.toUpperCase()}]`
    }
    return '{}]'.includes(character) ? `\\${character}` : character
  }

  private openGroup(): string | undefined {
    const start = this.at
    if (this.source[start + 1] !== '?') {
      this.at++
      if (this.plainGroup === '(') {
        this.captureStart = this.pieces.length
        this.plainGroups++
      }
      this.enter(false)
      return this.plainGroup
    }
    const match = this.take(groupOpening)
    if (!match) return undefined
    const [opening, on = '', off = '', end] = match
    if (opening === '(?)') return undefined
    if (opening.endsWith('>')) this.captureStart = this.pieces.length
    this.enter(end === ')')
    this.flags = [...new Set(this.flags + on)].filter((flag) => !off.includes(flag)).join('')
    return end ? '(?:' : opening
  }

  private enter(implied: boolean): void {
    this.open.push({ flags: this.flags, start: this.pieces.length, implied })
    this.atomStart = Infinity
  }

  /** A bare `(?i)` opens a group that lasts to the end of the one around it, across any `|`. */
  private closeImpliedGroups(): void {
    for (; this.open.at(-1)?.implied; this.open.pop()) this.pieces.push(')')
  }

  private closeGroup(): string | undefined {
    this.closeImpliedGroups()
    const group = this.open.pop()
    if (!group) return undefined
    this.atomStart = group.start
    this.flags = group.flags
    return ')'
  }

  /** It is written only so that the pattern can be checked. */
  private backReference(digit: string): string | undefined {
    if (Number(digit) > this.plainGroups || /\d/.test(this.source[this.at] ?? '')) return undefined
    this.refersBack = true
    return `(?:\\${digit})`
  }

  private escape(): string | undefined {
    const coded = this.take(characterCode)
    if (coded) return this.flags.includes('i') ? undefined : `\\${coded[0] === '0' ? 'x00' : coded[0]}`
    const character = this.source[this.at++] ?? ''
    if (/[1-9]/.test(character)) return this.backReference(character)
    if (character !== 'b') return plainEscapes[character] ?? punctuation(character)
    this.asciiOnly = this.ascii
    return this.ascii ? '\\b' : wordBoundary
  }

  private characterClass(): string | undefined {
    const negated = this.source[this.at] === '^'
    if (negated) this.at++
    let members = ''
    while (this.source[this.at] !== ']') {
      const member = this.classMember()
      if (member === undefined) return undefined
      members += member
    }
    this.at++
    if (members === '') return undefined
    const cased = this.flags.includes('i') ? withBothCases(members) : members
    return cased && `[${negated ? '^' : ''}${cased}]`
  }

  private classMember(): string | undefined {
    const set = this.classSet()
    if (set !== undefined) return this.startsRange() ? undefined : set
    const from = this.classCharacter()
    if (from === undefined || !this.startsRange()) return from
    this.at++
    const to = this.classCharacter()
    return to && `${from}-${to}`
  }

  private startsRange(): boolean {
    return this.source[this.at] === '-' && this.source[this.at + 1] !== ']'
  }

  private classSet(): string | undefined {
    const next = this.source[this.at + 1] ?? ''
    if (this.source[this.at] === '\\' && /[dDwWsSh]/.test(next)) {
      this.at += 2
      return classEscapes[next]
    }
    const start = this.at
    const name = this.source[start] === '[' ? this.take(bracket)?.[1] : undefined
    if (name === undefined || !Object.hasOwn(brackets, name)) {
      this.at = start
      return undefined
    }
    const [ascii, unicode] = brackets[name]!
    if (ascii !== unicode) this.asciiOnly = this.ascii
    return this.ascii ? ascii : unicode
  }

  private classCharacter(): string | undefined {
    const character = this.source[this.at++]
    if (character === undefined || character === '[' || character > '\ud7ff') return undefined
    if (character === '&' && this.source[this.at] === '&') return undefined
    if (character !== '\\') return '^-'.includes(character) ? `\\${character}` : character
    const coded = this.take(characterCode)
    if (coded) return `\\${coded[0] === '0' ? 'x00' : coded[0]}`
    const escaped = this.source[this.at++] ?? ''
    return /[ntrfvae]/.test(escaped) ? classEscapes[escaped] : punctuation(escaped)
  }
}

/** An escaped character that stands for itself. The `u` flag allows few such escapes, so it is given by number. */
function punctuation(character: string): string | undefined {
  return /[ -/:-@[-`{-~]/.test(character) ? `\\x${character.charCodeAt(0).toString(16)}` : undefined
}

function withBothCases(members: string): string | undefined {
  if (/[^\0-\x7f]/.test(members)) return undefined
  const holds = new RegExp(`[${members}]`, 'iu')
  const letters = [...'abcdefghijklmnopqrstuvwxyz'].filter((letter) => holds.test(letter)).join('')
  return members.replace(/Uppercase|Lowercase/g, 'Cased') + letters + letters.toUpperCase()
}
