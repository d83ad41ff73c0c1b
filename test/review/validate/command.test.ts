import assert from 'node:assert/strict'
import { test } from 'node:test'
import { code, details, fence, maxCommentLength, text, withinComment } from '../../../src/cli/review-output/markdown.ts'
import { nodesInFolder } from '../../../src/review/fleet/nodes.ts'
import { encrypt, encryptedSite } from '../../hiera/eyaml-support.ts'
import { bunraku, folderWith } from '../../support.ts'
import { factsFor, placed, repoWith, reportOf, validate } from './support.ts'

const nodesOf = ({ faults }) => faults.map(({ nodes }) => nodes.join())

test('facts are read as Facter, puppetserver and PuppetDB write them, and a bad file fails only its node', () => {
  const repo = repoWith({
    'manifests/site.pp': "fail([$trusted[certname] == $clientcert, $place, $trusted[extensions][pp_role]].join(' '))",
    'facts/a.json': '\uFEFF{"place": "café", "clientcert": "other"}\r\n',
    'facts/b.yaml':
      '--- !ruby/object:Puppet::Node::Facts\nname: b\nvalues:\n  place: café\ntimestamp: 2024-01-01T00:00:00Z\n',
    'facts/c.json': '{"name": "c", "values": {"place": "x", "trusted": {"extensions": {"pp_role": "web"}}}}',
    'facts/d.json': '',
    'facts/.hidden.json': '',
    'facts/README.md': '',
  })
  const report = reportOf(repo)
  assert.deepEqual(nodesOf(report), ['d', 'a,b', 'c'])
  assert.deepEqual(
    report.faults.map(({ file, message }) => (file.startsWith('facts') ? file : message.trim())),
    ['facts/d.json', 'true café', 'true x web'],
  )
})

test('a fault is told once for all nodes and resources, whatever their names, and quotes its line', () => {
  const repo = repoWith({
    ...factsFor('web1.example.com', 'web2.example.com', 'db1.example.com'),
    'manifests/site.pp': `if $trusted[hostname] =~ /web/ {
      file { ["/a/\${trusted[hostname]}", '/b']: mode => "\${trusted[certname]}" } }`,
  })
  const { status, stdout, stderr } = validate(repo, '--compile_workers', '2')
  assert.deepEqual([status, stdout], [1, 'Checked 1 file and the catalogs of 3 nodes (2 would fail): 1 error\n'])
  assert.match(stderr, /^Error: File\[\/a\/web1\].*\n {2}--> manifests\/site.pp:2\n {3}2 \| .*\n.*\^\n/)
  assert.match(stderr, /likewise File\[\/b\]\n {2}note: on 2 of 3 nodes: web1.example.com, web2.example.com\n/)
})

test('a node that loops or kills its worker fails alone', () => {
  const repo = repoWith({
    ...factsFor('a', 'b', 'c'),
    'modules/m/lib/puppet/functions/die.rb':
      'Puppet::Functions.create_function(:die) { def die = Process.kill(:KILL, Process.ppid) }',
    'modules/m/lib/puppet/functions/wait.rb': 'Puppet::Functions.create_function(:wait) { def wait = sleep(60) }',
    'manifests/site.pp': 'if $clientcert == a { die() }\nif $clientcert == b { wait() }',
  })
  const died = reportOf(repo, '--node', 'a,c')
  assert.deepEqual([placed(died), nodesOf(died), died.nodes[1].ok], [['error worker-died null:null'], ['a'], true])
  assert.deepEqual(placed(reportOf(repo, '--node', 'b', '--compile_timeout', '1')), ['error compile-timeout null:null'])
})

test('a run gives up where every worker dies', () => {
  const repo = repoWith({ ...factsFor(...'abcdefghijkl'), enc: '#!/bin/sh\nkill -KILL $PPID' })
  const { status, stderr } = validate(
    repo,
    '--node_terminus=exec',
    `--external_nodes=${repo}/enc`,
    '--compile_workers=1',
  )
  assert.deepEqual([status, /on 10 nodes in a row, up to j,/.test(stderr)], [1, true], stderr)
})

test("the classifier and the inventory give nodes their classes, and other environments' nodes are left out", () => {
  const repo = repoWith({
    ...factsFor('a', 'b', 'c'),
    enc: '#!/bin/sh\ncase $1 in a) echo "classes: [one]";; b) echo "{}";; *) echo "environment: staging";; esac',
    'inventory/nodes/b.json': '{"name": "b", "run_list": ["recipe[one]"]}',
    'manifests/site.pp': 'class one { warning("in one") }',
  })
  const flags = ['--node_terminus', 'exec', '--external_nodes', `${repo}/enc`]
  const report = reportOf(repo, ...flags)
  assert.deepEqual([report.status, nodesOf(report), report.left_out], [0, ['a,b'], { staging: 1 }])
  assert.match(validate(repo, ...flags, '--node', 'c').stderr, /No node is in this environment.*\n.*--nodes-of staging/)
  assert.equal(reportOf(repo, ...flags, '--nodes-of', '*').nodes.length, 3)
})

test("warnings about installed modules' code are kept apart", () => {
  const repo = repoWith({
    ...factsFor('a'),
    'manifests/site.pp': 'include theirs, ours',
    'modules/theirs/metadata.json': '{}',
    'modules/theirs/manifests/init.pp': 'class theirs { notice($nothing) warning("old") }',
    'modules/ours/manifests/init.pp': 'class ours { notice($none) }',
  })
  const report = reportOf(repo)
  assert.deepEqual(placed(report), ['warning unknown-variable modules/ours/manifests/init.pp:1'])
  assert.equal(report.installed_module_warnings.length, 2)
})

