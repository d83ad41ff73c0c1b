import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { CompiledQuery, sql } from 'kysely'
import { nodeScope } from '../../src/store/database.ts'
import { numberOf } from '../../src/store/search/entries.ts'
import { pruneSearchKeys } from '../../src/store/search/prune.ts'
import { indexNode, touchNode } from '../../src/store/search/write.ts'
import { engines, hasCode, onRelease, reportOf, storeTest } from '../store/support.ts'
import { hashOf, indexed, rowCount } from './support.ts'

const numbered = (count, of = () => ({})) =>
  Array.from({ length: count }, (_, n) => ({ name: `n${String(n).padStart(4, '0')}`, ...of(n) }))

storeTest('nodes come in pages, sorted by bytes, with their JSON and the total', async (newStore) => {
  const { store } = await newStore()
  const nodes = ['b', 'a.x', 'é', 'B', 'a-x'].map((name) => ({ name, roles: ['web'] }))
  await indexed(store, 'intended', [...nodes, { name: 'other' }])
  for (const query of ['roles:web', 'NOT name:other']) {
    const page = (options) => store.search.names('intended', query, options)
    assert.deepEqual(await page({}), { total: 5, names: ['B', 'a-x', 'a.x', 'b', 'é'] })
    assert.deepEqual(await page({ offset: 1, limit: 2 }), { total: 5, names: ['a-x', 'a.x'] })
    assert.deepEqual(await page({ offset: 4, limit: 2 }), { total: 5, names: ['é'] })
    assert.deepEqual(await page({ offset: 9 }), { total: 5, names: [] })
    assert.deepEqual(await page({ limit: 0 }), { total: 5, names: [] })
  }
  assert.deepEqual(await store.search.find('intended', '*:*', { limit: 1 }), {
    total: 6,
    nodes: [{ name: 'B', json: '{"name":"B","roles":["web"]}' }],
  })
})

storeTest('the views are apart', async (newStore) => {
  const { store } = await newStore()
  await indexed(store, 'intended', [{ name: 'a', roles: ['new'] }, { name: 'b' }])
  await indexed(store, 'converged', [{ name: 'a', roles: ['old'] }])
  assert.deepEqual((await store.search.names('converged', 'roles:new')).names, [])
  assert.deepEqual((await store.search.names('converged', 'NOT roles:new')).names, ['a'])
  assert.deepEqual((await store.search.names('intended', '*:*')).names, ['a', 'b'])
})

storeTest('a silent node is left out until it is heard from', async (newStore) => {
  const { store } = await newStore()
  await indexed(store, 'converged', [
    { name: 'a', seenAt: 999 },
    { name: 'b', seenAt: 1000 },
  ])
  const heard = (query) => store.search.names('converged', query, { seenSince: 1000 })
  for (const query of ['*:*', 'name:?']) assert.deepEqual(await heard(query), { total: 1, names: ['b'] })
  await store.database.write((queries) => touchNode(queries, 'converged', 'a', 2000))
  assert.deepEqual((await heard('*:*')).names, ['a', 'b'])
})

storeTest('a new version of a node leaves the rows of what has not changed alone', async (newStore) => {
  const { store } = await newStore()
  const version = (uptime) => [{ name: 'a', facts: { kernel: 'Linux', uptime } }]
  await indexed(store, 'converged', version(1))
  await store.database.write((queries) => sql`update search_values set whole = value`.execute(queries))
  await indexed(store, 'converged', version(2))
  const written = store.database.read.selectFrom('search_values').select('value').where('whole', 'is', null)
  assert.deepEqual(await written.execute(), [{ value: '2' }])
  assert.equal((await store.search.names('converged', 'facts_uptime:1')).total, 0)
})

storeTest('pruning removes the keys that nobody has, and they come back with a node', async (newStore) => {
  const { store } = await newStore()
  const withInterface = (name) => indexed(store, 'converged', [{ name: 'a', facts: { [name]: { mtu: 1500 } } }])
  await withInterface('veth1')
  const keys = await rowCount(store, 'search_keys')
  await withInterface('veth2')
  await pruneSearchKeys(store.database)
  assert.equal(await rowCount(store, 'search_keys'), keys)
  await withInterface('veth1')
  assert.deepEqual((await store.search.names('converged', 'facts_veth1_mtu:1500')).names, ['a'])
})

storeTest('a very long value is found by any part of it', async (newStore) => {
  const { store } = await newStore()
  const blob = Array.from({ length: 20_000 }, (_, n) => numberOf(String(n)).toString(36)).join('')
  const key = blob.slice(0, 4000)
  const nodes = numbered(2, (n) => ({ facts: { blob: `${blob}-${n}`, key: `${key}${n}`, ['€'.repeat(500)]: n } }))
  await indexed(store, 'converged', nodes)
  const queries = ['facts_blob:*-1', `facts_key:${key}1`, `facts_key:{${key}0 TO *]`, `facts_${'€'.repeat(500)}:1`]
  for (const query of queries) assert.deepEqual((await store.search.names('converged', query)).names, ['n0001'])
})

