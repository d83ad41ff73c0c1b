// A probed value is a `Deferred` call of `probed`, or any `Deferred` that has one among its arguments. So it travels
// in a catalog as other deferred calls do, and differs only in when it is resolved.
import { problem, type Problem } from '../diagnostics/diagnostic.ts'
import type { Place } from '../diagnostics/source.ts'
import { Deferred } from '../values/deferred.ts'
import { Hash, LazyHash } from '../values/hash.ts'
import { isArray, Sensitive, type Value } from '../values/value.ts'

/** The calls that the run answers itself. */
export const probedCalls = { read: 'probed', text: 'probed::text', not: 'probed::not' } as const

/** Whether any deferred call in a value, at any depth, passes a test. */
export function someDeferred(value: Value, test: (call: Deferred) => boolean): boolean {
  if (typeof value !== 'object' || value === null) return false
  if (value instanceof Deferred) return test(value) || someDeferred(value.args, test)
  if (isArray(value)) {
    for (const element of value) if (someDeferred(element, test)) return true
    return false
  }
  if (value instanceof Sensitive) return someDeferred(value.value, test)
  // The facts hold none, and looking would compute them all.
  if (!(value instanceof Hash) || value instanceof LazyHash) return false
  for (const key of value.keys()) if (someDeferred(key, test)) return true
  for (const element of value.values()) if (someDeferred(element, test)) return true
  return false
}

const isProbedCall = ({ name }: Deferred): boolean => name === probedCalls.read

export function holdsProbed(value: Value): boolean {
  return someDeferred(value, isProbedCall)
}

/** The keys that a value reads, as they were written. */
export function probedKeys(value: Value): string[] {
  const keys: string[] = []
  someDeferred(value, ({ name, args: [key] }) => {
    if (name === probedCalls.read && typeof key === 'string') keys.push(key)
    return false
  })
  return keys
}

/** Interpolation that has to wait for a probe. */
export function probedText(parts: readonly Value[]): Deferred {
  return new Deferred(probedCalls.text, parts)
}

export function probedNot(value: Value): Deferred {
  return new Deferred(probedCalls.not, [value])
}

export function probedTooEarly(at?: Place): Problem {
  return problem('probed-too-early', 'A probed value is not known until the run, so it cannot be used here', at, {
    help: 'Interpolate it, pass it to a core function without a block, or give it to an attribute such as apply_if.',
  })
}

/** The parts of `context.name."a.b".0`, quoted as in `lookup`. Unquoted digits are an index. */
export function splitProbedKey(key: string): (string | number)[] {
  const segment = /\s*(?:"([^"]*)"|'([^']*)'|([^."']+?))\s*(\.(?!$)|$)/y
  const parts: (string | number)[] = []
  for (let match = segment.exec(key); match; match = segment.exec(key)) {
    const [, double, single, bare, dot] = match
    parts.push(
      bare !== undefined && parts.length >= 2 && /^\d+$/.test(bare) ? Number(bare) : (double ?? single ?? bare!),
    )
    if (!dot && parts.length >= 2) return parts
  }
  throw problem('bad-probed-key', `'${key}' is not the key of a probed value`, undefined, {
    help: "Write the context and the name, as in 'dns.nameserver', and quote a part that holds a dot.",
  })
}
