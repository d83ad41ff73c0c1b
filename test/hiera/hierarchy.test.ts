import assert from 'node:assert/strict'
import { test } from 'node:test'
import { formatPlace } from '../../src/diagnostics/source.ts'
import { HieraCache } from '../../src/hiera/cache.ts'
import { globInOrder } from '../../src/hiera/glob.ts'
import { faultOf, hierarchy, memoryFiles, site } from './support.ts'

const named = (...names) => Object.fromEntries(names.map((name) => [`data/${name}.yaml`, `k: ${name}`]))
const warnings = ({ diagnostics }) => diagnostics.map(({ code, at }) => `${code} ${formatPlace(at)}`)

for (const [name, level, want] of [
  ['paths, in order', 'paths: [b.yaml, none.yaml, a.yaml]', "['b', 'a']"],
  ['a fact in a path', 'path: "%{facts.os.0}.yaml"', "['b']"],
  ['a glob', 'glob: "*.yaml"', "['a', 'b']"],
  ['mapped paths', 'mapped_paths: [facts.os, one, "%{one}.yaml"]', "['b', 'a']"],
  ['a datadir of its own', 'datadir: data/sub, path: c.yaml', "['sub/c']"],
]) {
  test(`a level with ${name}`, () => {
    const { show } = site(
      { 'hiera.yaml': hierarchy(level), ...named('a', 'b', 'sub/c') },
      { variables: 'facts: {os: [b, a]}' },
    )
    assert.equal(show('k', 'unique'), want)
  })
}

for (const [pattern, want] of [
  ['**/*.y', 'B.y a/z.y a-b.y a.y c/x.y c/z.y'],
  ['{c,a}/*', 'c/x.y c/z.y a/z.y'],
  ['*/{z,x}.y', 'a/z.y c/z.y c/x.y'],
  ['{c/x,a}.y', 'c/x.y a.y'],
  ['[!a-z].?', 'B.y'],
  ['.*', '.h.y'],
  ['(a|B).y', ''],
]) {
  test(`the glob ${pattern}`, () => {
    const files = memoryFiles(
      Object.fromEntries('a.y a-b.y B.y .h.y a/z.y c/x.y c/z.y'.split(' ').map((name) => [`d/${name}`, ''])),
    )
    assert.equal(globInOrder(files, '/d', pattern).join(' ').replaceAll('/d/', ''), want)
  })
}

for (const [name, config, line] of [
  ['an unknown version', 'version: 6', 1],
  ['an unknown key', hierarchy('path: a', 'pth: b'), 4],
  ['two kinds of location', hierarchy('path: a, glob: b'), 3],
  ['two backends', hierarchy('data_hash: a, lookup_key: b'), 3],
  ['no backend', 'version: 5\ndefaults: {datadir: d}\nhierarchy:\n  - {name: a}', 4],
  ['a reserved option', hierarchy('options: {path: a}'), 3],
  ['a list for a path', hierarchy('path: [a]'), 3],
  ['a default_hierarchy', 'version: 5\ndefault_hierarchy: []', 2],
]) {
  test(`hiera.yaml is refused for ${name}`, () => {
    assert.equal(
      faultOf(() => site({ 'hiera.yaml': config }).show('k')),
      `hiera-bad-config /hiera.yaml:${line}`,
    )
  })
}

const layered = {
  'global/hiera.yaml': 'version: 5',
  'global/data/common.yaml': 'm::a: global',
  'data/1.yaml': 'm::a: site',
  'modules/m/hiera.yaml': 'version: 5\ndefault_hierarchy: [{name: D, path: d.yaml}]',
  'modules/m/data/common.yaml': 'm::a: module\nother: 1',
  'modules/m/data/d.yaml': 'm::a: default\nm::b: default',
}

test('layers run from global to module, and default_hierarchy is the last resort', () => {
  const { show, log } = site(layered)
  assert.equal(show('m::a', 'unique'), "['global', 'site', 'module']")
  assert.equal(show('m::b', 'unique'), "'default'")
  assert.equal(show('other'), 'not found')
  assert.deepEqual(warnings(log), ['hiera-foreign-key /modules/m/data/common.yaml:2'])
})

test('version 3 adds extensions, takes a level on top, and has its own hash merge', () => {
  const { show } = site({
    'global/hiera.yaml': ':yaml:\n  :datadir: /old\n:hierarchy: [a, b]\n:merge_behavior: deeper',
    'old/top.yaml': 'k: {x: [0]}',
    'old/a.yaml': 'k: {x: [1]}',
    'old/b.yaml': 'k: {x: [2]}',
  })
  assert.equal(show('k', 'hash'), "{'x' => [1]}")
  assert.equal(show('k', 'hash', { classic: { topLevel: 'top' } }), "{'x' => [2, 1, 0]}")
})

test('version 4 takes a path from the name, and version 3 is ignored in an environment', () => {
  assert.equal(
    site({ 'hiera.yaml': 'version: 4\nhierarchy: [{name: a, backend: yaml}]', ...named('a') }).show('k'),
    "'a'",
  )
  const { show, log } = site({ 'hiera.yaml': ':hierarchy: [a]', ...named('a') })
  assert.deepEqual([show('k'), ...warnings(log)], ['not found', 'hiera-ignored-config /hiera.yaml:1'])
})

test('lookup_options follow the hierarchy', () => {
  const { show, scope } = site({
    'hiera.yaml': hierarchy('path: "%{role}.yaml"', 'path: common.yaml'),
    'data/web.yaml': "lookup_options: {'^k': {merge: unique}}\nk: web",
    'data/common.yaml': 'k: common',
  })
  const seen = [undefined, 'web', 'db', 'web'].map((role) => (role && scope.set('role', role), show('k')))
  assert.deepEqual(seen, ["'common'", "['web', 'common']", "'common'", "['web', 'common']"])
})

test('lookup_options follow the variables that they interpolate', () => {
  const { show, scope } = site({ 'data/1.yaml': 'lookup_options: {k: {merge: "%{how}"}}\nk: 1' })
  assert.deepEqual(
    ['first', 'unique'].map((how) => (scope.set('how', how), show('k'))),
    ['1', '[1]'],
  )
})

test("a key's own options beat a pattern, the lowest pattern wins, and convert_to survives a caller's merge", () => {
  const { show } = site({
    'data/1.yaml': "lookup_options: {'^a': {convert_to: Float}, ac: {convert_to: [Integer, 8]}}\nab: '10'\nac: '10'",
    'data/2.yaml': "lookup_options: {'^.': {convert_to: Integer}}",
  })
  assert.deepEqual([show('ab'), show('ac', 'first')], ['10', '8'])
})

test("a module's options may name only its own keys", () => {
  const { show } = site({ ...layered, 'modules/m/data/common.yaml': "lookup_options:\n  '^.*': {merge: deep}" })
  assert.equal(
    faultOf(() => show('m::a')),
    'hiera-bad-options /modules/m/data/common.yaml:2',
  )
})

test('each compile that shares a cache is told once of a repeated key, and sees only its own facts', () => {
  const cache = new HieraCache()
  for (const name of ['a', 'b']) {
    const { show, log } = site({ 'data/1.yaml': 'k: lost\nk: "%{name}"' }, { cache, variables: `name: ${name}` })
    assert.deepEqual(
      [show('k'), show('k'), ...warnings(log)],
      [`'${name}'`, `'${name}'`, 'duplicate-data-key /data/1.yaml:2'],
    )
  }
})
