import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import * as path from 'node:path'
import { after, test } from 'node:test'
import fc from 'fast-check'
import { apply, scratch, startBridge } from './harness.ts'

const entriesIn = (file) => fs.readFileSync(file, 'latin1').replace(/^# HEADER.*\n/gm, '')

test('ParsedFile changes its records, and keeps other lines, odd bytes and the mode', async () => {
  const [target, other] = [path.join(scratch, 'table'), path.join(scratch, 'other')]
  fs.writeFileSync(target, '# caf\xe9\nkept 1\n\nchanged 2 x\ngone 3\nmoved 4\n', { encoding: 'latin1', mode: 0o640 })
  const given = {
    'Entry[changed]': { target, address: '5', aliases: ['z', 'y'] },
    'Entry[gone]': { target, ensure: 'absent' },
    'Entry[incomplete]': { target, ensure: 'present' },
    'Entry[new]': { target, address: '6' },
    'Entry[moved]': { target: other },
  }
  assert.deepEqual((await apply(given)).failed, ['incomplete'])
  assert.equal(entriesIn(target), '# caf\xe9\nkept 1\n\nchanged 5 z,y\nnew 6\n')
  assert.equal(entriesIn(other), 'moved 4\n')
  assert.equal(fs.statSync(target).mode & 0o777, 0o640)
  assert.equal(fs.readFileSync(target, 'latin1').match(/^# HEADER/gm).length, 3)
  assert.ok(fs.existsSync(path.join(scratch, 'bucket')))

  delete given['Entry[incomplete]']
  const { report } = await apply(given)
  assert.deepEqual(
    report.resources.flatMap(({ events }) => events),
    [],
  )
})

const bridge = startBridge()
bridge.call('code.load', [path.join(import.meta.dirname, '../ruby/probe.rb')])
after(() => bridge.close())
const ruby = (code) => bridge.call('eval', [code, null])

test('IniConfig reads sections and writes them back with their comments', () => {
  const file = path.join(scratch, 'a.ini')
  fs.writeFileSync(file, '\uFEFF# top\n[a]\nx = 1\r\ny=2\n  more\n; note\n')
  const read = `f = Puppet::Util::IniConfig::File.new; f.read('${file}')`
  assert.deepEqual(ruby(`${read}; [f['a']['x'], f['a']['y'], f['b']]`), ['1', '2\n  more', null])
  ruby(`${read}; f['a']['y'] = nil; f.add_section('b', '${file}')['z'] = 3; f.store; nil`)
  assert.equal(fs.readFileSync(file, 'utf8'), '# top\n[a]\nx=1\n; note\n[b]\nz=3\n')
  fs.writeFileSync(file, '[a]\nnonsense\n')
  assert.throws(() => ruby(read), /a\.ini:2/)
})

test("Ruby's English globals are defined, as they are under Puppet", () => {
  assert.equal(ruby('$INPUT_RECORD_SEPARATOR'), '\n')
})

const executions = [
  ['both streams by default', `'echo a; echo b >&2'`, ['a\nb\n', 0]],
  ['one stream and no failure once options are given', `'echo a; echo b >&2; exit 3', {}`, ['a\n', 3]],
  ['arguments as they are', `['echo', ['$HOME;'], 1]`, ['$HOME; 1\n', 0]],
  ['the C locale, and no HOME', `'echo $LC_ALL $HOME $A', custom_environment: { A: 'b' }`, ['C b\n', 0]],
  ['a missing program as a failure', `['/nonexistent/program', 'x'], failonfail: false`, ['', 1]],
  ['output without waiting for a daemon', `'echo a; (sleep 3; echo late) &'`, ['a\n', 0]],
]
for (const [name, args, wanted] of executions) {
  test(`execute gives ${name}`, () => {
    assert.deepEqual(ruby(`out = Puppet::Util::Execution.execute(${args}); [out, out.exitstatus]`), wanted)
  })
}

test('a failed command raises with its output, and a sensitive one is not named', () => {
  assert.throws(() => ruby(`Puppet::Util::Execution.execute('echo oops; exit 2')`), /returned 2: oops/)
  const secret = `Puppet::Util::Execution.execute('false hush', sensitive: true, failonfail: true)`
  assert.throws(() => ruby(secret), /'\[redacted\]' returned 1/)
})

test('records and INI settings come back from their text as they went in', () => {
  const word = fc.stringMatching(/^[a-qé0-9._/-]{1,8}$/)
  const rows = fc.uniqueArray(fc.tuple(word, word, fc.array(word, { maxLength: 3 })), { selector: ([name]) => name })
  const throughTable = `p = Puppet::Type.type(:entry).provider(:parsed)
    text = p.to_file(value.map { |n, a, rest| { record_type: :parsed, name: n, address: a, aliases: rest.join(' ') } })
    p.parse(text).select { |r| r[:name] }.map { |r| [r[:name], r[:address], r[:aliases] == :absent ? [] : r[:aliases].split] }`
  const throughIni = `written, read = Array.new(2) { Puppet::Util::IniConfig::PhysicalFile.new('unused') }
    value.each { |name, key, words| written.add_section(name)[key] = words.join(' ') }
    read.parse(written.format)
    read.sections.map { |section| [section.name, section.entries[0][0], section.entries[0][1].split] }`
  fc.assert(
    fc.property(rows, (given) => {
      for (const code of [throughTable, throughIni]) assert.deepEqual(bridge.call('eval', [code, given]), given)
    }),
    { seed: 1, numRuns: 50 },
  )
})
