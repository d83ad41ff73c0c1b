import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { LoadedCode } from '../../src/apply/loaded-code.ts'
import { trustedData } from '../../src/apply/node-data.ts'
import { checkOut, releasesFolder, removeStaleCheckouts } from '../../src/deploy/checkout.ts'
import { folderStamp } from '../../src/deploy/damage.ts'
import { environmentOf, inventoryOf } from '../../src/deploy/environment.ts'
import { gather } from '../../src/deploy/gather.ts'
import { indexFile } from '../../src/deploy/release-files.ts'
import { gatherOptions } from '../../src/deploy/source.ts'
import { MemoryLog } from '../../src/diagnostics/log.ts'
import { Hash } from '../../src/values/hash.ts'
import { encrypt, newKeys } from '../hiera/eyaml-support.ts'
import { hasCode } from '../store/support.ts'
import { fleetWith, hierarchy, under } from './support.ts'

const production = (files) => under('envs/production', files)

/** What a compile from the release says with `notice`. */
async function notices(fleet, given = undefined) {
  const release = given ?? (await fleet.release())
  const log = new MemoryLog()
  const hieraConfig = release.layout.hieraConfig && `${release.folder}/${release.layout.hieraConfig}`
  const code = new LoadedCode(environmentOf(release), {
    settings: fleet.settings,
    log,
    certname: 'server',
    hieraConfig,
  })
  const node = {
    name: 'web',
    facts: Hash.of({ site: 'ams' }),
    trusted: trustedData('web', 'remote'),
    serverFacts: Hash.of({ environment: 'production' }),
    parameters: new Hash(),
    classes: new Map(),
  }
  code.compile(code.startCompile(node, log), { version: undefined, codeId: null })
  return log.entries.map(({ message }) => message)
}

test('a release holds the environment, the modules it can see and the global data, and nothing else', async () => {
  const fleet = await fleetWith({
    ...production({
      'manifests/site.pp': "include own, shared, vendored notice(lookup('global'))",
      'modules/own/manifests/init.pp': "class own { notice('own') }",
      'modules/own/spec/own_spec.rb': '',
      'modules/own/files/spec/kept': '',
      'modules/own/.git/HEAD': '',
      '.git/HEAD': '',
    }),
    'base/shared/manifests/init.pp': "class shared { notice('shared') }",
    'base/own/manifests/init.pp': 'shadowed, and broken {',
    'vendor/vendored/manifests/init.pp': "class vendored { notice('vendored') }",
    'conf/hiera.yaml': hierarchy('datadir: ., path: global.yaml'),
    'conf/global.yaml': 'global: data',
    'conf/puppet.conf': '',
  })
  assert.deepEqual(await fleet.deploy(), { ok: true, statuses: { production: 'deployed' }, faults: [] })
  assert.deepEqual(await fleet.files(), [
    'base/shared/manifests/init.pp',
    'conf/global.yaml',
    'conf/hiera.yaml',
    'envs/production/manifests/site.pp',
    'envs/production/modules/own/files/spec/kept',
    'envs/production/modules/own/manifests/init.pp',
    'vendor/vendored/manifests/init.pp',
  ])
  for (const name of ['envs', 'base', 'vendor', 'conf']) fleet.remove(name)
  assert.deepEqual(await notices(fleet), ['own', 'shared', 'vendored', 'data'])
})

const outsideData = [
  ['an absolute datadir', 'envs/production', hierarchy('datadir: "@/out", path: "%{facts.site}.yaml"')],
  ['a datadir that climbs out', 'envs/production', hierarchy('datadir: ../../out, path: ams.yaml')],
  ['an absolute path', 'envs/production', hierarchy('path: "@/out/ams.yaml"')],
  ['a glob', 'envs/production', hierarchy('datadir: "@/out", glob: "**/*.{yml,yaml}"')],
  ['an absolute glob', 'envs/production', hierarchy('glob: "@/out/a*.yaml"')],
  ['a global datadir', 'conf', hierarchy('datadir: "@/out", path: ams.yaml')],
  ['a datadir of version 3', 'conf', ':hierarchy: ["%{site}"]\n:yaml:\n  :datadir: "@/%{environment}/../out"\n'],
]
for (const [name, layer, config] of outsideData) {
  test(`data at ${name} is read from the release`, async () => {
    const fleet = await fleetWith({
      ...production({ 'manifests/site.pp': "notice(lookup('key'))" }),
      [`${layer}/hiera.yaml`]: config,
      'out/ams.yaml': 'key: released',
      'out/notes.txt': '',
    })
    await fleet.deploy()
    fleet.write({ 'out/ams.yaml': 'key: edited' })
    assert.deepEqual(await notices(fleet), ['released'])
    assert.ok(!(await fleet.files()).includes('out/notes.txt'))
    await fleet.deploy()
    assert.deepEqual(await notices(fleet), ['edited'])
  })
}

