import assert from 'node:assert/strict'
import { test } from 'node:test'
import { parseJson } from '../../src/data/json.ts'
import { Source } from '../../src/diagnostics/source.ts'
import { Hash } from '../../src/values/hash.ts'
import { fromRichData, toJson, toRichJson } from '../../src/values/json.ts'
import { Regexp } from '../../src/values/regexp.ts'
import { AliasType } from '../../src/values/types/alias.ts'
import { coreType } from '../../src/values/types/registry.ts'
import { DEFAULT, Float, Sensitive } from '../../src/values/value.ts'

const type = (name, ...args) => (args.length > 0 ? coreType(name).withParameters(args) : coreType(name))

test('JSON keeps a whole Float and a large Integer exact', () => {
  assert.equal(toJson([new Float(1), 9223372036854775807n]), '[1.0,9223372036854775807]')
})

test('plain JSON hides a secret, and rich JSON carries it', () => {
  assert.equal(toJson(new Sensitive('x')), '"Sensitive [value redacted]"')
  assert.equal(toRichJson(new Sensitive('x')), '{"__ptype":"Sensitive","__pvalue":"x"}')
})

test("a type is written in Puppet's form", () => {
  assert.equal(toRichJson(type('Integer', 1, 2)), '{"__ptype":"Pcore::IntegerType","from":1,"to":2}')
})

const types = [
  type('Any'),
  type('Struct'),
  type('Float', DEFAULT, 2),
  type('Enum', 'a', true),
  type('Array', type('String', 1), 1),
  type('Hash', type('Any'), type('Pattern', new Regexp('a')), 0, 3),
  type('Tuple', type('Variant', type('Boolean'), type('Optional', 'a')), 1, 2),
  type(
    'Struct',
    new Hash([
      ['a', type('Data')],
      [type('NotUndef', 'b'), type('Any')],
      [type('Optional', 'c'), type('Integer')],
    ]),
  ),
  new AliasType('Port', () => type('Integer', 1, 65535)),
]
for (const each of types) {
  test(`${each} reads back from rich JSON`, () => {
    assert.equal(String(fromRichData(parseJson(new Source('type.json', toRichJson(each))).value)), String(each))
  })
}
