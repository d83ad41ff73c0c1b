import assert from 'node:assert/strict'
import { test } from 'node:test'
import { diskFiles } from '../../src/code/files.ts'
import { readLayout } from '../../src/code/layout.ts'
import { Settings } from '../../src/code/settings/settings.ts'
import { MemoryLog } from '../../src/diagnostics/log.ts'
import { folderWith } from '../support.ts'

const machine = (isRoot, ...present) => ({ isRoot, home: '/home/u', exists: (path) => present.includes(path) })

const defaults = [
  ['root', machine(true), '/etc/puppetlabs/code/environments', '/var/lib/bunraku'],
  ["root with Debian's Puppet", machine(true, '/etc/puppet'), '/etc/puppet/code/environments', '/var/lib/bunraku'],
  ['a user', machine(false), '/home/u/.puppetlabs/etc/code/environments', '/home/u/.local/state/bunraku'],
  [
    "a user with Debian's Puppet",
    machine(false, '/etc/puppet'),
    '/home/u/.puppet/code/environments',
    '/home/u/.local/state/bunraku',
  ],
]
for (const [who, where, environments, state] of defaults) {
  test(`the default folders of ${who}`, () => {
    const settings = new Settings(new Map(), where)
    assert.deepEqual([settings.text('environmentpath'), settings.get('statedir')], [environments, state])
  })
}

function configured(text, flags = {}) {
  const settings = new Settings(
    new Map(Object.entries({ confdir: folderWith({ 'puppet.conf': text }), ...flags })),
    machine(true),
  )
  const log = new MemoryLog()
  settings.readConfig(diskFiles, 'user', log)
  return { settings, warnings: log.diagnostics }
}

test("flags outweigh the command's section, and that outweighs main", () => {
  const text =
    '[user]\nenvironment = user\n[main]\nenvironment = main\nnoop = true\nstrict = off\n[agent]\ncertname = other'
  const { settings } = configured(text, { strict: 'error' })
  assert.deepEqual(
    ['environment', 'noop', 'strict', 'certname'].map((name) => settings.get(name)),
    ['user', true, 'error', ''],
  )
})

test('a puppet.conf saved on Windows reads the same', () => {
  const { settings } = configured(
    '\uFEFF[main]\r\n  codedir = "/srv/café" \r\nenvironmentpath=$codedir/a:/b { owner = root }\r\n',
  )
  assert.deepEqual(settings.get('environmentpath'), ['/srv/café/a', '/b'])
})

test("Puppet's state folders are never ours, and what is ignored is named", () => {
  const { settings, warnings } = configured(
    '[main]\nvardir = /var/p\nstatedir = /var/p/state\nlogdir = x\nenviroment = y',
  )
  assert.equal(settings.get('statedir'), '/var/lib/bunraku')
  assert.match(warnings[0].help, /'environment'/)
  assert.match(warnings[1].message, /statedir \(puppet.conf:3\), logdir \(puppet.conf:4\)/)
})

test('a bad value, a circle and a stray line are placed', () => {
  for (const text of ['\nnoop = yes', '\ncodedir = $codedir/x', '\nnoop']) {
    assert.throws(
      () => configured(text).settings.check(),
      ({ diagnostics: [{ code, at }] }) => code === 'bad-setting' && at.line === 2,
    )
  }
})

function layoutOf(files, name = 'test') {
  const folder = folderWith(files)
  const log = new MemoryLog()
  const settings = {
    name,
    environmentPath: [folder],
    baseModulePath: ['/base'],
    vendorModulePath: ['/vendor'],
    defaultManifest: './manifests',
  }
  const layout = readLayout(diskFiles, { ...settings, setting: (used) => ({ basemodulepath: '/base' })[used] }, log)
  return { ...layout, modulePath: layout.modulePath.map((each) => each.replace(folder, '')), warnings: log.diagnostics }
}

test('environment.conf sets the module path, with globs, and names what is ignored', () => {
  const conf = 'modulepath = site/*:modules:$basemodulepath\nenvironment_timeout = 5m'
  const { modulePath, warnings } = layoutOf({ 'test/environment.conf': conf, 'test/site/a/m/metadata.json': '' })
  assert.deepEqual(modulePath, ['/test/site/a', '/test/modules', '/base', '/vendor'])
  assert.deepEqual(
    warnings.map(({ code, at }) => `${code}:${at.line}`),
    ['ignored-setting:2'],
  )
})

test('only production may lack a folder', () => {
  assert.deepEqual(layoutOf({}, 'production').modulePath, ['/base', '/vendor'])
  assert.throws(
    () => layoutOf({ 'staging/hiera.yaml': '' }, 'stagign'),
    ({ diagnostics: [{ help }] }) => help.includes('staging'),
  )
})
