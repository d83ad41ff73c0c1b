// `diff` and `search` as an operator runs them: on the server's store, and from another machine with a token.
import assert from 'node:assert/strict'
import { after, before, test } from 'node:test'
import { Fleet } from '../fleet/harness.ts'
import { bunraku, folderWith } from '../support.ts'

const roleOid = '1.3.6.1.4.1.34380.1.1.13'
const site = {
  'hiera.yaml': 'version: 5\nhierarchy: [{name: Role, path: "%{trusted.extensions.pp_role}.yaml"}]',
  'data/web.yaml': 'port: 80',
  'manifests/site.pp': `file { '/etc/app': content => "\${lookup('port', undef, undef, 1)} in \${facts[place]}\\n" }
    if $clientcert == db { @@user { db: uid => 999 } } else { User <<| |>> }`,
  'inventory/roles/web.json': '{ "default_attributes": { "weight": 1.0, "motto": "café" } }',
  'inventory/nodes/web.json': '{ "run_list": ["role[web]"] }',
  'inventory/nodes/unborn.json': '{ "run_list": ["role[web]"] }',
  'inventory/nodes/db.json': '{}',
}
const fleet = new Fleet({ ...site, '../staging/manifests/site.pp': '' })
const desk = folderWith()
const tokens = {}

before(async () => {
  await fleet.start()
  for (const [name, place, extensions, environment] of [
    ['db', 'ams'],
    ['web', 'fra', { [roleOid]: 'web' }],
    ['trial', 'ams', {}, 'staging'],
  ]) {
    const node = await fleet.enrol(name, extensions)
    const { json } = await node.catalog({ place }, { environment })
    await node.report({ catalog_uuid: json.catalog_uuid, transaction_completed: true })
  }
  tokens.reader = (await fleet.command('token', 'create', 'reader')).stdout
  tokens.ci = (await fleet.command('token', 'create', 'ci', '--allow', 'exports')).stdout
  fleet.write({ 'ssl/certs/ca.pem': fleet.ca }, desk)
})
after(() => fleet.stop())

const remotely = (args, token = tokens.ci) =>
  bunraku(desk, [...args, '--server', `localhost:${fleet.port}`, '--ssldir', 'ssl'], { env: { BUNRAKU_TOKEN: token } })
const diffTo = (edits) => ['diff', '--from', fleet.production, '--to', folderWith({ ...site, ...edits })]

test("diff takes a fleet's facts, certificates and exports, alike from its store and from its server", async () => {
  const args = diffTo({
    'data/web.yaml': 'port: 81',
    'manifests/tuning.pp': "User <| |> { comment => 'collected' }",
  })
  const { status, stdout, stderr } = remotely(args)
  assert.deepEqual([status, stderr], [2, 'Notice: Left out 1 node of staging\n'])
  assert.match(stdout, /^On web\n[^]*data\/web.yaml:1 [^]*-80 in fra\n +\+81 in fra\n/m)
  assert.match(stdout, /~ User\[db\]\n +comment: \(not set\) -> 'collected'/)
  assert.deepEqual(await fleet.command(...args), { status, stdout, stderr })
})

test("code sees the server's name without the port that it was reached on", () => {
  const { stdout } = remotely(diffTo({ 'manifests/z.pp': 'notify { $server_facts[servername]: }' }))
  assert.match(stdout, /\+ Notify\[localhost\]/)
})

test('diff says once what a token lacks, and nothing of a wrong one', () => {
  const lacking = remotely(diffTo({}), tokens.reader)
  assert.equal(lacking.status, 1)
  assert.equal(lacking.stderr.match(/^Error: .*exports/gm).length, 1, lacking.stderr)
  const wrong = remotely(diffTo({}), `bunraku_${'x'.repeat(43)}`)
  assert.deepEqual([wrong.status, wrong.stdout], [1, ''])
  assert.match(wrong.stderr, /^Error: .*token/)
  assert.doesNotMatch(wrong.stderr, /xxx/)
})

test('search gives the same through a server as on its store', async () => {
  const searches = [
    [['role:web', '-a', 'weight', '-a', 'motto'], /^name +weight +motto\nunborn +1\.0 +café\nweb +1\.0 +café\n$/],
    [['facts_place:fra', '--converged', '--render-as', 'json'], /"name": "web"[^]*"weight": 1\.0/],
    [['*:*', '-i', '--offset', '1', '--limit', '1'], /^unborn\n$/],
    [['*:*', '--limit', '0'], /^$/],
    [['role:(web'], /^$/],
  ]
  for (const [args, expected] of searches) {
    const found = remotely(['search', ...args], tokens.reader)
    assert.match(found.stdout, expected)
    assert.deepEqual(found, await fleet.command('search', ...args))
  }
})

test("a slash in a node's name does not lead to another route", () => {
  const { status, stderr } = remotely(['node', 'show', 'web/facts'])
  assert.deepEqual([status, stderr], [1, 'Error: The store knows no node web/facts\n'])
})
