import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import * as path from 'node:path'
import { test } from 'node:test'
import { oneOnMachine } from '../../src/resources/inspect.ts'
import { describeRubyType } from '../../src/ruby/type-naming.ts'
import { Deferred } from '../../src/values/deferred.ts'
import { Sensitive } from '../../src/values/value.ts'
import { resourceOf } from '../converge/stand-ins.ts'
import { apply, driversOn, lib, scratch, startBridge } from './harness.ts'

test('a type is described by its keys, attributes and title patterns', () => {
  const bridge = startBridge()
  const describe = (name, file = path.join(lib, `puppet/type/${name}.rb`)) => describeRubyType(bridge, name, file)
  try {
    const bundle = { name: 'bundle', keys: ['path'], attributes: ['path'], titlePatterns: [], uniqueKeys: true }
    assert.deepEqual(describe('bundle'), bundle)
    const { keys, attributes, titlePatterns } = describe('gadget')
    assert.deepEqual(keys, ['name', 'shelf'])
    assert.deepEqual(attributes, ['ensure', 'name', 'shelf', 'provider'])
    assert.deepEqual(titlePatterns[0].pattern.exec('a ON b').slice(1), ['a', 'b'])

    const broken = path.join(scratch, 'broken.rb')
    fs.writeFileSync(broken, 'Puppet::Type.newtype(:broken) do\n  nonsense\nend\n')
    assert.throws(
      () => describe('broken', broken),
      ({ diagnostics }) => diagnostics[0].at.file === broken && diagnostics[0].at.line === 2,
    )
  } finally {
    bridge.close()
  }
})

const runs = [
  {
    name: 'values are munged and compared, and set in the order of the type',
    given: { 'Widget[old]': { colour: 'green', labels: 'c' }, 'Widget[stray]': { colour: 'crimson', size: '1' } },
    steps: ['prefetch old 2', 'labels old ["c"]', 'colour old :green', 'flush old'],
  },
  {
    name: 'a property is compared only once those before it are set',
    given: { 'Widget[old]': { size: 2, labels: 'sized' } },
    steps: ['prefetch old 1', 'size old 2', 'flush old'],
  },
  {
    name: 'a change of ensure is the only change, and a property implies present',
    given: { 'Widget[new]': { size: 2 }, 'Widget[old]': { ensure: 'absent', size: 2 }, 'Widget[idle]': {} },
    steps: ['prefetch new 3', 'create new', 'flush new', 'destroy old', 'flush old'],
  },
  {
    name: 'a property that needs a feature is ignored where the provider lacks it',
    given: { 'Widget[old]': { shine: 'high' } },
    steps: ['prefetch old 1'],
  },
  {
    name: 'automatic relationships order resources, and a change refreshes',
    given: { 'Widget[a]': { size: 1, after: ['b', 'nowhere'] }, 'Widget[b]': { size: 1, notify: 'Widget[a]' } },
    steps: ['prefetch a 2', 'create b', 'flush b', 'create a', 'flush a', 'refresh a'],
  },
  {
    name: 'a dry run changes nothing',
    given: { 'Widget[new]': { size: 1 }, 'Widget[old]': { size: 2, subscribe: 'Widget[new]' } },
    options: { noop: true },
    steps: ['prefetch new 2'],
  },
  {
    name: 'a failed property does not stop the next, and skips dependents',
    given: { 'Widget[old]': { size: 2, colour: '#ff', breaks: 'size' }, 'Widget[new]': { size: 1, after: 'old' } },
    steps: ['prefetch old 2', 'size old 2', 'colour old "#ff"', 'flush old'],
    failed: ['old'],
    skipped: ['new'],
  },
  {
    name: 'a failed prefetch fails every resource of the provider',
    given: { 'Widget[a]': { size: 1, breaks: 'prefetch' }, 'Widget[b]': { size: 1 } },
    steps: ['prefetch a 2'],
    failed: ['a', 'b'],
  },
  {
    name: 'a Ruby that dies fails its resources, and the others go on',
    given: { 'Widget[a]': { size: 1, breaks: 'create fatally' }, 'Widget[b]': { size: 1 }, 'Notify[c]': {} },
    steps: ['prefetch a 2', 'create a'],
    failed: ['a', 'b'],
  },
  {
    name: 'all faults are reported at once, before any change',
    given: {
      'Widget[fine]': { size: 1 },
      'Widget[two]': { size: 'large', colour: 'blue' },
      'Widget[whole]': { size: 1, colour: 'green' },
      'Widget[misspelt]': { color: 'red' },
      'Widget[unserved]': { provider: 'fancy' },
    },
    faults: ['unknown-attribute:4', 'invalid-value:2', 'invalid-value:2', 'invalid-resource:3', 'invalid-value:5'],
  },
  {
    name: 'a failed pre_run_check stops the run',
    given: { 'Widget[fine]': { size: 1 }, 'Widget[not]': { breaks: 'check' } },
    faults: ['ruby-error:2'],
  },
  {
    name: 'a Resource API type creates, updates and deletes, and false and [] are values like any other',
    given: {
      'Listing[new]': { ports: [2, 1] },
      'Listing[old]': { ports: [] },
      'Listing[cursed]': {},
      'Resources[listing]': { purge: true },
    },
    did: ['create new [false, [1, 2]]', 'update old [false, []]', 'delete stray []'],
    failed: ['cursed'],
  },
  {
    name: 'a Resource API type compares canonical values',
    given: { 'Listing[old]': { ports: [2, 1], open: true }, 'Listing[never]': { ensure: 'absent' } },
  },
  {
    name: 'a Resource API type checks data types and read-only attributes',
    given: { 'Listing[a]': { open: 'yes' }, 'Listing[b]': { age: 1 } },
    faults: ['invalid-value:1', 'invalid-value:2'],
  },
  {
    name: 'modules add providers to package and service',
    given: {
      'Package[new]': { provider: 'shelf', notify: ['Service[up]', 'Service[down]'] },
      'Package[old]': { provider: 'shelf', ensure: '1' },
      'Package[stale]': { provider: 'shelf', ensure: 'latest' },
      'Service[up]': { provider: 'flagged', ensure: 'running' },
      'Service[down]': { provider: 'flagged', ensure: true },
    },
    did: ['install new', 'update stale', 'stop up', 'start up', 'start down'],
  },
]

