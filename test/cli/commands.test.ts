import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { bunraku, folderWith, projectRoot } from '../support.ts'

test('--version and --help answer, and each command has examples', () => {
  const folder = folderWith()
  assert.match(bunraku(folder, ['--version']).stdout, /^\d+\.\d+\.\d+\n$/)
  const names = [.../Commands:\n(.*?)\n\n/s.exec(bunraku(folder, ['--help']).stdout)[1].matchAll(/^ {2}(\w+)/gm)].map(
    ([, name]) => name,
  )
  assert.ok(['apply', 'compile', 'lookup'].every((name) => names.includes(name)))
  for (const name of names)
    assert.match(bunraku(folder, [name, '--help']).stdout, new RegExp(`Examples:\n.*\n  .*bunraku ${name}`))
})

test("flags have Puppet's spellings, a slip is refused, and an ignored setting is named", () => {
  const folder = folderWith()
  const code = ['-e', 'notice($settings::strict_variables, $settings::show_diff, $settings::noop)']
  const { stderr } = bunraku(folder, [
    'compile',
    ...code,
    '--strict-variables',
    '--show_diff=true',
    '--noop',
    '--no-noop',
    '--logdir',
    'x',
  ])
  assert.match(stderr, /ignored: logdir\n.*: true true false\n$/)
  const slip = bunraku(folder, ['compile', '--modulpath', 'x'])
  assert.deepEqual(
    [slip.status, slip.stderr],
    [1, 'Error: There is no flag --modulpath\n  help: Did you mean --modulepath?\n'],
  )
})

test('a setting that lacks its value does not swallow --noop', () => {
  const folder = folderWith()
  const { status, stderr } = bunraku(folder, [
    'apply',
    '--skip_tags',
    '--noop',
    '-e',
    `file { '${folder}/made': content => x }`,
  ])
  assert.deepEqual([status, stderr, fs.existsSync(`${folder}/made`)], [1, 'Error: --skip_tags needs a value\n', false])
  assert.equal(bunraku(folder, ['lookup', 'a', '--default', '--noop', '--render-as', 's']).stdout, '--noop\n')
})

test('lookup and why say that they did not read the control repo in the current folder', () => {
  const folder = folderWith({ 'environment.conf': '', 'hiera.yaml': 'version: 5', 'data/common.yaml': 'a: 1' })
  for (const command of ['lookup', 'why']) assert.match(bunraku(folder, [command, 'a']).stderr, /add --repo \./)
  assert.deepEqual(bunraku(folder, ['lookup', 'a', '--repo', '.']), { status: 0, stdout: '--- 1\n', stderr: '' })
})

test('SIGUSR1 opens no debugger', () => {
  const folder = folderWith({ enc: '#!/bin/sh\nkill -USR1 $PPID; echo "{}"' })
  const args = ['apply', '-e', "exec { '/bin/sleep 0.3': }", '--node_terminus=exec', `--external_nodes=${folder}/enc`]
  const { status, stderr } = bunraku(folder, args, { env: { NODE_OPTIONS: '--inspect-port=0' } })
  assert.deepEqual([status, stderr], [0, ''])
})

test('a fault shows its place, its line and a suggestion', () => {
  const folder = folderWith({ 'site.pp': 'class nginx { }\n  include ngnix\n' })
  const expected = `Error: There is no class 'ngnix'
  --> site.pp:2
   2 |   include ngnix
     |   ^^^^^^^^^^^^^
  help: Did you mean 'nginx'?
`
  assert.equal(bunraku(folder, ['compile', 'site.pp']).stderr, expected)
})

test('a line that holds a secret is not quoted', () => {
  const { stderr } = bunraku(folderWith(), ['compile', '-e', "nope(Sensitive('hunter2'))"])
  assert.match(stderr, /-e:1/)
  assert.doesNotMatch(stderr, /hunter2/)
})

const faults = [
  ['a syntax error', { 'manifests/b.pp': '\nfile { "/x" mode => 1 }' }, ['b.pp:2']],
  ['a missing class', { 'manifests/b.pp': '\ninclude nothing' }, ['b.pp:2']],
  [
    'wrong values',
    { 'manifests/b.pp': "file { '/x': mode => 'rwx?' }\nservice { s: ensure => runing }" },
    ['b.pp:1', 'b.pp:2'],
  ],
  [
    'a cycle',
    { 'manifests/b.pp': 'notify { x: require => Notify[y] }\nnotify { y: require => Notify[x] }' },
    ['b.pp:1', 'b.pp:2'],
  ],
  ['broken YAML', { 'manifests/b.pp': "lookup('a')", 'data/common.yaml': 'a: 1\nb: c: d\n' }, ['common.yaml:2']],
  ['a file that is not UTF-8', { 'manifests/b.pp': Buffer.from('\n# caf\xe9', 'latin1') }, ['b.pp:2']],
]
for (const [name, files, places] of faults) {
  test(`${name}: exit 1 with the place, and nothing is changed`, () => {
    const folder = folderWith({
      'hiera.yaml': 'version: 5',
      'manifests/a.pp': 'file { "${facts[here]}/made": content => x }',
      ...files,
    })
    const { status, stderr } = bunraku(folder, ['apply', '.'], { env: { FACTER_here: folder } })
    assert.equal(status, 1)
    for (const place of places) assert.ok(stderr.includes(place), stderr)
    assert.ok(!fs.existsSync(`${folder}/made`))
  })
}

test('a classifier gives classes, parameters and the environment', () => {
  const folder = folderWith({
    enc: '#!/bin/sh\necho "{environment: blue, parameters: {asked: $1}, classes: {a: {n: 1}, b: }}"',
    'code/environments/blue/manifests/site.pp': 'class a($n) { notice($n, $asked) } class b { notice($environment) }',
  })
  const { stderr } = bunraku(folder, [
    'compile',
    '--certname',
    'n1',
    '--node_terminus',
    'exec',
    '--external_nodes',
    `${folder}/enc`,
  ])
  assert.equal(stderr, 'Notice: Scope(Class[A]): 1 n1\nNotice: Scope(Class[B]): blue\n')
})

test('a classifier that fails stops the compile', () => {
  const folder = folderWith({ enc: '#!/bin/sh\necho no such node >&2; exit 3' })
  const { status, stderr } = bunraku(folder, ['compile', '--node_terminus=exec', `--external_nodes=${folder}/enc`])
  assert.equal(status, 1)
  assert.match(stderr, /returned 3:\nno such node/)
})

test('the example applies without Ruby, and then changes nothing', () => {
  const folder = folderWith()
  const apply = () =>
    bunraku(folder, ['apply', `${projectRoot}/examples/control-repo`, '--detailed-exitcodes', '--ruby', '/none'], {
      env: { FACTER_scratch: `${folder}/out` },
    })
  const first = apply()
  assert.deepEqual([first.status, first.stderr], [2, ''])
  assert.equal(fs.readFileSync(`${folder}/out/etc/sites.index`, 'utf8'), 'docs.conf\nwww.conf\n')
  assert.match(
    fs.readFileSync(`${folder}/out/etc/motd`, 'utf8'),
    /role web\.\n\* This machine is managed by bunraku\.\n\* Web sites are under srv\.\n$/,
  )
  assert.equal(apply().status, 0)
})
