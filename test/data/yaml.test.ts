import assert from 'node:assert/strict'
import { test } from 'node:test'
import fc from 'fast-check'
import { placeOf } from '../../src/data/data-file.ts'
import { readCommonYaml } from '../../src/data/yaml-common.ts'
import { readAnyYaml } from '../../src/data/yaml-general.ts'
import { toYaml } from '../../src/data/yaml-writer.ts'
import { composeYaml, parseYaml } from '../../src/data/yaml.ts'
import { Problem } from '../../src/diagnostics/diagnostic.ts'
import { formatPlace } from '../../src/diagnostics/source.ts'
import { Hash } from '../../src/values/hash.ts'
import { inspect } from '../../src/values/print.ts'
import { anyData, faultOf, source } from './support.ts'

const read = (text, options) => parseYaml(source(text), options)

for (const [name, text, want] of [
  ['booleans in any case', '[yEs, oFf, y, n, "no"]', "[true, false, 'y', 'n', 'no']"],
  ['octal, hexadecimal and binary', '[0750, 09, 0o7, 0xfF, -0b11]', "[488, '09', '0o7', 255, -3]"],
  ['separators in numbers', '- 25,587\n- 1_0\n- 1__0', "[25587, 10, '1__0']"],
  ['base 60', '- 2:30\n- 1:00:05\n- 2:60', "[9000, 3605, '2:60']"],
  ['floats', '[2., .5, 1e3, 1.0e+3, 1.2.3]', "[2.0, 0.5, '1e3', 1000.0, '1.2.3']"],
  ['64-bit integers', '9223372036854775807', '9223372036854775807'],
  ['symbols, as their names', ':a: :b', "{'a' => 'b'}"],
  ['tags', '[!!str 1, !!float 1, !x "2", !!binary aGk=]', "['1', 1.0, 2, 'hi']"],
  [
    'a merge key over the keys above it',
    'a: &a {x: 1}\nb:\n  x: 2\n  <<: *a',
    "{'a' => {'x' => 1}, 'b' => {'x' => 1}}",
  ],
  ['the first of several merged hashes', '<<: [{x: 1}, {x: 2}]', "{'x' => 1}"],
  ['quoted text that is not indented', 'a:\n  b: "one\ntwo"', "{'a' => {'b' => 'one two'}}"],
  ['brackets that are not indented', 'a:\n  b: [!!str 1,\n2]', "{'a' => {'b' => ['1', 2]}}"],
  ['a block that the file ends in', 'a: |\n  x', "{'a' => 'x'}"],
  ['the first document alone', 'a: 1\n---\n]]', "{'a' => 1}"],
  ['a byte-order mark and CRLF', '\uFEFFa: é\r\nb: |\r\n  x\r\n', `{'a' => 'é', 'b' => "x\\n"}`],
  ['carriage returns alone', '# note\ra: 1\rb: 2\r', "{'a' => 1, 'b' => 2}"],
  ['a file of comments', '---\n# nothing\n', 'undef'],
]) {
  test(`YAML reads ${name}`, () => assert.equal(inspect(read(text).value), want))
}

