import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { gunzipSync } from 'node:zlib'
import { thisMachine } from '../../src/apply/machine.ts'
import { Settings } from '../../src/code/settings/settings.ts'
import { indexFile, indexText } from '../../src/deploy/release-files.ts'
import { MemoryLog } from '../../src/diagnostics/log.ts'
import { runningProcesses } from '../../src/host/process-table.ts'
import { CompilePool, Overloaded } from '../../src/server/compile/pool.ts'
import { Explainer } from '../../src/server/why/explainer.ts'
import { sha256Of } from '../../src/values/sha256.ts'
import { folderWith, projectRoot } from '../support.ts'

function optionsWith(flags = {}) {
  const settings = new Settings(
    new Map(Object.entries({ compile_workers: '1', certname: 'server', ...flags })),
    thisMachine(),
  )
  return { settings, log: new MemoryLog(), program: `${projectRoot}/dist/bunraku.cjs` }
}

function poolWith(t, flags) {
  const pool = new CompilePool(optionsWith(flags))
  t.after(() => pool.close())
  const compile = pool.compile.bind(pool)
  return Object.assign(pool, { compile: (job, describeFiles = async () => '') => compile(job, describeFiles) })
}

/** Lays files out as a release. */
function releaseFolder(files) {
  const folder = folderWith(files)
  const entryOf = (name) =>
    name in files
      ? { kind: 'file', mode: 0o644, size: Buffer.byteLength(files[name]), hash: sha256Of(files[name]) }
      : { kind: 'directory', mode: 0o755 }
  const names = fs.readdirSync(folder, { recursive: true }).sort()
  fs.writeFileSync(indexFile(folder), indexText(new Map(names.map((name) => [name, entryOf(name)]))))
  return folder
}

function jobOf(site, { files = {}, facts = {}, ...more } = {}) {
  const folder = releaseFolder({ 'env/site.pp': site, ...files })
  const layout = { root: 'env', modulePath: ['modules'], manifest: 'env/site.pp' }
  const release = { id: folder, environment: 'production', folder, layout }
  return {
    release,
    certname: 'n1',
    extensions: {},
    facts: JSON.stringify({ name: 'n1', values: facts }),
    isStatic: true,
    ...more,
  }
}

const said = ({ messages }) => messages.map(({ message }) => message)
const faults = ({ diagnostics }) => diagnostics.map(({ code, at }) => (at ? `${code} ${at.file}:${at.line}` : code))

test('a node is who its certificate says, whatever its facts claim', async (t) => {
  const site =
    'notice($trusted[certname], $trusted[extensions], $clientcert, $facts[trusted] =~ Undef, $dc, $servername)'
  const more = {
    facts: { clientcert: 'other', trusted: { certname: 'other' } },
    extensions: { pp_role: 'web' },
    classification: 'parameters: {dc: ams}',
  }
  assert.deepEqual(said(await poolWith(t).compile(jobOf(site, more))), ['n1 {pp_role => web} n1 true ams server'])
})

test('each release has its own Ruby, however many there are', async (t) => {
  const pool = poolWith(t)
  const jobs = [1, 2, 3, 4, 5].map((version) =>
    jobOf("notice(inline_template('<%= require %(helper); Helper %>'))", {
      files: { 'modules/m/lib/helper.rb': `Helper = ${version}` },
    }),
  )
  for (const index of [0, 1, 0, 2, 3, 4, 1]) assert.deepEqual(said(await pool.compile(jobs[index])), [`${index + 1}`])
})

test('hung Ruby is ended at the deadline, and the next compile works', async (t) => {
  const pool = poolWith(t, { compile_timeout: '3' })
  const file = `${folderWith()}/pid`
  const hung = await pool.compile(jobOf(`inline_template('<% File.write("${file}", Process.pid); sleep 60 %>')`))
  assert.deepEqual(
    hung.diagnostics.map(({ code }) => code),
    ['compile-timeout'],
  )
  assert.deepEqual(said(await pool.compile(jobOf('notice(1)'))), ['1'])
  await pool.close()
  assert.ok(!runningProcesses().some(({ pid }) => pid === Number(fs.readFileSync(file, 'utf8'))))
})

