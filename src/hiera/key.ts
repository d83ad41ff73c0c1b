import { partOf, type Traced } from '../data/traced.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import { Hash } from '../values/hash.ts'
import { isArray, type Value } from '../values/value.ts'

export type Segment = string | number

const segmentPattern = /\s*(?:"([^"]+)"|'([^']+)')\s*|([^'".]+)/y

/** The parts of a dotted key, or undefined where its dots and quotes are amiss. Bare digits are an integer. */
export function splitKey(key: string): Segment[] | undefined {
  if (!/['".]/.test(key)) return [key]
  const segments: Segment[] = []
  for (let at = 0; ; at++) {
    segmentPattern.lastIndex = at
    const match = segmentPattern.exec(key)
    if (!match) return undefined
    const bare = match[3]?.trim()
    segments.push(match[1] ?? match[2] ?? (/^[-+]?\d+$/.test(bare!) ? Number(bare) || 0 : bare!))
    at = segmentPattern.lastIndex
    if (at === key.length) return segments
    if (key[at] !== '.') return undefined
  }
}

/** One step of the dotted `key` into a value; undefined where there is nothing. */
export function digOnce(value: Value, segment: Segment, key: string): Value | undefined {
  if (value === null) return undefined
  if (value instanceof Hash) return value.get(segment)
  if (isArray(value) && typeof segment === 'number') return value[segment]
  const holder = isArray(value) ? 'an array, which takes only numbers' : 'a value that is neither a hash nor an array'
  throw problem('hiera-cannot-dig', `'${key}' asks for '${segment}' in ${holder}`)
}

/** The module whose data may hold a key. */
export function moduleOfKey(root: string): string | undefined {
  const end = root.indexOf('::')
  return end > 0 ? root.slice(0, end) : undefined
}

export interface Key {
  readonly text: string
  readonly root: string
  readonly segments: readonly Segment[]
}

export function parseKey(text: string): Key {
  const segments = splitKey(text)
  const root = segments?.[0]
  if (typeof root === 'string') return { text, root, segments: segments! }
  const help =
    'Dots separate the parts of a key. Put quotes round a part that holds a dot or starts the key with a number.'
  throw problem('hiera-bad-key', `'${text}' cannot be read as a key`, undefined, { help })
}

export function dig(whole: Traced | undefined, { text, segments }: Key): Traced | undefined {
  let found = whole
  for (let index = 1; found && index < segments.length; index++) {
    const value = digOnce(found.value, segments[index]!, text)
    found = value === undefined ? undefined : partOf(found, segments[index]!, value)
  }
  return found
}
