import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { backUp, restore } from '../../src/store/backup.ts'
import { authorityWith, enrol, nodeNamed } from '../ca/support.ts'
import { bunraku, folderWith } from '../support.ts'
import { day, deployed, hasCode, newStore, reportOf } from './support.ts'

const runIn = (folder) => (words) => bunraku(folder, words.split(' '))

test('ca lists, signs, revokes and cleans beside a server', async () => {
  const { registry, authority, folder } = await authorityWith()
  const run = runIn(folder)
  for (const name of ['web1', 'web2']) await registry.submit(name, (await nodeNamed(name)).request)
  assert.match(run('ca list').stdout, /^Waiting to be signed:\n {2}web1 +\(SHA256\) [\dA-F:]{95}\n {2}web2 /)
  const partly = run('ca sign --certname wbe2,web1')
  assert.deepEqual([partly.status, /Signed.*web1/.test(partly.stdout), /web2/.test(partly.stderr)], [1, true, true])
  for (const words of ['sign --all', 'revoke web1', 'clean web2']) assert.equal(run(`ca ${words}`).status, 0)
  const [only, ...others] = JSON.parse(run('ca list --all --render-as json').stdout)
  assert.deepEqual([only.name, only.state, others], ['web1', 'revoked', []])
  assert.ok(await authority.isRevoked(only.serial_number.toString(16)))
  assert.match(run('ca clean --all').stderr, /--all goes with/)
})

test("node show gives the last run, and keeps a node's text from steering the terminal", async () => {
  const { store, folder } = await newStore()
  const run = runIn(folder)
  const catalog = { source: 'cached', problem: 'invalid', age_seconds: 60, code_id: 'abc' }
  const errors = [{ message: 'bad\x1b[2J\nvalue', file: 'site.pp', line: 3 }]
  await store.reports.add('web1', reportOf('web1', 0, { catalog, errors }))
  const { intended, converged, last_run: last } = JSON.parse(run('node show web1 --render-as json').stdout)
  assert.deepEqual(
    [intended, converged, last.status, last.catalog, last.errors],
    [null, null, 'unchanged', catalog, errors],
  )
  assert.match(
    run('node show web1').stdout,
    /cached, 60 s old: the new catalog was not valid\n.*site\.pp:3: bad \[2J value\n$/s,
  )
  assert.equal(run('node forget web1').status, 0)
  assert.match(run('node show web1').stderr, /knows no node web1/)
})

test('a backup taken during a write restores with its CA, which never reuses a serial', async () => {
  const ca = await authorityWith()
  const { store, folder } = ca
  const [id, { cert }] = [await deployed(store, 'production', 'a'), await enrol(ca, 'web1')]
  await store.certificates.change(async (writer) => {
    await writer.release('web1')
    assert.equal(runIn(folder)('store backup saved').status, 0)
  })
  await enrol(ca, 'later')
  assert.equal(fs.statSync(`${folder}/saved`).mode & 0o777, 0o600)
  assert.match(runIn(folder)('store restore saved').stderr, /--force/)
  assert.match(runIn(folder)('store restore saved --force').stderr, /Stop the server/)

  const elsewhere = folderWith({ 'state/store/store.db': 'damaged' })
  assert.equal(runIn(elsewhere)(`store restore ${folder}/saved --force`).status, 0)
  assert.equal(runIn(elsewhere)(`store restore ${folder}/saved --force`).status, 0)
  assert.match(fs.readdirSync(`${elsewhere}/state`).join(), /^store(,store\.replaced-\w+){2}$/)
  const restored = await authorityWith({}, { folder: elsewhere })
  assert.equal(restored.authority.tls.ca, ca.authority.tls.ca)
  assert.deepEqual(
    [await restored.store.releases.current('production'), (await restored.store.certificates.current('web1')).pem],
    [id, cert],
  )
  await enrol(restored, 'new')
  assert.equal(await store.certificates.knows((await restored.store.certificates.current('new')).serial), false)
})

test('a bad backup restores nothing, and a backup never overwrites the store', async () => {
  const { store, folder } = await newStore()
  await backUp(store, `${folder}/state`, `${folder}/whole`)
  const files = folderWith({
    empty: '',
    text: 'x'.repeat(5000),
    cut: fs.readFileSync(`${folder}/whole`).subarray(0, 30_000),
  })
  for (const name of ['empty', 'text', 'cut'])
    await assert.rejects(restore(`${files}/${name}`, `${files}/state`, false), hasCode('bad-backup'), name)
  assert.deepEqual(fs.readdirSync(`${files}/state`), [])
  for (const file of ['state/store/store.db', 'state', 'no/folder'])
    await assert.rejects(backUp(store, `${folder}/state`, `${folder}/${file}`), hasCode('backup-failed'))
})

test('store prune follows its settings', async () => {
  const { store, folder } = await newStore(folderWith(), { now: Date.now() - 2 * day })
  for (const text of ['a', 'b']) await deployed(store, 'production', text)
  await store.reports.add('web1', reportOf('web1', 0))
  assert.match(runIn(folder)('store prune').stdout, /^Removed 0 reports, 0 releases/)
  assert.match(
    runIn(folder)('store prune --report_ttl 1d --keep_releases 0').stdout,
    /^Removed 1 report, 1 release and 1 file /,
  )
})
