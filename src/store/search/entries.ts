// What the index holds of one node. It is kept beside the node, so that the next version writes only what differs.
import { createHash } from 'node:crypto'
import { deflateRawSync, inflateRawSync } from 'node:zlib'
import { flattenNode, type Field, type FieldLimits } from '../../inventory/query/fields.ts'
import type { Hash } from '../../values/hash.ts'
import { sliceText } from '../../values/text.ts'
import type { Row } from '../lists.ts'
import type { View } from './tables.ts'

/** The values of each field, by the field's number. A field that is found only by its name has the empty value. */
export type Entries = Map<number, string[]>

/** A node chooses its facts, and must not be able to fill the index. */
export const indexLimits: FieldLimits = { ofOneFact: 10_000, inAll: 50_000 }

const indexedCharacters = 100
const numberBits = 2 ** 51

export function numberOf(text: string): number {
  return Number(createHash('sha256').update(text).digest().readBigUInt64BE() >> 13n)
}

/** A fleet has mostly the same fields, and hashing them anew would be most of the cost of indexing a node. */
const knownNumbers = new Map<string, number>()

/**
 * A hash, so that servers agree on it without a lock. Its top bits keep the views apart, and what a node reports
 * from what it is given: no fact can be made to collide with `role`.
 */
function fieldNumber(view: View, { name, keys, values, parentKeys, isReported }: Field): number {
  const identity = `${values.length > 0 ? keys.length : 0}\0${name}\0${parentKeys.join('\0')}\0${parentKeys.length}`
  let number = knownNumbers.get(identity)
  if (number === undefined) {
    if (knownNumbers.size >= 10_000) knownNumbers.clear()
    knownNumbers.set(identity, (number = numberOf(identity)))
  }
  return number + numberBits * ((view === 'converged' ? 2 : 0) + Number(isReported))
}

/** Says where a node has more than the index holds. It has no key, so no query finds it. */
const cutsField = (values: readonly string[]): Field => ({
  name: 'cuts',
  keys: [],
  values,
  parentKeys: [],
  isReported: true,
})

export const cutsNumber = (view: View): number => fieldNumber(view, cutsField([]))

export function entriesOf(view: View, node: Hash): { entries: Entries; fields: Map<number, Field> } {
  const entries: Entries = new Map()
  const fields = new Map<number, Field>()
  const { fields: found, cuts } = flattenNode(node, indexLimits)
  for (const field of cuts.length > 0 ? [...found, cutsField(cuts)] : found) {
    const number = fieldNumber(view, field)
    if (!entries.has(number)) entries.set(number, [])
    const values = entries.get(number)!
    for (const value of field.values.length > 0 ? field.values : ['']) values.push(value)
    fields.set(number, field)
  }
  for (const [number, values] of entries) if (values.length > 1) entries.set(number, [...new Set(values)])
  return { entries, fields }
}

export function keyRows(view: View, number: number, { name, keys, values, parentKeys }: Field): Row[] {
  return [
    ...(values.length > 0 ? keys.map((key) => [view, key, 'values', number, '']) : []),
    ...parentKeys.map((key) => [view, key, 'name', number, name]),
  ]
}

/** As much of a value as the index orders by. */
export function startOf(value: string): string {
  return value.length <= indexedCharacters
    ? value
    : sliceText(value.slice(0, 2 * indexedCharacters), 0, indexedCharacters)
}

/** The value, or for a long one its start and a hash of the whole. */
export function standIn(value: string): string {
  const start = startOf(value)
  return start === value ? value : start + createHash('sha256').update(value).digest('base64').slice(0, 22)
}

/** A copy, since zlib's own result keeps 16 KB alive, however short it is. */
export const pack = (text: string): Buffer => Buffer.from(deflateRawSync(text, { level: 1 }))
export const unpack = (bytes: Uint8Array): string => inflateRawSync(bytes).toString()

export const packEntries = (entries: Entries): Buffer => pack(JSON.stringify([...entries]))
export const unpackEntries = (bytes: Uint8Array): Entries => new Map(JSON.parse(unpack(bytes)) as [number, string[]][])
