// Stored catalogs, and whose exports count when.
import assert from 'node:assert/strict'
import { catalogFromJson } from '../../src/catalog/json-reader.ts'
import { Source } from '../../src/diagnostics/source.ts'
import { catalogTables, storedCatalog } from '../../src/store/catalogs/catalogs.ts'
import { encrypt, encryptedSite } from '../hiera/eyaml-support.ts'
import { day, reportOf, storeTest } from '../store/support.ts'
import { folderWith } from '../support.ts'
import { StoredSite } from './support.ts'

const exporting = (site, title, node = 'web') => site.serve(node, title ? `@@notify { '${title}': }` : '')
const collected = async (site) => (await site.serve('lb', 'Notify <<| |>>')).order

function report({ store, clock }, { uuid }, fields = {}) {
  const catalog = { source: 'fresh', problem: null, age_seconds: 0, code_id: null }
  return store.reports.add('web', reportOf('web', (clock.now += 1000), { catalog_uuid: uuid, catalog, ...fields }))
}

const rowsIn = ({ store }, table) =>
  store.database.read.selectFrom(table).select('certname').where('certname', '=', 'web').execute()

storeTest("exports are those of a node's latest catalog", async (newStore) => {
  const site = new StoredSite(await newStore())
  await exporting(site, 'first')
  await exporting(site, 'second')
  assert.equal(await collected(site), 'Notify[second]')
  await exporting(site, 'first')
  assert.equal(await collected(site), 'Notify[first]')
  await assert.rejects(site.serve('web', "fail('no')"))
  assert.equal(await collected(site), 'Notify[first]')
  await exporting(site, undefined)
  assert.equal(await collected(site), '')
})

storeTest('or else those of its last successful run', async (newStore) => {
  const site = new StoredSite(await newStore(), { settings: { exports_from: 'last_successful_run' } })
  const first = await exporting(site, 'first')
  assert.equal(await collected(site), '')
  await report(site, first)
  assert.equal(await collected(site), 'Notify[first]')
  for (const fields of [{ status: 'failed' }, { noop: true }]) {
    await report(site, await exporting(site, 'second'), fields)
    assert.equal(await collected(site), 'Notify[first]')
  }
  const [early, late, last] = [await exporting(site, 'early'), await exporting(site, 'late'), await exporting(site, '')]
  await report(site, late)
  assert.equal(await collected(site), 'Notify[late]')
  await report(site, early)
  assert.equal(await collected(site), 'Notify[late]')
  await report(site, last)
  assert.equal(await collected(site), '')
  assert.deepEqual(await rowsIn(site, 'exports'), [])
})

storeTest('a node that never succeeds keeps only its last few sets of exports', async (newStore) => {
  const site = new StoredSite(await newStore())
  for (let run = 0; run < 8; run++) await exporting(site, `run ${run}`)
  assert.equal((await rowsIn(site, 'exports')).length, 4)
})

storeTest('a node exports nothing while it is deactivated or silent, or once it is forgotten', async (newStore) => {
  const site = new StoredSite(await newStore())
  await exporting(site, 'a')
  await site.store.nodes.deactivate('web')
  assert.equal(await collected(site), '')
  await exporting(site, 'a')
  site.clock.now += 6 * day
  assert.equal(await collected(site), 'Notify[a]')
  site.clock.now += 2 * day
  assert.equal(await collected(site), '')
  assert.equal(await collected(new StoredSite(site, { settings: { node_ttl: '0' } })), 'Notify[a]')
  await exporting(site, 'a')
  assert.equal(await collected(site), 'Notify[a]')
  await site.store.nodes.forget('web')
  for (const table of catalogTables) assert.deepEqual(await rowsIn(site, table), [], table)
})

