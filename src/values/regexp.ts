import { problem } from '../diagnostics/diagnostic.ts'
import libraries from './libraries.cts'
import { translateDirectly, type Translation } from './regexp-direct.ts'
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
    return this.native(text, 0).test(text)
  }

  /** The whole match and each group, with null for a group that took no part. */
  exec(text: string): (string | null)[] | undefined {
    const match = this.search(text, 0)
    return match && Array.from(match, (group) => group ?? null)
  }

  /** The first match at or after a UTF-16 offset. */
  search(text: string, from: number): RegExpExecArray | undefined {
    return this.native(text, from).exec(text) ?? undefined
  }

  identity(): string {
    return this.source
  }

  toString(): string {
    return `/${this.source.replace(/\\.|\//gs, (found) => (found === '/' ? '\\/' : found))}/`
  }

  private native(text: string, from: number): RegExp {
    const compiled = (this.compiled ??= compile(this.source))
    const regexp =
      compiled.asciiOnly && /[^\0-\x7f]/.test(text)
        ? (compiled.forUnicode ??= translate(this.source, false).regexp)
        : compiled.regexp
    regexp.lastIndex = from
    return regexp
  }
}

/** Text as a pattern that matches just it. */
export function escapeRegexp(text: string): string {
  const named: Record<string, string> = { '\n': 'n', '\t': 't', '\r': 'r', '\f': 'f', '\v': 'v' }
  return text.replace(/[[\]{}()|\-*.\\?+^$# \t-\r]/g, (character) => `\\${named[character] ?? character}`)
}

interface Compiled extends Translation {
  forUnicode?: RegExp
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

function translate(source: string, ascii: boolean): Translation {
  return translateDirectly(source, ascii) ?? { regexp: translateGenerally(source), asciiOnly: false }
}

/** Oniguruma's own ASCII options would also narrow `\b` and the POSIX brackets, which Ruby leaves wide. */
const asciiSets: Readonly<Record<string, string>> = { d: '0-9', w: 'a-zA-Z0-9_', s: '\\x20\\t-\\r' }

export function translateGenerally(source: string): RegExp {
  const narrowed = source.replace(/\\(u\{|.)/gs, (escape, letter: string) => {
    if (letter === 'u{') return '\\x{'
    const set = asciiSets[letter.toLowerCase()]
    return set ? `[${letter < 'a' ? '^' : ''}${set}]` : escape
  })
  try {
    const { toRegExpDetails, EmulatedRegExp } = libraries.oniguruma()
    const { pattern, flags, options } = toRegExpDetails(narrowed, { global: true, rules: { recursionLimit: 20 } })
    // Under the `v` flag, Node 20 matches a repeated `[^]` only once.
    return new EmulatedRegExp(pattern.replaceAll('[^]', '\\p{Any}'), flags, options)
  } catch (error) {
    throw problem('bad-regexp', `/${source}/ is not a usable regular expression: ${(error as Error).message}`)
  }
}
