import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { retire, rollBack } from '../../src/deploy/rollback.ts'
import { watchEnvironments } from '../../src/deploy/watch.ts'
import { bunraku, folderWith } from '../support.ts'
import { fleetWith, hierarchy } from './support.ts'

const site = (name, text) => ({ [`envs/${name}/manifests/site.pp`]: text })
const siteOf = (fleet, name = 'production') => fleet.read(`envs/${name}/manifests/site.pp`, name)
const served = async ({ store }) => [...(await store.releases.allCurrent()).keys()]
const failsWith = (code) => (thrown) => (assert.equal(thrown.diagnostics?.[0].code, code, thrown.stack), true)

test('a faulty environment keeps its release, and the others switch', async () => {
  const fleet = await fleetWith({ ...site('production', 'notice(1)'), ...site('test', 'notice(1)') })
  await fleet.deploy()
  fleet.write({ ...site('production', 'notice('), ...site('test', 'notice(2)'), ...site('bad-name', '') })
  for (const status of ['deployed', 'unchanged']) {
    const { ok, statuses } = await fleet.deploy()
    assert.deepEqual([ok, statuses], [false, { production: 'refused', test: status }])
  }
  assert.deepEqual([await siteOf(fleet), await siteOf(fleet, 'test')], ['notice(1)', 'notice(2)'])
  assert.deepEqual((await fleet.deploy(['tset'])).faults, ['error unknown-environment'])
})

test('a file that passed as no data is parsed once the hierarchy names it', async () => {
  const fleet = await fleetWith({ 'envs/production/data/a.yaml': 'a: 1\na: 2\n' })
  assert.ok((await fleet.deploy()).ok)
  fleet.write({ 'envs/production/hiera.yaml': hierarchy('path: a.yaml'), 'state/deploy/memory/production.json': '{' })
  assert.deepEqual((await fleet.deploy()).faults, ['error duplicate-data-key envs/production/data/a.yaml:2'])
})

const halfWritten = [
  ['an emptied folder', ['Puppetfile', 'modules'], {}, 'empty-environment envs/production'],
  ['a module that has vanished', ['modules/apt'], {}, 'missing-module envs/production/Puppetfile:1'],
  [
    'a config_version that fails',
    [],
    { 'envs/production/environment.conf': '\nconfig_version = /bin/sh -c "exit 3"' },
    'config-version-failed envs/production/environment.conf:2',
  ],
]
for (const [name, removed, written, fault] of halfWritten) {
  test(`${name} is refused`, async () => {
    const fleet = await fleetWith({
      'envs/production/Puppetfile': "mod 'example-apt', '1.0'\nmod 'data',\n  :install_path => ''\n# mod 'old'\n",
      'envs/production/modules/apt/README': '',
    })
    assert.deepEqual((await fleet.deploy()).faults, [])
    for (const file of removed) fleet.remove(`envs/production/${file}`)
    fleet.write(written)
    assert.deepEqual(await fleet.deploy(), {
      ok: false,
      statuses: { production: 'refused' },
      faults: [`error ${fault}`],
    })
  })
}

test('an environment that is gone is retired, but never by accident', async () => {
  const files = { ...site('production', ''), ...site('a', ''), ...site('b', ''), 'more/c/x': '', 'trial/d/x': '' }
  const fleet = await fleetWith(files, { environmentpath: '@/envs:@/more' })
  await fleet.deploy()
  for (const environmentpath of ['@/missing', '@/more/c']) {
    await assert.rejects(fleet.deploy(undefined, { environmentpath }), failsWith('no-environments'))
  }
  await fleet.deploy(undefined, { environmentpath: '@/trial' })
  assert.deepEqual(await served(fleet), ['a', 'b', 'c', 'd', 'production'])

  for (const name of ['envs/a', 'envs/production', 'more/c']) fleet.remove(name)
  await fleet.deploy(['b'])
  assert.ok((await served(fleet)).includes('a'))
  const { ok, statuses, faults } = await fleet.deploy()
  assert.deepEqual([ok, statuses.a, faults], [true, 'retired', Array(3).fill('warning environment-kept')])
  await retire(fleet.options, 'c')
  assert.deepEqual(await served(fleet), ['b', 'd', 'production'])
  await rollBack(fleet.options, 'a')
  assert.ok((await served(fleet)).includes('a'))
})

test('each rollback undoes one more deploy', async () => {
  const fleet = await fleetWith({})
  const deployed = async (text) => (fleet.write(site('production', `# ${text}`)), fleet.deploy())
  const back = async (to) => (await rollBack(fleet.options, 'production', to), siteOf(fleet))
  for (const text of ['one', 'two', 'three']) await deployed(text)
  const third = await fleet.store.releases.current('production')
  assert.equal(await back(), '# two')
  await deployed('four')
  assert.deepEqual([await back(), await back()], ['# two', '# one'])
  await assert.rejects(back(), failsWith('no-earlier-release'))
  await assert.rejects(back('nothex'), failsWith('unknown-release'))
  assert.equal(await back(third.slice(0, 8)), '# three')
})

