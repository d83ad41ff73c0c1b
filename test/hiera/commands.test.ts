import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import * as path from 'node:path'
import { test } from 'node:test'
import { thisMachine } from '../../src/apply/machine.ts'
import { readArguments } from '../../src/cli/arguments.ts'
import { lookupCommand } from '../../src/cli/lookup.ts'
import { Terminal } from '../../src/cli/terminal.ts'
import { whyCommand } from '../../src/cli/why.ts'
import { Settings } from '../../src/code/settings/settings.ts'
import { bunraku, folderWith } from '../support.ts'
import { encrypt, encryptedSite } from './eyaml-support.ts'
import { faultOf, hierarchy } from './support.ts'

const scratch = folderWith()

function repo(files) {
  const root = folderWith()
  for (const [name, text] of Object.entries({ 'environment.conf': '', 'facts.json': '{}', ...files })) {
    fs.mkdirSync(path.dirname(`${root}/${name}`), { recursive: true })
    fs.writeFileSync(`${root}/${name}`, text.replace('/key.pem', `${root}/key.pem`))
  }
  return (line) => {
    const [name, ...words] = line.split(' ')
    const command = name === 'why' ? whyCommand : lookupCommand
    const fixed = { repo: root, node: 'a.example.com', facts: `${root}/facts.json`, confdir: scratch, codedir: root }
    const { flags, operands, settings } = readArguments(
      [...words, ...Object.entries(fixed).map(([flag, value]) => `--${flag}=${value}`)],
      command,
    )
    const printed = { stdout: '', stderr: '' }
    const terminal = Object.assign(new Terminal(), {
      colour: false,
      write: (stream, text) => (printed[stream] += text.replaceAll(`${root}/`, '')),
    })
    const code = command.run({ flags, operands, settings: new Settings(settings, thisMachine()), terminal })
    return { code, ...printed, stdout: printed.stdout.replace(/(?<=\S) {2,}/g, '  ') }
  }
}

const shop = repo({
  'hiera.yaml': hierarchy('path: "%{role}.yaml"', 'path: site.yaml', 'path: common.yaml'),
  'manifests/site.pp': "$role = 'web'\nclass app(Integer $port) {}\nnode default { include app }",
  'data/web.yaml': 'app::port: 8080',
  'data/site.yaml': `list:\n  - --b\n  - c\ncopy: "%{alias('map')}"`,
  'data/common.yaml': [
    "lookup_options: {list: {merge: {strategy: deep, knockout_prefix: '--'}}}",
    'app::port: 80',
    'list: [a, b]',
    'map:',
    '  x: 1.0',
  ].join('\n'),
})

for (const [line, code, stdout] of [
  ['lookup app::port', 0, '--- 80\n'],
  ['lookup app::port --compile', 0, '--- 8080\n'],
  ['lookup none map --render-as json', 0, '{"x":1.0}\n'],
  ['lookup list --merge unique --render-as s', 0, '["--b", "c", "a", "b"]\n'],
  ['lookup none --default 1', 0, "--- '1'\n"],
  ['lookup none', 1, ''],
]) {
  test(line, () => assert.deepEqual([shop(line).code, shop(line).stdout], [code, stdout]))
}

for (const [line, want] of [
  ['lookup', /^usage/],
  ['lookup list --sort-merged-arrays', /^usage/],
  ['lookup app::port --type String', /^lookup-wrong-type .*common.yaml:2$/],
]) {
  test(`${line} is refused`, () =>
    assert.match(
      faultOf(() => shop(line)),
      want,
    ))
}

test('a lookup without a compile says that an unset variable may change the value', () => {
  assert.match(shop('lookup app::port').stderr, /'role'.*another value\n.*hiera.yaml:3/)
  assert.equal(shop('lookup app::port --compile').stderr, '')
})

test('--explain shows each level, the line that chose the merge, and knockouts', () => {
  assert.equal(
    shop('lookup list --explain').stdout,
    `list = ['a', 'c']
Merge: deep {'knockout_prefix' => '--'}, chosen by the lookup_options of 'list' at data/common.yaml:1

Environment layer (hiera.yaml)
  L1
    data/.yaml  no such file  (from %{role}.yaml)
  L2
    data/site.yaml:1  found: ['--b', 'c']
  L3
    data/common.yaml:3  found: ['a', 'b']

'b' at data/common.yaml:3 was knocked out by '--b' at data/site.yaml:2

The result comes from
  data/common.yaml:3  0 = 'a'
  data/site.yaml:3  1 = 'c'
`,
  )
})

