// A search, parsed. The matcher in memory and the store's index both read this.

export const anyRun: unique symbol = Symbol('*')
export const anyOne: unique symbol = Symbol('?')

/** Literal text between wildcards. No two texts are neighbours, nor are two `anyRun`. */
export type Wildcard = readonly (string | typeof anyRun | typeof anyOne)[]

export interface Bound {
  readonly text: string
  readonly isIncluded: boolean
}

/** What a key or a value must be. */
export type Pattern =
  | { readonly kind: 'any' }
  | { readonly kind: 'exact'; readonly text: string }
  | { readonly kind: 'wildcard'; readonly parts: Wildcard }
  | { readonly kind: 'range'; readonly low: Bound | undefined; readonly high: Bound | undefined }
  | { readonly kind: 'fuzzy'; readonly text: string; readonly edits: number }

export type KeyPattern = Extract<Pattern, { kind: 'any' | 'exact' | 'wildcard' }>

export interface Term {
  readonly kind: 'term'
  readonly key: KeyPattern
  readonly value: Pattern
}

/** An `and` of nothing matches every node. */
export type Query =
  | Term
  | { readonly kind: 'not'; readonly query: Query }
  | { readonly kind: 'and' | 'or'; readonly queries: readonly Query[] }

export function termsOf(query: Query): Term[] {
  return query.kind === 'term' ? [query] : query.kind === 'not' ? termsOf(query.query) : query.queries.flatMap(termsOf)
}

/**
 * PostgreSQL holds no NUL, UTF-8 no lone surrogate, and SQLite's GLOB takes U+FFFE and U+FFFF for U+FFFD. So all count
 * as U+FFFD, in nodes and in queries.
 */
export function searchable(text: string): string {
  return text.replace(/[\0\p{Surrogate}\ufffe\uffff]/gu, '\ufffd')
}
