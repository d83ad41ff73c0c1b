import { after, test } from 'node:test'
import { openStore } from '../../src/store/store.ts'
import { sha256Of } from '../../src/values/sha256.ts'
import { folderWith } from '../support.ts'
import { newDatabase } from './postgres.ts'

export const hour = 3_600_000
export const day = 24 * hour
export const hasCode = (code) => (error) => error.diagnostics?.[0].code === code

const opened = []
after(() => Promise.all(opened.map((store) => store.close())))

/**
 * With a clock that the test moves. The folder's `state` is where `bunraku()` looks, and `flags` lead a command to
 * this store. `database` is a URL, or undefined for SQLite.
 */
export async function newStore(folder = folderWith(), clock = { now: Date.now() }, database = undefined) {
  const store = await openStore(`${folder}/state`, { database, now: () => clock.now })
  opened.push(store)
  return { store, clock, folder, database, flags: database ? ['--database', database] : [] }
}

const databases = new Map()

/** As with SQLite, a folder that is given again leads to the same store. */
export async function databaseOf(folder) {
  if (!databases.has(folder)) databases.set(folder, newDatabase())
  return databases.get(folder)
}

export const engines = {
  sqlite: (folder, clock) => newStore(folder, clock),
  postgres: async (folder = folderWith(), clock = undefined) => newStore(folder, clock, await databaseOf(folder)),
}

/** A test for each engine. `body` is given that engine's `newStore`, and its name. */
export function storeTest(name, body) {
  for (const [engine, open] of Object.entries(engines)) {
    test(`${name} (${engine})`, async (t) => {
      const stores = []
      // A cluster allows only so many connections.
      t.after(() => Promise.all(stores.map(({ store }) => store.close())))
      await body(async (...args) => stores[stores.push(await open(...args)) - 1], engine, t)
    })
  }
}

export function releaseOf(environment, texts) {
  const files = texts.map((text) => [
    `env/${text}`,
    { kind: 'file', mode: 0o644, hash: sha256Of(text), size: Buffer.byteLength(text) },
  ])
  return {
    id: sha256Of(`${environment} ${texts}`),
    environment,
    layout: {
      root: 'env',
      modulePath: ['env/modules'],
      manifest: undefined,
      hieraConfig: undefined,
      knockoutReach: undefined,
    },
    configVersion: undefined,
    entries: new Map([['env', { kind: 'directory', mode: 0o755 }], ...files]),
  }
}

export async function deployed(store, environment, ...texts) {
  const release = releaseOf(environment, texts)
  await store.content.put(texts.map((text) => Buffer.from(text)))
  await store.releases.add(release)
  await store.releases.switch(environment, release.id)
  return release.id
}

export function reportOf(host, time, fields = {}) {
  return JSON.stringify({
    host,
    time: new Date(time).toISOString(),
    status: 'unchanged',
    transaction_uuid: `run-${time}`,
    ...fields,
  })
}

export const onRelease = (id, source = 'fresh') => ({ catalog: { source, problem: null, age_seconds: 0, code_id: id } })
