import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import * as fs from 'node:fs'
import { createInterface } from 'node:readline'
import { test } from 'node:test'
import { storable } from '../../src/store/database.ts'
import { openStore, storeFile } from '../../src/store/store.ts'
import { sha256Of } from '../../src/values/sha256.ts'
import { folderWith, projectRoot } from '../support.ts'
import { deployed, hasCode, newStore, releaseOf, storeTest } from './support.ts'

test('only its user can read the store', async () => {
  const { store, folder } = await newStore()
  await deployed(store, 'production', 'a')
  const names = ['', ...fs.readdirSync(`${folder}/state/store`)]
  assert.equal(names.length, 4)
  for (const name of names) assert.equal(fs.statSync(`${folder}/state/store/${name}`).mode & 0o077, 0, name)
})

storeTest('content comes back byte for byte, in batches of any size', async (newStore) => {
  const { store } = await newStore()
  const contents = [
    Buffer.alloc(0),
    Buffer.from([0, 255, 0]),
    Buffer.alloc(0),
    ...Array.from({ length: 1200 }, (_, n) => Buffer.from(`é${n}`)),
  ]
  const hashes = await store.content.put(contents)
  const found = await store.content.getMany(hashes)
  assert.deepEqual(
    hashes.map((hash) => found.get(hash)),
    contents,
  )
  assert.deepEqual(await store.content.missing([...hashes, sha256Of('other')]), [sha256Of('other')])
})

storeTest('a release comes back whole, and its switches are its history', async (newStore) => {
  const { store } = await newStore()
  const [a, b] = [await deployed(store, 'production', 'a', 'é'), await deployed(store, 'production', 'b')]
  assert.deepEqual(await store.releases.get(a), releaseOf('production', ['a', 'é']))
  assert.equal(await store.releases.switch('production', b), b)
  await store.releases.switch('production', a, 'rollback')
  assert.deepEqual(await store.releases.allCurrent(), new Map([['production', a]]))
  await store.releases.switch('production', undefined)
  assert.equal(await store.releases.current('production'), undefined)
  const history = (await store.releases.history('production')).map(({ id, reason }) => [id, reason])
  assert.deepEqual(history, [
    [undefined, 'remove'],
    [a, 'rollback'],
    [b, 'deploy'],
    [a, 'deploy'],
  ])
})

storeTest('a refused change leaves everything as it was', async (newStore) => {
  const { store } = await newStore()
  const [id, other] = [await deployed(store, 'production', 'a'), await deployed(store, 'test', 'a')]
  await assert.rejects(store.releases.add(releaseOf('production', ['absent'])), hasCode('missing-content'))
  for (const bad of ['unknown', other])
    await assert.rejects(store.releases.switch('production', bad), hasCode('unknown-release'))
  assert.equal(await store.releases.current('production'), id)
})

storeTest("a node's bucket is its own, and goes when the node is forgotten", async (newStore) => {
  const { store } = await newStore()
  await store.buckets.put('a', 'md5/1', Buffer.from('secret'), { path: '/etc/shadow' })
  await store.nodes.saveFacts('a', '{"values":{}}')
  assert.equal(String(await store.buckets.get('a', 'md5/1')), 'secret')
  assert.deepEqual([await store.buckets.has('b', 'md5/1'), await store.buckets.get('b', 'md5/1')], [false, undefined])
  assert.deepEqual([await store.nodes.forget('a'), await store.nodes.forget('a')], [true, false])
  assert.deepEqual([await store.buckets.has('a', 'md5/1'), await store.nodes.facts('a')], [false, undefined])
})

storeTest('while one connection writes, another reads at once and writes afterwards', async (newStore) => {
  const { store, folder } = await newStore()
  const { store: other } = await newStore(folder)
  let waiting
  await store.certificates.change(async (writer) => {
    await writer.revoke([{ serial: 'A', revokedAt: 0 }])
    waiting = other.certificates.change((later) => later.isRevoked('A'))
    await new Promise((resolve) => setTimeout(resolve, 20))
    assert.deepEqual([await other.certificates.isRevoked('A'), await store.certificates.isRevoked('A')], [false, false])
  })
  assert.equal(await waiting, true)
})

test('two processes that make one store and are killed while writing lose no acknowledged report', async () => {
  const folder = folderWith()
  const program = `
    const { openStore } = await import('./src/store/store.ts')
    const [statedir, host] = process.argv.slice(1)
    const store = await openStore(statedir)
    for (let n = 0; n < 5000; n++) console.log((await store.reports.add(host, JSON.stringify({ host, time: new Date(n), status: 'changed' }))).id)`
  const write = async (host, count) => {
    const args = ['--import', 'tsx', '--input-type=module', '-e', program, `${folder}/state`, host]
    const child = spawn(process.execPath, args, { cwd: projectRoot, stdio: ['ignore', 'pipe', 'inherit'] })
    const [ids, ended] = [[], once(child, 'exit')]
    for await (const id of createInterface(child.stdout)) if (ids.push(id) === count) child.kill('SIGKILL')
    assert.deepEqual(await ended, [null, 'SIGKILL'])
    return [host, ids]
  }
  const acknowledged = await Promise.all([write('a', 23), write('b', 61)])
  const { store } = await newStore(folder)
  for (const [host, ids] of acknowledged) {
    const stored = new Set((await store.reports.list(host, 5000)).map(({ id }) => id))
    assert.deepEqual(
      ids.filter((id) => !stored.has(id)),
      [],
    )
  }
})

test('a store that is missing, damaged, newer or closed says so', async () => {
  await assert.rejects(openStore(folderWith(), { mustExist: true }), hasCode('no-store'))
  const damaged = folderWith({ 'store/store.db': 'not a database' })
  await assert.rejects(openStore(damaged), hasCode('store-failed'))
  assert.equal(fs.readFileSync(storeFile(damaged), 'utf8'), 'not a database')
  const { store, folder } = await newStore()
  await store.database.write((queries) => queries.updateTable('store_format').set({ version: 999 }).execute())
  await assert.rejects(openStore(`${folder}/state`), hasCode('newer-store'))
  await store.close()
  await assert.rejects(store.nodes.names(), hasCode('store-failed'))
})

storeTest('text is ordered by its bytes, and what no engine can hold becomes U+FFFD', async (newStore) => {
  const { store } = await newStore()
  const names = ['b', 'B', 'é', '_', 'a-b', 'ab', 'a\0b', 'c\ud800', '😀', '\uffff']
  for (const name of names)
    await store.certificates.change((writer) => writer.addRequest({ certname: name, pem: '', receivedAt: 0 }))
  assert.deepEqual(
    (await store.certificates.requests()).map(({ certname }) => certname),
    names.map(storable).sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b))),
  )
})

storeTest('a snapshot sees one moment, and holds up no writer', async (newStore) => {
  const { store } = await newStore()
  await store.database.snapshot(async (queries) => {
    const served = () => queries.selectFrom('environments').select('name').execute()
    assert.deepEqual(await served(), [])
    await deployed(store, 'production', 'a')
    assert.deepEqual(await served(), [])
  })
})
