import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { test } from 'node:test'
import fc from 'fast-check'
import { splitProbedKey } from '../../src/catalog/probed.ts'
import { parseProbeOutput } from '../../src/converge/module-protocol.ts'
import { dataFileReader, ProbeValues, Unpublished } from '../../src/converge/probe-values.ts'
import { toJson } from '../../src/values/json.ts'
import { folderWith } from '../support.ts'

const folder = folderWith()
const file = (name, text) => (fs.writeFileSync(`${folder}/${name}`, text), `${folder}/${name}`)

const readDataFile = dataFileReader((path) => fs.readFileSync(path))

function read(output, key) {
  const values = new ProbeValues(new Map())
  for (const value of parseProbeOutput(output, 'p', readDataFile).values) values.publish(value)
  try {
    return JSON.parse(toJson(values.read(key)))
  } catch (thrown) {
    if (!(thrown instanceof Unpublished)) throw thrown
  }
}

const cases = [
  ['=a= b=c', 'p.a', ' b=c'],
  ['=a=', 'p.a', ''],
  ['\uFEFF=a=é\r\n=b=2\r\n', 'p.a', 'é'],
  ['=a[x=y][10.0.0.1]=1\n=a[z]=2', 'p.a', { 'x=y': { '10.0.0.1': '1' }, z: '2' }],
  ['=a[10.0.0.1]=up', 'p.a."10.0.0.1"', 'up'],
  ['=a[0]=first', 'p.a.0', 'first'],
  [String.raw`@a= { "x, y", 'z', "q\"" , }`, 'p.a', ['x, y', 'z', 'q"']],
  ['@a={}', 'p.a', []],
  ['@a= { x }', 'p.a', undefined],
  ['%a={"b": [1, 2]}', 'p.a.b.1', 2],
  ['%a=7', 'p.a', undefined],
  ['+a\n-b,c', 'p.c', false],
  ['^persistence=5\n^context=c\n+a', 'c.a', true],
  ['^context=c\n+a', 'p.a', undefined],
  ['=a=1', 'p.a.deeper', undefined],
  [`&a=${file('a.json', '{"b": 1}')}`, 'p.a.b', 1],
  [`&a=${file('a.yaml', 'b: [2]')}`, 'p.a.b', [2]],
  [`&a=${file('a.env', '# no\nB="x y"\n')}`, 'p.a', { B: 'x y' }],
  [`&a=${file('a.csv', 'a,"b,""c"""\r\n1,\r\n')}`, 'p.a.0.1', 'b,"c"'],
  [`&a=${folder}/missing`, 'p.a', undefined],
]

for (const [output, key, expected] of cases) {
  test(`${key} of ${JSON.stringify(output.replace(folder, ''))}`, () => assert.deepEqual(read(output, key), expected))
}

test('a line that is not understood is reported by number, and any text can be parsed', () => {
  const { ignored } = parseProbeOutput('hello\n\n=broken\n-----\n=a=1', 'p', readDataFile)
  assert.deepEqual(
    ignored.map(({ line, malformed }) => `${line} ${malformed}`),
    ['1 false', '3 true', '4 false'],
  )
  const lines = fc.string({ unit: fc.constantFrom(...'=@%+-^[]{}"\',\\ a1\n') })
  const accounted = (text) => {
    const { values, ignored } = parseProbeOutput(text, 'p', readDataFile)
    return values.length + ignored.length >= text.split('\n').filter((line) => line.trim()).length
  }
  fc.assert(fc.property(lines, accounted), { seed: 7, numRuns: 2000 })
})

test('a key needs a context and a name', () => {
  for (const key of ['', 'a', 'a.', '.a', 'a..b', 'a."b']) assert.throws(() => splitProbedKey(key), /not the key/, key)
})
