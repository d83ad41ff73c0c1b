import assert from 'node:assert/strict'
import * as path from 'node:path'
import { test } from 'node:test'
import fc from 'fast-check'
import { problem } from '../../src/diagnostics/diagnostic.ts'
import { MemoryLog } from '../../src/diagnostics/log.ts'
import { RubyBridge } from '../../src/ruby/bridge.ts'
import { RawString } from '../../src/ruby/ruby-values.ts'
import { Hash, LazyHash } from '../../src/values/hash.ts'
import { Binary, DEFAULT, Float, identityOf, integer, Sensitive } from '../../src/values/value.ts'
import { folderWith } from '../support.ts'

const lib = folderWith({ 'puppet/util/helper.rb': 'module Puppet::Util::Helper; ANSWER = 42; end' })

function start(log = new MemoryLog()) {
  const bridge = new RubyBridge({ libDirs: () => [lib], log, settings: { vardir: '/var/x' } })
  bridge.call('code.load', [path.join(import.meta.dirname, 'probe.rb')])
  return bridge
}

const log = new MemoryLog()
const bridge = start(log)
const ruby = (code, value = null, callbacks = undefined) => bridge.call('eval', [code, value], callbacks)

function fault(run) {
  try {
    run()
  } catch (error) {
    return error.diagnostics[0]
  }
  assert.fail('nothing was thrown')
}

test('any value comes back from Ruby as it went', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { depthSize: 'small' },
      fc.constantFrom(null, true, false, DEFAULT),
      fc.string({ unit: 'grapheme' }),
      fc.integer(),
      fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }).map(integer),
      fc.double().map((number) => new Float(number)),
      fc.uint8Array().map((bytes) => new Binary(Buffer.from(bytes))),
      tie('value').map((inner) => new Sensitive(inner)),
      fc.array(tie('value')),
      fc.array(fc.tuple(fc.oneof(fc.string(), fc.integer(), fc.array(fc.nat())), tie('value'))).map((e) => new Hash(e)),
    ),
  }))
  const survives = (sent) => identityOf(bridge.call('echo', [sent])) === identityOf(sent)
  fc.assert(fc.property(value, survives), { seed: 1, numRuns: 400 })
  assert.ok(survives('é'.repeat(500_000)))
})

const results = [
  ['require "resolv"; [UNIXServer, UNIXSocket, TCPServer, BasicSocket].size', 4],
  ['require "uri/generic"; require "psych"; [URI::HTTP.name, YAML.name]', ['URI::HTTP', 'Psych']],
  ['[:a, :undef, :default]', ['a', null, DEFAULT]],
  ['a = [1.5, 2**40, 2**70]; [a, a, "x"]', [...Array(2).fill([new Float(1.5), 2 ** 40, 2n ** 70n]), 'x']],
  ['"é".encode("ISO-8859-1")', 'é'],
  ['"é".b', 'é'],
  ['"\\xff"', new RawString(Buffer.from([255]))],
  ['Hash.new { 1 }.merge(a: Pathname.new("/x"))', Hash.of({ a: '/x' })],
  ['Puppet[:vardir]', '/var/x'],
  ['{ "a" => [1] }.to_json + [1].to_yaml', '{"a":[1]}---\n- 1\n'],
  ['Gem::Version.new("1.10") > Gem::Version.new("1.9")', true],
  ['require "puppet/util/helper"; Puppet::Util::Helper::ANSWER', 42],
  ['require "puppet"; require "puppet/util/package"; $".grep(%r{/(puppet|facter)\\.rb$})', []],
  ['[Puppet.features.posix?, Puppet.features.microsoft_windows?]', [true, false]],
]
for (const [code, want] of results) test(`Ruby: ${code}`, () => assert.deepEqual(ruby(code), want))

const faults = [
  ['\nraise Puppet::ParseError, "boom"', /^boom$/, 2],
  ['\n\n1 +* 2', /syntax error/, 3],
  ['exit 3', /called exit/, 1],
  ['def again; again; end; again', /too deeply/, 1],
  ['{ "password" => "hunter2" }.nope', /nope' for an instance of Hash$/, 1],
  ['require "hiera"', /cannot load such file/, 1],
]
for (const [code, message, line] of faults) {
  test(`a fault is placed in the module: ${code.trim()}`, () => {
    const diagnostic = fault(() => ruby(code))
    assert.match(diagnostic.message, message)
    assert.deepEqual(diagnostic.at, { file: '/module/lib/probe.rb', line })
  })
}

test('calls nest', () => {
  const down = (n) => (n === 0 ? 0 : ruby('Bunraku::Bridge.call("down", value - 1) + 1', n, { down }))
  assert.equal(down(30), 30)
})

test("a callback's problem can be rescued, and otherwise keeps its code", () => {
  const callbacks = {
    boom() {
      throw problem('mine', 'boom')
    },
  }
  assert.equal(ruby('Bunraku::Bridge.call("boom") rescue $!.message', null, callbacks), 'boom')
  assert.equal(fault(() => ruby('Bunraku::Bridge.call("boom")', null, callbacks)).code, 'mine')
})

test('a jump across a call leaves the two sides in step', () => {
  const callbacks = { inner: () => ruby('throw :out, 7') }
  assert.equal(ruby('catch(:out) { Bunraku::Bridge.call("inner") }', null, callbacks), 7)
  assert.equal(ruby('1 + 1'), 2)
})

test('a lazy hash computes only what is read', () => {
  const read = []
  const lazy = () =>
    new LazyHash({
      get: (key) => (read.push(key), key === 'b' ? 2 : undefined),
      all: () => (read.push('all'), Hash.of({ a: 1, b: 2 })),
    })
  assert.deepEqual(ruby('[Hash === value, value["b"], value.dig("b"), value.key?("z")]', lazy()), [true, 2, 2, false])
  assert.deepEqual(read, ['b', 'z'])
  assert.deepEqual(ruby('value["b"]; value.keys', lazy()), ['a', 'b'])
  assert.deepEqual(ruby('{}.merge(value).size', lazy()), 2)
  assert.deepEqual(ruby('Hash[value].size', lazy()), 2)
  assert.equal(ruby('JSON.generate([value])', lazy()), '[{"a":1,"b":2}]')
})

test('what Ruby logs reaches the log', () => {
  ruby('Puppet.warning("careful"); 2.times { Puppet.deprecation_warning("old") }')
  assert.deepEqual(
    log.entries.filter(({ level }) => level === 'warning').map(({ message }) => message),
    ['careful', 'old'],
  )
})

test('a child that dies is a problem, even if a process that it started lives on', () => {
  const doomed = start()
  const code = 'spawn("sleep", "2", out: File::NULL, err: File::NULL); Process.kill("KILL", Process.pid)'
  assert.equal(fault(() => doomed.call('eval', [code])).code, 'ruby-died')
  assert.equal(fault(() => doomed.call('echo', [1])).code, 'ruby-died')
  doomed.reset()
  doomed.call('code.load', [path.join(import.meta.dirname, 'probe.rb')])
  assert.equal(doomed.call('echo', [1]), 1)
})

test('with no Ruby, the error names the file that needed it', () => {
  const none = new RubyBridge({ ruby: path.join(lib, 'no-ruby'), libDirs: () => [], log, settings: {} })
  assert.equal(none.available(), false)
  const { code, message } = fault(() => none.need('/m/templates/a.erb'))
  assert.equal(code, 'ruby-missing')
  assert.match(message, /a\.erb needs Ruby/)
})
