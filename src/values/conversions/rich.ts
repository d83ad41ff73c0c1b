import { problem } from '../../diagnostics/diagnostic.ts'
import { Deferred } from '../deferred.ts'
import { Hash } from '../hash.ts'
import { isNumeric } from '../numbers.ts'
import { escapeRegexp, Regexp } from '../regexp.ts'
import { SemVer, SemVerRange } from '../semver.ts'
import { arg, arrayOf, checkArguments, either, ofKind, oneOf, optional, parameter } from '../signature.ts'
import { nanosecondsIn } from '../time/time-value.ts'
import { Timespan, units } from '../time/timespan.ts'
import { Timestamp } from '../time/timestamp.ts'
import { Uri, uriPartNames, type UriParts } from '../uri.ts'
import { Binary, DEFAULT, isArray, type Value } from '../value.ts'
import { cannotBe, checkKeys, defaultArgument, positional } from './arguments.ts'

export function toRegexp(args: readonly Value[]): Value {
  const [source, escaped] = checkArguments('Regexp.new', [arg.string, optional(arg.boolean)], args)
  return new Regexp(escaped ? escapeRegexp(source) : source).check()
}

export function toDeferred(args: readonly Value[]): Value {
  const given = positional(args, ['name', 'arguments'])
  const [name, list] = checkArguments('Deferred.new', [arg.string, optional(either(arg.array, arg.undef))], given)
  if (/^\$?[a-z][a-z\d_]*(::[a-z][a-z\d_]*)*$/.test(name)) return new Deferred(name, list ?? undefined)
  throw problem('wrong-argument', `Deferred.new: '${name}' is not the name of a function or a variable`)
}

const byte = parameter<number>('an Integer[0, 255]', (value) => typeof value === 'number' && value >= 0 && value < 256)

export function toBinary(args: readonly Value[]): Value {
  const given = positional(args, ['value', 'format'])
  if (isArray(given[0])) return new Binary(Buffer.from(checkArguments('Binary.new', [arrayOf(byte)], given)[0]))
  const encoding = optional(oneOf('%b', '%B', '%u', '%s', '%r'))
  const [text, format = '%B'] = checkArguments('Binary.new', [arg.string, encoding], given)
  if (format === '%s' || format === '%r') return new Binary(Buffer.from(text))
  const bytes = Buffer.from(format === '%b' ? text.replace(/[^a-z\d+/=]/gi, '') : text, 'base64')
  const strict =
    format === '%B'
      ? text
      : text
          .replaceAll('-', '+')
          .replaceAll('_', '/')
          .padEnd(Math.ceil(text.length / 4) * 4, '=')
  if (format === '%b' || bytes.toString('base64') === strict) return new Binary(bytes)
  throw problem('bad-conversion', 'the text is not valid base64', undefined, {
    help: "'%b' reads base64 leniently, and '%s' takes plain text.",
  })
}

const formats = optional(either(arg.string, arrayOf(arg.string)))
const listed = (format: string | readonly string[] | undefined): readonly string[] | undefined =>
  typeof format === 'string' ? [format] : format

export function toTimestamp(args: readonly Value[]): Timestamp {
  if (args.length === 0) return Timestamp.now()
  if (args.length === 1 && isNumeric(args[0])) return new Timestamp(nanosecondsIn(args[0]))
  const given = positional(args, ['string', 'format', 'timezone'], { format: [] })
  const [text, format, zone] = checkArguments('Timestamp.new', [arg.string, formats, optional(arg.string)], given)
  return Timestamp.parse(text, format?.length === 0 ? undefined : listed(format), zone)
}

const spanFields = {
  days: units.D,
  hours: units.H,
  minutes: units.M,
  seconds: units.S,
  milliseconds: units.L,
  microseconds: 1000n,
  nanoseconds: units.N,
}

export function toTimespan(args: readonly Value[]): Timespan {
  const [first] = args
  if (args.length === 1 && isNumeric(first)) return new Timespan(nanosecondsIn(first))
  if (typeof first === 'string' || (first instanceof Hash && first.has('string'))) {
    const [text, format] = checkArguments('Timespan.new', [arg.string, formats], positional(args, ['string', 'format']))
    return Timespan.parse(text, listed(format))
  }
  const names = Object.keys(spanFields)
  const named = args.length === 1 && first instanceof Hash ? first : undefined
  if (named) checkKeys(named, [...names, 'negative'])
  const [whole, more] = [arg.integer, optional(arg.integer)]
  const given = named ? names.map((name) => named.get(name) ?? 0) : args
  const counts = checkArguments('Timespan.new', [whole, whole, whole, whole, more, more, more], given)
  const total = Object.values(spanFields).reduce((sum, unit, at) => sum + unit * BigInt(counts[at] ?? 0), 0n)
  return new Timespan(named?.get('negative') === true ? -total : total)
}

export function toSemVer(args: readonly Value[]): Value {
  if (typeof args[0] === 'string') return SemVer.parse(checkArguments('SemVer.new', [arg.string], args)[0])
  const given = positional(args, ['major', 'minor', 'patch', 'prerelease', 'build'], { prerelease: '' })
  const [number, text] = [arg.integer, optional(arg.string)]
  const [major, minor, patch, prerelease, build] = checkArguments(
    'SemVer.new',
    [number, number, number, text, text],
    given,
  )
  return SemVer.parse(`${major}.${minor}.${patch}${prerelease ? `-${prerelease}` : ''}${build ? `+${build}` : ''}`)
}

export function toSemVerRange(args: readonly Value[]): Value {
  if (args.length === 1 && typeof args[0] === 'string') return SemVerRange.parse(args[0])
  const bound = either(ofKind<SemVer>('SemVer'), defaultArgument)
  const given = positional(args, ['min', 'max', 'exclude_max'], { max: DEFAULT })
  const [min, max, excludesMax] = checkArguments(
    'SemVerRange.new',
    [bound, optional(bound), optional(arg.boolean)],
    given,
  )
  const ends = [min instanceof SemVer && `>=${min}`, max instanceof SemVer && `<${excludesMax ? '' : '='}${max}`]
  return SemVerRange.parse(ends.filter(Boolean).join(' ') || '*')
}

export function toUri(args: readonly Value[]): Value {
  const [from] = checkArguments('URI.new', [either(arg.string, arg.hash)], args)
  if (typeof from === 'string') return from === '' ? cannotBe('URI', from) : Uri.parse(from)
  checkKeys(from, uriPartNames)
  for (const [name, part] of from) {
    if (part !== null) checkArguments(`URI.new's ${name}`, [name === 'port' ? arg.integer : arg.string], [part])
  }
  const parts: UriParts = Object.fromEntries([...from].filter(([, part]) => part !== null))
  const path = parts.scheme === 'ftp' && parts.path ? `/${parts.path}` : parts.path
  if (parts.host && path && !path.startsWith('/'))
    throw problem('bad-conversion', 'the path of a URI with a host starts with /')
  return Uri.parse(new Uri({ ...parts, path }).toString())
}
