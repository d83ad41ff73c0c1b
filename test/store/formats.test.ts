// Each fixture is a backup that a release wrote. It is never made again: every later release must open it as it is.
import assert from 'node:assert/strict'
import { X509Certificate } from 'node:crypto'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { gunzipSync } from 'node:zlib'
import { sql } from 'kysely'
import { serialOf } from '../../src/ca/names.ts'
import { Settings } from '../../src/code/settings/settings.ts'
import { answerFleet } from '../../src/store/answers.ts'
import { restore } from '../../src/store/backup.ts'
import { storedCatalog } from '../../src/store/catalogs/catalogs.ts'
import { storeFormat } from '../../src/store/migrations.ts'
import { sha256Of } from '../../src/values/sha256.ts'
import { authorityWith } from '../ca/support.ts'
import { folderWith } from '../support.ts'
import { newDatabase } from './postgres.ts'
import { newStore, onRelease, releaseOf, reportOf } from './support.ts'

const [old, current] = [releaseOf('production', ['old']), releaseOf('production', ['café'])]
const token = 'bunraku_rnqO_09zdQcaUhn_AdlbIR7xFPxs7dUnjMDM21Lw19U'
const awaited = '11fc46b3-00e7-4c89-afb1-0449ca104d84'

async function assertFleetIsWhole(store) {
  const settings = new Settings(new Map([['node_ttl', 'unlimited']]), { isRoot: false, home: '/', exists: () => false })
  const ask = async (question) => JSON.parse(await answerFleet(store, settings, question))
  const [intended] = await ask({ kind: 'nodes', view: 'intended', query: 'cluster:orders' })
  const [converged] = await ask({ kind: 'nodes', view: 'converged', query: 'facts_os_family:Debian' })
  assert.deepEqual([intended.name, converged.attributes], ['db1', { cluster: 'orders' }])
  const [{ resources }] = await ask({ kind: 'exported', type: 'Notify', asker: 'web1' })
  assert.match(JSON.stringify(resources), /peer db1.*café/)
  assert.match((await storedCatalog(store.database.read, 'db1')).json, /peer db1/)
  assert.equal((await store.tokens.find(token)).name, 'dashboard')
  assert.equal(await store.sessions.holder('a session'), 'dashboard')
  assert.equal(await store.certificates.isConfirmed((await store.certificates.current('db1')).serial), false)
  // Its second catalog was still awaited.
  await store.reports.add('db1', reportOf('db1', Date.now(), { catalog_uuid: awaited, transaction_completed: true }))
  assert.equal((await ask({ kind: 'nodes', view: 'converged', query: 'facts_os_family:RedHat' })).length, 1)
}

async function assertWhole(format, folder, database = '') {
  const { store, authority, registry } = await authorityWith({ database }, { folder })
  if (format >= 2) await assertFleetIsWhole(store)
  assert.deepEqual(await store.releases.get(await store.releases.current('production')), current)
  assert.deepEqual(
    (await store.releases.history('production')).map(({ id }) => id),
    [current.id, old.id],
  )
  assert.equal(String(await store.content.get(sha256Of('café'))), 'café')
  const { catalogRelease, lastGoodRelease, lastRun } = await store.nodes.get('web1')
  assert.deepEqual([catalogRelease, lastGoodRelease, lastRun.status], [current.id, old.id, 'unchanged'])
  assert.equal(await store.nodes.facts('web1'), '{"name":"web1","values":{}}')
  const counted = await store.database.read.selectFrom('run_counts').select('unchanged').execute()
  assert.ok(counted.some(({ unchanged }) => unchanged > 0))
  const [{ id }] = await store.reports.list('web1')
  assert.equal(await store.reports.text('web1', id), reportOf('web1', 1000, onRelease(old.id)))
  assert.equal(String(await store.buckets.get('web1', 'md5/1')), 'backed up')
  const web = new X509Certificate((await store.certificates.current('web1')).pem)
  assert.ok(await store.certificates.isConfirmed(serialOf(web.serialNumber)))
  assert.deepEqual(authority.extensionsOf(web), { pp_role: 'web' })
  assert.ok(await authority.isRevoked((await store.certificates.current('gone')).serial))
  const signed = new X509Certificate((await registry.sign('waiting')).pem)
  for (const each of [web, signed]) assert.ok(each.verify(new X509Certificate(authority.tls.ca).publicKey))
}

async function tablesOf(folder) {
  const { store } = await newStore(folder)
  return (await sql`select name, sql from sqlite_master order by name`.execute(store.database.read)).rows
}

for (let format = 1; format <= storeFormat; format++) {
  const bytes = gunzipSync(fs.readFileSync(`${import.meta.dirname}/fixtures/format-${format}.db.gz`))

  test(`format ${format} opens whole, with the tables of a new store`, async () => {
    const folder = folderWith({ 'state/store/store.db': bytes })
    await assertWhole(format, folder)
    assert.deepEqual(await tablesOf(folder), await tablesOf(folderWith()))
  })

  test(`a backup of format ${format} restores whole, on either engine`, async () => {
    for (const database of ['', await newDatabase()]) {
      const folder = folderWith({ backup: bytes })
      await restore(`${folder}/backup`, `${folder}/state`, false, { database })
      await assertWhole(format, folder, database)
    }
  })
}
