// Answers to queries. Those in `answers` are PuppetDB 7's for the same fleet.
import assert from 'node:assert/strict'
import { answerPql } from '../../src/store/pql/answer.ts'
import { day, hasCode, reportOf, storeTest } from '../store/support.ts'
import { StoredSite } from './support.ts'

const classes = 'class role::web($port, $names = undef, $h = undef) {} class role::db {}'

async function fleetIn(opened) {
  const site = new StoredSite(opened)
  const web = (attributes) => `${classes} class { 'role::web': ${attributes} }`
  await site.serve('p2', `${web("port => '80'")}\n\n\nfile { '/a': }`, {
    facts: { role: 'web', n: '4', b: false, os: { family: 'RedHat' }, list: ['b'] },
  })
  await site.serve('p1', `${web("port => 80, names => ['a', 'b'], h => { k => v }")}\n@@file { '/a': }`, {
    extensions: { pp_role: 'web' },
    facts: {
      role: 'web',
      n: 4,
      b: true,
      os: { family: 'Debian' },
      list: ['a', 'b'],
      'a.b': { c: 1 },
      'my-fact': 1,
      nul: null,
      peer: 'p2',
      text: 'a"\'\\\nb',
    },
  })
  await site.serve('p3', `${classes} include role::db`, { facts: { role: 'db', n: 10 } })
  await site.serve('gone', web('port => 1'), { facts: { role: 'web', n: 4 } })
  await site.store.nodes.deactivate('gone')
  await site.store.nodes.saveFacts('p4', JSON.stringify({ name: 'p4', values: { role: 'new' } }))
  return site
}

/** For each entity: filters, and the nodes of the rows that they find. */
const answers = {
  nodes: [
    ['', 'p1 p2 p3 p4'],
    ['certname = "gone"', ''],
    ['deactivated is not null', ''],
    ['node_state = "inactive"', 'gone'],
    ['node_state = "any"', 'gone p1 p2 p3 p4'],
    ['deactivated is null and expired is null', 'p1 p2 p3 p4'],
    ['latest_report_status != "failed"', ''],
    ['latest_report_status !~ "failed"', 'p1 p2 p3 p4'],
    ['!(report_timestamp > "2020-01-01T00:00:00Z")', ''],
    ['facts { name = "role" and value = "web" } and resources { type = "Class" and title = "Role::Web" }', 'p1 p2'],
    ['inventory { facts.role = "db" }', 'p3'],
    ['certname in facts[value] { name = "peer" }', 'p2'],
    ['certname in inventory[certname] { order by certname limit 1 }', ''],
  ],
  facts: [
    ['name = "role" and value = "web"', 'p1 p2'],
    ['name = "n" and value = 4.0', 'p1'],
    ['name = "n" and value = "4"', 'p2'],
    ['name = "n" and value > 3', 'p1 p3'],
    ['name = "n" and !(value > 5)', 'p1 p2'],
    ['name = "n" and value ~ "4"', 'p1 p2'],
    ['name = "n" and value in [4, 10]', 'p1 p3'],
    ['name = "n" order by value', 'p2 p1 p3'],
    ['name = "role" order by value desc, certname', 'p1 p2 p4 p3'],
    ['name = "os" and value ~ "Deb"', 'p1'],
    ['name = "list" and value = "a"', ''],
    ['name = "nul" and value is null', 'p1'],
    ['[certname, name] in facts[certname, name] { value = "db" }', 'p3'],
    ['name = "role" and facts { name = "b" }', 'p1 p2'],
  ],
  inventory: [
    ['facts.n = 4', 'p1'],
    ['facts.n != 4', 'p2 p3 p4'],
    ['facts.n > 3', 'p1 p3'],
    ['facts.n < 5', 'p1 p2'],
    ['!(facts.n > 5)', 'p1 p2'],
    ['facts.role > "db"', 'p1 p2 p4'],
    ['facts.n ~ "^1"', 'p3'],
    ['facts.os.family !~ "Deb"', 'p2'],
    ['facts.list = "a"', ''],
    ['facts.list ~ "a"', 'p1'],
    ['facts.list[0] = "a"', 'p1'],
    ['facts.list.0 = "a"', 'p1'],
    ['facts.b is null', ''],
    ['facts.b is not null', 'p1 p2'],
    ['facts.nul is null', 'p1'],
    ['facts."a.b".c = 1 and facts.my-fact = 1', 'p1'],
    [String.raw`facts.text = "a\"'\\\nb"`, 'p1'],
    ['facts.text ~ "^a....b$"', 'p1'],
    ['facts.text ~ "^b"', ''],
    ['trusted.extensions.pp_role = "web" and facts.trusted.extensions.pp_role = "web"', 'p1'],
    ['timestamp > "2020-01-01" and timestamp > "2020-01-01 10:00:00"', 'p1 p2 p3 p4'],
    ['! certname = "p1" and certname = "p2" or certname = "p3"', 'p2 p3'],
    ['order by certname desc limit 2 offset 1', 'p3 p2'],
    ['certname in nodes[certname] { node_state = "inactive" }', 'gone'],
  ],
  resources: [
    ['type = "Class" and title = "Role::Web"', 'p1 p2'],
    ['type = "Class" and title = "role::web"', ''],
    ['title = "/a"', 'p1 p2'],
    ['tag = "WEB"', 'p1 p2'],
    ['tags ~ "^WE"', 'p1 p2'],
    ['exported = true', 'p1'],
    ['line > 3', 'p2'],
    ['parameters.port = 80', 'p1'],
    ['parameters.port ~ "8"', 'p1 p2'],
    ['parameters.port is not null', 'p1 p2'],
    ['parameters.names = "a"', ''],
    ['parameters.h.k = "v"', 'p1'],
  ],
}