test('deploys at the same time take turns, so the latest files win', async () => {
  const fleet = await fleetWith({
    ...site('production', '# old'),
    'envs/production/environment.conf': 'config_version = version',
    'envs/production/version': '#!/bin/sh\nif mkdir @/first; then echo "# new" > manifests/site.pp; sleep 0.3; fi',
  })
  const outcomes = await Promise.all([fleet.deploy(), fleet.deploy(), fleet.deploy()])
  assert.deepEqual(outcomes.map(({ statuses }) => statuses.production).sort(), ['deployed', 'deployed', 'unchanged'])
  assert.equal(await siteOf(fleet), '# new\n')
})

test('each branch of a repository is an environment', async () => {
  const fleet = await fleetWith(
    {
      'repo/manifests/site.pp': '# one',
      'repo/environment.conf': 'modulepath = site/*\nconfig_version = version $environmentpath $environment',
      'repo/version': '#!/bin/sh\ngit -C "$1/$2" rev-parse HEAD',
      'repo/site/own/app/manifests/init.pp': 'class app {}',
    },
    { deploy_repository: '@/repo' },
  )
  const { git } = fleet
  git('init', '--initial-branch', 'production')
  await assert.rejects(fleet.deploy(), failsWith('no-environments'))
  git('add', '.')
  git('commit', '-m', 'One')
  git('branch', 'feature/x-1')
  fleet.write({ 'repo/manifests/site.pp': '# two' })
  assert.deepEqual((await fleet.deploy()).statuses, { feature_x_1: 'deployed', production: 'deployed' })
  assert.equal(await siteOf(fleet), '# one')
  const { configVersion, layout } = await fleet.release()
  assert.deepEqual(
    [configVersion, `/${layout.modulePath[0]}`],
    [git('rev-parse', 'HEAD'), `${fleet.folder}/envs/production/site/own`],
  )

  git('commit', '--amend', '-am', 'Two')
  git('branch', '-D', 'feature/x-1')
  for (const name of ['a-b', 'a.b']) git('branch', name)
  fleet.write({ 'state/deploy/git/repository/worktrees/production/index.lock': '' })
  assert.deepEqual((await fleet.deploy()).statuses, { a_b: 'refused', production: 'deployed', feature_x_1: 'retired' })
  assert.equal(await siteOf(fleet), '# two')

  await assert.rejects(fleet.deploy(undefined, { deploy_repository: '@/missing' }), failsWith('command-failed'))
  fleet.write(site('production', '# folder'))
  const unaware = await fleetWith({}, { statedir: `${fleet.folder}/state`, environmentpath: `${fleet.folder}/envs` })
  await assert.rejects(unaware.deploy(), failsWith('other-origin'))
  await fleet.deploy(undefined, { deploy_repository: '' })
  assert.equal(await siteOf(fleet), '# folder')
})

async function eventually(holds) {
  for (let tries = 0; tries < 1000; tries++) {
    if (await holds()) return
    await sleep(20)
  }
  assert.fail(`This never held: ${holds}`)
}

test('a watch deploys what changes, and tries again what it refused', async (t) => {
  const fleet = await fleetWith({
    ...site('production', '# one'),
    ...site('test', ''),
    'envs/production/environment.conf': 'config_version = /bin/sh -c "test ! -e @/busy"',
  })
  const watch = watchEnvironments({ ...fleet.options, interval: 0.02 })
  t.after(() => watch.close())
  const refusals = (code) => fleet.log.diagnostics.filter((fault) => fault.code === code).length
  await eventually(async () => (await served(fleet)).length === 2)

  fleet.write(site('production', 'notice('))
  await eventually(() => fleet.log.diagnostics.length > 0)
  fleet.write({ busy: '', ...site('production', '# two') })
  await eventually(() => refusals('config-version-failed') > 0)
  assert.equal(await siteOf(fleet), '# one')
  fleet.remove('busy')
  await eventually(async () => (await siteOf(fleet)) === '# two')

  await rollBack(fleet.options, 'production')
  fleet.remove('envs/test')
  await eventually(async () => (await served(fleet)).length === 1)
  assert.equal(await siteOf(fleet), '# one')
})

test('the command deploys, lists and rolls back', () => {
  const folder = folderWith({ 'code/environments/production/manifests/site.pp': '# one' })
  const deploy = (...args) => bunraku(folder, ['deploy', '--color=false', ...args])
  const edit = (text) => fs.writeFileSync(`${folder}/code/environments/production/manifests/site.pp`, text)
  const [, first] = /^Notice: production is now at release (\w{12})\n$/.exec(deploy().stdout)
  edit('\nnotice(')
  const refused = deploy()
  assert.equal(refused.status, 1)
  assert.match(refused.stderr, new RegExp(`site.pp:2[^]*production is not deployed, and keeps release ${first}`))
  edit('# two')
  assert.deepEqual([deploy().status, deploy('--rollback').status], [0, 0])
  assert.match(deploy('--list').stdout, new RegExp(`^ENVIRONMENT .*\nproduction +${first} .*rollback, current +-\n$`))
  const history = JSON.parse(deploy('--list', 'production', '--render-as', 'json').stdout)
  assert.deepEqual(
    history.map(({ reason, current, code_id }) => [reason, current, code_id.startsWith(first)]),
    [
      ['rollback', true, true],
      ['deploy', false, false],
      ['deploy', false, true],
    ],
  )
})
