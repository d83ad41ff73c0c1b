import { problem } from '../diagnostics/diagnostic.ts'
import type { Place } from '../diagnostics/source.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import { Hash } from '../values/hash.ts'
import { inspect } from '../values/print.ts'
import type { Value } from '../values/value.ts'
import type { Edge, Evaluation, Resource } from './catalog.ts'

export const evaluationSettings: ReadonlySet<string> = new Set(['rank', 'on_error', 'on_unresolved'])

function oneOf<Word extends string>(name: string, value: Value, words: readonly Word[], at: Place | undefined): Word {
  const word = words.find((candidate) => candidate === value)
  if (word) return word
  const message = `${name} must be '${words.join("' or '")}', not ${inspect(value)}`
  throw problem('bad-evaluation', message, at, {
    help: typeof value === 'string' ? didYouMean(value, words) : undefined,
  })
}

/** Checks settings as they are written in a manifest. One that is `undef` is left out. */
export function readEvaluation(settings: Iterable<readonly [Value, Value]>, at?: Place): Evaluation {
  const read: { -readonly [Name in keyof Evaluation]: Evaluation[Name] } = {}
  for (const [name, value] of settings) {
    if (typeof name !== 'string' || !evaluationSettings.has(name)) {
      const help = didYouMean(String(name), evaluationSettings) ?? 'It takes rank, on_error and on_unresolved.'
      throw problem('bad-evaluation', `evaluation() has no setting ${inspect(name)}`, at, { help })
    }
    if (value === null) continue
    if (name === 'on_error') read.onError = oneOf(name, value, ['continue', 'abort'], at)
    else if (name === 'on_unresolved') read.onUnresolved = oneOf(name, value, ['skip', 'fail'], at)
    else if (typeof value === 'number') read.rank = value
    else throw problem('bad-evaluation', `rank must be an integer, not ${inspect(value)}`, at)
  }
  return read
}

export function evaluationToHash({ rank, onError, onUnresolved }: Evaluation): Hash {
  return Hash.of({ rank, on_error: onError, on_unresolved: onUnresolved })
}

/** All that lies, at any depth, inside a container with settings of its own. */
function insideTuned(resources: readonly Resource[], edges: readonly Edge[]): Set<Resource> {
  const inside = new Set<Resource>()
  const tuned = resources.filter(({ evaluation }) => evaluation)
  if (tuned.length === 0) return inside
  const members = new Map<Resource, Resource[]>()
  for (const { source, target } of edges) {
    if (members.has(source)) members.get(source)!.push(target)
    else members.set(source, [target])
  }
  const enter = (container: Resource): void => members.get(container)?.forEach((member) => inside.add(member))
  tuned.forEach(enter)
  // Iterating a Set also visits what is added on the way.
  inside.forEach(enter)
  return inside
}

/**
 * Moves the body of each defined resource inside a tuned container to the place of its declaration.
 * `readBodies` gives, for each defined resource, the resources that were added while its body was evaluated.
 */
export function inWrittenOrder(
  resources: readonly Resource[],
  edges: readonly Edge[],
  readBodies: () => ReadonlyMap<Resource, readonly Resource[]>,
  topScope: Evaluation | undefined,
): readonly Resource[] {
  const inside = topScope ? new Set(resources) : insideTuned(resources, edges)
  if (inside.size === 0) return resources
  const bodies = readBodies()
  const unplaced = new Set(resources)
  const ordered: Resource[] = []
  const stack = resources.toReversed()
  for (let next = stack.pop(); next; next = stack.pop()) {
    if (!unplaced.delete(next)) continue
    ordered.push(next)
    if (inside.has(next)) for (const member of bodies.get(next)?.toReversed() ?? []) stack.push(member)
  }
  return ordered
}
