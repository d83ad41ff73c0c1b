// A node's facts as other nodes' compiles and operators may have them.
import { redacted } from '../diagnostics/wording.ts'
import { Hash } from '../values/hash.ts'
import { Float, isArray, type Value } from '../values/value.ts'

/** Well within what JSON's reader takes, however an answer wraps the node. */
const deepestFact = 100

/** Without what is marked as secret, and without anything that could fail whoever reads it. */
export function sharedFacts(value: Value, depth = 0): Value {
  if (value instanceof Float) return Number.isFinite(value.value) ? value : null
  if (isArray(value)) return depth === deepestFact ? null : value.map((element) => sharedFacts(element, depth + 1))
  if (!(value instanceof Hash)) return value
  if (value.get('__ptype') === 'Sensitive') return redacted
  if (depth === deepestFact) return null
  const copy = new Hash()
  for (const [key, element] of value) copy.set(key, sharedFacts(element, depth + 1))
  return copy
}