const astAnswers = [
  ['nodes', ['=', ['fact', 'role'], 'web'], 'p1 p2'],
  ['nodes', ['not', ['=', ['fact', 'b'], true]], 'p2 p3 p4'],
  ['nodes', ['in', ['fact', 'role'], ['array', ['db']]], 'p3'],
  ['nodes', ['=', ['node', 'active'], false], 'gone'],
  ['nodes', ['null?', 'catalog_timestamp', true], 'p4'],
  ['nodes', ['in', 'certname', ['extract', 'certname', ['select_resources', ['=', 'title', 'Role::Web']]]], 'p1 p2'],
  ['nodes', ['in', 'certname', ['from', 'facts', ['extract', 'certname', ['=', 'value', 'db']]]], 'p3'],
  ['nodes', ['subquery', 'facts', ['=', 'value', 'db']], 'p3'],
  ['resources', ['=', ['parameter', 'names'], ['a', 'b']], 'p1'],
]

const namesIn = (rows) => rows.map(({ certname }) => certname).join(' ')

storeTest('filters find what they find in PuppetDB', async (newStore) => {
  const site = await fleetIn(await newStore())
  for (const [entity, rows] of Object.entries(answers)) {
    for (const [filter, names] of rows) {
      // A projection changes what is read and kept, and so must be tried apart.
      for (const query of [`${entity}[certname] { ${filter} }`, `${entity} { ${filter} }`])
        assert.equal(namesIn(await site.query(query)), names, query)
    }
  }
  for (const [entity, filter, names] of astAnswers)
    assert.equal(namesIn(await site.query(['from', entity, ['extract', 'certname', filter]])), names, String(filter))
})

storeTest('rows have the fields that are asked for', async (newStore) => {
  const site = await fleetIn(await newStore())
  const rows = [
    [
      'inventory[certname, facts.os.family, facts.nope] { facts.role in ["db", "web"] order by facts.os.family limit 1 }',
      [{ certname: 'p1', 'facts.os.family': 'Debian', 'facts.nope': null }],
    ],
    ['facts { certname = "p3" and name = "n" }', [{ certname: 'p3', environment: 'production', name: 'n', value: 10 }]],
    [
      'facts[name, count()] { name ~ "^(n|b)$" group by name order by name }',
      [
        { name: 'b', count: 2 },
        { name: 'n', count: 3 },
      ],
    ],
    ['facts[count()] { name = "none" }', [{ count: 0 }]],
    ['inventory[count(facts.b)] {}', [{ count: 2 }]],
    ['resources[certname] { type in ["Class", "File"] and tag = "db" group by certname }', [{ certname: 'p3' }]],
    [
      ['from', 'nodes', ['extract', ['certname']], ['order_by', [['certname', 'desc']]], ['limit', 1]],
      [{ certname: 'p4' }],
    ],
  ]
  for (const [query, wanted] of rows) assert.deepEqual(await site.query(query), wanted, String(query))

  const [{ resource, ...file }] = await site.query('resources { exported = true }')
  assert.match(resource, /^[\da-f]{40}$/)
  assert.deepEqual(file, {
    certname: 'p1',
    type: 'File',
    title: '/a',
    exported: true,
    tags: ['file', 'class'],
    file: '/manifests/site.pp',
    line: 2,
    environment: 'production',
    parameters: {},
  })
})

