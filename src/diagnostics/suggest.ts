import { distance } from 'fastest-levenshtein'

const sortedLetters = (word: string): string => [...word].sort().join('')

/** The candidate that `name` is most likely a slip for. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined
  let bestDistance = Math.min(3, Math.max(1, Math.floor(name.length / 3))) + 1
  for (const candidate of candidates) {
    if (candidate === name) continue
    let edits = distance(name.toLowerCase(), candidate.toLowerCase())
    // Two swapped letters are one slip of the fingers, though they count as two edits.
    if (edits === 2 && sortedLetters(name) === sortedLetters(candidate)) edits = 1
    if (edits < bestDistance) [best, bestDistance] = [candidate, edits]
  }
  return best
}

/** A diagnostic's `help` that offers the nearest name, if one is near. */
export function didYouMean(name: string, candidates: Iterable<string>): string | undefined {
  const near = nearest(name, candidates)
  return near === undefined ? undefined : `Did you mean '${near}'?`
}
