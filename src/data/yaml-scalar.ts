import { Float, integer, RichValue, type Value } from '../values/value.ts'
import { maxDigits } from './data-file.ts'

/** `:name`, which Ruby's YAML reads as a symbol. Puppet has no such type. */
export class YamlSymbol extends RichValue {
  readonly kind = 'Symbol'

  constructor(readonly name: string) {
    super()
  }

  identity(): string {
    return this.name
  }

  toString(): string {
    return `:${this.name}`
  }
}

const words = new Map<string, Value>([
  ['', null],
  ['~', null],
  ['null', null],
  ['yes', true],
  ['true', true],
  ['on', true],
  ['no', false],
  ['false', false],
  ['off', false],
])
const smallInteger = /^[1-9]\d{0,14}$/
const noNumber = /[ /%]|\.\d*\./
const integerPattern = /^[-+]?(?:0b[01_,]+|0[0-7_,]+|0|[1-9](?:[,_]?\d)*|0x[\da-fA-F_,]+)$/
const floatPattern = /^[-+]?(?:\d[\d_,]*)?\.\d*(?:[eE][-+]\d+)?$/
const sexagesimalPattern = /^[-+]?\d[\d_]*(?::[0-5]?\d){1,2}(\.[\d_]*)?$/
const datePattern = /^(\d{4})-(1[012]|0?\d)-([12]\d|3[01]|0?\d)$/
const timePattern = /^-?\d{4}-\d\d?-\d\d?(?:[Tt]|\s+)\d\d?:\d\d:\d\d(?:\.\d*)?(?:\s*(?:Z|[-+]\d\d?:?(?:\d\d)?))?$/

/** Whether Ruby takes this unquoted text for a date or a time. */
export function looksLikeDate(text: string): boolean {
  return (
    text.length >= 8 &&
    text.charCodeAt(0) <= 0x39 &&
    text.includes('-', 4) &&
    (datePattern.test(text) || timePattern.test(text))
  )
}

/** Whether unquoted text is made of the characters of an integer, and has too many to be read as one. */
export function isOverlongNumber(text: string): boolean {
  return text.length > maxDigits && /^[-+]?(?:0x[\da-fA-F_,]*|0b[01_,]*|\d[\d_,]*)$/.test(text)
}

/** What Ruby makes of an unquoted scalar that is no date: YAML 1.1, with habits of its own. */
export function plainScalar(text: string): Value {
  const first = text.charCodeAt(0)
  if (!(first <= 0x3a)) {
    const word = text.length > 5 ? undefined : words.get(text.toLowerCase())
    return word === undefined ? text : word
  }
  if (first === 0x3a) return text.length > 1 ? new YamlSymbol(text.slice(1).replace(/^(["'])(.*)\1.*/, '$2')) : text
  // Most numbers, and most text that only starts like one, are settled without compiling the patterns for the rest.
  if (smallInteger.test(text)) return Number(text)
  if (noNumber.test(text)) return text
  if (text.length <= maxDigits && integerPattern.test(text)) return integerOf(text) ?? text
  if (floatPattern.test(text)) {
    const value = Number(text.replace(/[,_]/g, ''))
    return Number.isNaN(value) ? text : new Float(value)
  }
  if (/^[-+]?\.inf$/i.test(text)) return new Float(text.startsWith('-') ? -Infinity : Infinity)
  if (/^\.nan$/i.test(text)) return new Float(NaN)
  const sexagesimal = sexagesimalPattern.exec(text)
  if (!sexagesimal) return text
  // The first part always counts as hours, and a sign belongs to that part alone.
  const parts = text.split(':').map((part) => parseFloat(part.replace(/_(?=\d)/g, '')))
  const seconds = parts.reduce((sum, part, index) => sum + part * 60 ** (2 - index), 0)
  return sexagesimal[1] === undefined && Number.isSafeInteger(seconds) ? seconds : new Float(seconds)
}

function integerOf(text: string): Value | undefined {
  const digits = text.replace(/^[-+]|[,_]/g, '').replace(/^0(?=\d)/, '0o')
  if (digits === '0x' || digits === '0b') return undefined
  return integer(text.startsWith('-') ? -BigInt(digits) : BigInt(digits))
}
