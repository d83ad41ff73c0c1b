import assert from 'node:assert/strict'
import { test } from 'node:test'
import { scanf } from '../../src/values/format/scanf.ts'
import { inspect } from '../../src/values/print.ts'

const rows = [
  ['42', '%i', '[42]'],
  ['0x1f 010 -08', '%i %i %d', '[31, 8, -8]'],
  ['ff 17', '%x %o', '[255, 15]'],
  ['  1.5e1kg', '%f%s', "[15.0, 'kg']"],
  ['20201231', '%4d%2d%2d', '[2020, 12, 31]'],
  ['key = value', '%[a-z] = %s', "['key', 'value']"],
  ['a,b', '%[^,],%c', "['a', 'b']"],
  ['1 2', '%*d %d', '[2]'],
  ['50% 3', '%d%% %d', '[50, 3]'],
  ['1.x', '%d.%d', '[1]'],
  ['', '%s', '[]'],
]
for (const [input, format, expected] of rows) {
  test(`scanf reads '${input}' by '${format}'`, () => assert.equal(inspect(scanf(input, format)), expected))
}
