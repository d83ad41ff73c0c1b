import * as path from 'node:path'
import type { Files } from '../code/files.ts'

/** Ends a walk round a loop of links. */
const maxFolderDepth = 24

/**
 * The files that match a pattern, in the order of Ruby's `Dir.glob`, which decides their rank: alternatives in
 * braces as written, and otherwise depth first by name. Glob libraries keep no such order, and read `(`, `|`
 * and `{1..3}` as syntax, which Ruby does not.
 */
export function globInOrder(files: Files, folder: string, pattern: string): string[] {
  const found: string[] = []
  const walk = (at: string, segments: readonly string[], depth: number): void => {
    const [segment, ...rest] = segments
    if (segment === undefined) {
      if (files.kind(at) === 'file') found.push(at)
      return
    }
    if (depth > maxFolderDepth || files.kind(at) !== 'directory') return
    if (segment === '**' && rest.length > 0) {
      const next = expandBraces(rest[0]!).map(matcherOf)
      for (const name of files.list(at)) {
        if (next.some((matcher) => matcher.test(name))) walk(path.join(at, name), rest.slice(1), depth + 1)
        if (!name.startsWith('.')) walk(path.join(at, name), segments, depth + 1)
      }
      return
    }
    for (const choice of expandBraces(segment)) {
      const matcher = /[*?[\\]/.test(choice) && matcherOf(choice)
      const names = matcher ? files.list(at).filter((name) => matcher.test(name)) : [choice]
      for (const name of names) walk(path.join(at, name), rest, depth + 1)
    }
  }
  // Braces that hold a slash cannot wait until their folder is reached.
  for (const one of /\{[^}]*\//.test(pattern) ? expandBraces(pattern) : [pattern]) {
    if (one.endsWith('/')) continue
    walk(path.isAbsolute(one) ? '/' : folder, one.replace(/(?<=^|\/)(\*\*\/)+/g, '**/').split('/'), 0)
  }
  return found
}

function expandBraces(pattern: string): string[] {
  let depth = 0
  const cuts: number[] = []
  for (let at = 0; at < pattern.length; at++) {
    const character = pattern[at]
    if (character === '\\') at++
    else if (character === '{' ? depth++ === 0 : character === ',' && depth === 1) cuts.push(at)
    else if (character === '}' && depth > 0 && --depth === 0) {
      const [before, after] = [pattern.slice(0, cuts[0]), pattern.slice(at + 1)]
      return cuts.flatMap((cut, index) => expandBraces(before + pattern.slice(cut + 1, cuts[index + 1] ?? at) + after))
    }
  }
  return [pattern]
}

function matcherOf(segment: string): RegExp {
  const literal = (text: string): string => text.replace(/[^]/gu, (one) => `\\u{${one.codePointAt(0)!.toString(16)}}`)
  const set = (body: string): string =>
    body.replace(/\\?([^])(?:-\\?([^]))?/gu, (_, from: string, to: string = from) =>
      from <= to ? `${literal(from)}-${literal(to)}` : literal(from + to),
    )
  const source = segment.replace(/\*+|\?|\[([!^]?)((?:\\.|[^\]])+)\]|\\?([^])/gu, (token, not, body, plain) => {
    if (plain !== undefined) return literal(plain)
    return body !== undefined ? `[${not ? '^' : ''}${set(body)}]` : token === '?' ? '.' : '.*'
  })
  return new RegExp(`^${segment.startsWith('.') ? '' : '(?!\\.)'}${source}$`, 'su')
}