storeTest('nodes whose numbers collide stay apart', async (newStore) => {
  const { store } = await newStore()
  const taken = { view: 'converged', name: 'other', id: numberOf('intended a') % 2 ** 31, seen_at: 0 }
  await store.database.write((queries) => queries.insertInto('search_nodes').values(taken).execute())
  await indexed(store, 'intended', [{ name: 'a' }])
  assert.deepEqual((await store.search.names('intended', 'name:a')).names, ['a'])
})

storeTest('nodes that bring the same new keys in any order are indexed side by side', async (newStore) => {
  const { store, folder } = await newStore()
  const stores = [store, (await newStore(folder)).store]
  const entries = Array.from({ length: 200 }, (_, n) => [`fact${n}`, n])
  const nodes = numbered(10, (n) => ({ facts: Object.fromEntries(n % 2 ? entries : entries.toReversed()) }))
  await Promise.all(
    nodes.map((node, n) =>
      stores[n % 2].database.write(
        (queries) => indexNode(queries, 'converged', node.name, hashOf(node)),
        nodeScope(node.name),
      ),
    ),
  )
  assert.equal((await store.search.names('converged', 'facts_fact199:199')).total, 10)
})

storeTest('a search never sees half of a change', async (newStore) => {
  const { store } = await newStore()
  const become = (role) => indexed(store, 'intended', [{ name: 'a', roles: [role] }])
  await become('blue')
  const query = `roles:blue ${'roles:none '.repeat(10)} roles:green`
  for (let round = 0; round < 10; round++) {
    const [{ names }] = await Promise.all([store.search.names('intended', query), become(round % 2 ? 'blue' : 'green')])
    assert.deepEqual(names, ['a'])
  }
})

storeTest('a narrow term leads, and broad ones only check its nodes', async (newStore) => {
  const { store } = await newStore()
  const attributes = (n) => ({ rack: n % 10, sizes: numbered(70).map(({ name }) => `${name}-${n}`) })
  await indexed(
    store,
    'intended',
    numbered(100, (n) => ({ attributes: attributes(n) })),
  )
  for (const [query, names] of [
    ['sizes:*-?3 AND rack:3 AND name:[* TO n0030]', 2],
    ['sizes:n*-13 AND name:n0013', 1],
    ['sizes:* AND sizes:*-13', 1],
    ['rack:3 NOT sizes:*-?3', 1],
  ])
    assert.equal((await store.search.names('intended', query)).total, names, query)
})

storeTest('a search that takes too long is stopped', async (newStore) => {
  let now = 0
  const clock = {
    get now() {
      return (now += 1000)
    },
  }
  const { store } = await newStore(undefined, clock)
  await assert.rejects(store.search.find('intended', '*:*x* '.repeat(100)), hasCode('search-too-slow'))
})

test("SQLite records a report by its indexes alone, and reads no other node's rows", async () => {
  const { store } = await engines.sqlite()
  const { database } = store
  const statements = []
  const watch = (queries) =>
    queries.withPlugin({
      transformQuery: ({ node, queryId }) => (statements.push(queries.getExecutor().compileQuery(node, queryId)), node),
      transformResult: async ({ result }) => result,
    })
  const { write } = database
  database.write = (work) => write((queries) => work(watch(queries)))
  for (const uptime of [1, 2]) {
    const [uuid, facts] = [`catalog-${uptime}`, JSON.stringify({ name: 'a', values: { uptime } })]
    await store.nodes.recordCatalog('a', { environment: 'production', release: 'r', uuid, facts })
    await store.reports.add('a', reportOf('a', uptime, { catalog_uuid: uuid, ...onRelease('r') }))
  }
  const steps = new Set()
  for (const { sql: text, parameters } of statements) {
    const { rows } = await database.read.executeQuery(CompiledQuery.raw(`explain query plan ${text}`, [...parameters]))
    for (const { detail } of rows) if (/^(SCAN|SEARCH) (?!json_each)/.test(detail)) steps.add(detail)
  }
  const isOwn = /^SEARCH .*\((certname=\?.*|id=\?|node=\?|view=\? AND name=\?|field=\? AND value=\? AND node=\?)\)$/
  for (const step of steps) assert.match(step, isOwn)
  assert.ok([...steps].some((step) => step.startsWith('SEARCH search_values')))
})

storeTest('other work has a turn while many nodes are indexed', async (newStore) => {
  const { store } = await newStore()
  // Longer than a turn lasts.
  await sleep(20)
  let hadTurn = false
  setImmediate(() => (hadTurn = true))
  await indexed(store, 'intended', numbered(250))
  assert.ok(hadTurn)
})
