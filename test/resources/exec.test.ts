import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { execFileSync } from 'node:child_process'
import { test } from 'node:test'
import { Deferred } from '../../src/values/deferred.ts'
import { Float, Sensitive } from '../../src/values/value.ts'
import { sandbox } from './support.ts'

function noting(t) {
  const box = sandbox(t)
  box.program('note')
  const exec = (title, attributes) => ['exec', title, { path: `${box.at('bin')}:/usr/bin:/bin`, ...attributes }]
  return { box, exec, notes: () => box.calls().map((line) => line.slice('note '.length)) }
}

const runs = [
  ['note ran', {}, ['ran'], []],
  ['note ran', { creates: ['/nothing-here', '/'], unless: 'note guard' }, [], []],
  [
    'note ran',
    { onlyif: 'note onlyif', unless: ['note unless; false', ['test', '-e', '/*']] },
    ['unless', 'onlyif', 'ran'],
    [],
  ],
  ['note ran', { onlyif: ['false', 'note never'] }, [], []],
  ['note ran', { onlyif: 'no-such-program' }, [], ['command-not-found']],
  ['note ran', { unless: 'true && no-such-program' }, [], ['command-not-found']],
  ['note ran', { unless: 'sleep 30', timeout: new Float(0.1) }, [], []],
  ['note ran', { refreshonly: true, onlyif: 'note guard' }, [], []],
  ['note ran', { cwd: '/nothing-here' }, [], ['missing-folder']],
  ['note ran', { user: 'nobody-here' }, [], ['unknown-account']],
  [
    'note "$A ${HOME-unset} $(pwd) $(umask)"',
    { environment: ['A=1', 'A=b=c'], cwd: '/', umask: '027' },
    ['b=c unset / 0027'],
    [],
  ],
  ['cd / && note ran', {}, [], ['command-not-found']],
  ['cd / && note ran', { provider: 'shell' }, ['ran'], []],
  ['title', { command: ['note', '$HOME', '; *'] }, ['$HOME ; *'], []],
  ['note try; false', { tries: 3 }, ['try', 'try', 'try'], ['command-failed']],
  ['note try; exit 2', { tries: 3, returns: [0, 2] }, ['try'], []],
  ['sleep 30; note late', { timeout: new Float(0.1) }, [], ['command-timeout']],
]

for (const [command, attributes, want, faults] of runs) {
  test(`${command} with ${JSON.stringify(attributes)}`, async (t) => {
    const { box, exec, notes } = noting(t)
    const outcome = await box.apply([exec(command, attributes)])
    assert.deepEqual([notes(), outcome.faults], [want, faults])
  })
}

test('a refresh runs the command again, or its refresh command, if the guards allow', async (t) => {
  const { box, exec, notes } = noting(t)
  const subscribe = 'Notify[event]'
  await box.apply([
    ['notify', 'event'],
    exec('note twice', { subscribe }),
    exec('note once', { subscribe, refreshonly: true }),
    exec('note main', { subscribe, refresh: 'note other' }),
    exec('note guarded', { subscribe, refreshonly: true, unless: 'true' }),
  ])
  assert.deepEqual(notes(), ['twice', 'twice', 'once', 'main', 'other'])
})

test('a dry run runs the guards alone', async (t) => {
  const { box, exec, notes } = noting(t)
  const { changed } = await box.apply([exec('note ran', { onlyif: 'note guard' })], { noop: true })
  assert.deepEqual([changed, notes()], [['note ran returns'], ['guard']])
})

test('output is shown on failure or on request, and never from a Sensitive command', async (t) => {
  const { box, exec } = noting(t)
  const { said, everything } = await box.apply([
    exec('a', { command: 'echo said quietly' }),
    exec('b', { command: 'echo said on request > /dev/stderr', logoutput: true }),
    exec('c', { command: 'echo said on failure; false' }),
    exec('d', { command: new Sensitive('echo said hush; false') }),
  ])
  assert.deepEqual(
    said.filter((line) => line.startsWith('said')),
    ['said on request', 'said on failure'],
  )
  assert.doesNotMatch(everything, /hush/)
})

test('a command comes after its program and its folder', async (t) => {
  const { box } = noting(t)
  const { changed, faults } = await box.apply([
    ['exec', 'run', { command: `${box.at('script')} now`, cwd: box.at('work') }],
    ['file', box.at('script'), { content: '#!/bin/sh\n', mode: '0755' }],
    ['file', box.at('work'), { ensure: 'directory' }],
  ])
  assert.deepEqual([changed.at(-1), faults], ['run returns', []])
})

const showing = (key) => ['notify', key, { message: new Deferred('probed', [`p.${key}`]) }]

test("a probe's files are plain ones, and limited together", async (t) => {
  const box = sandbox(t)
  box.write('small', '"é"')
  box.write('large', '')
  fs.truncateSync(box.at('large'), 2 ** 30)
  execFileSync('mkfifo', [box.at('pipe')])
  const lines = [`&a=${box.at('small')}`, '&b=/dev/zero', `&c=${box.at('pipe')}`, `&d=${box.at('large')}`]
  const { said } = await box.apply([['probe', 'p', { command: ['/bin/echo', lines.join('\n')] }], showing('a')])
  assert.match(said.join('\n'), /line 2 .*not a plain file\nline 3 .*not a plain file\nline 4 .*limit of 16 MiB\né/)
})

test("a probe's files are read as its user", { skip: process.getuid() !== 0 && 'it needs root' }, async (t) => {
  const box = sandbox(t)
  fs.chmodSync(box.root, 0o755)
  box.write('etc/passwd', 'guest:x:65534:65534::/:/bin/sh\n')
  box.write('open', '"é"')
  box.write('closed', '"hush"', 0o600)
  const command = ['/bin/echo', `&a=${box.at('open')}\n&b=${box.at('closed')}`]
  const { said, everything } = await box.apply([['probe', 'p', { command, user: 'guest' }], showing('a'), showing('b')])
  assert.match(said.join('\n'), /line 2 .*that guest may read\né/)
  assert.doesNotMatch(everything, /hush/)
})
