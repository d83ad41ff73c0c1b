import { capitalizeName } from '../../catalog/catalog.ts'
import { problem } from '../../diagnostics/diagnostic.ts'
import { scanf } from '../../values/format/scanf.ts'
import { sprintf } from '../../values/format/sprintf.ts'
import { Hash } from '../../values/hash.ts'
import { elementsOf, ValueIterator } from '../../values/iterator.ts'
import { isNumeric } from '../../values/numbers.ts'
import { checkArguments } from '../../values/signature.ts'
import { capitalize, lowerCase, sliceText, stripEnd, stripStart } from '../../values/text.ts'
import { TimeValue } from '../../values/time/time-value.ts'
import { Timespan } from '../../values/time/timespan.ts'
import { Timestamp } from '../../values/time/timestamp.ts'
import { ClassType, ResourceType } from '../../values/types/catalog-entries.ts'
import { flatten, isArray, kindOf, RichValue, type Value } from '../../values/value.ts'
import type { FunctionFamily, PuppetFunction } from './function.ts'
import { allowsBlock, arg, arrayOf, either, ofKind, optional, rest, takes } from './signature.ts'

const element = either(arg.string, arg.numeric, arg.undef)
const textOrList = either(arg.string, arg.numeric, arg.array, ofKind<ValueIterator>('Iterator'))

/** A function of a string, or of each string in a flat list. Numbers, and `undef` in a list, pass unchanged. */
function onStrings(change: (text: string) => string): PuppetFunction {
  const apply = (value: Value): Value => (typeof value === 'string' ? change(value) : value)
  return takes([textOrList], ([given], { name }) => {
    const value = given instanceof ValueIterator ? elementsOf(given.sequence) : given
    return isArray(value) ? checkArguments(name, [arrayOf(element)], [value])[0].map(apply) : apply(value)
  })
}

/** A function of every string in arrays and hashes to any depth, keys included. */
function onNestedStrings(change: (text: string) => string): PuppetFunction {
  return takes([arg.any], ([root], { name }) => {
    const apply = (value: Value): Value => {
      if (typeof value === 'string') return change(value)
      if (isNumeric(value)) return value
      if (isArray(value)) return value.map(apply)
      if (value instanceof Hash) return new Hash(Array.from(value, ([key, element]) => [apply(key), apply(element)]))
      throw problem(
        'wrong-argument',
        `${name} expects Strings and numbers, or Arrays and Hashes of them, got ${kindOf(value)}`,
      )
    }
    return apply(root)
  })
}

function shellWord(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word
  if (/[!"`$\\]/.test(word) && !word.includes("'")) return `'${word}'`
  return `"${word.replace(/[!"`$\\]/g, '\\$&')}"`
}

const textKinds = new Set(['Regexp', 'Binary', 'SemVer', 'SemVerRange', 'Timestamp', 'Timespan'])

/** What Puppet's older functions see of an argument: some rich values as text, and a bare `undef` as ''. */
export function legacyArgument(value: Value): Value {
  const convert = (inner: Value): Value => {
    if (isArray(inner)) return inner.map(convert)
    if (inner instanceof Hash) return new Hash(Array.from(inner, ([key, element]) => [convert(key), convert(element)]))
    if (inner instanceof ResourceType && inner.title !== undefined) return `${inner.name}[${inner.title}]`
    if (inner instanceof ClassType && inner.className) return `Class[${capitalizeName(inner.className)}]`
    return inner instanceof RichValue && textKinds.has(inner.kind) ? inner.toString() : inner
  }
  return convert(value ?? '')
}

const strftime: PuppetFunction = (args, call) => {
  const { string } = arg
  const [time] = args
  if (time instanceof Timespan) return time.format(checkArguments(call.name, [arg.any, string], args)[1])
  const given = time instanceof TimeValue ? args : typeof time === 'string' ? [Timestamp.now(), ...args] : args
  const [moment, format, zone] = checkArguments(
    call.name,
    [ofKind<Timestamp>('Timestamp'), string, optional(string)],
    given,
  )
  return moment.format(format, zone)
}

export const stringFunctions: FunctionFamily = {
  upcase: onNestedStrings((text) => text.toUpperCase()),
  downcase: onNestedStrings(lowerCase),
  capitalize: onStrings(capitalize),
  camelcase: onStrings((text) => text.split('_').map(capitalize).join('')),
  strip: onStrings((text) => stripEnd(stripStart(text))),
  lstrip: onStrings(stripStart),
  rstrip: onStrings(stripEnd),
  chomp: onStrings((text) => text.replace(/\r?\n$|\r$/, '')),
  chop: onStrings((text) => sliceText(text, 0, text.endsWith('\r\n') ? -2 : -1)),
  strftime,

  sprintf: takes([either(arg.string, arg.undef), rest(arg.any)], ([format, ...values]) =>
    sprintf(format ?? '', values.map(legacyArgument)),
  ),

  scanf: takes(
    [arg.string, arg.string],
    ([text, format], { block }) => {
      const values = scanf(text, format)
      return block ? block.call([values]) : values
    },
    allowsBlock(1),
  ),

  shellquote: takes([rest(arg.any)], (args, { name }) => {
    const words = flatten(args.map(legacyArgument))
    return checkArguments(name, [rest(arg.string)], words)
      .map(shellWord)
      .join(' ')
  }),
}
