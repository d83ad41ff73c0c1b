// A store's ways from one engine to the other: the move, and backups.
import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { gunzipSync } from 'node:zlib'
import { sql } from 'kysely'
import { backUp, restore } from '../../src/store/backup.ts'
import { storeFormat } from '../../src/store/migrations.ts'
import { openStore } from '../../src/store/store.ts'
import { tableNames } from '../../src/store/schema.ts'
import { sha256Of } from '../../src/values/sha256.ts'
import { bunraku, folderWith } from '../support.ts'
import { newDatabase, runSql } from './postgres.ts'
import { deployed, engines, hasCode, newStore } from './support.ts'

const fixture = gunzipSync(fs.readFileSync(`${import.meta.dirname}/fixtures/format-${storeFormat}.db.gz`))

/** Each table's rows, as hashes. */
async function contentsOf(folder, database) {
  const store = await openStore(`${folder}/state`, { database })
  const { read } = store.database
  const hashed = (row) =>
    sha256Of(JSON.stringify(row, (_, value) => (value?.type === 'Buffer' ? String(value.data) : value)))
  const tables = {}
  for (const table of await tableNames(read))
    tables[table] = (await sql`select * from ${sql.id(table)}`.execute(read)).rows.map(hashed).sort()
  await store.close()
  return tables
}

test('store move carries every row of every table, and then keeps commands from the old file', async () => {
  const wanted = await contentsOf(folderWith({ 'state/store/store.db': fixture }))
  for (const [table, rows] of Object.entries(wanted)) assert.notEqual(rows.length, 0, `the fixture has no ${table}`)
  const [folder, database] = [folderWith({ 'state/store/store.db': fixture }), await newDatabase()]
  const run = (words, ...flags) => bunraku(folder, [...words.split(' '), ...flags])
  assert.match(run('deploy', '--database', database).stderr, /is empty, and there is a store in.*store move/s)
  // As a move that was killed leaves it.
  fs.writeFileSync(`${folder}/state/store/moved`, '')
  assert.match(run('ca list').stderr, /has not finished/)
  assert.match(run('store move', '--database', database).stdout, /^Moved the store, of \d+ rows, to postgresql:/)
  assert.deepEqual(await contentsOf(folder, database), wanted)
  assert.match(run('ca list', '--database', database).stdout, /waiting/)
  assert.match(run('store move --force', '--database', database).stderr, /has moved to postgresql:.*Set database/s)
  fs.rmSync(`${folder}/state/store/moved`)
  assert.deepEqual(await contentsOf(folder), wanted)
})

test('a move that is refused or fails changes neither store', async () => {
  const [folder, target] = [folderWith({ 'state/store/store.db': fixture }), await engines.postgres()]
  const move = (from, ...flags) => bunraku(from, ['store', 'move', ...target.flags, ...flags]).stderr
  const id = await deployed(target.store, 'production', 'a')
  await target.store.close()
  assert.match(move((await newStore()).folder), /Stop the server/)
  assert.match(move(folder), /--force/)
  await runSql(target.database, "alter table revocations add check (serial = '')")
  assert.match(move(folder, '--force'), /violates check constraint/)
  const { store } = await engines.postgres(target.folder)
  assert.deepEqual([await store.releases.ids(), await store.certificates.authority()], [[id], undefined])
  assert.match(move(folder, '--force'), /Stop all its servers/)
  assert.match(bunraku(folder, ['ca', 'list']).stdout, /waiting/)
})

test('a backup of PostgreSQL is of one moment, and restores on either engine', async () => {
  const { store, folder, database } = await engines.postgres()
  const many = Array.from({ length: 9000 }, (_, n) => ({ serial: n.toString(16), revokedAt: 2 ** 40 + n }))
  await store.certificates.change((writer) => writer.revoke(many))
  await deployed(store, 'production', '', 'é')
  await store.content.put([0, 1, 2, 3, 4].map((n) => Buffer.alloc(n === 2 ? 5 : 1500, n)))
  const wanted = await contentsOf(folder, database)
  await store.certificates.change(async (writer) => {
    await writer.clear()
    await backUp(store, `${folder}/state`, `${folder}/saved`)
  })
  assert.deepEqual([fs.readdirSync(folder), fs.statSync(`${folder}/saved`).mode & 0o777], [['saved'], 0o600])
  for (const place of [undefined, await newDatabase()]) {
    const elsewhere = folderWith()
    await restore(`${folder}/saved`, `${elsewhere}/state`, false, { database: place })
    assert.deepEqual(await contentsOf(elsewhere, place), wanted)
  }

  const again = (replace) => restore(`${folder}/saved`, `${folder}/state`, replace, { database })
  await assert.rejects(again(false), hasCode('store-exists'))
  await assert.rejects(again(true), hasCode('store-in-use'))
  await store.close()
  const [replaced, aside] = [await contentsOf(folder, database), await again(true)]
  assert.deepEqual(await contentsOf(folder, database), wanted)
  assert.deepEqual(await contentsOf(folderWith({ 'state/store/store.db': fs.readFileSync(aside) })), replaced)
})

test('a file that is too large for one reply is read and backed up whole', async () => {
  const { store, folder } = await engines.postgres()
  const [hash] = await store.content.put([Buffer.alloc(2 ** 25 + 3, 'abcdefg')])
  await backUp(store, `${folder}/state`, `${folder}/saved`)
  const copy = await newStore(folderWith({ 'state/store/store.db': fs.readFileSync(`${folder}/saved`) }))
  assert.equal(sha256Of(await copy.store.content.get(hash)), hash)
})
