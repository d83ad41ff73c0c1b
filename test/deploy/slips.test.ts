// Deploys that would succeed, and do what their operator did not mean.
import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { thisMachine } from '../../src/apply/machine.ts'
import { Settings } from '../../src/code/settings/settings.ts'
import { deploy } from '../../src/deploy/deploy.ts'
import { rollBack } from '../../src/deploy/rollback.ts'
import { watchEnvironments } from '../../src/deploy/watch.ts'
import { backUp, restore } from '../../src/store/backup.ts'
import { fleetWith, hierarchy } from './support.ts'

const site = (text, name = 'production') => ({ [`envs/${name}/manifests/site.pp`]: text })
const siteOf = (fleet) => fleet.read('envs/production/manifests/site.pp')

async function eventually(ask) {
  for (let tries = 0; !(await ask()); await sleep(20)) assert.ok(tries++ < 3000, `Gave up waiting for ${ask}`)
}

const places = { environmentpath: 'envs', basemodulepath: 'base', hiera_config: 'global/hiera.yaml' }

for (const forgotten of Object.keys(places)) {
  test(`a deploy that lacks the server's --${forgotten} is refused, and one that names another is not`, async () => {
    const fleet = await fleetWith({
      ...site('# real'),
      'code/environments/production/environment.conf': '',
      'base/shared/manifests/init.pp': 'class shared {}',
      'global/hiera.yaml': hierarchy('path: common.yaml'),
    })
    const codesOf = async (changed) => {
      const flags = Object.entries({ confdir: 'conf', codedir: 'code', statedir: 'state', ...places, ...changed })
      const given = flags.flatMap(([name, at]) => (at ? [[name, `${fleet.folder}/${at}`]] : []))
      const { environments } = await deploy({ ...fleet.options, settings: new Settings(new Map(given), thisMachine()) })
      return [environments[0].status, ...environments[0].faults.map(({ code }) => code)]
    }
    assert.deepEqual(await codesOf({}), ['deployed'])
    assert.deepEqual(await codesOf({ [forgotten]: undefined }), ['refused', 'other-source'])
    assert.deepEqual(await codesOf({}), ['unchanged'])
    const other = forgotten === 'environmentpath' ? 'code/environments' : 'none'
    assert.deepEqual(await codesOf({ [forgotten]: other }), ['deployed'])
  })
}

test('a run of r10k or g10k that changes no code makes no release', async () => {
  const fleet = await fleetWith(site('# one'))
  await fleet.deploy()
  for (const tool of ['r10k', 'g10k']) fleet.write({ [`envs/production/.${tool}-deploy.json`]: '{"finished_at": 1}' })
  assert.deepEqual((await fleet.deploy()).statuses, { production: 'unchanged' })
})

test('a watch keeps a rollback until the code changes, and a deploy that undoes one says so', async (t) => {
  const fleet = await fleetWith(site('# one'))
  await fleet.deploy()
  fleet.write(site('# two'))
  await fleet.deploy()
  await rollBack(fleet.options, 'production')
  fleet.write(site('', 'unreviewed'))

  const watch = watchEnvironments({ ...fleet.options, interval: 0.02 })
  t.after(() => watch.close())
  await watch.started
  fleet.write(site('# two'))
  await eventually(() => fleet.log.entries.some(({ message }) => message.startsWith('production stays at')))
  assert.deepEqual([await siteOf(fleet), await fleet.store.releases.current('unreviewed')], ['# one', undefined])
  fleet.write(site('# three'))
  await eventually(async () => (await siteOf(fleet)) === '# three')
  await watch.close()

  await rollBack(fleet.options, 'production')
  assert.deepEqual((await fleet.deploy(['production'])).faults, ['warning rollback-undone'])
  assert.equal(await siteOf(fleet), '# three')
})

test("root leaves nothing of its own in another user's store", { skip: process.getuid() !== 0 }, async () => {
  const fleet = await fleetWith(site('# one'))
  await fleet.deploy()
  fleet.write(site('# two'))
  await fleet.deploy()
  fleet.remove('state/deploy')
  const [state, restored, uid] = [`${fleet.folder}/state`, `${fleet.folder}/restored`, 12345]
  const all = (folder) => ['.', ...fs.readdirSync(folder, { recursive: true })].map((name) => `${folder}/${name}`)
  fs.mkdirSync(restored)
  for (const file of [...all(state), restored]) fs.chownSync(file, uid, uid)

  await assert.rejects(fleet.deploy(), ({ diagnostics }) => diagnostics[0].code === 'other-user')
  await rollBack(fleet.options, 'production')
  await backUp(fleet.store, state, `${fleet.folder}/backup.db`)
  await restore(`${fleet.folder}/backup.db`, restored, false)
  const roots = [...all(state), ...all(restored)].filter((file) => fs.statSync(file).uid !== uid)
  assert.deepEqual(roots, [])
})
