import assert from 'node:assert/strict'
import { test } from 'node:test'
import { validateCatalog } from '../../src/converge/plan.ts'
import { Deferred } from '../../src/values/deferred.ts'
import { catalogOf, run, standIns } from './stand-ins.ts'

const faultsOf = (declarations) => validateCatalog(catalogOf(declarations), standIns())
const brief = (faults) => faults.map(({ code, at }) => `${code}:${at?.line}`)

// prettier-ignore
const cases = [
  ['an unknown type', { a: {}, 'Fiel[x]': {} }, ['unknown-type:2'], "Did you mean 'file'?"],
  ['a missing dependency', { nginx: {}, b: { require: 'ngnix' } }, ['missing-dependency:2'], 'Did you mean Step[nginx]?'],
  ['a relationship that is no reference', { a: { before: 7 } }, ['invalid-value:1']],
  ['a bad loglevel', { a: { loglevel: 'warnign' } }, ['invalid-value:1'], "Did you mean 'warning'?"],
  ['a bad noop', { a: { noop: 'maybe' } }, ['invalid-value:1']],
  ['an unknown schedule', { a: { schedule: 'dayly' } }, ['invalid-value:1'], "Did you mean 'daily'?"],
  ['a bad apply_if', { a: { applyIf: 'yes' } }, ['invalid-value:1']],
  ['two resources with one key', { a: { name: 'x' }, b: { name: 'x' } }, ['duplicate-resource:2']],
  ['an alias that is taken', { a: {}, b: { alias: ['c', 'a'] } }, ['duplicate-resource:2']],
  ['a resource that requires itself', { a: { require: 'a' } }, ['dependency-cycle:1']],
  ['an unknown attribute beside a deferred value', { a: { txet: 1, is: new Deferred('f', []) } }, ['unknown-attribute:1'], "Did you mean 'text'?"],
  [
    'all faults at once',
    { 'Nope[x]': {}, a: { is: 'invalid' }, b: { require: 'z' }, c: { require: 'd' }, d: { require: 'c' } },
    ['unknown-type:1', 'invalid-value:2', 'missing-dependency:3', 'dependency-cycle:5'],
  ],
]

for (const [name, declarations, expected, help] of cases) {
  test(`validation finds ${name}`, () => {
    const faults = faultsOf(declarations)
    assert.deepEqual(brief(faults), expected)
    if (help) assert.equal(faults[0].help, help)
  })
}

test('a cycle is drawn with the place of each link', () => {
  const [fault] = faultsOf({
    'Class[A]': { before: 'c' },
    a: { in: 'Class[A]', auto: 'b' },
    b: { subscribe: 'c' },
    c: {},
  })
  assert.equal(fault.message, 'Dependency cycle: Class[A] -> Step[c] -> Step[b] -> Step[a] -> Class[A]')
  assert.deepEqual(
    fault.notes.map(({ message, at }) => `${at.line}: ${message}`),
    [
      '1: Class[A] comes before Step[c]',
      '3: Step[b] subscribes to Step[c]',
      '2: Step[b] comes before Step[a] automatically',
      '2: Class[A] contains Step[a]',
    ],
  )
})

test('a deferred call that fails stops the run before it begins', async () => {
  const callFunction = () => assert.fail('no luck')
  const { faults, trace } = await run({ a: {}, b: { text: new Deferred('f', []) } }, { callFunction })
  assert.deepEqual([brief(faults), trace], [['resource-failed:2'], ''])
})

test('a long chain and a long cycle overflow nothing', async () => {
  const size = 20_000
  const chain = Array.from({ length: size }, (_, n) => [
    `r${n}`,
    { is: 'same', require: n + 1 < size ? `r${n + 1}` : [] },
  ])
  assert.equal((await run(chain)).report.resources[0].title, `r${size - 1}`)
  const faults = faultsOf(chain.with(-1, [`r${size - 1}`, { require: 'r0' }]))
  assert.deepEqual(brief(faults), [`dependency-cycle:${size}`])
  assert.ok(faults[0].message.length < 1000)
})