test('a file that code names by absolute path comes from the release if it is there, else from the disk', async () => {
  const code = 'notice(file("${settings::environmentpath}/${environment}/own"), file("@/other"))'
  const fleet = await fleetWith({ ...production({ 'manifests/site.pp': code, own: 'released' }), other: 'old' })
  await fleet.deploy()
  fleet.write({ ...production({ own: 'edited' }), other: 'live' })
  assert.deepEqual(await notices(fleet), ['released live'])
})

test('a datadir that could be anywhere is pointed out', async () => {
  const levels = hierarchy('datadir: "%{facts.dir}", path: a.yaml', 'datadir: "/%{facts.dir}", path: a.yaml')
  const fleet = await fleetWith(production({ 'hiera.yaml': levels }))
  assert.deepEqual((await fleet.deploy()).faults, [
    'warning unbound-datadir envs/production/hiera.yaml:3',
    'error unbound-datadir envs/production/hiera.yaml:4',
  ])
})

test("eyaml's key and the classifier stay outside, under any name, and eyaml still works", async () => {
  const keys = newKeys()
  const fleet = await fleetWith(
    production({
      'manifests/site.pp': "notice(lookup('secret') == 'hunter2')",
      'hiera.yaml': hierarchy(
        'lookup_key: eyaml_lookup_key, path: a.eyaml, options: {pkcs7_private_key: "@/envs/%{environment}/keys/own.pem"}',
      ),
      'data/a.eyaml': `secret: ${encrypt('hunter2', keys)}`,
      'keys/own.pem': keys.privateKey.export({ type: 'pkcs1', format: 'pem' }),
      'keys/private_key.pkcs7.pem': 'another',
      'keys/public.pem': '',
      'modules/app/files/kept': '',
      enc: '#!/bin/sh',
    }),
    { external_nodes: '@/envs/production/enc --yaml' },
  )
  fleet.link('envs/production/keys/alias', 'own.pem')
  fs.linkSync(`${fleet.folder}/envs/production/keys/own.pem`, `${fleet.folder}/envs/production/modules/app/files/key`)
  assert.deepEqual((await fleet.deploy()).faults, ['warning secret-in-module envs/production/modules/app/files/key'])
  assert.deepEqual(
    (await fleet.files()).map((file) => file.replace('envs/production/', '')),
    ['data/a.eyaml', 'hiera.yaml', 'keys/public.pem', 'manifests/site.pp', 'modules/app/files/kept'],
  )
  assert.deepEqual(await notices(fleet), ['true'])
})

test('links are followed, but not round a loop, to nowhere, or out of what nodes can read', async () => {
  const fleet = await fleetWith({
    ...production({ 'data/secret.yaml': '', 'modules/other/files/shared': 'shared', 'a/x': '', 'b/y': '' }),
    'elsewhere/app/files/real': 'real',
  })
  const links = {
    'envs/production/modules/app': '@/elsewhere/app',
    'elsewhere/app/files/alias': 'real',
    'elsewhere/app/files/borrowed': '@/envs/production/modules/other/files/shared',
    'elsewhere/app/files/leak': '@/envs/production/data/secret.yaml',
    'elsewhere/app/up': '..',
    'envs/production/nowhere': 'missing',
    'envs/production/self': 'self',
    'envs/production/state': '@/state',
    'envs/production/a/b': '../b',
    'envs/production/b/a': '../a',
  }
  for (const [name, target] of Object.entries(links)) fleet.link(name, target)
  assert.deepEqual((await fleet.deploy()).faults.sort(), [
    'warning dangling-link envs/production/nowhere',
    'warning dangling-link envs/production/self',
    'warning link-loop envs/production/a/b/a',
    'warning link-loop envs/production/b/a/b',
    'warning link-loop envs/production/modules/app/up',
    'warning link-out-of-module envs/production/modules/app/files/leak',
  ])
  assert.deepEqual(
    (await fleet.files()).map((file) => file.replace('envs/production/', '')),
    ['a/b/y', 'a/x', 'b/a/x', 'b/y', 'data/secret.yaml']
      .concat(['alias', 'borrowed', 'real'].map((name) => `modules/app/files/${name}`))
      .concat('modules/other/files/shared'),
  )
  assert.equal(await fleet.read('envs/production/modules/app/files/borrowed'), 'shared')
})

test('the id follows content and modes, not times', async () => {
  const fleet = await fleetWith(production({ 'bin/tool': 'one' }))
  const tool = `${fleet.folder}/envs/production/bin/tool`
  const after = async (change) => (change(), (await fleet.deploy()).statuses.production)
  await fleet.deploy()
  assert.equal(await after(() => fs.utimesSync(tool, 1000, 1000)), 'unchanged')
  assert.equal(await after(() => (fs.writeFileSync(tool, 'two'), fs.utimesSync(tool, 1000, 1000))), 'deployed')
  assert.equal(await after(() => fs.chmodSync(tool, 0o4750)), 'deployed')
  const { entries, folder } = await fleet.release()
  assert.deepEqual([entries.get(tool.slice(1)).mode, fs.statSync(folder + tool).mode & 0o7777], [0o4750, 0o750])
})

