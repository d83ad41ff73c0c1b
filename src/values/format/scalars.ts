// The formats of String.new for all but arrays and hashes.

import { isUtf8 } from 'node:buffer'
import { problem } from '../../diagnostics/diagnostic.ts'
import { Deferred } from '../deferred.ts'
import { isNumeric, toNumber, type Numeric } from '../numbers.ts'
import { doubleQuote, inspect, quote, toText } from '../print.ts'
import { Regexp } from '../regexp.ts'
import { capitalize, lowerCase, stripEnd, stripStart } from '../text.ts'
import { TimeValue } from '../time/time-value.ts'
import { ObjectValue } from '../types/object.ts'
import { Binary, DEFAULT, Float, isInteger, kindOf, RichValue, withArticle, type Value } from '../value.ts'
import { fit, type Directive } from './directive.ts'
import { rubyQuote } from './ruby-text.ts'
import { character, convert } from './sprintf.ts'

const numericLetters = 'dxXobBeEfgGaA'

export function formatScalar(value: Value, directive: Directive): string {
  const { letter } = directive
  const number = numericLetters.includes(letter) ? numberIn(value) : undefined
  if (number !== undefined) return convert(/[efga]/i.test(letter) ? new Float(toNumber(number)) : number, directive)
  if (value instanceof ObjectValue || value instanceof Deferred) return value.toString()
  if (value instanceof Binary && letter === 'p') return `Binary("${fit(value.toString(), directive)}")`
  return fit(textOf(value, letter, directive.flags.includes('#')) ?? refuseLetter(value, letter), directive)
}

export function refuseLetter(value: Value, letter: string): never {
  throw problem('bad-format', `%${letter} is not a format for ${withArticle(kindOf(value))}`)
}

function numberIn(value: Value): Numeric | undefined {
  if (value instanceof TimeValue) return new Float(value.seconds)
  return typeof value === 'boolean' ? Number(value) : isNumeric(value) ? value : undefined
}

function textOf(value: Value, letter: string, alternate: boolean): string | undefined {
  const quoted = (text: string | undefined): string | undefined =>
    alternate && text !== undefined ? rubyQuote(text) : text
  if (typeof value === 'string') return stringText(value, letter, alternate)
  if (typeof value === 'boolean') return booleanText(value, letter, alternate)
  if (value === null) {
    if (letter === 'p' || letter === 's') return quoted(letter === 'p' ? 'undef' : '')
    const words = { n: alternate ? 'null' : 'nil', u: alternate ? 'undefined' : 'undef', v: 'n/a', V: 'N/A' }
    return numericLetters.includes(letter) ? 'NaN' : words[letter as 'n']
  }
  if (value === DEFAULT) return quoted(letter === 'D' ? 'Default' : 'dsp'.includes(letter) ? 'default' : undefined)
  if (value instanceof Binary) {
    const bytes = letter === 's' && alternate && !isUtf8(value.bytes)
    return bytes ? escapedBytes(value.bytes) : quoted(binaryText(value, letter))
  }
  if (letter === 'c' && isInteger(value)) return quoted(character(value))
  if (letter === 'p') return inspect(value)
  if (letter !== 's') return undefined
  const text = value instanceof Regexp ? value.source : toText(value)
  if (!(value instanceof RichValue) || value.kind === 'Type') return quoted(text)
  return alternate && (value.kind === 'Regexp' || value.kind === 'URI') ? quote(text) : text
}

function stringText(text: string, letter: string, alternate: boolean): string | undefined {
  if (letter === 's') return text
  if (letter === 'p') return alternate ? doubleQuote(text) : quote(text)
  const changed = changes[letter]?.(text)
  return alternate && changed !== undefined ? quote(changed) : changed
}

const changes: Readonly<Record<string, (text: string) => string>> = {
  c: capitalize,
  C: (text) =>
    text
      .replace(/(?:::)+$/, '')
      .split('::')
      .map(capitalize)
      .join('::'),
  u: (text) => text.toUpperCase(),
  d: lowerCase,
  t: (text) => stripEnd(stripStart(text)),
}

function booleanText(value: boolean, letter: string, alternate: boolean): string | undefined {
  if (letter === 's' || letter === 'p') return String(value)
  if (!'tTyY'.includes(letter)) return undefined
  const word = 'tT'.includes(letter) ? String(value) : value ? 'yes' : 'no'
  return (letter < 'a' ? capitalize(word) : word).slice(0, alternate ? 1 : undefined)
}

function binaryText({ bytes }: Binary, letter: string): string | undefined {
  const base64 = bytes.toString('base64')
  if (letter === 's') {
    if (isUtf8(bytes)) return bytes.toString()
    throw problem('bad-format', 'this Binary is not UTF-8 text', undefined, { help: "'%#s' shows it with escapes." })
  }
  if (letter === 'b') return base64.replace(/.{1,60}/g, '$&\n')
  if (letter === 'u') return base64.replaceAll('+', '-').replaceAll('/', '_')
  return { B: base64, t: 'Binary', T: 'BINARY' }[letter]
}

function escapedBytes(bytes: Buffer): string {
  const hex = (code: number): string => `\\x${code.toString(16).toUpperCase().padStart(2, '0')}`
  const escaped = bytes
    .toString('latin1')
    .replace(/[ -~\x07-\r\x1b]+|[^]/g, (run) =>
      /[ -~\x07-\r\x1b]/.test(run) ? rubyQuote(run).slice(1, -1) : hex(run.charCodeAt(0)),
    )
  return `"${escaped}"`
}
