import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import * as path from 'node:path'
import { readEntries } from '../../src/agent/listings.ts'
import { listingOf, sha256 } from './mock-server.ts'
import { fleet } from './support.ts'

const at = (name) => `puppet:///modules/app/${name}`

test('trees, lists, links and modes come from the server, and a steady run makes four requests on one connection', async (t) => {
  const { server, file, folder, outcome, read, remove } = await fleet(t, { 'tree/stray': '' })
  server.deploy(
    [
      file('tree', {
        source: [at('none'), at('tree'), at('more/')],
        recurse: true,
        purge: true,
        sourceselect: 'all',
        ignore: '*.bak',
      }),
      file('run', { source: [at('none'), at('run')], source_permissions: 'use' }),
    ],
    {
      'modules/app/tree/deep/é #?%41': 'odd',
      'modules/app/tree/a': 'first',
      'modules/app/tree/a.bak': '',
      'modules/app/tree/link': { link: '../run' },
      'modules/app/more/a': 'second',
      'modules/app/more/b': '',
      'modules/app/run': { text: 'program', mode: 0o750 },
    },
  )
  const state = () => [
    fs.readdirSync(`${folder}/tree`).sort(),
    read('tree/a'),
    read('tree/deep/é #?%41'),
    fs.readlinkSync(`${folder}/tree/link`),
    fs.statSync(`${folder}/run`).mode & 0o777,
  ]
  const wanted = [['a', 'b', 'deep', 'link'], 'first', 'odd', '../run', 0o750]
  assert.deepEqual([await outcome(), state()], ['2 fresh', wanted])
  server.asked()
  assert.deepEqual([await outcome(), server.connections], ['0 fresh', 1])
  assert.deepEqual(server.asked(), ['file_metadatas', 'file_metadatas', 'catalog', 'report'])
  server.stop()
  for (const name of ['tree', 'run']) remove(name)
  assert.deepEqual([await outcome(), state()], ['2 cached unreachable', wanted])
})

test('a source that is missing or refused fails its own resource only, and a deferred one is fetched at its turn', async (t) => {
  const { server, file, run, read } = await fleet(t)
  const source = { __ptype: 'Deferred', name: 'join', arguments: [[at(''), 'late']] }
  server.deploy(
    [file('a', { source: at('none') }), file('b', { source: 'puppet:///private/b' }), file('c', { source })],
    { 'modules/app/late': 'late' },
  )
  server.intercept = ({ path: asked }) => (asked === 'private/b' ? [403, 'no'] : undefined)
  const { outcome, codes } = await run()
  assert.deepEqual([outcome, codes, read('c')], ['6 fresh', ['missing-source', 'source-refused'], 'late'])
})

for (const isPuppet of [false, true]) {
  test(`a deploy in the middle of a run gives no mix of releases, with ${isPuppet ? "Puppet's" : 'our'} server`, async (t) => {
    const { server, file, outcome, read } = await fleet(t)
    const deploy = (text) =>
      server.deploy([file('a', { content: text }), file('b', { source: at('b') })], {
        'modules/app/b': text,
        'pluginfacts/f.txt': `f=${text}`,
      })
    server.isPuppet = isPuppet
    deploy('one')
    server.intercept = ({ route, path: asked }) => {
      if (route !== 'file_content' || asked !== (isPuppet ? 'modules/app/b' : 'pluginfacts/f.txt')) return
      server.intercept = () => undefined
      deploy('two')
    }
    assert.equal(await outcome(), '2 fresh')
    assert.deepEqual([read('a'), read('b'), server.facts.f], Array(3).fill(isPuppet ? 'two' : 'one'))
  })
}