test('a worker that is killed fails its own compile only', async (t) => {
  const pool = poolWith(t)
  const [killed, next] = await Promise.all(
    [jobOf("inline_template('<% Process.kill(:KILL, Process.ppid) %>')"), jobOf('notice(1)')].map((job) =>
      pool.compile(job),
    ),
  )
  assert.deepEqual([faults(killed), said(next)], [['worker-died'], ['1']])
})

test('a full queue turns requests away with a time to come back', async (t) => {
  const pool = poolWith(t, { compile_queue: '1' })
  const [first, second, third] = await Promise.allSettled([1, 2, 3].map(() => pool.compile(jobOf(''))))
  assert.deepEqual([first.status, second.status, pool.busy, pool.waiting], ['fulfilled', 'fulfilled', 0, 0])
  assert.ok(third.reason instanceof Overloaded && third.reason.retryAfter >= 1)
})

test("Puppet's agent is refused what it would choke on, and ours is left to judge", async (t) => {
  const pool = poolWith(t)
  const rows = [
    ["\nfile { '/a': mdoe => 1 }", ['unknown-attribute /env/site.pp:2']],
    ['notify { a: require => Notify[a] }', ['dependency-cycle /env/site.pp:1']],
    ['notify { a: rank => 1 }', ['needs-bunraku-agent /env/site.pp:1']],
    ["probe { a: command => '/bin/true' }", ['needs-bunraku-agent /env/site.pp:1']],
    ['package { a: provider => chocolatey }', []],
  ]
  for (const [site, expected] of rows) {
    assert.deepEqual(faults(await pool.compile(jobOf(site, { forPuppet: true }))), expected)
    assert.deepEqual(faults(await pool.compile(jobOf(site))), [])
  }
})

test('a catalog leaves its worker as it is to be sent, with the metadata of the files that it names', async (t) => {
  const pool = poolWith(t)
  const site = `file { '/a': source => ['/local', 'puppet:///modules/m/a'], recurse => true; '/b': source => '/local' }
    notify { n: message => [Binary('YQ=='), '${'é'.repeat(9000)}'] }`
  const describeFiles = async (sourced) => `,"asked":${JSON.stringify(sourced)}`
  for (const [richData, gzip] of [
    [true, true],
    [false, false],
  ]) {
    const { body } = (await pool.compile(jobOf(site, { accepted: { richData, gzip } }), describeFiles)).catalog
    assert.equal(body.isGzipped, gzip)
    const { asked, resources } = JSON.parse(gzip ? gunzipSync(body.bytes) : body.bytes)
    assert.deepEqual(asked, [
      { type: 'File', title: '/a', sources: ['/local', 'puppet:///modules/m/a'], options: { recurse: 'true' } },
    ])
    const binary = richData ? { __ptype: 'Binary', __pvalue: 'YQ==' } : 'YQ=='
    assert.deepEqual(resources.at(-1).parameters.message, [binary, 'é'.repeat(9000)])
  }
})

test('a fault has its file and line, and not the text of that line', async (t) => {
  const { diagnostics } = await poolWith(t).compile(jobOf("fail('no') # hunter2"))
  assert.deepEqual(diagnostics[0].at, { file: '/env/site.pp', line: 1 })
})

test('a worker that is renewed finishes its compile, and does no other', async (t) => {
  const pool = poolWith(t)
  const job = jobOf("notice(inline_template('<%= Process.ppid %>'))")
  const first = said(await pool.compile(job))
  const second = pool.compile(job)
  await new Promise(setImmediate)
  pool.renew()
  assert.deepEqual(said(await second), first)
  assert.notDeepEqual(said(await pool.compile(job)), first)
})

test('a renewed explainer traces anew, in another process', async (t) => {
  const explainer = new Explainer(optionsWith())
  t.after(() => explainer.close())
  const job = jobOf("notify { n: message => inline_template('<%= Process.ppid %>') }")
  const ask = () =>
    explainer.explain({ key: 'same', job: async () => job }, { resource: { type: 'Notify', title: 'n' } })
  const first = await ask()
  assert.equal(await ask(), first)
  explainer.renew()
  assert.notEqual(await ask(), first)
})
