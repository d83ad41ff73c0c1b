// `bunraku apply` and `bunraku facts`, as an operator runs them.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import * as fs from 'node:fs'
import * as os from 'node:os'
import { test } from 'node:test'
import { folderWith } from '../support.ts'
import { bundle } from './bundle.ts'

const scratch = folderWith()
const program = bundle('src/cli/main.ts', `${scratch}/bunraku.cjs`)

function machine() {
  const folder = folderWith()
  const isolated = ['confdir', 'codedir', 'statedir', 'basemodulepath', 'vendormoduledir'].flatMap((name) => [
    `--${name}`,
    `${folder}/${name}`,
  ])
  const bunraku = ([command, ...args], input = '') => {
    const env = { PATH: process.env.PATH, HOME: folder, FACTER_here: folder }
    const { status, stdout, stderr } = spawnSync(process.execPath, [program, command, ...isolated, ...args], {
      input,
      env,
      encoding: 'utf8',
    })
    return { status, stdout, said: (stdout + stderr).replaceAll(folder, '') }
  }
  const read = (name) => (fs.existsSync(`${folder}/${name}`) ? fs.readFileSync(`${folder}/${name}`, 'utf8') : undefined)
  return { folder, bunraku, read }
}

test('drift shows as a diff and an exit code, and is then repaired', () => {
  const { folder, bunraku, read } = machine()
  fs.writeFileSync(`${folder}/motd`, 'old \x1b[2J\n')
  const manifest = '\uFEFFfile { "${here}/motd":\r\n content => "né\\n" }\r\n'
  const dry = bunraku(['apply', '--noop', '--show_diff', '--fail-on-drift'], manifest)
  assert.equal(dry.status, 2)
  assert.match(dry.said, /^-old \\x1b\[2J\n\+né\nNotice: Checked catalog \(noop\) in .*: 1 would change$/m)
  assert.deepEqual([bunraku(['apply'], manifest).status, read('motd')], [0, 'né\n'])
  assert.equal(bunraku(['apply', '--noop', '--fail-on-drift'], manifest).status, 0)
})

test('a saved catalog keeps its probes, deferred calls and secrets', () => {
  const { folder, bunraku, read } = machine()
  const code = `probe { p: command => '/bin/echo =x=probed' }
    file { "\${here}/a": content => "<\${probed('p.x').upcase}>" }
    file { "\${here}/b": content => Sensitive(Deferred('join', [['hush', 'hush']])) }`
  fs.writeFileSync(`${folder}/catalog.json`, bunraku(['compile', '-e', code]).stdout)
  const { status, said } = bunraku([
    'apply',
    '--catalog',
    `${folder}/catalog.json`,
    '--test',
    '--write-catalog-summary',
  ])
  assert.deepEqual([status, read('a'), read('b')], [2, '<PROBED>', 'hushhush'])
  assert.equal(read('statedir/resources.txt').replaceAll(folder, ''), 'probe[p]\nfile[/a]\nfile[/b]\n')
  assert.doesNotMatch(said + read('statedir/last_run_report.yaml'), /hushhush/)
})

test('SIGTERM lets the current resource finish, and the next run delivers its refresh', () => {
  const { bunraku, read } = machine()
  const code = `Exec { provider => shell, cwd => $here, path => '/bin:/usr/bin' }
    exec { 'kill -TERM $PPID; sleep 0.1; echo > finished': creates => "\${here}/finished" }
    ~> exec { 'echo refreshed >> log': refreshonly => true }`
  const { status, said } = bunraku(['apply', '-e', code])
  assert.deepEqual([status, read('finished'), read('log')], [1, '\n', undefined])
  assert.match(said, /interrupted, with 1 of 2 resources left/)
  assert.match(read('statedir/last_run_report.yaml'), /^status: failed\ntransaction_completed: false$/m)
  assert.deepEqual([bunraku(['apply', '-e', code]).status, read('log')], [0, 'refreshed\n'])
})

test('an invalid catalog exits 1 with all its faults, and changes nothing', () => {
  const { bunraku, read } = machine()
  const code =
    'file { "${here}/a": content => "" }\nfile { "${here}/b": mdoe => "0644" }\nnotify { n: require => Notify[n] }'
  const { status, said } = bunraku(['apply', '-e', code])
  assert.deepEqual([status, read('a'), said.match(/--> .*/g)], [1, undefined, ['--> -e:2', '--> -e:3']])
})

test('facts prints what is asked for, and exits 1 for what is not there', () => {
  const { bunraku } = machine()
  assert.equal(bunraku(['facts', 'os.hardware', '--value-only']).stdout, `${os.machine()}\n`)
  const { status, stdout } = bunraku(['facts', 'kernel', 'os.nothing'])
  assert.deepEqual([status, JSON.parse(stdout)], [1, { kernel: os.type(), 'os.nothing': null }])
  assert.equal(JSON.parse(bunraku(['facts']).stdout).identity.uid, process.geteuid())
})

test('--logdest appends messages, diffs and faults to a file, and to the console only if that is named too', () => {
  const { folder, bunraku, read } = machine()
  fs.writeFileSync(`${folder}/a`, 'old\n')
  const code = `file { '${folder}/a': content => "new\\n" }`
  assert.equal(bunraku(['apply', '-e', code, '--show_diff', '-l', `${folder}/logs/run`]).said, '')
  assert.match(bunraku(['apply', '-e', 'fail(boom)', '--logdest', `console,${folder}/logs/run`]).said, /Error: boom/)
  assert.match(read('logs/run'), /^\+new$.*Notice: Applied catalog.*Error: boom/ms)
  assert.match(bunraku(['apply', '-e', code, '-l', 'relative']).said, /not a log destination/)
})
