import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { test } from 'node:test'
import fc from 'fast-check'
import { coreTypeNaming, coreTypes } from '../../src/catalog/types/index.ts'
import { readerOf } from '../../src/catalog/types/read.ts'
import { referencePages } from '../../src/catalog/types/reference.ts'
import { Hash } from '../../src/values/hash.ts'
import { Float, Sensitive } from '../../src/values/value.ts'
import { resourceOf, sandbox } from './support.ts'

const faulty = [
  [['file', 'relative'], 'invalid-value@100'],
  [['file', '/x', { ensure: 'file', mode: 644 }], 'invalid-value@102'],
  [['file', '/x', { mode: '0888' }], 'invalid-value@101'],
  [['file', '/x', { contnet: '' }], 'unknown-attribute@101'],
  [['file', '/x', { content: '', source: '/y' }], 'conflicting-attributes@102'],
  [['file', '/x', { content: '', ensure: '/y' }], 'conflicting-attributes@102'],
  [['file', '/x', { source: 'ftp://host/y' }], 'invalid-value@101'],
  [['file', '/x', { recurse: 'remote' }], 'missing-attribute@101'],
  [['file', '/x', { source: '/y', checksum_value: 'abc' }], 'invalid-value@102'],
  [['file', '/x', { mtime: 1 }], 'unsupported-attribute@101'],
  [['file', '/x', { backup: 'nowhere' }], 'unknown-filebucket@101'],
  [['exec', 'true'], 'unqualified-command@100'],
  [['exec', '/bin/true', { unless: ['/bin/true', 'false'] }], 'unqualified-command@101'],
  [['exec', '/bin/true', { umask: 18 }], 'invalid-value@101'],
  [['exec', '/bin/true', { tries: 0 }], 'invalid-value@101'],
  [['package', 'x', { provider: 'imaginary' }], 'unknown-provider@101'],
  [['package', 'x', { provider: 'zypper' }], 'unsupported-provider@101'],
  [['package', 'x', { provider: 'dpkg', ensure: '1.0' }], 'unsupported-value@102'],
  [['package', 'x', { provider: 'gem', ensure: 'purged' }], 'unsupported-value@102'],
  [['package', 'x', { ensure: 'absent', mark: 'hold' }], 'conflicting-attributes@102'],
  [['package', '--reinstall'], 'invalid-value@100'],
  [['service', 'x', { ensure: 'started' }], 'invalid-value@101'],
  [['service', 'x', { provider: 'debian', enable: 'mask' }], 'unsupported-value@102'],
  [['user', 'x', { groups: 'adm,daemon' }], 'invalid-value@101'],
  [['user', 'x', { expiry: 'tomorrow' }], 'invalid-value@101'],
  [['group', 'x', { gid: 'adm' }], 'invalid-value@101'],
  [['tidy', '/x', { matches: '*' }], 'missing-attribute@101'],
  [['tidy', '/x', { age: '3y' }], 'invalid-value@101'],
  [['schedule', 'x', { range: '25 - 26' }], 'invalid-value@101'],
  [['resources', 'nosuch'], 'unknown-type@100'],
]

for (const [declaration, fault] of faulty) {
  test(`${JSON.stringify(declaration)} is refused`, async (t) => {
    assert.deepEqual((await sandbox(t).apply([declaration], { noop: true })).places, [fault])
  })
}

test('two spellings of one path are refused', async (t) => {
  const { places } = await sandbox(t).apply([
    ['file', '/a/b'],
    ['file', '/a//c/../b'],
  ])
  assert.deepEqual(places, ['duplicate-resource@200'])
})

function faultsOf(declaration) {
  const faults = []
  readerOf(coreTypes().find(({ name }) => name === declaration[0]))(resourceOf(declaration), (fault) =>
    faults.push(fault),
  )
  return faults
}

test('all faults of a resource are reported, with the nearest name or word', () => {
  const faults = faultsOf(['service', 'x', { ensure: 'runing', enabel: true }])
  assert.deepEqual(
    faults.map(({ help }) => help),
    ["Did you mean 'running'?", "Did you mean 'enable'?"],
  )
})

test('a wrong secret is not repeated', () => {
  const faults = [
    ...faultsOf(['user', 'x', { password: 'a:hush' }]),
    ...faultsOf(['file', '/x', { mode: new Sensitive('hush') }]),
  ]
  assert.equal(faults.length, 2)
  assert.doesNotMatch(JSON.stringify(faults), /hush/)
})

test('any value of any attribute is either read or reported', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.oneof(
        fc.string(),
        fc.integer(),
        fc.boolean(),
        fc.constantFrom(null, 'constructor', new Float(1.5), 2n ** 60n),
      ),
      fc.array(tie('value'), { maxLength: 3 }),
      tie('value').map((inner) => new Sensitive(inner)),
      tie('value').map((inner) => Hash.of({ key: inner })),
    ),
  }))
  const attributes = coreTypes().flatMap((type) =>
    Object.keys(type.attributes).map((name) => [readerOf(type), type.name, name]),
  )
  const property = fc.property(fc.constantFrom(...attributes), value, ([read, type, name], given) => {
    let faults = 0
    const wanted = read(resourceOf([type, '/title', { [name]: given }]), () => faults++)
    assert.equal(wanted === undefined, faults > 0)
  })
  fc.assert(property, { seed: 1, numRuns: 3000 })
})

test('the title of a file loses its closing slashes', () => {
  const [{ pattern }] = coreTypeNaming('file').titlePatterns
  assert.deepEqual(
    ['/a/b//', '/', '/a\nb/'].map((title) => pattern.exec(title)[1]),
    ['/a/b', '/', '/a\nb'],
  )
})

test('docs/types is what scripts/generate-type-docs.ts would write', () => {
  const folder = new URL('../../docs/types/', import.meta.url)
  const pages = fs.readdirSync(folder).map((name) => [name, fs.readFileSync(new URL(name, folder), 'utf8')])
  assert.deepEqual(new Map(pages), referencePages())
})
