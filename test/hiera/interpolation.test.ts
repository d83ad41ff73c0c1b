import assert from 'node:assert/strict'
import { test } from 'node:test'
import { faultOf, site, yaml } from './support.ts'

const variables = "{os: {name: Debian, 'a.b': 1}, list: [1, a, ~], again: '%{os.name}', self: '%{self}'}"
const withValue = (value, options) => site({ 'data/1.yaml': `port: 80\nk: ${value}` }, { variables, ...options })

for (const [value, want] of [
  [`"%{os.name} %{::os.'a.b'} %{ list.1 }"`, "'Debian 1 a'"],
  [`"%{scope('os.name')}:%{lookup('port')}:%{hiera('port')}"`, "'Debian:80:80'"],
  [`["%{alias('port')}", "%{alias('none')}"]`, "[80, '']"],
  [`"%{literal('%')}{x} %%{}{y} %{z"`, "'%{x} %{y} %{z'"],
  ['"<%{none}%{os.none.deeper}>"', "'<>'"],
  ['"%{again}"', "'Debian'"],
  ['"%{list}"', `'[1, "a", nil]'`],
  ['{"%{os.name}": 1}', "{'Debian' => 1}"],
]) {
  test(`interpolates ${value}`, () => assert.equal(withValue(value).show('k'), want))
}

for (const [value, code] of [
  [`"x%{alias('port')}"`, 'hiera-bad-interpolation'],
  [`"%{upcase('a')}"`, 'hiera-bad-interpolation'],
  [`"%{os['name']}"`, 'hiera-bad-interpolation'],
  ['"%{os.name.x}"', 'hiera-cannot-dig'],
  ['"%{self}"', 'hiera-recursion'],
  [`"%{lookup('k')}"`, 'hiera-recursion'],
  [':symbol', 'hiera-bad-value'],
  ['{on: 1}', 'hiera-bad-value'],
]) {
  test(`refuses ${value}, and only where it is looked up`, () => {
    const { show } = withValue(value)
    assert.equal(
      faultOf(() => show('k')),
      `${code} /data/1.yaml:2`,
    )
    assert.equal(show('port'), '80')
  })
}

test('an unset variable is a warning, an error or nothing, as strict says', () => {
  const said = (strict) => {
    const { show, log } = withValue('"%{none}"', { strict })
    show('k')
    return log.diagnostics.map(({ code }) => code)
  }
  assert.deepEqual([said('warning'), said('off')], [['hiera-unset-variable'], []])
  assert.equal(
    faultOf(() => said('error')),
    'hiera-unset-variable /data/1.yaml:2',
  )
})

test('overrides and defaults stand in for variables and keys', () => {
  const standIns = { override: yaml('{port: 1}'), defaults: yaml('{os: 2, none: 3}') }
  assert.equal(withValue(`"%{lookup('port')} %{os.name} %{none}"`).show('k', undefined, standIns), "'1 Debian 3'")
})

test('lookups that multiply are stopped', () => {
  const lines = Array.from({ length: 60 }, (_, n) => `k${n}: ["%{alias('k${n + 1}')}", "%{alias('k${n + 1}')}"]`)
  assert.match(
    faultOf(() => site({ 'data/1.yaml': lines.join('\n') }).show('k0')),
    /^hiera-limit /,
  )
})

for (const [key, want] of [
  ['k.l.1', "'b'"],
  ['k."x.y"', '1'],
  ['k.2', "'integer'"],
  ["k.'2'", "'string'"],
  ['k.l.-1', 'not found'],
  ['k.n.deeper', 'not found'],
  ['lookup_options', 'not found'],
]) {
  test(`the key ${key}`, () => {
    assert.equal(withValue("{l: [a, b], x.y: 1, 2: integer, '2': string, n: ~}\nlookup_options: {}").show(key), want)
  })
}

test('a key with an empty part is refused', () =>
  assert.equal(
    faultOf(() => withValue('1').show('k..a')),
    'hiera-bad-key',
  ))
