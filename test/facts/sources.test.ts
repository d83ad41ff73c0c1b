// External and custom facts, and which source wins.
import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import * as os from 'node:os'
import { basename } from 'node:path'
import { test } from 'node:test'
import { MemoryLog } from '../../src/diagnostics/log.ts'
import { machineFacts } from '../../src/facts/index.ts'
import { Machine } from '../../src/facts/machine.ts'
import { RubyBridge } from '../../src/ruby/bridge.ts'
import { toJson } from '../../src/values/json.ts'
import { folderWith } from '../support.ts'

function gather(t, files, { ruby, ...options } = {}) {
  const folder = folderWith(files)
  const log = new MemoryLog()
  const bridge = new RubyBridge({ ruby, libDirs: () => [], log, settings: {} })
  t.after(() => bridge.close())
  const facts = machineFacts({
    bridge,
    log,
    customDirs: [folder],
    externalDirs: [folder],
    systemDirs: [],
    environment: {},
    ...options,
  })
  return {
    facts,
    folder,
    read: (...names) => names.map((name) => JSON.parse(toJson(facts.get(name) ?? null))),
    warnings: () => log.diagnostics.map(({ code, at }) => `${code} ${at ? basename(at.file) : ''}:${at?.line ?? ''}`),
  }
}

const sh = (body) => `#!/bin/sh\n${body}\n`
const add = (name, body) => `Facter.add(:${name}) do\n${body}\nend\n`

// prettier-ignore
const cases = [
  ['text as people save it', { 'a.txt': '\uFEFFOne=é=1\r\n# x=1\r\n\r\nnone=\r\n' }, { one: 'é=1', none: null, '# x': null }],
  ['YAML and JSON', { 'a.yaml': 'day: 2020-01-01\nUp: {In: 1}', 'b.json': '\uFEFF{"j": [1]}', 'c.json': '', 'd.yaml': '' }, { day: '2020-01-01', up: { In: 1 }, j: [1] }],
  ['the last file of a folder', { 'a.txt': 'x=a', 'b.txt': 'x=b', '.c.txt': 'x=c' }, { x: 'b' }],
  ['programs', { a: sh('echo "k=a: b"'), b: sh(`echo '{"j": {"a": 1}}'`), c: sh('echo "y: [1]"') }, { k: 'a: b', j: { a: 1 }, y: [1] }],
  ['broken files', { 'a.json': '{\n"a": }', 'b.yaml': '- 1', c: sh('exit 3'), 'd.txt': 'x=1' }, { x: '1' }, ['fact-failed a.json:2', 'fact-failed b.yaml:', 'fact-failed c:']],
  ['a command that never stops printing', { 'a.rb': add('x', 'setcode { Facter::Core::Execution.execute("yes", on_fail: "cut") }') }, { x: 'cut' }],
  ['weights', { 'a.rb': add('x', 'setcode { 1 }') + add('x', 'has_weight 5; setcode { 2 }') + add('x', 'has_weight 9; setcode { nil }') }, { x: 2 }],
  ['confines', { 'a.rb': add('x', 'confine kernel: [/^win/, :none]; setcode { 1 }') + add('y', 'confine(:kernel) { |k| k == k.downcase }; confine { true }; setcode { 1 }') }, { x: null, y: 1 }],
  ['overriding a core fact', { 'a.rb': add('kernel', 'setcode { "no" }') + add('path', 'has_weight 1; setcode { Facter.value(:path).class.name }') }, { kernel: os.type(), path: 'String' }],
  ['overriding an external fact', { 'a.txt': 'x=text\ny=text', 'a.rb': add('x', 'has_weight 9; setcode { 1 }') + add('y', 'has_weight 20_000; setcode { 1 }') }, { x: 'text', y: 1 }],
  ['reading a later file while loading', { 'a.rb': `v = Facter.value('z.list.1')\n${add('x', 'setcode { v }')}`, 'b.rb': add('z', 'setcode { { list: %i[a b] } }') }, { x: 'b' }],
  ['chunks', { 'a.rb': 'Facter.add(:x, type: :aggregate) { chunk(:b, require: :a) { |a| { n: a[:n].map(&:succ) } }; chunk(:a) { { n: [1] } } }' }, { x: { n: [1, 2] } }],
  ['commands', { 'a.rb': add('x', `setcode { e = Facter::Core::Execution; [e.execute('echo " $LANG "; exit 3'), $?.exitstatus, e.exec('no-such-program').nil?, e.execute('sleep 9', timeout: 0.05, on_fail: 'late')] }`) + add('y', 'setcode "true"') }, { x: ['C', 3, true, 'late'], y: null }],
  ['a flush', { 'a.rb': `n = 0\n${add('x', 'setcode { n += 1 }')}${add('y', 'setcode { [Facter.value(:x), Facter.value(:x), Facter[:x].tap(&:flush).value] }')}` }, { y: [1, 1, 2] }],
  ['failures', { 'a.rb': add('x', 'setcode { raise "no" }') + add('y', 'setcode { exit }') + add('z', 'setcode { 1 }'), 'b.rb': 'def (' }, { x: null, y: null, z: 1 }, ['fact-failed b.rb:1', 'fact-failed a.rb:2', 'fact-failed a.rb:5']],
]

