import { probedCalls, someDeferred } from '../catalog/probed.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import { Deferred } from '../values/deferred.ts'
import { Hash } from '../values/hash.ts'
import { toText } from '../values/print.ts'
import { isArray, isTruthy, Sensitive, type Value } from '../values/value.ts'
import { holdsSensitive } from './secrets.ts'

export type CallFunction = (name: string, args: readonly Value[]) => Value

export interface Resolver {
  readonly callFunction?: CallFunction | undefined
  /** Throws where nobody has published the key. Absent before the run. */
  readonly probed?: ((key: string) => Value) | undefined
}

const isAnyCall = (): boolean => true

export function holdsDeferred(value: Value): boolean {
  return someDeferred(value, isAnyCall)
}

function call(name: string, args: readonly Value[], { callFunction, probed }: Resolver): Value {
  if (name === probedCalls.read && probed) return probed(toText(args[0] ?? null))
  if (name === probedCalls.not) return !isTruthy(args[0] ?? null)
  if (name === probedCalls.text) return args.map((part) => toText(part)).join('')
  if (!callFunction) throw problem('deferred-unavailable', `there is no environment in which to call '${name}'`)
  // `Deferred('$facts', ['os'])` digs into a variable of the node.
  if (name.startsWith('$')) return callFunction('dig', [callFunction('getvar', [name.slice(1)]), ...args])
  return callFunction(name, args)
}

function resolveWithin(value: Value, resolver: Resolver): Value {
  if (!holdsDeferred(value)) return value
  const resolve = (part: Value): Value => resolveWithin(part, resolver)
  if (value instanceof Deferred) return call(value.name, value.args.map(resolve), resolver)
  if (isArray(value)) return value.map(resolve)
  if (value instanceof Hash) return new Hash([...value].map(([key, element]) => [resolve(key), resolve(element)]))
  const secret = resolve((value as Sensitive).value)
  return secret === null || secret instanceof Sensitive ? secret : new Sensitive(secret)
}

/** Makes every deferred call in a value. The result of a call that was given a secret is a secret too. */
export function resolveDeferred(value: Value, resolver: Resolver): Value {
  const resolved = resolveWithin(value, resolver)
  const tainted = value instanceof Deferred && typeof resolved === 'string' && holdsSensitive(value)
  return tainted ? new Sensitive(resolved) : resolved
}
