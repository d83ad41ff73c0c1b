import { problem, type Problem } from '../diagnostics/diagnostic.ts'
import libraries from './libraries.cts'
import { translateDirectly, type Translation } from './regexp-direct.ts'
import { compilable, exceededLimit, maxGeneralLength } from './regexp-limits.ts'
import { Walker } from './regexp-walk.ts'
import { RichValue } from './value.ts'

/** A regular expression with Ruby's syntax and meaning. It is compiled when first used. */
export class Regexp extends RichValue {
  readonly kind = 'Regexp'
  private compiled: Compiled | undefined

  constructor(readonly source: string) {
    super()
  }

  /** Compiles it now, so that a faulty pattern is a Problem here and not at its first use. */
  check(): this {
    this.compiled ??= compile(this.source)
    return this
  }

  test(text: string): boolean {
    const form = this.formFor(text, 0)
    try {
      if (!form.isInexact && !form.regexp.test(text)) return false
      if (!form.isInexact && !isInsidePair(text, form.regexp.lastIndex)) return true
    } catch (thrown) {
      throw failure(this.source, thrown)
    }
    return this.search(text, 0) !== undefined
  }

  /** The whole match and each group, with null for a group that took no part. */
  exec(text: string): (string | null)[] | undefined {
    const match = this.search(text, 0)
    return match && Array.from(match, (group) => group ?? null)
  }

  /** The first match at or after a UTF-16 offset. */
  search(text: string, from: number): RegExpExecArray | undefined {
    const form = this.formFor(text, from)
    try {
      if (form.isInexact) return this.walker(form).search(text, from)
      let match = form.regexp.exec(text) ?? undefined
      while (match && isInsidePair(text, match.index)) {
        form.regexp.lastIndex = match.index + 1
        match = form.regexp.exec(text) ?? undefined
      }
      if (!match || !form.repeatsParts) return match
      const walker = this.walker(form)
      const isDoubtful = walker.hasEmptyRounds || (form.forgetsGroups && match.includes(undefined!))
      return isDoubtful ? walker.search(text, match.index) : match
    } catch (thrown) {
      throw failure(this.source, thrown)
    }
  }

  identity(): string {
    return this.source
  }

  toString(): string {
    return `/${this.source.replace(/\\.|\//gs, (found) => (found === '/' ? '\\/' : found))}/`
  }

  private walker(form: Compiled): Walker {
    return (form.walker ??= new Walker(this.source, (leaf) => translate(leaf, form.asciiOnly).regexp))
  }

  private formFor(text: string, from: number): Compiled {
    const compiled = (this.compiled ??= compile(this.source))
    const form =
      compiled.asciiOnly && /[^\0-\x7f]/.test(text) ? (compiled.forUnicode ??= translate(this.source, false)) : compiled
    form.regexp.lastIndex = from
    return form
  }
}

/** V8 also tries a match between the two halves of one character, where `(?!.)` and its kin succeed. */
const isInsidePair = (text: string, at: number): boolean =>
  at > 0 && at < text.length && text.codePointAt(at - 1)! > 0xffff

/** Text as a pattern that matches just it. */
export function escapeRegexp(text: string): string {
  const named: Record<string, string> = { '\n': 'n', '\t': 't', '\r': 'r', '\f': 'f', '\v': 'v' }
  return text.replace(/[[\]{}()|\-*.\\?+^$# \t-\r]/g, (character) => `\\${named[character] ?? character}`)
}

interface Compiled extends Translation {
  forUnicode?: Compiled
  walker?: Walker
}

function unusable(source: string, why: string): Problem {
  const shown = source.length > 200 ? `${source.slice(0, 200)}...` : source
  return problem('bad-regexp', `/${shown}/ is not a usable regular expression: ${why}`)
}

/** The engine compiles a pattern when it first runs it, and only then finds it too large. */
function failure(source: string, thrown: unknown): unknown {
  if (thrown instanceof SyntaxError) return unusable(source, 'it is too large')
  return thrown instanceof RangeError ? unusable(source, 'it has too many ways to go back in a text this long') : thrown
}

/** Patterns may be built from data, so a long-lived process must not keep them all. */
const cacheLimit = 10_000
const cache = new Map<string, Compiled>()

function compile(source: string): Compiled {
  let compiled = cache.get(source)
  if (!compiled) {
    if (cache.size >= cacheLimit) cache.clear()
    cache.set(source, (compiled = translate(source, true)))
  }
  return compiled
}

/** The library's translation shows that a pattern is sound, and serves for its single characters and classes. */
const inexact = { asciiOnly: false, repeatsParts: true, forgetsGroups: true, isInexact: true }

function translate(source: string, ascii: boolean): Translation {
  const limit = exceededLimit(source)
  if (limit) throw unusable(source, limit)
  try {
    return translateDirectly(source, ascii) ?? { ...inexact, regexp: translateGenerally(source) }
  } catch (thrown) {
    throw thrown instanceof RangeError ? unusable(source, thrown.message) : thrown
  }
}

/** Oniguruma's own ASCII options would also narrow `\b` and the POSIX brackets, which Ruby leaves wide. */
const asciiSets: Readonly<Record<string, string>> = { d: '0-9', w: 'a-zA-Z0-9_', s: '\\x20\\t-\\r' }

export function translateGenerally(source: string): RegExp {
  if (source.length > maxGeneralLength)
    throw unusable(source, `it has rarer syntax, and is longer than ${maxGeneralLength} characters`)
  const narrowed = source.replace(/\\(u\{|.)/gs, (escape, letter: string) => {
    if (letter === 'u{') return '\\x{'
    const set = asciiSets[letter.toLowerCase()]
    return set ? `[${letter < 'a' ? '^' : ''}${set}]` : escape
  })
  try {
    const { toRegExpDetails } = libraries.oniguruma()
    const { pattern, flags } = toRegExpDetails(narrowed, { global: true, rules: { recursionLimit: 2 } })
    // Under the `v` flag, Node 20 matches a repeated `[^]` only once.
    return new RegExp(compilable(pattern).replaceAll('[^]', '\\p{Any}'), flags)
  } catch (error) {
    throw unusable(source, (error as Error).message.slice(-200))
  }
}
