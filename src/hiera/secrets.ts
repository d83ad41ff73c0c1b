import { Hash } from '../values/hash.ts'
import { typeOf } from '../values/types/infer.ts'
import { describeMismatch } from '../values/types/mismatch.ts'
import type { Type } from '../values/types/type.ts'
import { isArray, Sensitive, type Value } from '../values/value.ts'

/** The values of one compile that hold decrypted text. To Puppet code they are ordinary values. */
export class Secrets {
  private readonly values = new Set<Value>()

  add<T extends Value>(value: T): T {
    if (value !== '' && value !== null) this.values.add(value)
    return value
  }

  has(value: Value): boolean {
    return this.values.has(value)
  }

  within(value: Value): boolean {
    if (this.values.size === 0) return false
    if (this.values.has(value)) return true
    if (isArray(value)) return value.some((element) => this.within(element))
    return value instanceof Hash && [...value].some((entry) => this.within(entry))
  }

  /** The same value, with each secret in it made Sensitive. */
  hide(value: Value): Value {
    if (!this.within(value)) return value
    if (this.values.has(value)) return new Sensitive(value)
    if (isArray(value)) return value.map((element) => this.hide(element))
    return new Hash([...(value as Hash)].map(([key, element]) => [this.hide(key), this.hide(element)]))
  }
}

/** Why a value that was looked up is not of a type, without a word of it where it is secret. */
export function describeSafely(type: Type, found: { readonly value: Value; readonly secret?: boolean }): string {
  if (!found.secret) return describeMismatch(type, found.value)
  return `expects ${type.toString()}, got an encrypted ${typeOf(found.value).name} that does not match`
}
