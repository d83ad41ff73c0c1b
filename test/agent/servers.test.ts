import assert from 'node:assert/strict'
import { X509Certificate } from 'node:crypto'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { MockServer, newAuthority, newKey, sha256 } from './mock-server.ts'
import { fleet } from './support.ts'

async function emptyFleet(t, files) {
  const made = await fleet(t, files)
  made.server.deploy([])
  return made
}

test("a node enrols in Puppet's layout, and waits for its signature if it is told to", async (t) => {
  const { server, folder, run, outcome, remove } = await emptyFleet(t)
  remove('ssl')
  server.signs = false
  const unsigned = await run({ keylength: 2048 })
  assert.deepEqual([unsigned.outcome, unsigned.codes], ['1 none unreachable', ['certificate-unsigned']])
  let polls = 0
  server.intercept = ({ route }) => void (server.signs ||= route === 'certificate' && ++polls > 1)
  assert.equal(await outcome({ waitforcert: 1 }), '0 fresh')
  const files = fs.readdirSync(`${folder}/ssl`, { recursive: true }).filter((name) => name.endsWith('.pem'))
  assert.deepEqual(files.sort(), ['certs/ca.pem', 'certs/web.pem', 'crl.pem', 'private_keys/web.pem'])
  assert.equal(fs.statSync(`${folder}/ssl/private_keys/web.pem`).mode & 0o777, 0o600)

  fs.writeFileSync(`${folder}/ssl/private_keys/web.pem`, await newKey())
  assert.deepEqual((await run()).codes, ['ssl-damaged'])
  remove('ssl/certs/web.pem')
  assert.deepEqual((await run()).codes, ['certificate-mismatch'])
})

test('ca_fingerprint admits the CA that it names, and no other that comes with it', async (t) => {
  const { server, run, outcome, read, remove } = await emptyFleet(t)
  const [own, other] = [server.authority.pem, (await newAuthority()).pem]
  assert.deepEqual((await run({ ca_fingerprint: sha256(other) })).codes, ['ca-fingerprint'])
  assert.equal(await outcome({ ca_fingerprint: sha256(own) }), '0 fresh')
  remove('ssl/certs/ca.pem')
  server.intercept = ({ route, path }) => (route === 'certificate' && path === 'ca' ? [200, other + own] : undefined)
  assert.equal(await outcome({ ca_fingerprint: new X509Certificate(own).fingerprint256 }), '0 fresh')
  assert.equal(read('ssl/certs/ca.pem'), own)
})

test('a server of another CA, of another name or with a revoked certificate is told nothing', async (t) => {
  const { server, folder, outcome } = await emptyFleet(t)
  await outcome()
  server.asked()
  assert.equal(await outcome({ server: '127.0.0.1' }), '0 cached unreachable')
  fs.writeFileSync(`${folder}/ssl/certs/ca.pem`, (await newAuthority()).pem)
  assert.equal(await outcome(), '0 cached unreachable')
  assert.deepEqual(server.asked(), [])
  fs.writeFileSync(`${folder}/ssl/certs/ca.pem`, server.authority.pem)
  server.crl = { revoked: true }
  assert.equal(await outcome({ crl_refresh_interval: 0 }), '0 cached unreachable')
  assert.equal(await outcome(), '0 cached unreachable')
  assert.deepEqual(server.asked(), ['certificate_revocation_list'])
})

test('an expired CRL is replaced, and a certificate is renewed before it expires', async (t) => {
  const { server, folder, run, outcome, read } = await emptyFleet(t)
  const daysLeft = () =>
    Math.round((Date.parse(new X509Certificate(read('ssl/certs/web.pem')).validTo) - Date.now()) / 86_400_000)
  server.certificateDays = 10
  server.intercept = ({ route }) => (route === 'certificate_renewal' ? [404] : undefined)
  const refused = await run()
  assert.deepEqual([refused.outcome, refused.codes, daysLeft()], ['0 fresh', ['ssl-upkeep'], 10])
  server.intercept = () => undefined
  assert.deepEqual([await outcome(), daysLeft()], ['0 fresh', 365])
  fs.writeFileSync(`${folder}/ssl/crl.pem`, await server.authority.crl({ days: -1 }))
  assert.equal(await outcome(), '0 fresh')
})

test('server_list moves on from a server that is down, a busy one is waited for, and a silent one is not', async (t) => {
  const { server, outcome } = await emptyFleet(t)
  const down = await new MockServer().start()
  down.server.prependListener('connection', (socket) => socket.destroy())
  t.after(() => down.stop())
  assert.equal(await outcome({ server_list: `localhost:${down.port},localhost` }), '0 fresh')
  let refusals = 1
  server.intercept = ({ route }) =>
    route === 'catalog' && refusals-- > 0 ? [503, '', { 'retry-after': '1' }] : undefined
  assert.equal(await outcome(), '0 fresh')
  refusals = 1
  assert.equal(await outcome({ max_retry_wait: 0 }), '0 cached unreachable')
  server.intercept = () => new Promise(() => {})
  assert.equal(await outcome({ http_read_timeout: 1 }), '0 cached unreachable')
})

test("the [agent] section names the environment, and the server's word outweighs it", async (t) => {
  const conf = '\uFEFF[main]\r\nenvironment = main\r\nnode_terminus = exec\r\n[agent]\r\nenvironment = staging\r\n'
  const { server, run, outcome } = await emptyFleet(t, { 'puppet.conf': conf })
  assert.equal((await run()).report.environment, 'staging')
  server.assigned = 'canary'
  assert.equal((await run()).report.environment, 'canary')
  server.asked()
  await run()
  assert.deepEqual(server.asked(), ['node', 'file_metadatas', 'file_metadatas', 'catalog', 'report'])
  assert.equal(await outcome({ strict_environment_mode: true }), '1 none invalid')
  server.assigned = undefined
  assert.equal((await run()).report.environment, 'staging')
})

test("an environment that Puppet's server lacks gives way to the default, with its plugins, and loses no report", async (t) => {
  const { server, run, outcome } = await fleet(t)
  server.isPuppet = true
  server.deploy([], { 'pluginfacts/a.txt': 'a=b' })
  server.intercept = ({ route, query }) =>
    route !== 'catalog' && query.get('environment') === 'gone' ? [404] : undefined
  const { report } = await run({ environment: 'gone' })
  assert.deepEqual([report.environment, server.facts.a], ['production', 'b'])
  assert.equal(await outcome({ environment: 'gone', strict_environment_mode: true }), '1 none invalid')
  assert.deepEqual(
    server.reports.map(({ environment }) => environment),
    ['production', 'gone'],
  )
})
