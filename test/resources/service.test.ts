import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { test } from 'node:test'
import { sandbox } from './support.ts'

/** `units` gives each its active state and its unit file's state. */
function withSystemd(t, units) {
  const box = sandbox(t)
  box.write('run/systemd/system/')
  for (const [name, states] of Object.entries(units)) box.write(`units/${name}`, `${states}\n`)
  box.program('journalctl')
  box.program(
    'systemctl',
    `case $1 in
       show) shift 3; for name; do
         read active file stale < units/$name
         [ $file = masked ] && echo LoadState=masked
         printf 'ActiveState=%s\\nUnitFileState=%s\\nNeedDaemonReload=%s\\n\\n' $active $file "$stale"
       done ;;
       is-enabled) echo disabled; exit 1 ;;
       start) [ $3 != broken ] ;;
     esac`,
  )
  return box
}

const changes = (box) => box.calls(/^systemctl (?!show|is-)/).map((line) => line.split(' ')[1])
const event = ['notify', 'event']
const subscribe = 'Notify[event]'

const units = [
  ['active enabled', { ensure: 'running', enable: true }, []],
  ['inactive disabled', { ensure: true, enable: true, subscribe }, ['start', 'enable']],
  ['active enabled', { ensure: 'stopped', enable: 'mask' }, ['stop', 'disable', 'mask']],
  ['inactive masked', { ensure: 'running' }, ['unmask', 'start']],
  ['inactive masked', { enable: true }, ['unmask', 'enable']],
  ['inactive masked', { enable: false }, []],
  ['active static', { enable: false }, []],
  ['active generated', { enable: true }, ['enable']],
  ['active enabled yes', { subscribe }, ['daemon-reload', 'restart']],
  ['inactive enabled', { subscribe }, []],
]

for (const [states, attributes, want] of units) {
  test(`a unit that is ${states} with ${JSON.stringify(attributes)}`, async (t) => {
    const box = withSystemd(t, { web: states })
    const { faults } = await box.apply([event, ['service', 'web', attributes]])
    assert.deepEqual([faults, changes(box)], [[], want])
  })
}

test('a unit that will not start is not enabled', async (t) => {
  const box = withSystemd(t, { broken: 'failed disabled' })
  const { faults } = await box.apply([['service', 'broken', { ensure: 'running', enable: true }]])
  assert.deepEqual([faults, changes(box)], [['command-failed'], ['start']])
})

test('systemd is asked once about all units, and again only after a command', async (t) => {
  const box = withSystemd(t, { a: 'active enabled', b: 'active enabled', c: 'active enabled' })
  const [a, b, c] = ['a', 'b', 'c'].map((name) => ['service', name, { ensure: 'running', enable: true }])
  await box.apply([a, b, c])
  assert.equal(box.calls().length, 1)
  await box.apply([a, ['exec', '/bin/sh -c :'], b, c])
  assert.equal(box.calls().length, 2)
})

const scripts = [
  ['Debian', { ensure: 'running', enable: true }, []],
  ['Debian', { ensure: 'stopped', enable: false }, ['web stop', 'update-rc.d web disable']],
  ['Debian', { subscribe }, ['web stop', 'web start']],
  ['Debian', { subscribe, hasrestart: true }, ['web restart']],
  ['Debian', { ensure: 'running', status: 'false' }, ['web start']],
  ['RedHat', { enable: false, provider: 'redhat' }, ['chkconfig web', 'chkconfig --level 0123456 web off']],
  ['Other', { ensure: 'stopped', enable: false, provider: 'init' }, ['web stop']],
]

for (const [family, attributes, want] of scripts) {
  test(`a running init script on ${family} with ${JSON.stringify(attributes)}`, async (t) => {
    const box = sandbox(t, family)
    for (const name of ['etc/init.d/web', 'update-rc.d', 'chkconfig']) box.program(name)
    box.write('etc/rc2.d/S01web')
    const { faults } = await box.apply([event, ['service', 'web', attributes]])
    assert.deepEqual([faults, box.calls(/^(?!web status)./)], [[], want])
  })
}

test(
  'the base provider finds a process by its pattern, and stops it',
  { skip: process.platform !== 'linux' },
  async (t) => {
    const box = sandbox(t)
    const mark = `30.${process.pid}${Date.now()}`
    const daemon = spawn('sleep', [mark])
    t.after(() => daemon.kill())
    await once(daemon, 'spawn')
    const ended = once(daemon, 'exit')
    const catalog = [['service', 'x', { ensure: 'stopped', provider: 'base', pattern: `^sleep ${mark}$` }]]
    assert.deepEqual((await box.apply(catalog)).changed, ['x ensure'])
    assert.deepEqual(await ended, [null, 'SIGTERM'])
    assert.deepEqual((await box.apply(catalog)).changed, [])
  },
)

test('an init script that cannot be run yet means that the service is stopped', async (t) => {
  const box = sandbox(t)
  box.program('update-rc.d')
  box.write('etc/init.d/web', '#!/bin/sh\n')
  const { faults } = await box.apply([['service', 'web', { ensure: 'stopped', provider: 'debian' }]])
  assert.deepEqual(faults, [])
})
