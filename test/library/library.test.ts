import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { BunrakuError, compile, lookup, parse } from 'bunraku'
import { folderWith, projectRoot } from '../support.ts'

const path = `${projectRoot}/examples/control-repo`

test('parse gives faults as values', () => {
  assert.deepEqual(parse('\uFEFFnotice(1)'), [])
  assert.deepEqual(
    parse('a\n<%= [ %>', { file: 't.epp' }).map(({ code, file, line }) => [code, file, line]),
    [['syntax', 't.epp', 2]],
  )
})

test('compile gives a catalog to make assertions on', () => {
  const catalog = compile({ path, node: 'n', facts: { scratch: '/s', os: { name: 'Debian' } } })
  assert.ok(catalog.classes.includes('profile::web'))
  assert.equal(
    catalog.resource('file', '/s/etc/sites/www.conf').parameters.content,
    'port = 8080\nworkers = 4\ndocuments = srv/www\n',
  )
  assert.equal(catalog.resource('class', 'role::web').title, 'Role::Web')
})

test('values cross exactly', () => {
  const code =
    'class c($a) { notify { n: message => [$a.map |$v| { $v =~ Integer }, $a], withpath => Sensitive(true) } }'
  const { parameters, sensitive } = compile({ code, classes: { c: { a: [1, 1.5, 2n ** 60n, null] } } }).resource(
    'notify',
    'n',
  )
  assert.deepEqual(parameters.message, [
    [true, false, true, false],
    [1, 1.5, 2n ** 60n, null],
  ])
  assert.deepEqual(sensitive, ['withpath'])
})

test("a module's Ruby runs", () => {
  const modulepath = folderWith({ 'm/templates/t.erb': '<%= @n + 1 %>' })
  assert.equal(
    compile({ code: "notice(template('m/t.erb'))", facts: { n: 1 }, settings: { modulepath } }).messages[0].message,
    '2',
  )
})

test('a fault is a BunrakuError', () => {
  assert.throws(
    () => compile({ code: '\nfail(no)' }),
    (thrown) => thrown instanceof BunrakuError && thrown.message === 'code:2: no',
  )
  assert.throws(
    () => compile({ settings: { modulpath: 'x' } }),
    ({ faults }) => faults[0].code === 'bad-setting',
  )
})

test('lookup sees what the site manifest sets only after a compile', () => {
  const options = { path, facts: { os: { name: 'Debian' } } }
  assert.deepEqual(Object.keys(lookup('profile::web::sites', options)), ['www'])
  assert.deepEqual(Object.keys(lookup('profile::web::sites', { ...options, compile: true })), ['www', 'docs'])
  assert.deepEqual(lookup('profile::web::sites', { ...options, compile: true, merge: 'first' }).www, { workers: 4 })
  assert.equal(lookup('nothing', options), undefined)
})

test("the manual's example runs", () => {
  const [, example] = /```js\n(.*?)```/s.exec(fs.readFileSync(`${projectRoot}/docs/library.md`, 'utf8'))
  const { status, stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', example], {
    cwd: projectRoot,
    encoding: 'utf8',
  })
  assert.deepEqual([status, stderr], [0, ''])
})