storeTest('nodes show their last report, and expire', async (newStore) => {
  const site = new StoredSite(await newStore())
  await site.serve('web', '')
  const time = new Date(site.clock.now).toISOString()
  await site.store.reports.add('web', reportOf('web', site.clock.now, { noop: true, environment: 'test' }))
  const node = {
    certname: 'web',
    deactivated: null,
    expired: null,
    catalog_environment: 'production',
    catalog_timestamp: time,
    facts_environment: 'production',
    facts_timestamp: time,
    report_environment: 'test',
    report_timestamp: time,
    latest_report_status: 'unchanged',
    latest_report_noop: true,
    latest_report_corrective_change: null,
    latest_report_job_id: null,
    cached_catalog_status: 'not_used',
  }
  assert.deepEqual(await site.query('nodes {}'), [node])
  const expired = new Date(site.clock.now + 7 * day).toISOString()
  site.clock.now += 8 * day
  assert.deepEqual(await site.query('resources {}'), [])
  assert.deepEqual(await site.query('nodes { node_state = "inactive" }'), [{ ...node, expired }])
})

storeTest('an answer follows new facts and catalogs at once, from whichever server took them', async (newStore) => {
  const opened = await newStore()
  const [here, there] = [new StoredSite(opened), new StoredSite(await newStore(opened.folder, opened.clock))]
  for (const value of ['old', 'new']) {
    await there.serve('web', `notify { 'n': message => '${value}' }`, { facts: { age: value } })
    assert.deepEqual(await here.query('inventory[facts.age] {}'), [{ 'facts.age': value }])
    assert.deepEqual(await here.query('resources[parameters] { type = "Notify" }'), [
      { parameters: { message: value } },
    ])
  }
})

storeTest("a node's facts cannot claim its identity, become code, or spoil another's query", async (newStore) => {
  const site = new StoredSite(await newStore())
  const save = (name, values) => site.store.nodes.saveFacts(name, `{"name":"${name}","values":${values}}`)
  await save('deep', `{"x":${'['.repeat(5000)}${']'.repeat(5000)}}`)
  await save('huge', '{"x":1e999}')
  await save('liar', '{"trusted":{"certname":"db"},"clientcert":"db","x":{"__ptype":"Deferred","name":"fail"}}')
  await save('odd', '{"x":[1.0,9007199254740993,"\\u0000"]}')
  assert.deepEqual(await site.query('inventory { facts.trusted.certname = "db" or facts.clientcert = "db" }'), [])
  const { notices } = await site.serve(
    'asker',
    `puppetdb_query('facts[value] { name = "x" }').each |$row| { notice(type($row['value'], 'generalized')) }
     notice(puppetdb_query(['from', 'facts', ['and', ['=', 'certname', 'odd'], ['=', 'name', 'x']]])[0]['value'][0, 2])`,
  )
  assert.deepEqual(
    notices.map((text) => text.split('[')[0]),
    ['Undef', 'Hash', 'Array', ''],
  )
  assert.equal(notices.at(-1), '[1.0, 9007199254740993]')
})

storeTest("a query's text stays text", async (newStore) => {
  const site = await fleetIn(await newStore())
  for (const text of ["'; drop table nodes; --", '%', '_', '\0', '\ud800', 'x'.repeat(5000)]) {
    for (const field of ['certname', 'type', 'title'])
      assert.deepEqual(await site.query(['from', 'resources', ['=', field, text]]), [])
  }
  const many = Array.from({ length: 40_000 }, (_, index) => `p${index + 3}`)
  assert.equal(namesIn(await site.query(['from', 'nodes', ['in', 'certname', ['array', many]]])), 'p3 p4')
})

storeTest('a query is stopped at its limits of time', async (newStore) => {
  const site = new StoredSite(await newStore())
  await site.serve('web', '', { facts: { x: `${'a'.repeat(60)}!` } })
  const ask = (query, limits) =>
    answerPql(site.store.database, site.settings, { query }, { querySeconds: 60, filterSeconds: 60, ...limits })
  await assert.rejects(ask('inventory { facts.x ~ "^(a+)+$" }', { filterSeconds: 0.05 }), hasCode('pql-too-slow'))
  await assert.rejects(ask('resources {}', { querySeconds: -1 }), hasCode('pql-too-slow'))
  assert.equal(await ask('inventory[certname] { facts.x ~ "!$" }'), '[{"certname":"web"}]')
})

storeTest('a fact that is marked as secret is in no answer', async (newStore) => {
  const site = new StoredSite(await newStore())
  const values = { vault: { key: { __ptype: 'Sensitive', __pvalue: 'hunter2' }, port: 1 } }
  await site.store.nodes.saveFacts('a', JSON.stringify({ name: 'a', values }))
  assert.deepEqual(await site.query('facts[value] { name = "vault" }'), [{ value: { key: '[redacted]', port: 1 } }])
  assert.deepEqual(await site.query('inventory[certname] { facts.vault.key.__pvalue ~ "^h" }'), [])
  assert.doesNotMatch(JSON.stringify(await site.query('inventory {}')), /hunter2/)
})
