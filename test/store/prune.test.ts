import assert from 'node:assert/strict'
import { sha256Of } from '../../src/values/sha256.ts'
import { day, deployed, hour, onRelease, releaseOf, reportOf, storeTest } from './support.ts'

const retention = { reportSeconds: (14 * day) / 1000, earlierReleases: 1 }
const has = async (store, text) => (await store.content.get(sha256Of(text))) !== undefined

storeTest('only the releases and content that nothing needs are removed', async (newStore) => {
  const { store, clock } = await newStore()
  const ids = {}
  for (const name of ['unused', 'good', 'served', 'earlier', 'current'])
    ids[name] = await deployed(store, 'production', name, 'shared')
  await store.reports.add('a', reportOf('a', clock.now, onRelease(ids.good)))
  await store.nodes.recordCatalog('a', { environment: 'production', release: ids.served })
  await store.buckets.put('a', 'md5/1', Buffer.from('backup'))
  assert.deepEqual((await store.prune(retention)).releases, [])
  clock.now += 2 * hour
  assert.deepEqual(await store.prune(retention), { reports: 0, releases: [ids.unused], files: 1, bytes: 6 })
  for (const text of ['good', 'served', 'earlier', 'current', 'shared', 'backup'])
    assert.ok(await has(store, text), text)
  assert.equal((await store.releases.history('production')).at(-1).isKept, false)
  await store.nodes.forget('a')
  assert.equal((await store.prune(retention)).files, 3)
})

storeTest('a release that was served for long is kept for the runs that began on it', async (newStore) => {
  const { store, clock } = await newStore()
  const old = await deployed(store, 'production', 'old')
  clock.now += 30 * day
  await deployed(store, 'production', 'new')
  const none = { ...retention, earlierReleases: 0 }
  assert.deepEqual((await store.prune(none)).releases, [])
  clock.now += 2 * hour
  assert.deepEqual((await store.prune(none)).releases, [old])
})

storeTest(
  "a run in another environment does not cost a node its last good release, and a retired environment's go in time",
  async (newStore) => {
    const { store, clock } = await newStore()
    const none = { ...retention, earlierReleases: 0 }
    const [good, feature] = [await deployed(store, 'production', 'good'), await deployed(store, 'feature', 'feature')]
    await store.reports.add('a', reportOf('a', clock.now, onRelease(good)))
    await store.reports.add('a', reportOf('a', clock.now + 1, onRelease(feature)))
    await deployed(store, 'production', 'bad')
    await store.releases.switch('feature', undefined)
    clock.now += day
    assert.deepEqual((await store.prune(none)).releases, [])
    clock.now += 14 * day
    await store.reports.add('a', reportOf('a', clock.now, onRelease(good, 'cached')))
    assert.deepEqual((await store.prune(none)).releases, [feature])
  },
)

storeTest('old reports go, and the last run stays', async (newStore) => {
  const { store, clock } = await newStore()
  await Promise.all(Array.from({ length: 205 }, (_, n) => store.reports.add('a', reportOf('a', n))))
  clock.now += 15 * day
  await store.reports.add('b', reportOf('b', 0))
  assert.equal((await store.prune({ ...retention, reportSeconds: Infinity })).reports, 0)
  assert.equal((await store.prune(retention)).reports, 205)
  assert.equal((await store.reports.list('b')).length, 1)
  assert.equal((await store.nodes.get('a')).lastRun.status, 'unchanged')
})

storeTest('a deploy that begins at any point of a prune finds all its content afterwards', async (newStore) => {
  const { store, clock, folder } = await newStore()
  const { store: deployer } = await newStore(folder, clock)
  for (let turns = 0; turns < 12; turns++) {
    const text = `reused ${turns}`
    await store.content.put([Buffer.from(text)])
    clock.now += 2 * hour
    const pruning = store.prune(retention)
    for (let turn = 0; turn < turns; turn++) await new Promise(setImmediate)
    if ((await deployer.content.missing([sha256Of(text)])).length > 0) await deployer.content.put([Buffer.from(text)])
    await pruning
    await store.prune(retention)
    await deployer.releases.add(releaseOf('production', [text]))
    assert.ok(await has(deployer, text))
  }
})
