import assert from 'node:assert/strict'
import { test } from 'node:test'
import fc from 'fast-check'
import { duplicateKeyFaults, placeOf } from '../../src/data/data-file.ts'
import { parseJson } from '../../src/data/json.ts'
import { Problem } from '../../src/diagnostics/diagnostic.ts'
import { formatPlace } from '../../src/diagnostics/source.ts'
import { toJson } from '../../src/values/json.ts'
import { inspect } from '../../src/values/print.ts'
import { anyData, faultOf, source } from './support.ts'

const read = (text) => parseJson(source(text))

for (const [name, text, want] of [
  ['floats stay floats', '[1.0, 1e3, 1, -0]', '[1.0, 1000.0, 1, 0]'],
  ['large integers are exact', '[9007199254740993, -9223372036854775808]', '[9007199254740993, -9223372036854775808]'],
  ['numeric keys keep their order', '{"9": 1, "a": 2, "1": 3}', "{'9' => 1, 'a' => 2, '1' => 3}"],
  ['escapes', String.raw`"\u00e9\/\ud83d\ude00\q"`, "'é/😀q'"],
  ['comments', '/* a */ [1, // b\n 2]', '[1, 2]'],
  ['a byte-order mark and CRLF', '\uFEFF{\r\n"a": null\r\n}\r\n', "{'a' => undef}"],
]) {
  test(`JSON: ${name}`, () => assert.equal(inspect(read(text).value), want))
}

for (const [name, text, want] of [
  ['nothing', '', 'json-syntax f:1'],
  ['a trailing comma', '{\n"a": 1,\n}', 'json-syntax f:3'],
  ['a line break in a string', '[\n"a\nb"]', 'json-syntax f:2'],
  ['a leading zero', '[01]', 'json-syntax f:1'],
  ['a second value', '{}\n{}', 'json-syntax f:2'],
  ['endless nesting', '['.repeat(100_000), 'data-too-deep f:1'],
]) {
  test(`JSON refuses ${name}`, () =>
    assert.equal(
      faultOf(() => read(text)),
      want,
    ))
}

test('JSON knows the line of each key and element', () => {
  const file = read('{\n"a": [\n1,\n{"b":\n2}]}')
  const places = [['a'], ['a', 0], ['a', 1, 'b'], ['a', 7]].map((path) => formatPlace(placeOf(file, ...path)))
  assert.deepEqual(places, ['f:2', 'f:3', 'f:4', 'f:2'])
})

test('JSON keeps the last of a repeated key, and names both lines', () => {
  const file = read('{"a": 1,\n"b": 2,\n"a": 3}')
  const [fault] = duplicateKeyFaults(file, 'error')
  assert.equal(file.value.get('a'), 3)
  assert.deepEqual([fault.at, fault.notes[0].at].map(formatPlace), ['f:3', 'f:1'])
})

test('JSON reads back whatever is written', () => {
  const roundTrip = (value) => assert.equal(inspect(read(toJson(value)).value), inspect(value))
  fc.assert(fc.property(anyData, roundTrip), { seed: 1, numRuns: 500 })
})

test('damaged JSON is read as JSON.parse reads it, or is a Problem', () => {
  const damage = (json, at, inserted) => {
    const text = json.slice(0, at % json.length) + inserted + json.slice((at % json.length) + 1)
    try {
      read(text)
    } catch (thrown) {
      assert.ok(thrown instanceof Problem)
      assert.throws(() => JSON.parse(text))
    }
  }
  fc.assert(fc.property(fc.json(), fc.nat(), fc.constantFrom(...'",:]}\\ 0e-', ''), damage), { seed: 1, numRuns: 1000 })
})