const laughs = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n')
const tower = Array.from({ length: 300 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}]`).join('\n')

for (const [name, text, want] of [
  ['a date', 'a: 1\nb: 2030-01-02', 'yaml-date f:2'],
  ['a bare interpolation', 'a: 1\nb: %{x}', 'yaml-syntax f:2'],
  ['an unknown escape', 'a: "\\d"', 'yaml-syntax f:1'],
  ['a tab as indentation', 'a:\n\tb: 1', 'yaml-syntax f:2'],
  ['a stray bracket', 'a: 1\nb: [2]]\nc: 3', 'yaml-syntax f:2'],
  ['keys indented less than the first', '  a: 1\nb: 2', 'yaml-syntax f:2'],
  ['a leading colon in brackets', 'a: [::1]', 'yaml-syntax f:1'],
  ['a control character', 'a: 1\nb: \x01', 'yaml-syntax f:2'],
  ['a Ruby object', 'a: !ruby/object:File {}', 'yaml-ruby-object f:1'],
  ['an unknown alias', 'a: *b', 'yaml-unknown-alias f:1'],
  ['an alias inside its anchor', 'a: &a\n  - *a', 'yaml-recursive-alias f:2'],
  ['aliases that multiply', `a0: &a0 x\n${laughs}`, 'yaml-alias-limit f:19'],
  ['nesting through aliases', `a0: &a0 x\n${tower}`, 'data-too-deep f:201'],
  ['endless brackets', '['.repeat(100_000), 'data-too-deep f:1'],
  ['endless dashes', '- '.repeat(100_000), 'data-too-deep f:1'],
]) {
  test(`YAML refuses ${name}`, () =>
    assert.equal(
      faultOf(() => read(text)),
      want,
    ))
}

test('dates can be read as text', () => assert.equal(read('2030-01-02', { dates: 'text' }).value, '2030-01-02'))

test('YAML knows the line of each key and element, through merge keys too', () => {
  const file = read('a: &a\n  x:\n    - 1\n    - 2\nb:\n  <<: *a\n  y: 3')
  const places = [['a', 'x', 1], ['b'], ['b', 'x'], ['b', 'y']].map((path) => formatPlace(placeOf(file, ...path)))
  assert.deepEqual(places, ['f:4', 'f:5', 'f:2', 'f:7'])
})

test('a repeated key is recorded, and one that overrides a merged key is not', () => {
  const { value, duplicates } = read('a: 1\n<<: {b: 1}\nb: 2\n"a": 3')
  assert.equal(value.get('a'), 3)
  assert.deepEqual(
    duplicates.map(({ key, first, second }) => [key, formatPlace(first), formatPlace(second)]),
    [['a', 'f:1', 'f:4']],
  )
})

test('YAML is written as Ruby lays it out', () => {
  const value = Hash.of({ list: [1, Hash.of({ a: null, b: [] })], port: '80,443', text: 'one\ntwo\n', path: '/a' })
  assert.equal(toYaml(value), `---\nlist:\n- 1\n- a:\n  b: []\nport: '80,443'\ntext: |\n  one\n  two\npath: "/a"\n`)
})

test('YAML reads back whatever is written', () => {
  const roundTrip = (value) => assert.equal(inspect(read(toYaml(value)).value), inspect(value))
  fc.assert(fc.property(anyData, roundTrip), { seed: 1, numRuns: 1000 })
})

test('the quick reader agrees with the library on every text that it accepts', () => {
  const sample = `---\n# c\nk::a: 'it''s' # d\nl: &l\n- a b\n- - c\n-\n  d: [1, {e: "f"}]\nm: *l\nn: {<<: {o: *l}}\nt: |\n  one\n   two\n\nu: >-\n  f\n  g\n...\n`
  const edit = fc.tuple(fc.nat(sample.length), fc.nat(2), fc.constantFrom(...' \n:-#"\',[]{}?*&|>é', '', ': ', '\r\n'))
  const lines = ({ start, elements, entries }, from) => [
    from.lineAt(start),
    [...(elements ?? entries?.values() ?? [])].map((part) => lines(part, from)),
  ]
  let accepted = 0
  const agree = (edits) => {
    const from = source(edits.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), sample))
    const outcome = (reader) => {
      try {
        const { value, outline } = composeYaml(from, reader())
        return [inspect(value), lines(outline, from)]
      } catch (thrown) {
        assert.ok(thrown instanceof Problem)
        return thrown.diagnostics[0].code
      }
    }
    const general = outcome(() => readAnyYaml(from))
    const quick = readCommonYaml(from.text)
    if (!quick) return
    accepted++
    assert.deepEqual(
      outcome(() => quick),
      general,
    )
  }
  fc.assert(fc.property(fc.array(edit, { maxLength: 2 }), agree), { seed: 1, numRuns: 2000 })
  assert.ok(accepted > 500)
})
