import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { runCatalog } from '../../src/apply/run-catalog.ts'
import { takeRunLock } from '../../src/host/run-lock.ts'
import { exitCodeOf } from '../../src/catalog/report.ts'
import { closingWords, summaryTable } from '../../src/cli/run-output/summary.ts'
import { MemoryLog } from '../../src/diagnostics/log.ts'
import { catalogOf, standIns } from '../converge/stand-ins.ts'
import { folderWith } from '../support.ts'

const listens = { is: 'same', answers: true }

function machine() {
  const statedir = folderWith()
  const apply = async (declarations, options = {}) => {
    const [trace, log] = [[], new MemoryLog()]
    const paths = { statedir, lastRunFile: `${statedir}/summary.yaml`, lastRunReport: `${statedir}/report.yaml` }
    const report = await runCatalog(catalogOf(declarations), { drivers: standIns(trace), log, ...paths, ...options })
    const outcome = [
      trace.join(' '),
      exitCodeOf(report, { detailed: true }),
      ...log.diagnostics.map(({ code }) => code),
    ]
    return { outcome, report }
  }
  return { statedir, apply }
}

function readByRuby(path) {
  const script = 'puts JSON.generate(YAML.safe_load(File.read(ARGV[0], encoding: "utf-8").sub(/ !ruby.*/, "")))'
  return JSON.parse(spawnSync('ruby', ['-ryaml', '-rjson', '-e', script, path], { encoding: 'utf8' }).stdout)
}

test("the report and the summary are YAML in Puppet's shapes, whatever the titles", async () => {
  const { statedir, apply } = machine()
  const odd = `é "\n\u0085\u007f: # ${'x'.repeat(2000)}`
  const { report } = await apply({
    'Class[A]': {},
    a: { in: 'Class[A]', notify: 'y' },
    y: listens,
    b: { is: 'broken' },
    [odd]: { require: 'b' },
  })
  const { resources, events, version } = readByRuby(`${statedir}/summary.yaml`)
  assert.deepEqual(resources, {
    changed: 2,
    corrective_change: 0,
    failed: 1,
    failed_to_restart: 0,
    out_of_sync: 3,
    restarted: 1,
    scheduled: 0,
    skipped: 1,
    total: 4,
  })
  assert.deepEqual(
    [events, version],
    [
      { failure: 1, success: 2, total: 3 },
      { config: 1, puppet: '7.23.0' },
    ],
  )
  const { status, resource_statuses, logs, metrics } = readByRuby(`${statedir}/report.yaml`)
  assert.deepEqual(
    [status, resource_statuses[`Step[${odd}]`].skipped, logs[0].source],
    ['failed', true, '/A/Step[a]/state'],
  )
  assert.deepEqual(metrics.changes.values, [['total', 'Total', 2]])
  assert.match(closingWords(report), /: 1 failed, 1 changed, 1 refreshed, 1 skipped\n {2}failed: Step\[b\]$/)
  assert.match(summaryTable(report), /^Changes:\n {12}Total: 2$/m)
})

test('an invalid catalog changes nothing, runs no hook, and shows in the summary', async () => {
  const { statedir, apply } = machine()
  const { outcome } = await apply(
    { a: {}, b: { require: 'z' } },
    { prerunCommand: `touch ${statedir}/ran`, graphdir: statedir },
  )
  assert.deepEqual([outcome, fs.existsSync(`${statedir}/ran`)], [['', 1, 'missing-dependency'], false])
  assert.equal(readByRuby(`${statedir}/summary.yaml`).events.failure, 1)
  assert.match(fs.readFileSync(`${statedir}/relationships.dot`, 'utf8'), /^ {4}"Step\[a\]"$/m)
})

test('a failed prerun_command stops the run, but not the postrun_command', async () => {
  const { statedir, apply } = machine()
  const { outcome } = await apply({ a: {} }, { prerunCommand: 'false', postrunCommand: `touch ${statedir}/ran` })
  assert.deepEqual([outcome, fs.existsSync(`${statedir}/ran`)], [['', 1, 'hook-failed'], true])
  assert.deepEqual((await apply({ a: {} }, { postrunCommand: 'false' })).outcome, ['a', 1, 'hook-failed'])
})

test('a period is remembered', async () => {
  const { apply } = machine()
  const traceOf = async (options) => (await apply({ a: { schedule: 'daily' } }, options)).outcome[0]
  assert.deepEqual([await traceOf(), await traceOf(), await traceOf({ ignoreSchedules: true })], ['a', '', 'a'])
})

test('an owed refresh waits through other catalogs and a torn line', async () => {
  const { statedir, apply } = machine()
  await apply({ a: { notify: 'y' }, b: { is: 'broken', before: 'y' }, y: listens })
  fs.appendFileSync(`${statedir}/owed_refreshes.jsonl`, '{"settled":"Ste')
  assert.deepEqual((await apply({ c: { notify: 'z' }, z: listens })).outcome, ['c ~z', 2])
  assert.deepEqual((await apply({ y: listens })).outcome, ['~y', 2])
  assert.deepEqual(fs.readdirSync(statedir).sort(), ['report.yaml', 'summary.yaml'])
})

test('state from a later release is left whole, and damaged state is a warning', async () => {
  const { statedir, apply } = machine()
  const path = `${statedir}/owed_refreshes.jsonl`
  fs.writeFileSync(path, '{"version":2}\n')
  assert.deepEqual([(await apply({ a: {} })).outcome, fs.existsSync(path)], [['', 1, 'state-too-new'], true])
  fs.writeFileSync(path, '\0\0\0')
  assert.deepEqual((await apply({ a: {} })).outcome, ['a', 2, 'state-damaged'])
})

test('a run refuses a held lock or waits for it, and clears a dead one', async () => {
  const { statedir, apply } = machine()
  fs.writeFileSync(`${statedir}/run-${process.pid}-earlier-0.lock`, '')
  const release = await takeRunLock(statedir, { log: new MemoryLog() })
  assert.deepEqual([(await apply({ a: {} })).outcome, fs.readdirSync(statedir).length], [['', 1, 'run-locked'], 1])
  setTimeout(release, 200)
  assert.deepEqual((await apply({ a: {} }, { waitForLock: 0.05 })).outcome, ['a', 2])
})
