// A resource's tags are a list without repeats, which is never changed, so that resources can share one.
import { remembering } from '../values/text.ts'

export type Tags = readonly string[]

/** `A::b` gives `a::b`, `a` and `b`. */
export function tagsIn(text: string): Tags {
  const tag = text.toLowerCase()
  return tag.includes('::') ? [...new Set([tag, ...tag.split('::').filter(Boolean)])] : [tag]
}

export const tagsOfType = remembering(tagsIn)

/** Up to this length a search of the list is quicker than making a Set of it. */
const shortList = 12

export function joinTags(first: Tags, second: Tags): Tags {
  if (first.length > shortList && second.length > shortList) return [...new Set([...first, ...second])]
  const overlap = first.some((tag) => second.includes(tag))
  return first.concat(overlap ? second.filter((tag) => !first.includes(tag)) : second)
}