test("a static catalog of Puppet's server spares the requests for metadata, and names where its bytes are", async (t) => {
  const { server, file, folder, outcome, read } = await fleet(t)
  const [entry] = listingOf({ a: 'static' }, 'a')
  const metadata = {
    [`${folder}/a`]: { ...entry, source: at('a b'), content_uri: 'puppet:///modules/app/files/a%20b' },
  }
  server.isPuppet = true
  server.deploy([file('a', { source: [at('none'), at('a b')] })], {}, { code_id: 'abc', metadata })
  server.intercept = ({ route, path: asked, query }) =>
    `${route} ${asked} ${query.get('code_id')}` === 'static_file_content modules/app/files/a b abc'
      ? [200, gzipSync('static'), { 'content-encoding': 'gzip' }]
      : undefined
  assert.deepEqual([await outcome(), read('a'), server.asked().includes('file_metadata')], ['2 fresh', 'static', false])

  // Where that fails, the newest bytes will do if they are the same, and only then.
  server.intercept = ({ route }) => (route === 'static_file_content' ? [500, 'no such version'] : undefined)
  for (const [newest, wanted] of [
    ['newer', '1 none unreachable'],
    ['static', '2 fresh'],
  ]) {
    server.deploy([file('a', { source: at('a b') })], { 'modules/app/a b': newest }, { code_id: 'abc', metadata })
    for (const name of ['a', 'state']) fs.rmSync(`${folder}/${name}`, { recursive: true, force: true })
    assert.equal(await outcome(), wanted)
  }
})

test('a plugin that would lie outside the cache is refused, and a link among plugins is never made', async (t) => {
  const { server, folder, cache, run, outcome } = await fleet(t)
  server.deploy([], { 'plugins/../../../../../../escaped': 'x' })
  const refused = await run()
  assert.deepEqual([refused.outcome, refused.codes], ['1 none invalid', ['bad-metadata']])
  server.deploy([], { 'plugins/out': { link: folder }, 'plugins/out/escaped': 'x' })
  assert.equal(await outcome(), '0 fresh')
  assert.equal(fs.existsSync(`${folder}/escaped`), false)
  assert.equal(fs.readdirSync(cache, { recursive: true }).filter((name) => name.endsWith('lib/out/escaped')).length, 1)
})

test('no name that is taken from a server leads out of its folder', () => {
  const names = fc
    .array(fc.constantFrom('..', '.', '/', 'a', '\0', '\\'), { maxLength: 6 })
    .map((parts) => parts.join(''))
  const staysInside = (name) => {
    try {
      const [entry] = readEntries([{ type: 'directory', relative_path: name }])
      return entry.name === '.' || path.resolve('/top', entry.name) === `/top/${name}`
    } catch (thrown) {
      return thrown.diagnostics[0].code === 'bad-metadata'
    }
  }
  fc.assert(fc.property(names, staysInside), { seed: 5, numRuns: 500 })
})

test('a backup for a remote bucket, and the reports, wait until a server is there', async (t) => {
  const { server, file, folder, cache, outcome } = await fleet(t)
  server.deploy([['Filebucket', 'main', { path: false }], file('conf', { content: 'new', backup: 'main' })])
  await outcome()
  server.stop()
  fs.writeFileSync(`${folder}/conf`, 'old')
  fs.mkdirSync(`${cache}/reports`)
  for (let time = 100; time < 220; time++)
    fs.writeFileSync(
      `${cache}/reports/000000000000${time}.json`,
      JSON.stringify({ host: 'web', environment: 'production', time }),
    )
  assert.equal(await outcome(), '2 cached unreachable')
  await server.start()
  server.reports = []
  server.intercept = ({ body }) => (body.endsWith('"time":150}') ? [500, 'choked'] : undefined)
  await outcome()
  assert.deepEqual([...server.backups], [[`sha256/${sha256('old')}/${folder}/conf`, 'old']])
  assert.deepEqual([server.reports.length, server.reports[0].time], [100, 121])
  assert.deepEqual(
    server.reports.slice(-2).map(({ catalog }) => catalog.source),
    ['cached', 'fresh'],
  )
  assert.deepEqual(
    [fs.readdirSync(`${cache}/reports`), fs.readdirSync(`${cache}/backups`)],
    [['000000000000150.json'], []],
  )
})
