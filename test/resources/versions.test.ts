import assert from 'node:assert/strict'
import { test } from 'node:test'
import { debianOrder, gemOrder, pythonOrder, rpmOrder, satisfies } from '../../src/resources/package/versions.ts'

const ascending = [
  [
    'Debian',
    debianOrder,
    '1.0~~ 1.0~rc1 1.0 1.0-1 1.0-1+b1 1.0a 1.0+git 1.9 1.10 99999999999999999998 99999999999999999999 1:0.1',
  ],
  ['RPM', rpmOrder, '0:1.0~rc1-1 0:1.0-1 0:1.0-1.el9 0:1.0^git-1 0:1.0a-1 0:1.0.1-1 0:1.9-1 0:1.10-1 1:0.1-1'],
  ['gem', gemOrder, '0.9 1.0.a 1.0.0.b1 1.0.rc1 1.0 1.0.1 1.10'],
  ['Python', pythonOrder, '1.0.dev1 1.0a1.dev1 1.0a1 1.0b2 1.0rc1 1.0 1.0.post1.dev1 1.0.post1 1.0.1 1.10 1!0.1'],
]

for (const [name, order, list] of ascending) {
  test(`${name} versions are in order`, () => {
    const versions = list.split(' ')
    versions.forEach((a, i) =>
      versions.forEach((b, j) => assert.equal(Math.sign(order(a, b)) + 0, Math.sign(i - j), `${a} ${b}`)),
    )
  })
}

const ranges = [
  ['1.10-1', '>=1.9 <1.11', debianOrder, true],
  ['2.0~rc1', '>= 2.0', debianOrder, false],
  ['1.0-1', '1.0', debianOrder, false],
  ['3:1.2-4.el9', '1.2', rpmOrder, true],
  ['1.9', '~> 1.4', gemOrder, true],
  ['1.5.0', '~> 1.4.2', gemOrder, false],
  ['1.4.2', '>1, != 1.4.2', gemOrder, false],
  ['1.40', '==1.4.*', pythonOrder, false],
  ['1.4', '==1.4.*', pythonOrder, true],
]

for (const [version, range, order, want] of ranges) {
  test(`${version} is ${want ? 'in' : 'outside'} ${range}`, () => assert.equal(satisfies(version, range, order), want))
}
