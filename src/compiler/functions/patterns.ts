import { problem } from '../../diagnostics/diagnostic.ts'
import { Hash } from '../../values/hash.ts'
import { toText } from '../../values/print.ts'
import { Regexp } from '../../values/regexp.ts'
import { PatternType, RegexpType } from '../../values/types/scalars.ts'
import { Type } from '../../values/types/type.ts'
import { isArray, kindOf, type Value } from '../../values/value.ts'
import type { FunctionFamily } from './function.ts'
import { arg, arrayOf, either, ofKind, oneOf, optional, parameter, takes } from './signature.ts'

const regexpType = parameter<Type>(
  'a Regexp type',
  (value) => value instanceof Type && value.resolved() instanceof RegexpType,
)
const pattern = either(arg.string, ofKind<Regexp>('Regexp'), regexpType)
const stringOrStrings = either(arg.string, { ...arrayOf(arg.string), expects: 'an Array of Strings' })

function toRegexp(given: string | Regexp | Type): Regexp {
  if (given instanceof Type) return (given.resolved() as RegexpType).pattern ?? new Regexp('')
  return typeof given === 'string' ? new Regexp(given).check() : given
}

function* matchesOf(regexp: Regexp, text: string): Generator<RegExpExecArray> {
  for (let from = 0, match; from <= text.length && (match = regexp.search(text, from));) {
    yield match
    from = match.index + match[0].length
    if (match[0] === '') from += (text.codePointAt(from) ?? 0) > 0xffff ? 2 : 1
  }
}

/** Ruby's: groups are kept as fields, and empty fields at the end are dropped. */
function split(text: string, separator: Regexp): string[] {
  const fields: string[] = []
  let start = 0
  for (const match of matchesOf(separator, text)) {
    if (match[0] === '' && match.index === start) continue
    fields.push(text.slice(start, match.index), ...match.slice(1).filter((group) => group !== undefined))
    start = match.index + match[0].length
  }
  fields.push(text.slice(start))
  while (fields.at(-1) === '') fields.pop()
  return fields
}

function substitute(text: string, regexp: Regexp, replacement: string | Hash, everywhere: boolean): string {
  let result = ''
  let start = 0
  for (const match of matchesOf(regexp, text)) {
    result += text.slice(start, match.index)
    result += replacement instanceof Hash ? toText(replacement.get(match[0]) ?? null) : expand(replacement, match)
    start = match.index + match[0].length
    if (!everywhere) break
  }
  return result + text.slice(start)
}

function expand(replacement: string, match: RegExpExecArray): string {
  return replacement.replace(/\\(?:k<([^>]*)>|([\d&`'+\\]))/g, (_, name: string | undefined, mark: string) => {
    if (name !== undefined) {
      if (!match.groups || !(name in match.groups))
        throw problem('bad-regexp', `the pattern has no group named '${name}'`)
      return match.groups[name] ?? ''
    }
    if (mark === '\\') return mark
    if (mark === '+') return match.slice(1).findLast((group) => group !== undefined) ?? ''
    if (mark === '`') return match.input.slice(0, match.index)
    if (mark === "'") return match.input.slice(match.index + match[0].length)
    if (mark === '&' || mark === '0') return match[0]
    // Where groups have names, Ruby gives nothing for a number.
    return match.groups ? '' : (match[Number(mark)] ?? '')
  })
}

function firstMatch(text: string, given: Value): Value {
  const plain = given instanceof Type ? given.resolved() : given
  if (isArray(plain) || plain instanceof PatternType) {
    for (const each of isArray(plain) ? plain : plain.patterns) {
      const match = firstMatch(text, each)
      if (match) return match
    }
    return null
  }
  const regexp = plain instanceof RegexpType ? plain.pattern : plain
  if (typeof regexp === 'string' || regexp instanceof Regexp) return toRegexp(regexp).exec(text) ?? null
  throw problem('wrong-argument', `match: argument 2 expects a pattern or an Array of patterns, got ${kindOf(given)}`)
}

export const patternFunctions: FunctionFamily = {
  split: takes([arg.string, pattern], ([text, separator]) => split(text, toRegexp(separator))),

  match: takes([stringOrStrings, arg.any], ([subject, given]) =>
    typeof subject === 'string' ? firstMatch(subject, given) : subject.map((text) => firstMatch(text, given)),
  ),

  // The encoding is accepted and has no effect: all text is Unicode.
  regsubst: takes(
    [
      stringOrStrings,
      pattern,
      either(arg.string, arg.hash),
      optional(either(arg.string, arg.undef)),
      optional(oneOf('N', 'E', 'S', 'U')),
    ],
    ([subject, given, replacement, flags]) => {
      if (flags && !(typeof given === 'string' ? /^[GEIM]*$/ : /^G$/).test(flags)) {
        const help = 'The flags are G, and for a pattern given as a String also E, I and M.'
        throw problem('wrong-argument', `regsubst does not know the flags '${flags}'`, undefined, { help })
      }
      const options = flags?.replaceAll('G', '').replaceAll('E', 'x').toLowerCase()
      const regexp = toRegexp(options ? `(?${options})${given}` : given)
      const apply = (text: string): string => substitute(text, regexp, replacement, flags?.includes('G') ?? false)
      return typeof subject === 'string' ? apply(subject) : subject.map(apply)
    },
  ),
}
