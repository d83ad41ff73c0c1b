import assert from 'node:assert/strict'
import { test } from 'node:test'
import { thisMachine } from '../../src/apply/machine.ts'
import { Site } from '../../src/apply/site.ts'
import { catalogToJson } from '../../src/catalog/json.ts'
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
