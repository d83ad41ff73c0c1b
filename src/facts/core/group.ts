import { Hash } from '../../values/hash.ts'
import { Float, type Value } from '../../values/value.ts'
import type { Machine } from '../machine.ts'

/** A fact as plain data. What is undefined is left out, and so is an object that is left with nothing. */
export type Data = undefined | boolean | string | number | Float | Hash | readonly Data[] | Fields
export interface Fields {
  readonly [name: string]: Data
}

/** Facts that come from one reading of the machine. */
export interface FactGroup {
  readonly names: readonly string[]
  /** Matches the names of its legacy facts, some of which depend on what the machine has. */
  readonly legacy?: RegExp
  read(machine: Machine): Fields
}

export function toValue(data: Data): Value | undefined {
  if (typeof data !== 'object' || data instanceof Float || data instanceof Hash) return data
  if (Array.isArray(data)) return data.map((element: Data) => toValue(element) ?? null)
  const fields = Object.entries(data).sort(([a], [b]) => (a < b ? -1 : 1))
  const hash = new Hash()
  for (const [name, field] of fields) {
    const value = toValue(field)
    if (value !== undefined) hash.set(name, value)
  }
  return hash.size > 0 ? hash : undefined
}

/** `16.00 GiB`. */
export function byteSize(bytes: number): string {
  if (bytes < 1024) return `${bytes} bytes`
  const units = ['KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB']
  let [size, unit] = [bytes / 1024, 0]
  for (; Number(size.toFixed(2)) >= 1024 && unit < units.length - 1; unit++) size /= 1024
  return `${size.toFixed(2)} ${units[unit]}`
}

/** Each amount twice, for people and as `NAME_bytes`. */
export function amounts(bytes: Readonly<Record<string, number>>): Fields {
  return Object.fromEntries(
    Object.entries(bytes).flatMap(([name, size]) => [
      [name, byteSize(size)],
      [`${name}_bytes`, size],
    ]),
  )
}

export function capacity(used: number, total: number): string {
  if (used === total) return '100%'
  return used > 0 ? `${((100 * used) / total).toFixed(2)}%` : '0%'
}
