import { problem } from '../diagnostics/diagnostic.ts'
import { construct } from './construct.ts'
import { Deferred } from './deferred.ts'
import { Hash } from './hash.ts'
import { floatText, toText } from './print.ts'
import { Regexp } from './regexp.ts'
import { Timespan } from './time/timespan.ts'
import { ObjectValue } from './types/object.ts'
import { fromPcore, toPcore } from './types/pcore.ts'
import { coreType } from './types/registry.ts'
import { Type } from './types/type.ts'
import { Binary, DEFAULT, Float, isArray, RichValue, Sensitive, type Value } from './value.ts'

/** JSON in Puppet's rich-data form, which `fromRichData` turns back into the same value. */
export function toRichJson(value: Value): string {
  return write(value, true)
}

/** Plain JSON. A key that is not a string, and a value that JSON lacks, become their text. */
export function toJson(value: Value): string {
  return write(value, false)
}

const needsEscapes = /[\0-\x1f"\\\ud800-\udfff]/

/** The same as `JSON.stringify`, whose every call costs as much as a few hundred characters. */
export const quoted = (text: string): string => (needsEscapes.test(text) ? JSON.stringify(text) : `"${text}"`)

function write(value: Value, rich: boolean): string {
  if (typeof value === 'string') return quoted(value)
  if (typeof value !== 'object' || value === null) return String(value)
  if (isArray(value)) {
    let text = ''
    for (const element of value) text += text ? `,${write(element, rich)}` : write(element, rich)
    return `[${text}]`
  }
  if (value instanceof Float) {
    if (!Number.isFinite(value.value)) throw problem('bad-json-value', `JSON cannot hold ${value.value}`)
    return floatText(value.value)
  }
  if (value instanceof Type && rich) return toJson(toPcore(value))
  if (value instanceof RichValue) return rich ? writeEntries(tagged(value), true) : JSON.stringify(value.toString())
  if (rich) {
    for (const key of value.keys()) {
      if (typeof key !== 'string' || key === '__ptype') return writeEntries(tag('Hash', [...value].flat(1)), true)
    }
  }
  return writeEntries(value, rich)
}

function writeEntries(hash: Hash, rich: boolean): string {
  let text = ''
  for (const [key, value] of hash) text += `${text && ','}${quoted(toText(key))}:${write(value, rich)}`
  return `{${text}}`
}

function tag(type: string, value?: Value): Hash {
  return Hash.of({ __ptype: type, __pvalue: value })
}

function tagged(value: RichValue): Hash {
  if (value === DEFAULT) return tag('Default')
  if (value instanceof Sensitive) return tag('Sensitive', value.value)
  if (value instanceof Regexp) return tag('Regexp', value.source)
  if (value instanceof Timespan) return tag('Timespan', value.exactText())
  if (value instanceof Deferred || value instanceof ObjectValue)
    return new Hash([...tag(value.kind), ...value.attributes()])
  return tag(value.kind, value.toString())
}

/** Turns the tagged hashes of parsed rich data into the values that they stand for. */
export function fromRichData(data: Value, parseType?: (text: string) => Type): Value {
  const typeNamed = (text: string): Type => {
    const type = coreType(text) ?? parseType?.(text)
    if (!type) throw problem('bad-rich-data', `the type ${text} is not known here`)
    return type
  }
  const read = (value: Value): Value => {
    if (isArray(value)) return value.map(read)
    if (!(value instanceof Hash)) return value
    const hash = new Hash()
    for (const [key, element] of value) hash.set(key, read(element))
    const name = hash.get('__ptype')
    if (typeof name !== 'string') return hash
    hash.delete('__ptype')
    const content = hash.get('__pvalue')
    if (name.startsWith('Pcore::')) return fromPcore(name.slice('Pcore::'.length), hash)
    if (name === 'Default') return DEFAULT
    if (name === 'Sensitive') return new Sensitive(content ?? null)
    if (name === 'Hash' && isArray(content)) {
      return new Hash(content.flatMap((key, at) => (at % 2 === 0 ? [[key, content[at + 1] ?? null] as const] : [])))
    }
    if (name === 'Type' && typeof content === 'string') return typeNamed(content)
    if (name === 'Regexp' && typeof content === 'string') return new Regexp(content)
    if (name === 'Binary' && typeof content === 'string') return new Binary(Buffer.from(content, 'base64'))
    return construct(typeNamed(name), [content ?? hash])
  }
  return read(data)
}