test("what only bunraku's agent lacks is a warning for nodes that run Puppet's", () => {
  const repo = repoWith({ ...factsFor('a'), 'manifests/site.pp': 'package { a: provider => zypper }' })
  const said = [[], ['--agent', 'bunraku']].flatMap((flags) => placed(reportOf(repo, ...flags)))
  assert.deepEqual(
    said,
    ['warning', 'error'].map((severity) => `${severity} unsupported-provider manifests/site.pp:1`),
  )
})

test("without eyaml's private key, a fleet is validated with stand-ins", () => {
  const site = encryptedSite(`a: ${encrypt('one')}\nb: ${encrypt('two')}`)
  const repo = repoWith({
    ...factsFor('a'),
    ...site,
    'hiera.yaml': site['hiera.yaml'].replace('/key.pem', 'absent.pem'),
    'manifests/site.pp': 'notify { [lookup(a), lookup(b)]: }',
  })
  const report = reportOf(repo)
  assert.deepEqual([report.status, placed(report)], [0, ['warning eyaml-no-key null:null']])
})

test('what code logs is reported without decrypted text or a password in a URL', () => {
  const site = encryptedSite(`a: ${encrypt('hunter2')}`)
  const repo = repoWith({
    ...factsFor('a'),
    ...site,
    'hiera.yaml': site['hiera.yaml'].replace('/key.pem', 'key.pem'),
    'manifests/site.pp': "warning(lookup(a), 'at https://me:hunter3@example.com')",
  })
  assert.deepEqual(
    reportOf(repo).faults.map(({ message }) => message),
    ['Class[main]: [redacted] at https://[redacted]@example.com'],
  )
})

test('a wrong choice of nodes is an error, and never a pass', () => {
  const nodesIn = (files) => () => nodesInFolder(`${repoWith(files)}/facts`)
  assert.throws(nodesIn({}), /There is no folder of facts/)
  assert.throws(nodesIn({ 'facts/notes.txt': '' }), /There are no facts in/)
  assert.throws(nodesIn({ 'facts/a.json': '', 'facts/a.yaml': '' }), /There are two files of facts for a/)
  const { status, stderr } = validate(repoWith(factsFor('web1')), '--node', 'wbe1')
  assert.match(`${status} ${stderr}`, /^1 Error: No node .*\n.*Did you mean 'web1'/)
})

const hostile = repoWith({
  'facts/a.json': JSON.stringify({ said: '<img src=x> [a](b) @all #1 {0}\u001b[2J' }),
  'facts/b.json': '{}',
  'manifests/é 1.pp': "if $facts[said] { fail($said) }\nfile { '/a': mode => Sensitive(lookup(secret)) }",
  'data/common.yaml': 'secret: hunter2',
})

test('Markdown keeps what a node says as text, and shows no secret', () => {
  const { status, stdout, stderr } = validate(hostile, '--render-as', 'markdown')
  assert.equal(status, 1)
  assert.match(stdout, /^### bunraku validate failed\n/)
  assert.ok(stdout.includes(String.raw`\<img src=x\> \[a\](b) ` + '`@all` `#1`'), stdout)
  assert.ok(stdout.includes('at `data/common.yaml:1`'), stdout)
  assert.deepEqual(
    ['hunter2', '\u001b'].filter((part) => (stdout + stderr).includes(part)),
    [],
  )
})

test('SARIF has relative, encoded places, and messages without accidental links', () => {
  const { version, runs } = JSON.parse(validate(hostile, '--render-as', 'sarif').stdout)
  const [{ results, tool }] = runs
  const where = ({ physicalLocation: { artifactLocation, region } }) => `${artifactLocation.uri}:${region.startLine}`
  assert.equal(version, '2.1.0')
  assert.deepEqual(
    results.map((each) => [
      tool.driver.rules[each.ruleIndex].id,
      each.level,
      ...[...each.locations, ...each.relatedLocations].map(where),
    ]),
    [
      ['invalid-value', 'error', 'data/common.yaml:1', 'manifests/%C3%A9%201.pp:2'],
      ['failed', 'error', 'manifests/%C3%A9%201.pp:1'],
    ],
  )
  assert.ok(results[1].message.text.includes(String.raw`\[a\](b) @all #1 {{0}}`))
})

test('SARIF has what GitHub demands: a place for every result, and three texts for every rule', () => {
  const { stdout } = bunraku(folderWith(), ['validate', '--environment', 'none', '--render-as', 'sarif'])
  const [{ results, tool }] = JSON.parse(stdout).runs
  assert.deepEqual(
    results.map(({ locations }) => locations[0].physicalLocation.artifactLocation.uri),
    ['environment.conf'],
  )
  for (const field of ['shortDescription', 'fullDescription', 'help']) assert.ok(tool.driver.rules[0][field].text)
})

test("Markdown's helpers cannot be broken out of", () => {
  assert.equal(code('a`b\nc'), '`` a`b c ``')
  assert.equal(fence('```\na'), '````\n```\na\n````')
  assert.equal(text('- a::b::c *x* https://example.com'), '\\- a::b::c \\*x\\* `https://example.com`')
  assert.match(details('</summary> @all', 'b'), /^<details><summary>&#60;\/summary&#62; <code>@all<\/code><\/summary>/)
  const comment = withinComment(Array(100).fill('x'.repeat(1000)), (count) => `${count} more`)
  assert.deepEqual([comment.length <= maxCommentLength, comment.slice(-7)], [true, '36 more'])
})
