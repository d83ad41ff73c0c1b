// The structure of a pattern in Ruby's syntax, for regexp-walk.ts. A translator has already found the pattern sound.

export type Tree =
  /** What holds no choice and no group: a character, a class or an anchor. `source` carries its flags. */
  | { readonly kind: 'leaf'; readonly source: string; readonly width: 'none' | 'one' | 'varies' }
  | { readonly kind: 'sequence' | 'choice'; readonly parts: readonly Tree[] }
  | { readonly kind: 'capture'; readonly group: number; readonly body: Tree }
  | { readonly kind: 'atomic' | 'absent'; readonly body: Tree }
  | { readonly kind: 'ahead' | 'behind'; readonly isNegated: boolean; readonly body: Tree }
  | { readonly kind: 'reference' | 'call'; readonly target: number | string; readonly ignoresCase: boolean }
  | { readonly kind: 'keep' | 'searchStart' }
  | Repeat

export interface Repeat {
  readonly kind: 'repeat'
  readonly least: number
  readonly most: number
  readonly isLazy: boolean
  readonly body: Tree
}

export interface Pattern {
  /** By number. The first is the whole pattern. */
  readonly groups: readonly Tree[]
  /** Several groups may share a name. */
  readonly names: ReadonlyMap<string, readonly number[]>
  readonly hasEmptyRounds: boolean
}

export function readPattern(source: string): Pattern {
  const pattern = new Reader(source, true).pattern()
  // Named groups switch plain ones off.
  return pattern.names.size === 0 ? pattern : new Reader(source, false).pattern()
}

/** It errs towards true. */
function mayBeEmpty(tree: Tree): boolean {
  switch (tree.kind) {
    case 'leaf':
      return tree.width === 'none'
    case 'sequence':
      return tree.parts.every(mayBeEmpty)
    case 'choice':
      return tree.parts.some(mayBeEmpty)
    case 'repeat':
      return tree.least === 0 || mayBeEmpty(tree.body)
    default:
      return tree.kind === 'capture' || tree.kind === 'atomic' ? mayBeEmpty(tree.body) : true
  }
}

const comment = /\(\?#(?:\\.|[^\\)])*\)/sy
const blank = /[ \t\n\r\f]+|#[^\n]*/y
const quantifier = /([*+?])([?+])?|\{(\d+)\}|\{(?!,\})(\d*),(\d*)\}(\?)?/y
const opening = /\((?:\?(?:(<?[=!]|[>~])|[<']([^>']+)[>']|([a-z]*)(?:-([a-z-]*))?([:)])))?/y
const reference = /\\([kg])[<']([^>']+)[>']|\\([1-9]\d*)/y
const classToken = /\[:\^?[a-z]+:\]|\[\^?\]?|\\.|./sy
/** One character may be written as several bytes. */
const character =
  /\\(?:[pPux]\{[^}]*\}|u\w{4}|x[c-fC-F]\w(?:\\x[89abAB]\w)+|x[\da-fA-F]{1,2}|[0-7]{1,3}|(?:c|C-)\\?.|.)|./suy

class Reader {
  private at = 0
  private flags = ''
  private readonly groups: (Tree | undefined)[] = [undefined]
  private readonly names = new Map<string, number[]>()
  private hasEmptyRounds = false

  constructor(
    private readonly source: string,
    private readonly plainGroupsCapture: boolean,
  ) {}

  pattern(): Pattern {
    this.groups[0] = this.choice()
    return { groups: this.groups as Tree[], names: this.names, hasEmptyRounds: this.hasEmptyRounds }
  }

  private take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = this.at
    const match = token.exec(this.source)
    if (match) this.at = token.lastIndex
    return match
  }

  /** The next character that means something. */
  private peek(): string | undefined {
    while (this.take(comment) || (this.flags.includes('x') && this.take(blank)));
    return this.source[this.at]
  }

  /** Reads up to the `)` that ends the group, and leaves that. */
  private choice(): Tree {
    const options: Tree[][] = [[]]
    for (let next; (next = this.peek() ?? ')') !== ')';) {
      if (next !== '|') options.at(-1)!.push(this.repeated(this.atom(next)))
      else {
        this.at++
        options.push([])
      }
    }
    const parts = options.map((each): Tree => (each.length === 1 ? each[0]! : { kind: 'sequence', parts: each }))
    return parts.length === 1 ? parts[0]! : { kind: 'choice', parts }
  }

  private repeated(atom: Tree): Tree {
    let body = atom
    for (let match; this.peek() && (match = this.take(quantifier));) {
      const [, sign, manner, exact, from = exact, to = exact, lazy = manner] = match
      const least = sign ? Number(sign === '+') : Number(from)
      const most = sign === '?' ? 1 : Number(to || Infinity)
      this.hasEmptyRounds ||= mayBeEmpty(body)
      body = { kind: 'repeat', least, most, isLazy: lazy === '?', body }
      if (manner === '+') body = { kind: 'atomic', body }
    }
    return body
  }

  private atom(first: string): Tree {
    if (first === '(') return this.group()
    const start = this.at
    const referred = first === '\\' ? this.reference() : undefined
    if (referred) return referred
    if (first === '[') this.passClass()
    else this.take(character)
    const text = this.source.slice(start, this.at)
    if (text === '\\K' || text === '\\G') return { kind: text === '\\K' ? 'keep' : 'searchStart' }
    const width = /^(?:[$^]|\\[AzZbByY])$/.test(text) ? 'none' : /^\\(?:[RX]|u\{.* )/.test(text) ? 'varies' : 'one'
    return { kind: 'leaf', source: `(?${this.flags.replace('x', '')}:${text})`, width }
  }

  private passClass(): void {
    let depth = 0
    for (let match; (match = this.take(classToken));) {
      if (match[0] === ']') depth--
      else if (match[0].startsWith('[') && !match[0].endsWith(':]')) depth++
      if (depth === 0) return
    }
  }

  private reference(): Tree | undefined {
    const start = this.at
    const [, letter, name, digits] = this.take(reference) ?? []
    const written = name ?? digits
    const opened = this.groups.length - 1
    // Beyond the groups that there are, two digits or more are the octal code of a character.
    if (written === undefined || Number(digits) > Math.max(9, opened)) {
      this.at = start
      return undefined
    }
    const base = written.startsWith('-') ? opened + 1 : written.startsWith('+') ? opened : 0
    const target = /^[-+]?\d+$/.test(written) ? base + Number(written) : written
    return { kind: letter === 'g' ? 'call' : 'reference', target, ignoresCase: this.flags.includes('i') }
  }

  private group(): Tree {
    const [text, mark, name, on = '', off = '', end] = this.take(opening)!
    const group = name !== undefined || (text === '(' && this.plainGroupsCapture) ? this.groups.push(undefined) - 1 : 0
    if (name !== undefined && !this.names.get(name)?.push(group)) this.names.set(name, [group])
    const { flags } = this
    this.flags = [...'imx'].filter((flag) => (flags + on).includes(flag) && !off.includes(flag)).join('')
    const body = this.choice()
    this.flags = flags
    // A bare `(?i)` lasts to the end of the group around it, across any `|`.
    if (end !== ')') this.at++
    if (group) return (this.groups[group] = { kind: 'capture', group, body })
    if (mark === undefined) return body
    if (mark === '>' || mark === '~') return { kind: mark === '>' ? 'atomic' : 'absent', body }
    return { kind: mark.startsWith('<') ? 'behind' : 'ahead', isNegated: mark.endsWith('!'), body }
  }
}