test('config_version runs once, in the checkout, and what it changes there is not released', async () => {
  const fleet = await fleetWith(
    production({
      'environment.conf': 'config_version = version $environment\nknockout_reach = adjacent',
      version: '#!/bin/sh\necho run >> @/runs; echo "broken {" > manifests/site.pp; echo "$1 $(basename "$PWD")"',
      'manifests/site.pp': 'notice(1)',
    }),
  )
  await fleet.deploy()
  const { configVersion, layout } = await fleet.release()
  assert.deepEqual([configVersion, layout.knockoutReach], ['production production', 'adjacent'])
  assert.deepEqual(await notices(fleet), ['1'])
  assert.equal(fs.readFileSync(`${fleet.folder}/runs`, 'utf8'), 'run\n')
})

test('a snapshot never gives bytes from after its moment', async () => {
  const fleet = await fleetWith(production({ read: 'old', unread: 'old' }))
  const root = `${fleet.folder}/envs/production`
  const options = gatherOptions(fleet.settings, 'production', { root, folder: root })
  const { snapshot } = await gather({ ...options, log: new MemoryLog() })
  snapshot.bytes(`${root}/read`)
  fleet.write(production({ read: 'newer', unread: 'newer' }))
  const isChanged = ({ diagnostics }) => diagnostics[0].code === 'still-changing'
  assert.equal(String(snapshot.bytes(`${root}/read`)), 'old')
  assert.throws(() => snapshot.bytes(`${root}/unread`), isChanged)
  await assert.rejects(snapshot.confirm(), isChanged)
})

test('a checkout is shared, mended when it is damaged, and removed with its release', async () => {
  const fleet = await fleetWith(production({ same: 'same', other: 'one' }))
  const statedir = `${fleet.folder}/state`
  await fleet.deploy()
  const [first, twin] = await Promise.all([fleet.release(), fleet.release()])
  assert.equal(first, twin)
  fs.truncateSync(`${first.folder}/${first.layout.root}/same`)
  assert.equal(await fleet.read('envs/production/same'), 'same')

  fleet.write(production({ other: 'two' }))
  await fleet.deploy()
  const second = await fleet.release()
  assert.deepEqual(
    [await fleet.read('envs/production/other'), await fleet.read('envs/production/same')],
    ['two', 'same'],
  )
  assert.equal(fs.readFileSync(`${first.folder}/${first.layout.root}/other`, 'utf8'), 'one')

  const pruned = { releases: { ids: async () => [second.id] } }
  assert.deepEqual(await removeStaleCheckouts(pruned, statedir), [first.id])
  assert.deepEqual(fs.readdirSync(releasesFolder(statedir)), [second.id])
  await assert.rejects(checkOut(fleet.store, '../nothing', statedir), /has no release/)
})

test('a compile never takes a damaged file of a release, nor one that was added or lost', async () => {
  const fleet = await fleetWith(
    production({
      'manifests/site.pp': 'notice(lookup(port))',
      'hiera.yaml': hierarchy('path: site.yaml', 'glob: "more/*.yaml"', 'path: own.yaml', 'path: common.yaml'),
      'data/own.yaml': 'port: 1',
      'data/common.yaml': 'port: 2',
      'inventory/nodes/web.json': '{"chef_environment": "one"}',
    }),
  )
  await fleet.deploy()
  const release = await fleet.release()
  const root = `${release.folder}/${release.layout.root}`
  fs.mkdirSync(`${root}/data/more`)
  for (const file of ['data/site.yaml', 'data/more/a.yaml']) fs.writeFileSync(`${root}/${file}`, 'port: 3')
  fs.writeFileSync(`${root}/manifests/added.pp`, 'notice(added)')
  assert.deepEqual(await notices(fleet, release), ['1'])

  const port = async () => (await notices(fleet, release))[0]
  const environment = async () => inventoryOf(release).node('web').environment
  for (const [damage, read, expected] of [
    [() => fs.writeFileSync(`${root}/data/own.yaml`, 'port: 9'), port, '1'],
    [() => fs.rmSync(`${root}/data/own.yaml`), port, '1'],
    [() => fs.rmSync(`${root}/inventory/nodes/web.json`), environment, 'one'],
  ]) {
    damage()
    fs.utimesSync(indexFile(release.folder), 0, 0)
    const stamp = await folderStamp(release)
    await assert.rejects(read, hasCode('release-damaged'))
    assert.notEqual(await folderStamp(release), stamp)
    assert.equal((await fleet.release()).mended.length, 1)
    assert.equal(await read(), expected)
  }
})

test("a release's index is checked too, and is written for a folder that lacks it", async () => {
  const fleet = await fleetWith(production({ 'manifests/site.pp': 'notice(1)' }))
  await fleet.deploy()
  const release = await fleet.release()
  const index = indexFile(release.folder)
  fs.writeFileSync(index, fs.readFileSync(index, 'utf8').replace('site.pp', 'sight.p'))
  await assert.rejects(notices(fleet, release), hasCode('release-damaged'))
  fs.rmSync(index)
  await assert.rejects(notices(fleet, release), hasCode('release-damaged'))
  assert.deepEqual(await notices(fleet), ['1'])
})
