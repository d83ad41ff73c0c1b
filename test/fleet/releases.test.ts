// Which code a running server serves, as it is deployed and as nodes are classified.
import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { Fleet, until } from './harness.ts'

const version = (word) => ({
  'manifests/site.pp': `notify { 'version': message => "${word}\${tier}" }`,
  'modules/app/files/version': word,
})
const versionOf = ({ json }) => json.resources.find(({ title }) => title === 'version').parameters.message
const flush = (node, query = '') => node.ask('DELETE', `/puppet-admin-api/v1/environment-cache${query}`)

test('code is served once it is deployed, and a run can keep to the release that it began with', async () => {
  const fleet = new Fleet(version('one'))
  fleet.write(version('test'), `${fleet.production}/../test`)
  await fleet.start('--admin_certnames=ci')
  const [node, ci] = [await fleet.enrol('web'), await fleet.operator('ci')]
  const { code_id } = (await node.catalog()).json

  fleet.write(version('two'))
  assert.equal(versionOf(await node.catalog()), 'one')
  assert.equal((await fleet.command('deploy')).status, 0)
  assert.equal(versionOf(await node.catalog()), 'two')
  assert.equal((await node.get('file_content/modules/app/version')).text, 'two')
  assert.equal(versionOf(await node.catalog({}, { code_id })), 'one')
  assert.equal((await node.get('file_content/modules/app/version', { code_id })).text, 'one')
  assert.equal(versionOf(await node.catalog({}, { code_id, environment: 'test' })), 'test')

  fleet.write(version('three'))
  assert.equal((await flush(ci, '?environment=production')).status, 204)
  assert.equal(versionOf(await node.catalog()), 'three')
  fleet.write({ 'manifests/site.pp': 'notify {' })
  const refused = await flush(await fleet.operator('localhost'))
  assert.deepEqual([refused.status, refused.json.errors[0].line], [500, 1])
  assert.equal(versionOf(await node.catalog()), 'three')

  fleet.write(version('four'))
  await fleet.stop()
  fs.rmSync(`${fleet.statedir}/releases`, { recursive: true })
  await fleet.start()
  assert.equal(versionOf(await node.catalog()), 'three')
  await fleet.stop()
})

test('a server whose first code is broken serves once --watch has seen it mended, as the classifier says', async () => {
  const fleet = new Fleet({ 'manifests/site.pp': 'notify {' })
  const enc = `#!/bin/sh
    case $1 in
      canary) echo '{ environment: test, parameters: { tier: " canary" } }' ;;
      astray) echo 'environment: gone' ;;
      unknown) exit 1 ;;
      web) echo '{}' ;;
    esac`
  fleet.write({ enc }, fleet.folder)
  await fleet.start('--watch', '--node_terminus=exec', `--external_nodes=${fleet.folder}/enc`)
  const [web, canary] = [await fleet.enrol('web'), await fleet.enrol('canary')]
  assert.equal((await web.catalog()).status, 500)

  fleet.write(version('one'))
  fleet.write(version('test'), `${fleet.production}/../test`)
  for (const node of [web, canary]) await until(async () => (await node.catalog()).status === 200)
  assert.equal(versionOf(await web.catalog()), 'one')
  assert.equal(versionOf(await canary.catalog()), 'test canary')
  assert.equal((await canary.get('node/canary')).json.environment, 'test')
  const { json } = await canary.catalog({}, { check_environment: 'true' })
  assert.deepEqual([json.environment, json.resources], ['test', []])
  for (const name of ['astray', 'unknown', 'silent'])
    assert.equal((await (await fleet.enrol(name)).catalog()).status, 500)
  assert.equal(await fleet.stop(), 0)
})

test('a new version of the same files is served at once, and a rollback outlasts a restart with --watch', async () => {
  const fleet = new Fleet(version('one'))
  fleet.write({ 'environment.conf': `config_version = /bin/cat ${fleet.folder}/commit` })
  fleet.write({ commit: 'a' }, fleet.folder)
  await fleet.start()
  const node = await fleet.enrol('web')
  const first = (await node.catalog()).json
  fleet.write({ commit: 'b' }, fleet.folder)
  await flush(await fleet.operator('localhost'))
  const second = (await node.catalog()).json
  assert.deepEqual([first.version, second.version, second.code_id], ['a', 'b', first.code_id])

  fleet.write(version('two'))
  for (const flags of [[], ['--rollback']]) assert.equal((await fleet.command('deploy', ...flags)).status, 0)
  await fleet.stop()
  await fleet.start('--watch')
  fleet.write(version('test'), `${fleet.production}/../test`)
  await until(async () => versionOf(await node.catalog({}, { environment: 'test' })) === 'test')
  assert.equal(versionOf(await node.catalog()), 'one')
  assert.equal(await fleet.stop(), 0)
})

test('the nodes of an environment that was refused are not sent to production, until it is gone', async () => {
  const fleet = new Fleet(version('production'))
  const staging = `${fleet.production}/../staging`
  fleet.write({ 'manifests/site.pp': 'notify {' }, staging)
  fleet.write({ 'puppet.conf': '[agent]\nenvironment = staging\n' }, `${fleet.folder}/web/conf`)
  await fleet.start()
  const node = await fleet.enrol('old')
  const inStaging = { environment: 'staging' }
  for (const { status, json } of [
    await node.catalog({}, inStaging),
    await node.get('file_metadatas/plugins', inStaging),
  ])
    assert.deepEqual([status, json.errors[0].code], [500, 'environment-refused'])
  await fleet.agent('web', { flags: ['--noop'] })
  const { last_run } = JSON.parse((await fleet.command('node', 'show', 'web', '--render-as=json')).stdout)
  assert.deepEqual([last_run.catalog.source, last_run.catalog.problem], ['none', 'compile_failed'])
  assert.match((await fleet.command('deploy', '--list')).stdout, /^staging +- .* refuse/m)

  fs.rmSync(staging, { recursive: true })
  assert.equal((await fleet.command('deploy')).status, 0)
  assert.equal(versionOf(await node.catalog({}, inStaging)), 'production')
  assert.match((await fleet.agent('web', { flags: ['--noop'] })).stdout, /Notify\[version\].*production/)
  await fleet.stop()
})
