import assert from 'node:assert/strict'
import { test } from 'node:test'
import { inspect } from '../../src/values/print.ts'
import { encrypt, encryptedSite, newKeys } from './eyaml-support.ts'
import { faultOf, hierarchy, site, yaml } from './support.ts'

const withBackend = (level, backend) =>
  site(
    { 'hiera.yaml': hierarchy(level, 'path: 2.yaml'), 'data/2.yaml': 'k: {file: 1}' },
    { functions: { backend }, variables: 'os: Debian' },
  )

test('a data_hash is called once for each uri, with its options interpolated', () => {
  const calls = []
  const { show } = withBackend('data_hash: backend, uris: [a, b], options: {on_os: "%{os}"}', (options) => {
    calls.push(inspect(options))
    return yaml('j: "%{os}"')
  })
  assert.deepEqual([show('j'), show('k')], ["'Debian'", "{'file' => 1}"])
  assert.deepEqual(calls, ["{'on_os' => 'Debian', 'uri' => 'a'}", "{'on_os' => 'Debian', 'uri' => 'b'}"])
})

test('a lookup_key passes on with not_found, and interpolates only on request', () => {
  const { show } = withBackend('lookup_key: backend', (key, _options, context) => {
    if (key === 'raw') return '%{os}'
    return key === 'cooked' ? context.callMethod('interpolate', ['%{os}']) : context.callMethod('not_found', [])
  })
  assert.deepEqual([show('raw'), show('cooked'), show('k')], ["'%{os}'", "'Debian'", "{'file' => 1}"])
})

test("a backend's cache lasts from one key to the next", () => {
  const { show } = withBackend('lookup_key: backend', (key, _options, context) => {
    if (key === 'lookup_options') return context.callMethod('not_found', [])
    return context.callMethod('cache', ['n', (context.callMethod('cached_value', ['n']) ?? 0) + 1])
  })
  assert.deepEqual([show('a'), show('b'), show('a')], ['1', '2', '1'])
})

test('what a data_dig finds merges with whole values', () => {
  const { show } = withBackend('data_dig: backend', (segments, _options, context) =>
    segments[0] === 'k' ? segments : context.callMethod('not_found', []),
  )
  assert.equal(show('k.x.0', 'deep'), "['k', 'x', 0]")
})

test('a data_hash must give a hash', () => {
  assert.equal(
    faultOf(() => withBackend('data_hash: backend', () => []).show('k')),
    'hiera-bad-data /hiera.yaml:3',
  )
})

test('eyaml decrypts inside hashes, text and folded blocks, and marks what holds a secret', () => {
  const folded = encrypt('three').replace(/.{60}/g, '$&\n  ')
  const secrets = `k: {a: "${encrypt('é%{os}')}", b: ["x${encrypt('two')}y"]}\nf: >\n  ${folded}\nopen: 1`
  const { show, hiera, caller } = site(encryptedSite(secrets, `url: "u:%{lookup('f')}"`), { variables: 'os: Debian' })
  assert.deepEqual([show('k'), show('url')], ["{'a' => 'éDebian', 'b' => ['xtwoy']}", "'u:three'"])
  assert.deepEqual(
    ['k', 'url', 'open'].map((key) => hiera.lookup(key, caller).secret),
    [true, true, false],
  )
})

for (const [name, value] of [
  ['for another key', encrypt('x', newKeys())],
  ['cut short', `${encrypt('x').slice(0, 90)}]`],
  ['for GPG', 'ENC[GPG,abcd]'],
]) {
  test(`eyaml refuses a value that is ${name}`, () => {
    assert.equal(
      faultOf(() => site(encryptedSite(`a: 1\nk: ${value}`)).show('k')),
      'eyaml-cannot-decrypt /data/1.eyaml:2',
    )
  })
}

test('no message quotes decrypted text', () => {
  const secrets = [`a: ${encrypt("%{tulip'}")}`, `b: ${encrypt('%{tulip}')}`, `c: ${encrypt('tulip')}`].join('\n')
  const { show, log } = site(encryptedSite(secrets, 'lookup_options: {c: {convert_to: Integer}}'))
  for (const key of ['a', 'c'])
    assert.throws(
      () => show(key),
      (thrown) => !JSON.stringify(thrown.diagnostics).includes('tulip'),
    )
  show('b')
  assert.equal(log.diagnostics.length, 1)
  assert.doesNotMatch(JSON.stringify(log.diagnostics), /tulip/)
})