storeTest('a stored catalog reads as a catalog, with what it exports', async (newStore) => {
  const site = new StoredSite(await newStore())
  const code = `class a { notify { '$& "resources":[]': message => "\\u{0}\\n" } @@notify { 'out': } } include a`
  const { uuid } = await site.serve('web', code)
  const { json, ...known } = await storedCatalog(site.store.database.read, 'web')
  assert.deepEqual(known, { uuid, environment: 'production', release: 'r', compiledAt: site.clock.now, extensions: {} })
  const { resources, edges } = catalogFromJson(new Source('stored', json))
  assert.equal(resources.at(-2).parameters.get('message'), '\0\n')
  assert.equal(edges.at(-1).target.title, '$& "resources":[]')
  assert.deepEqual(
    JSON.parse(json)
      .resources.map(({ virtual }) => virtual)
      .slice(-2),
    [undefined, true],
  )
  assert.equal(await storedCatalog(site.store.database.read, 'nobody'), undefined)
})

storeTest('secrets reach a collector whole, and no stored catalog or query', async (newStore) => {
  const files = encryptedSite(`password: ${encrypt('Hunter2Hunter')}`)
  files['hiera.yaml'] = files['hiera.yaml'].replace('/key.pem', `${folderWith(files)}/key.pem`)
  const site = new StoredSite(await newStore(), { files })
  const definition = 'define account($password, $nested, $plain) { file { "/$title": content => "is $password" } }'
  await site.serve(
    'web',
    `${definition}
     $decrypted = lookup('password')
     @@account { 'a': password => $decrypted, nested => { 'k' => [Sensitive('Swordfish')] }, plain => 1 }
     @@notify { 'n': message => Sensitive('Swordfish') }
     define holder() { notify { 'inside': } }
     holder { $decrypted: }
     notify { 'rich': message => [Deferred('f', [Sensitive('Swordfish')]), Binary($decrypted, '%s')] }
     notify { 'key': message => { $decrypted => 1 }, require => Holder[$decrypted] }`,
  )
  const { find } = await site.serve('lb', `${definition} Account <<| |>> Notify <<| |>>`)
  assert.equal(find('File[/a]').parameters.content, 'is Hunter2Hunter')
  assert.deepEqual(find('Account[a]').parameters.nested, { k: [{ __ptype: 'Sensitive', __pvalue: 'Swordfish' }] })
  assert.deepEqual(
    [find('Notify[n]').parameters.message, find('Notify[n]').sensitive_parameters],
    ['Swordfish', ['message']],
  )

  const secret = new RegExp(`hunter2|swordfish|${btoa('Hunter2Hunter')}`, 'i')
  for (const node of ['web', 'lb'])
    assert.doesNotMatch((await storedCatalog(site.store.database.read, node)).json, secret)
  assert.doesNotMatch(JSON.stringify(await site.query('resources {}')), secret)
  assert.deepEqual(await site.query('resources { parameters.password ~ "^H" or parameters.message ~ "^S" }'), [])
  const { resources } = JSON.parse((await storedCatalog(site.store.database.read, 'lb')).json)
  assert.deepEqual(
    [resources.at(-1).parameters, resources.at(-1).redacted_parameters],
    [{ content: 'is [redacted]' }, ['content']],
  )

  const ask = (columns) =>
    site.serve('asker', `notice(puppetdb_query('resources[${columns}] { type = "Account" and exported = true }'))`)
  const all = await ask('parameters')
  assert.deepEqual(all.notices, ['[{parameters => {plain => 1}}]'])
  assert.deepEqual(
    all.warnings.map(({ message }) => message),
    ['The answer lacks parameters that hold secrets: password, nested'],
  )
  assert.deepEqual((await ask('parameters.plain')).warnings, [])

  const missed = async (query) => {
    const { notices, warnings } = await site.serve('asker', `notice(puppetdb_query('${query}').length)`)
    return [...notices, ...warnings.map(({ message }) => /as not set.*: (.*)/.exec(message)[1])]
  }
  const account = 'type = "Account" and exported = true'
  for (const [query, expected] of [
    [`resources[title] { ${account} and parameters.password ~ "^H" }`, ['0', 'password']],
    [`resources[count(parameters.nested)] { ${account} }`, ['1', 'nested']],
    [`nodes { certname in resources[certname] { parameters.password = "x" } }`, ['0', 'password']],
    [`resources[title] { ${account} and parameters.plain = 1 }`, ['1']],
    [`resources[title] { title = "other" and parameters.password ~ "^H" }`, ['0']],
  ])
    assert.deepEqual(await missed(query), expected, query)
})
