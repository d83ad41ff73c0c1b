import { problem, type Problem } from '../diagnostics/diagnostic.ts'
import type { Source } from '../diagnostics/source.ts'
import type { Expression } from './tree.ts'

/**
 * Punctuation and keywords are their own kind. The others are `name`, `word`, `typeName`, `variable`, `value` (a
 * number, string or regular expression), `text` and `end`. `list[` and `line(` are brackets that open something new.
 */
export interface Token {
  readonly kind: string
  readonly start: number
  readonly end: number
  /** The spelling of a name, or a template's literal text. */
  readonly text: string
  /** The finished tree of a `value`. */
  readonly value: Expression | undefined
}

export const keywords: ReadonlySet<string> = new Set(
  'and attr case class default define else elsif false function if in inherits node or private true type undef unless'.split(
    ' ',
  ),
)

/** Where a name is due, as for an attribute, any keyword but the two booleans serves as one. */
export const servesAsName = (kind: string): boolean =>
  kind === 'name' || (keywords.has(kind) && kind !== 'true' && kind !== 'false')

export function syntaxError(message: string, source: Source, start: number, end: number, help?: string): Problem {
  return problem('syntax', message, { source, start, end }, { help })
}

const maxSharedLength = 120
const maxSharedTexts = 100_000
const sharedTexts = new Map<string, string>()

/**
 * One flat copy of a name or a short string, for all trees. A slice of a file is slow to compare and to use as a key,
 * and takes two bytes a character if any comment in that file needs them.
 */
export function shared(text: string): string {
  if (text.length > maxSharedLength) return text
  let copy = sharedTexts.get(text)
  if (copy === undefined) {
    if (sharedTexts.size >= maxSharedTexts) sharedTexts.clear()
    copy = JSON.parse(JSON.stringify(text)) as string
    sharedTexts.set(copy, copy)
  }
  return copy
}

/** The match of a sticky pattern at an offset. */
export function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset
  return pattern.exec(text)
}

/** Where the match of a sticky pattern ends, or the offset itself if there is none. */
export function skip(pattern: RegExp, text: string, offset: number): number {
  pattern.lastIndex = offset
  return pattern.test(text) ? pattern.lastIndex : offset
}
