import { Problem } from '../diagnostics/diagnostic.ts'
import { nearest } from '../diagnostics/suggest.ts'
import type { Value } from '../values/value.ts'
import type { DataSource } from './data-source.ts'
import type { Knockout } from './deep-merge.ts'
import type { Resolved } from './layer.ts'
import type { KeyOptions } from './lookup-options.ts'
import type { Remark } from './search.ts'
import type { Strategy } from './strategy.ts'
import type { Traced } from '../data/traced.ts'

export interface Answer {
  readonly found: Traced | undefined
  readonly remarks: readonly Remark[]
}

/** What one source had to say. `outranked` is a value that a `first` search stopped short of, as it is written. */
export type Outcome =
  | { readonly kind: 'found'; readonly found: Traced; readonly remarks: readonly Remark[] }
  | { readonly kind: 'outranked'; readonly found: Traced }
  | { readonly kind: 'no-key'; readonly remarks: readonly Remark[] }
  | { readonly kind: 'no-file' | 'not-asked' }

/** The record that a lookup leaves of itself as it runs. */
export class Explanation {
  readonly layers: Resolved[] = []
  readonly answers = new Map<DataSource, Answer>()
  knockouts: readonly Knockout[] = []
  strategy: Strategy = { name: 'first' }
  chosenBy: 'default' | 'caller' | 'lookup_options' | 'merge_behavior' = 'default'
  /** The entry that chose the strategy, and the one that converts. They differ only under `default_hierarchy`. */
  mergeOptions: KeyOptions | undefined
  convertOptions: KeyOptions | undefined
  /** After merging and digging, before conversion. */
  merged: Traced | undefined
  /** What the lookup gave. */
  value: Value | undefined

  /** `root` is the key's first segment. */
  constructor(
    readonly key: string,
    public root = key,
  ) {}

  /** For a key that has no value: the key in the same files that it is most likely a slip for. */
  nearestKey(): string | undefined {
    const keys = this.layers.flatMap(({ sources }) => sources.flat().flatMap((source) => [...source.keys()]))
    const names = keys.filter((key) => typeof key === 'string')
    return names.includes(this.root) ? undefined : nearest(this.root, names)
  }

  outcomeOf(source: DataSource): Outcome {
    const answer = this.answers.get(source)
    try {
      if (!source.exists()) return { kind: 'no-file' }
    } catch (thrown) {
      if (thrown instanceof Problem) return { kind: 'not-asked' }
      throw thrown
    }
    if (answer?.found) return { kind: 'found', found: answer.found, remarks: answer.remarks }
    if (answer) return { kind: 'no-key', remarks: answer.remarks }
    if (!source.peek) return { kind: 'not-asked' }
    const found = source.peek(this.root)
    return found ? { kind: 'outranked', found } : { kind: 'no-key', remarks: [] }
  }
}
