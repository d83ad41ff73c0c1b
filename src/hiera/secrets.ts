import { Problem, type Diagnostic } from '../diagnostics/diagnostic.ts'
import { masked } from '../diagnostics/mask.ts'
import { redacted } from '../diagnostics/wording.ts'
import { Hash } from '../values/hash.ts'
import { doubleQuote, quote } from '../values/print.ts'
import { typeOf } from '../values/types/infer.ts'
import { describeMismatch } from '../values/types/mismatch.ts'
import type { Type } from '../values/types/type.ts'
import { isArray, Sensitive, type Value } from '../values/value.ts'

/** The engine refuses a pattern with a very long run of text, such as a key store in base64. */
const maxInPattern = 1000

type Replace = (text: string, by: (found: string) => string) => string

function replacerOf(secrets: readonly string[]): Replace {
  const lines = secrets.flatMap((secret) => secret.split('\n').map((line) => line.trim())).filter(Boolean)
  const written = lines.flatMap((line) => [line, quote(line).slice(1, -1), doubleQuote(line).slice(1, -1)])
  const forms = [...new Set(written)].sort((a, b) => b.length - a.length)
  const long = forms.filter((form) => form.length > maxInPattern)
  const literals = forms.slice(long.length).map((form) => {
    const literal = form.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    return form.length < 4 ? `(?<!\\w)${literal}(?!\\w)` : literal
  })
  const pattern = new RegExp(literals.join('|') || '(?!)', 'g')
  return (text, by) => long.reduce((rest, form) => rest.replaceAll(form, by), text).replace(pattern, by)
}

/** The values of one compile that hold decrypted text. To Puppet code they are ordinary values. */
export class Secrets {
  private readonly values = new Set<Value>()
  private replacer: { readonly size: number; readonly replace: Replace } | undefined

  add<T extends Value>(value: T): T {
    if (value !== '' && value !== null) this.values.add(value)
    return value
  }

  get isEmpty(): boolean {
    return this.values.size === 0
  }

  has(value: Value): boolean {
    return this.values.has(value)
  }

  within(value: Value): boolean {
    if (this.isEmpty) return false
    if (this.values.has(value)) return true
    if (isArray(value)) return value.some((element) => this.within(element))
    return value instanceof Hash && [...value].some((entry) => this.within(entry))
  }

  /** Every string among them, at any depth. */
  texts(): string[] {
    const strings = (value: Value): string[] => {
      if (isArray(value) || value instanceof Hash) return [...value].flatMap(strings)
      if (value instanceof Sensitive) return strings(value.value)
      return typeof value === 'string' && value !== '' ? [value] : []
    }
    return [...new Set([...this.values].flatMap(strings))]
  }

  /** A text with each secret taken out, and each line of one. A very short one counts only as a whole word. */
  mask(text: string): string {
    return this.replace(text, () => redacted)
  }

  /** What `mask` would take out of these texts. */
  foundIn(texts: Iterable<string>): string[] {
    const all = new Set<string>()
    for (const text of texts) this.replace(text, (found) => (all.add(found), redacted))
    return [...all]
  }

  maskDiagnostic(diagnostic: Diagnostic): Diagnostic {
    return this.isEmpty ? diagnostic : masked(diagnostic, (text) => this.mask(text))
  }

  /** What to rethrow: a Problem without secrets. */
  maskThrown(thrown: unknown): unknown {
    if (!(thrown instanceof Problem) || this.isEmpty) return thrown
    return new Problem(thrown.diagnostics.map((diagnostic) => this.maskDiagnostic(diagnostic)))
  }

  /** The same value, with each secret in it made Sensitive. */
  hide(value: Value): Value {
    if (!this.within(value)) return value
    if (this.values.has(value)) return new Sensitive(value)
    if (isArray(value)) return value.map((element) => this.hide(element))
    return new Hash([...(value as Hash)].map(([key, element]) => [this.hide(key), this.hide(element)]))
  }

  private replace(text: string, by: (found: string) => string): string {
    const { size } = this.values
    if (size === 0) return text
    if (this.replacer?.size !== size) this.replacer = { size, replace: replacerOf(this.texts()) }
    return this.replacer.replace(text, by)
  }
}

/** Why a value that was looked up is not of a type, without a word of it where it is secret. */
export function describeSafely(type: Type, found: { readonly value: Value; readonly secret?: boolean }): string {
  if (!found.secret) return describeMismatch(type, found.value)
  return `expects ${type.toString()}, got an encrypted ${typeOf(found.value).name} that does not match`
}
