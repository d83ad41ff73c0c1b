import assert from 'node:assert/strict'
import { test } from 'node:test'
import { thisMachine } from '../../src/apply/machine.ts'
import { Site } from '../../src/apply/site.ts'
import { catalogToJson } from '../../src/catalog/json-writer.ts'
import { Settings } from '../../src/code/settings/settings.ts'
import { compileCatalog, startCompile } from '../../src/compiler/compile.ts'
import { MemoryLog } from '../../src/diagnostics/log.ts'
import { Hash, LazyHash } from '../../src/values/hash.ts'
import { folderWith } from '../support.ts'

function siteOf(files, facts) {
  const path = folderWith({ 'environment.conf': '', ...files })
  const settings = new Settings(new Map([['confdir', path]]), thisMachine())
  return new Site({ settings, path, facts, node: 'a', log: new MemoryLog() })
}

test('compiling one node and then another gives what the second gives alone', (t) => {
  const site = siteOf(
    {
      'hiera.yaml': 'version: 5',
      'data/common.yaml': "m::list: [x]\nm::after: ['Notify[end]']",
      'manifests/site.pp': 'include m notify { end: ; $role: } Notify[n] -> Notify[$role]',
      'modules/m/manifests/init.pp': `class m($list, $after) { notify { n: before => $after, message => inline_template('<%= @list << @role %>') } }`,
    },
    new Hash(),
  )
  t.after(() => site.close())
  const { inputs } = site.startCompile()
  const compileAs = (role) => {
    const compiler = startCompile({ ...inputs, node: { ...inputs.node, facts: Hash.of({ role }) } })
    return catalogToJson(compileCatalog(compiler, { version: 1, codeId: null, uuid: '' }))
  }
  const alone = compileAs('db')
  assert.match(compileAs('web'), /Notify\[web\]/)
  assert.equal(compileAs('db'), alone)
})

test('only the facts that code reads are asked for', () => {
  const asked = new Set()
  const facts = new LazyHash({
    get: (name) => (asked.add(name), name === 'os' ? Hash.of({ family: 'Debian' }) : undefined),
    all: () => assert.fail('all facts were computed'),
  })
  const code = `define d($f) { } notice($facts['os']['family'], $facts.dig('os', 'family'), $facts.get('os.family'), 'os' in $facts, $::os)`
  const site = siteOf({ 'manifests/site.pp': code }, facts)
  asked.clear()
  site.compile()
  assert.deepEqual([...asked], ['os'])
})

test('type aliases mean the same in every compile of an environment, sound or faulty', (t) => {
  const site = siteOf(
    {
      'manifests/site.pp': `include m
        function f(M::Tree $x) { $x }
        function g(M::Broken $x) { $x }
        function h(M::Holder $x) { $x }
        notice(f($facts['tree']), h(Type[M::Thing]) =~ Any)
        if $facts['broken'] { g(1) }`,
      'modules/m/manifests/init.pp': 'class m { } define m::thing { }',
      'modules/m/types/tree.pp': 'type M::Tree = Variant[M::Leaf, Array[M::Tree]]',
      'modules/m/types/leaf.pp': 'type M::Leaf = Integer[1, 9]',
      'modules/m/types/holder.pp': 'type M::Holder = Variant[Type, M::Thing]',
      'modules/m/types/broken.pp': 'type M::Broken = Array[M::Missing]',
    },
    new Hash(),
  )
  t.after(() => site.close())
  const { inputs } = site.startCompile()
  const compileWith = (facts) => () =>
    compileCatalog(startCompile({ ...inputs, node: { ...inputs.node, facts: Hash.of(facts) } }), { version: 1 })
  for (let round = 0; round < 3; round++) {
    assert.doesNotThrow(compileWith({ tree: [1, [2]] }))
    assert.throws(compileWith({ tree: [1, [10]] }), /expects a M::Tree/)
    assert.throws(compileWith({ tree: 1, broken: true }), /m::missing/i)
  }
})
