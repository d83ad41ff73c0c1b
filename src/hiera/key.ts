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
