import assert from 'node:assert/strict'
import fc from 'fast-check'
import { Problem } from '../../src/diagnostics/diagnostic.ts'
import { formatPlace, Source } from '../../src/diagnostics/source.ts'
import { Hash } from '../../src/values/hash.ts'
import { Float, integer } from '../../src/values/value.ts'

export const source = (text) => new Source('f', text)

/** `code place...` of the Problem that `work` throws. */
export function faultOf(work) {
  try {
    work()
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown
    const [{ code, at, notes = [] }] = thrown.diagnostics
    return [code, ...[at, ...notes.map((note) => note.at)].filter(Boolean).map(formatPlace)].join(' ')
  }
  assert.fail('nothing was thrown')
}

const awkward = [...'ab01 \n\t\r:#-,.\'"\\[]{}&*!|>%?~é😀\u0085', 'no', '0x', '<<', '---', '2020-01-01']
const text = fc.array(fc.constantFrom(...awkward), { maxLength: 5 }).map((parts) => parts.join(''))

/** Any value that JSON can hold. */
export const anyData = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    text,
    fc.constantFrom(null, true, false),
    fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }).map(integer),
    fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => new Float(value)),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.array(fc.tuple(text, tie('value')), { maxLength: 3 }).map((entries) => new Hash(entries)),
  ),
})).value