for (const { name, given, options, ...wanted } of runs) {
  test(name, async () => {
    const { steps, did, failed, skipped, faults } = await apply(given, options)
    const nothing = { steps: [], did: [], failed: [], skipped: [], faults: [] }
    assert.deepEqual({ steps, did, failed, skipped, faults }, { ...nothing, ...wanted })
  })
}

test('a provider is chosen by facts, and waits for its command', async () => {
  const bin = fs.mkdtempSync(path.join(scratch, 'bin'))
  const [tool, calls] = [path.join(bin, 'gadget-tool'), path.join(bin, 'calls')]
  process.env.PATH += `:${bin}`
  const gadgets = { 'Gadget[a on low]': { ensure: 'present' }, 'Gadget[b]': { ensure: 'present' } }

  const without = await apply(gadgets, { facts: { flavour: 'plain' } })
  assert.deepEqual(without.failed, ['a on low', 'b'])
  assert.match(without.log.diagnostics[0].message, /gadget-tool is missing/)

  const install = { [`File[${tool}]`]: { content: `#!/bin/sh\necho "$*" >> ${calls}\n`, mode: '0755' } }
  await apply({ ...gadgets, ...install }, { facts: { flavour: 'plain' } })
  await apply(gadgets, { facts: { flavour: 'Special' } })
  assert.equal(fs.readFileSync(calls, 'utf8'), 'general a LOW\ngeneral b top\nspecial a LOW\nspecial b top\n')
})

test('a type is documented, and its resources are listed and read', async () => {
  const bridge = startBridge()
  try {
    const driver = driversOn(bridge)('listing')
    assert.equal(driver.describe().attributes.get('age'), 'Its age.')
    const [old] = driver.instances(true)
    assert.deepEqual(Object.fromEntries(old.parameters), {
      ensure: 'present',
      open: true,
      ports: [1, 2],
      age: 3,
    })
    assert.deepEqual([...driver.instances()[0].parameters.keys()], [])
    const widget = await oneOnMachine(driversOn(bridge)('widget'), resourceOf('Widget[old]'))
    assert.deepEqual(Object.fromEntries(widget.parameters), {
      ensure: 'present',
      size: 1,
      labels: ['a', 'b'],
      colour: 'red',
    })
  } finally {
    bridge.close()
  }
})

test('a type generates a file, and fills it from the catalog', async () => {
  const file = path.join(scratch, 'bundle')
  const given = {
    [`Bundle[${file}]`]: { require: 'Widget[old]' },
    'Widget[old]': { labels: ['a', 'b'] },
    'Widget[idle]': {},
  }
  await apply(given)
  assert.equal(fs.readFileSync(file, 'utf8'), 'old=ab\nidle=\n')
  const { report } = await apply(given)
  assert.deepEqual(
    report.resources.flatMap(({ events }) => events),
    [],
  )
})

test('no type builds on a value that no probe has published', async () => {
  const file = path.join(scratch, 'unknown')
  const labels = new Deferred('probed', ['p.x'])
  const { failed, skipped } = await apply({ [`Bundle[${file}]`]: {}, 'Widget[old]': { labels } })
  assert.deepEqual([failed, skipped], [[], [file, file, 'old']])
  assert.equal(fs.existsSync(file), false)
})

test('a secret reaches the provider and no message', async () => {
  const file = path.join(scratch, 'secret')
  const given = { [`Bundle[${file}]`]: {}, 'Widget[old]': { labels: new Sensitive('hush"hush'), breaks: 'labels' } }
  const applied = await apply(given, { showDiff: true })
  const refused = await apply({ 'Widget[old]': { colour: new Sensitive('hush"hush') } })
  assert.ok(applied.steps.includes('labels old ["hush\\"hush"]'))
  assert.equal(fs.readFileSync(file, 'utf8'), 'old=hush"hush\n')
  assert.deepEqual(refused.faults, ['invalid-value:1'])
  assert.doesNotMatch(JSON.stringify([applied.log, applied.report, refused.log, refused.report]), /hush/)
})