for (const [name, files, expected, warnings = []] of cases) {
  test(`facts from ${name}`, (t) => {
    const gathered = gather(t, files)
    assert.deepEqual(gathered.read(...Object.keys(expected)), Object.values(expected))
    assert.deepEqual(gathered.warnings(), warnings)
  })
}

test('a custom fact is resolved once, and only when it is read', (t) => {
  const { read, folder } = gather(t, {
    'a.rb': add('x', 'setcode { File.write("#{__dir__}/ran", "x", mode: "a") && nil }') + add('y', 'setcode { 1 }'),
  })
  assert.deepEqual([read('y', 'kernel')[0], fs.existsSync(`${folder}/ran`)], [1, false])
  read('x', 'x')
  assert.equal(fs.readFileSync(`${folder}/ran`, 'utf8'), 'x')
})

test('a variable outweighs everything else', (t) => {
  const files = { 'a.txt': 'x=text', 'a.rb': add('x', 'has_weight 99_999; setcode { 1 }') }
  assert.deepEqual(gather(t, files, { environment: { FACTER_X: 'set' } }).read('x'), ['set'])
})

test('legacy facts can be hidden from manifests while Ruby still sees them', (t) => {
  const { read, facts } = gather(
    t,
    { 'a.rb': add('x', 'setcode { Facter.value(:hardwaremodel) }') },
    { includeLegacy: false },
  )
  assert.deepEqual(read('hardwaremodel', 'x'), [null, os.machine()])
  assert.deepEqual(
    [...facts.keys()].filter((name) => ['os', 'osfamily', 'x'].includes(name)),
    ['os', 'x'],
  )
})

test('manifests see nil within a fact as an empty string, and Ruby sees it as it is', (t) => {
  const files = { 'a.yaml': 'x: {1: ~}', 'a.rb': add('y', 'setcode { Facter.value(:x).to_a.inspect }') }
  assert.deepEqual(gather(t, files).read('x', 'y'), [{ 1: '' }, '[[1, nil]]'])
})

test("reading a cloud's fact on that cloud warns once", (t) => {
  const machine = Object.assign(new Machine(), { read: () => 'Amazon EC2' })
  const { read, warnings } = gather(t, {}, { machine })
  assert.deepEqual([read('ec2_metadata', 'ec2_metadata', 'gce'), warnings()], [[null, null, null], ['cloud-fact :']])
})

test('without Ruby there is one warning, and the other facts remain', (t) => {
  const { read, warnings } = gather(t, { 'a.rb': '', 'b.rb': '', 'c.txt': 'x=1' }, { ruby: '/no/ruby' })
  assert.deepEqual([read('x', 'y', 'ruby'), warnings()], [['1', null, null], ['ruby-missing :']])
})