test('an explanation follows an alias to the lines of its parts', () => {
  const { parts } = JSON.parse(shop('lookup copy --explain --render-as json').stdout)
  assert.deepEqual(parts, [{ value: 1, at: 'data/common.yaml:5', path: ['x'], outranks: [] }])
})

test('--explain-options names the entry that applies', () => {
  assert.match(shop('lookup list --explain-options').stdout, /The entry 'list' applies[^]*common.yaml:1/)
})

test('why shows the lookup that the run made, and what it outranked', () => {
  assert.match(
    shop('why app::port').stdout,
    /^app::port = 8080\n +data\/web.yaml:1 +8080\n +outranks 80 at data\/common.yaml:2\n$/,
  )
})

test('why offers a near key, and still answers when the value breaks the compile', () => {
  assert.match(shop('why app::prot').stdout, /Did you mean 'app::port'/)
  const broken = repo({
    'hiera.yaml': 'version: 5',
    'data/common.yaml': 'a::n: x',
    'manifests/site.pp': 'class a(Integer $n) {} include a',
  })
  const { code, stdout } = broken('why a::n')
  assert.deepEqual([code, /data\/common.yaml:1/.test(stdout)], [1, true])
})

test('no explanation shows a secret', () => {
  const run = repo(
    encryptedSite(
      `a: ${encrypt('tulip')}\nh: {x: "${encrypt('tulip')}"}\nn: ${encrypt('7531')}`,
      [
        'lookup_options: {s: {convert_to: Sensitive}, n: {convert_to: Integer}}',
        `url: "u:%{lookup('a')}"`,
        's: {x: tulip}',
      ].join('\n'),
    ),
  )
  assert.equal(run('lookup url').stdout, '--- u:tulip\n')
  for (const key of ['a', 'h', 'url', 's', 's.none', 'n']) {
    for (const line of [`why ${key}`, `lookup ${key} --explain`, `lookup ${key} --explain --render-as json`]) {
      assert.match(run(line).stdout, /redacted/)
      assert.doesNotMatch(run(line).stdout, /tulip|7531/)
    }
  }
})

test('lookup() takes each of its forms, and the hiera functions theirs', () => {
  const run = repo({
    'hiera.yaml': 'version: 5',
    'data/common.yaml': 'a: 1\nout: "%{out}"',
    'manifests/site.pp': `$out = [
      lookup('a', Integer, first), lookup({name => ['x', 'a'], merge => unique}),
      lookup('x', {default_value => 2}), lookup('a', {override => {a => 3}}), lookup('x') |$key| { $key },
      hiera('x', 4), hiera_array('a'),
    ]`,
  })
  assert.equal(run('lookup out --compile --render-as s').stdout, '[1, [1], 2, 3, "x", 4, [1]]\n')
})

test('no error of a compile shows a secret', () => {
  const site = {
    ...encryptedSite(`a: ${encrypt("it's a\ntulip")}`),
    'manifests/site.pp': "fail(String([lookup('a')]))",
  }
  for (const line of ['lookup a --compile', 'why other']) {
    assert.throws(
      () => repo(site)(line),
      ({ message }) => /redacted/.test(message) && !/tulip|s a/.test(message),
    )
  }
})

test('as in Puppet, only a lookup that compiles asks the classifier, and --environment outweighs it', () => {
  const environment = (name) => ({
    [`environments/${name}/hiera.yaml`]: hierarchy('path: common.yaml'),
    [`environments/${name}/data/common.yaml`]: `key: '${name} %{::given}'`,
  })
  const folder = folderWith({
    ...environment('production'),
    ...environment('blue'),
    'facts.json': '{}',
    enc: '#!/bin/sh\necho "{environment: blue, parameters: {given: $1}}"',
    fails: '#!/bin/sh\nexit 1',
    silent: '#!/bin/sh\n',
  })
  const lookup = (program, ...flags) =>
    bunraku(folder, [
      ...'lookup key --node a --facts facts.json --render-as s --node_terminus exec'.split(' '),
      `--environmentpath=${folder}/environments`,
      `--external_nodes=${folder}/${program}`,
      ...flags,
    ])
  const unasked = lookup('fails')
  assert.deepEqual([unasked.status, unasked.stdout], [0, 'production \n'])
  assert.match(unasked.stderr, /The classifier is not asked/)
  assert.equal(lookup('enc', '--compile').stdout, 'blue a\n')
  assert.equal(lookup('enc', '--compile', '--environment=production').stdout, 'production a\n')
  for (const program of ['fails', 'silent']) {
    const { status, stdout } = lookup(program, '--compile')
    assert.deepEqual([status, stdout], [1, ''])
  }
})
