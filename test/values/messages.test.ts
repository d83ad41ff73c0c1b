import assert from 'node:assert/strict'
import { test } from 'node:test'
import { locate } from '../../src/diagnostics/source.ts'
import { evaluate } from './support.ts'

const aliases =
  'type Port = Integer[1, 65535] type Site = Struct[{ name => String[1], Optional[ports] => Array[Port] }]'

const mismatches = [
  ["Integer, '80'", 'expects an Integer, got String'],
  ['Optional[String], 1', 'expects an Optional[String], got Integer'],
  ['Port, 0', 'expects a Port = Integer[1, 65535], got 0'],
  ["Enum[a, b], 'c'", "expects a match for Enum['a', 'b'], got 'c'"],
  ['Array[String, 1], []', 'expects its size to be at least 1, got 0'],
  [
    'Hash[String, Site], { www => { name => w, ports => [80, 0] } }',
    "entry 'www' entry 'ports' index 1 expects a Port = Integer[1, 65535], got 0",
  ],
  ['Site, { name => w, prots => [] }', "has an unrecognized key 'prots' (did you mean 'ports'?)"],
  ['Site, {}', "expects a value for key 'name'"],
  ['Hash[String, Any], { 1 => 2 }', 'key 1 expects a String, got Integer'],
  ['Data, { a => [/x/] }', "entry 'a' index 0 expects a Data, got Regexp"],
  [
    'Variant[Array[String], Array[Integer]], [true]',
    'expects a Variant[Array[String], Array[Integer]], got an Array that fits none: index 0 expects a String, got Boolean; or index 0 expects an Integer, got Boolean',
  ],
  ["String[12], 'hunter2'", 'expects a String[12], got a String of 7 characters'],
  ["Sensitive[Integer], Sensitive('hunter2')", 'expects a Sensitive[Integer], got Sensitive[String]'],
  ["Array[Enum[a]], [Sensitive('hunter2')]", "index 0 expects an Enum['a'], got Sensitive"],
]
for (const [args, message] of mismatches) {
  test(`the mismatch of ${args}`, () => {
    assert.equal(evaluate(`assert_type(${args})`, aliases).message, `assert_type ${message}`)
  })
}

const refusals = [
  ['join(1)', 'wrong-argument', 'join: argument 1 expects an Array, got Integer'],
  ['join()', 'wrong-argument-count', 'join takes 1 to 2 arguments, got 0'],
  ['[].each', 'missing-block', 'each needs a block'],
  ['[].each |$a, $b, $c| { }', 'wrong-block', 'each needs a block with 1 or 2 parameters'],
  ['keys({}) |$a| { }', 'unexpected-block', 'keys does not take a block'],
  ["URI('http://me:hunter2@host/a b')", 'bad-conversion', "'http://...@host/a b' is not a URI"],
  ['Array(9999999999)', 'too-many-elements', 'an Array of 9999999999 elements is over the limit of 10000000'],
  ["sprintf('%9999999999d', 1)", 'bad-format', 'a format cannot be wider than 1000000 characters'],
  ['1 << 9999999999', 'integer-overflow', 'the result does not fit in a 64-bit Integer'],
]
for (const [expression, code, message] of refusals) {
  test(`${expression} is refused where it is written`, () => {
    const [fault] = evaluate(expression).diagnostics
    assert.deepEqual([fault.code, fault.message, locate(fault.at)], [code, message, { file: 'site.pp', line: 2 }])
  })
}

test('an alias that is only itself is refused', () => {
  assert.equal(evaluate('1 =~ A', 'type A = B type B = Optional[A]').diagnostics[0].code, 'circular-type-alias')
})

test('a recursive Struct is checked and compared without end', () => {
  const list = 'type List = Struct[{ next => Optional[List] }] type Chain = Struct[{ next => Optional[Chain] }]'
  const checks = '[{ next => { next => {} } } =~ List, { next => { next => 1 } } =~ List, List == Chain, List < Data]'
  assert.equal(evaluate(checks, list), '[true, false, true, true]')
})

test('a huge range is walked without being built', () => {
  const expression = 'Integer[1, 9000000000000].reverse_each.map |$n| { if $n < 8999999999999 { break() } $n }'
  assert.equal(evaluate(expression), '[9000000000000, 8999999999999]')
})
