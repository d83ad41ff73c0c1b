// One server that meets one fault after another.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import * as fs from 'node:fs'
import { before, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { runningProcesses } from '../../src/host/process-table.ts'
import { which } from '../../src/host/programs.ts'
import { Clock } from '../../src/server/clock.ts'
import { Fleet, until } from '../fleet/harness.ts'
import { isRunning } from './support.ts'

const year = 365 * 86_400_000
const fleet = new Fleet({
  'modules/app/files/a': 'one',
  'modules/app/manifests/init.pp': 'class app { notify { "whole": } }',
  'modules/app/templates/hang.erb': '\n<% sleep 60 %>',
  'manifests/site.pp': `
    if $facts['app'] { include app }
    if $facts['warns'] { $copy = [$undefined, inline_template('<% Puppet.warning(%(outdated)) %>'), warning('low')] }
    if $facts['hangs'] { $text = template('app/hang.erb') }
    if $facts['endless'] { Integer[1, 1000000].each |$a| { Integer[1, 1000000].each |$b| { $a + $b } } }`,
})
const flags = ['--compile_workers=1', '--compile_timeout=4', '--strict_variables=false', '--strict=warning']
const logged = (name) => fleet.log.filter(({ event, code }) => event === name || code === name)
const inRelease = (file) => {
  const releases = `${fleet.statedir}/releases/1`
  return `${releases}/${fs.readdirSync(releases)[0]}${fleet.production}/${file}`
}
const setClock = (ahead) => {
  fs.writeFileSync(`${fleet.folder}/next`, String(ahead))
  fs.renameSync(`${fleet.folder}/next`, `${fleet.folder}/ahead`)
}

let web
before(async () => {
  const clock = `const { now } = Date, { readFileSync } = require('fs')
    Date.now = () => now() + Number(readFileSync('${fleet.folder}/ahead', 'utf8'))`
  fleet.write({ 'clock.cjs': clock, ahead: '0' }, fleet.folder)
  process.env.NODE_OPTIONS = `--require "${fleet.folder}/clock.cjs"`
  await fleet.start(...flags)
  web = await fleet.enrol('web')
})

test("a compile's warning is logged once for its release", async () => {
  for (let count = 0; count < 2; count++) await web.catalog({ warns: true })
  await until(() => logged('compiled').length === 2)
  assert.equal(logged('diagnostic').filter(({ message }) => message.includes('undefined')).length, 1)
  const warnings = logged('message').filter(({ level }) => level === 'warning')
  assert.deepEqual(
    warnings.map(({ message }) => message),
    ['outdated', 'low', 'low'],
  )
})

test('files of a release that are damaged under a running server are mended', async () => {
  fs.writeFileSync(inRelease('modules/app/manifests/init.pp'), 'class app {')
  fs.rmSync(inRelease('modules/app/files'), { recursive: true })
  await sleep(1000)
  const first = await web.catalog({ app: true })
  // A routine look at the folder may have come first.
  if (first.status !== 200) assert.deepEqual([first.status, first.headers['retry-after']], [503, '1'])
  assert.match((await web.catalog({ app: true })).text, /whole/)
  assert.equal((await web.get('file_content/modules/app/a')).text, 'one')
  await until(() => logged('release-mended').length === 1)
})

test('a hung template is stopped at compile_timeout, and its place is told', async () => {
  const [{ code, file, line }] = (await web.catalog({ hangs: true })).json.errors
  assert.deepEqual([code, file, line], ['compile-timeout', `${fleet.production}/modules/app/templates/hang.erb`, 2])
})

test('a store that cannot grow acknowledges nothing, and recovers', { skip: !which('prlimit') }, async () => {
  const limitFiles = (size) => execFileSync('prlimit', [`--pid=${fleet.server.pid}`, `--fsize=${size}:`])
  limitFiles(1)
  for (const { status, headers } of [await web.report(), await web.catalog()])
    assert.deepEqual([status, headers['retry-after']], [503, '10'])
  assert.equal((await web.get('file_content/modules/app/a')).text, 'one')
  await until(() => logged('store-failed').length > 0)
  limitFiles('unlimited')
  assert.deepEqual([(await web.report()).status, (await web.catalog()).status], [200, 200])
})

test('a certificate that the server made while its clock was ahead is replaced when it is put back', async () => {
  const own = () => fs.readFileSync(`${fleet.statedir}/store/server.pem`, 'utf8')
  const first = own()
  setClock(4 * year)
  await until(() => own() !== first)
  setClock(0)
  assert.equal(
    (
      await until(() =>
        web
          .at(fleet)
          .report()
          .catch(() => sleep(200)),
      )
    ).status,
    200,
  )
  assert.deepEqual(
    logged('clock-jumped').map(({ seconds }) => Math.round((seconds * 1000) / year)),
    [4, -4],
  )
})

test('pruning is held after the clock has leapt, and not once it is put back', async (t) => {
  const { now } = Date
  const clock = new Clock({ event() {} })
  const after = (ahead) => {
    t.mock.method(Date, 'now', () => now() + ahead)
    return [clock.hasJumped(), clock.mayBeAhead]
  }
  assert.deepEqual(
    [after(0), after(year), after(year), after(0)],
    [
      [false, false],
      [true, true],
      [false, true],
      [true, false],
    ],
  )
})

test('a runaway worker ends with a killed server, whose next start mends what the crash has zeroed', async () => {
  const children = runningProcesses().filter(({ parent }) => parent === fleet.server.pid)
  assert.ok(children.length > 0)
  void web.catalog({ endless: true }).catch(() => {})
  await until(async () => (await fleet.stranger.ask('GET', '/status')).json.server.status.compiles_running === 1)
  await fleet.stop('SIGKILL')
  await until(() => !children.some(({ pid }) => isRunning(pid)))

  const kept = ['deploy', 'store'].flatMap((folder) =>
    fs
      .readdirSync(`${fleet.statedir}/${folder}`, { recursive: true })
      .map((name) => `${fleet.statedir}/${folder}/${name}`),
  )
  const zeroed = [inRelease('modules/app/files/a'), ...kept.filter((path) => /(server\.pem|\.json)$/.test(path))]
  assert.equal(zeroed.length, 3)
  for (const path of zeroed) fs.writeFileSync(path, Buffer.alloc(fs.statSync(path).size))
  await fleet.start(...flags)
  assert.equal((await web.get('file_content/modules/app/a')).text, 'one')
  assert.equal(logged('release-mended').length, 1)
  assert.equal((await fleet.command('deploy')).status, 0)
  assert.equal(await fleet.stop(), 0)
})
