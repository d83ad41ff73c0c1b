import assert from 'node:assert/strict'
import { test } from 'node:test'
import fc from 'fast-check'
import { readReport } from '../../src/store/run.ts'
import { day, deployed, hasCode, onRelease, reportOf, storeTest } from './support.ts'

storeTest(
  'in any order and however often they come, each report is kept once and the latest is the last run',
  async (newStore) => {
    const { store } = await newStore()
    const releases = [await deployed(store, 'production', 'a'), await deployed(store, 'production', 'b')]
    let nodes = 0
    const property = fc.asyncProperty(fc.array(fc.nat(6), { minLength: 1 }), async (times) => {
      const host = `node${nodes++}`
      const receipts = await Promise.all(
        times.map((time) => store.reports.add(host, reportOf(host, time, onRelease(releases[time % 2])))),
      )
      const [distinct, latest] = [new Set(times).size, Math.max(...times)]
      assert.equal(receipts.filter(({ isNew }) => isNew).length, distinct)
      assert.equal((await store.reports.list(host)).length, distinct)
      const { lastRun, lastGoodRelease } = await store.nodes.get(host)
      assert.deepEqual([Date.parse(lastRun.time), lastGoodRelease], [latest, releases[latest % 2]])
    })
    await fc.assert(property, { seed: 1, numRuns: 25 })
  },
)

storeTest(
  'a clock that was years ahead does not freeze a node, and the report is kept as it was sent',
  async (newStore) => {
    const { store, clock } = await newStore()
    await store.reports.add('a', reportOf('a', clock.now + 900 * day, { status: 'failed' }))
    const text = reportOf('a', clock.now, { note: 'é\0' })
    const { id } = await store.reports.add('a', text)
    assert.equal((await store.nodes.get('a')).lastRun.status, 'unchanged')
    assert.equal(await store.reports.text('a', id), text)
  },
)

storeTest('a noop run makes no release the last good one', async (newStore) => {
  const { store } = await newStore()
  const [a, b] = [await deployed(store, 'production', 'a'), await deployed(store, 'production', 'b')]
  await store.reports.add('n', reportOf('n', 1, onRelease(a)))
  await store.reports.add('n', reportOf('n', 2, { ...onRelease(b), noop: true }))
  assert.equal((await store.nodes.get('n')).lastGoodRelease, a)
})

const failed = (message) => ({
  logs: [
    { level: 'notice', message: 'x' },
    { level: 'err', source: 'Puppet', message },
  ],
})
const fetching = 'Could not retrieve catalog from remote server:'
const applied = { resource_statuses: { 'Notify[a]': {} } }
const puppetRuns = [
  ['a good run', { ...applied, cached_catalog_status: 'not_used' }, 'fresh', null, 0],
  ['a failed resource', { ...applied, status: 'failed', ...failed('returned 1') }, 'fresh', null, 1],
  [
    'a failed compile',
    { status: 'failed', ...failed(`${fetching} Error 500 on SERVER: x`) },
    'none',
    'compile_failed',
    1,
  ],
  [
    'a fallback',
    { ...applied, cached_catalog_status: 'on_failure', ...failed(`${fetching} Error 500 on SERVER: x`) },
    'cached',
    'compile_failed',
    1,
  ],
  [
    'a lost server',
    { ...applied, cached_catalog_status: 'on_failure', ...failed(`${fetching} refused`) },
    'cached',
    'unreachable',
    1,
  ],
  ['a chosen cache', { ...applied, cached_catalog_status: 'explicitly_requested' }, 'cached', null, 0],
  [
    'a bad value',
    { status: 'failed', ...failed('Failed to apply catalog: Parameter mode failed') },
    'none',
    'invalid',
    1,
  ],
]
for (const [name, fields, ...want] of puppetRuns) {
  test(`Puppet's report of ${name}`, () => {
    const { catalog, errors } = readReport('a', reportOf('a', 0, fields)).run
    assert.deepEqual([catalog.source, catalog.problem, errors.length], want)
  })
}

test("what is not a report, or is another node's, is refused", () => {
  for (const text of ['', '{', 'null', '[]', '{"host":"a"}', reportOf('a', 0, { time: 'soon' }), reportOf('b', 0)])
    assert.throws(() => readReport('a', text), hasCode('bad-report'), text)
})

test('fields of any shape are read without a crash', () => {
  const names = ['catalog', 'errors', 'logs', 'metrics', 'resource_statuses', 'code_id', 'environment']
  const property = fc.property(fc.dictionary(fc.constantFrom(...names), fc.jsonValue()), (fields) => {
    assert.equal(typeof readReport('a', reportOf('a', 0, fields)).run.catalog.source, 'string')
  })
  fc.assert(property, { seed: 1 })
})
