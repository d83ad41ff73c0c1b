import { problem } from '../diagnostics/diagnostic.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import { Hash } from '../values/hash.ts'
import { toText } from '../values/print.ts'
import type { Value } from '../values/value.ts'
import type { DeepOptions } from './deep-merge.ts'

const names = ['first', 'unique', 'hash', 'deep', 'reverse_deep', 'unconstrained_deep'] as const

export interface Strategy extends DeepOptions {
  readonly name: (typeof names)[number]
}

export const firstFound: Strategy = { name: 'first' }

const deepOptions = ['knockout_prefix', 'sort_merged_arrays', 'merge_hash_arrays', 'merge_debug']

/** The strategy that a `merge` names: a string, or a hash of `strategy` and its options. */
export function parseStrategy(merge: Value): Strategy {
  const written = merge instanceof Hash ? (merge.get('strategy') ?? null) : merge
  if (written === null) throw problem('hiera-bad-merge', "A merge given as a hash needs the key 'strategy'")
  const name = written === 'default' ? 'first' : names.find((known) => known === written)
  if (!name) {
    const help = didYouMean(toText(written), names) ?? 'The strategies are first, unique, hash and deep.'
    throw problem('hiera-bad-merge', `There is no merge strategy '${toText(written)}'`, undefined, { help })
  }
  if (!(merge instanceof Hash)) return { name }
  const allowed = name.endsWith('deep') ? deepOptions : []
  for (const key of name === 'unconstrained_deep' ? [] : merge.keys()) {
    if (key === 'strategy' || allowed.includes(key as string)) continue
    const help = didYouMean(toText(key), allowed)
    throw problem('hiera-bad-merge', `The ${name} merge has no option '${toText(key)}'`, undefined, { help })
  }
  const option = (key: string, type: 'string' | 'boolean'): Value | undefined => {
    const value = merge.get(key) ?? undefined
    if (value === undefined || typeof value === type) return value
    throw problem('hiera-bad-merge', `The merge option '${key}' must be a ${type}`)
  }
  const flag = (key: string): boolean => option(key, 'boolean') === true
  // It is checked, and has no effect.
  flag('merge_debug')
  return {
    name,
    knockoutPrefix: option('knockout_prefix', 'string') as string | undefined,
    sortMergedArrays: flag('sort_merged_arrays'),
    mergeHashArrays: flag('merge_hash_arrays'),
    overwriteArrays: flag('overwrite_arrays'),
    keepArrayDuplicates: flag('keep_array_duplicates'),
    mergeNilValues: flag('merge_nil_values'),
    preserveUnmergeables: flag('preserve_unmergeables'),
  }
}
