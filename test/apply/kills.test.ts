import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import * as fs from 'node:fs'
import { test } from 'node:test'
import fc from 'fast-check'
import { statusOf } from '../../src/catalog/report.ts'
import { folderWith } from '../support.ts'
import { bundle } from './bundle.ts'
import { applySite, contentOf, copies, files } from './killed-site.ts'

const scratch = folderWith()

function oldMachine() {
  const folder = folderWith()
  for (const name of files) fs.writeFileSync(`${folder}/${name}`, contentOf(name, 'old'))
  return folder
}

test('a run killed at any of 100 points leaves whole files, and the next converges and refreshes', async () => {
  const victim = bundle('test/apply/victim.ts', `${scratch}/victim.cjs`)
  const runUntil = (folder, point) =>
    new Promise((resolve) => {
      const child = execFile(process.execPath, [victim, folder, point], { env: {} }, (_, stdout) =>
        resolve({ stdout, signal: child.signalCode }),
      )
    })
  const calls = Number((await runUntil(oldMachine(), 'never')).stdout)
  const every = Array.from({ length: calls }, (_, index) => index + 1)
  const [points] = fc.sample(fc.shuffledSubarray(every, { minLength: 100, maxLength: 100 }), { seed: 4, numRuns: 1 })
  const expected = (name) => (copies[name] ? copies[name].map(expected).join('') : contentOf(name, 'new'))
  let owing = 0

  async function trial(point) {
    const folder = oldMachine()
    const read = (name) => fs.readFileSync(`${folder}/${name}`, 'utf8')
    assert.equal((await runUntil(folder, point)).signal, 'SIGKILL')
    for (const name of files)
      assert.ok([contentOf(name, 'old'), expected(name)].includes(read(name)), `${name} at ${point}`)

    const { logs, errors } = await applySite(folder)
    assert.deepEqual(errors, [])
    if (logs.some(({ message }) => message.includes('in an earlier run'))) owing++
    const names = [...files, ...Object.keys(copies)]
    assert.deepEqual(fs.readdirSync(folder).sort(), [...names, 'state'].sort(), `at ${point}`)
    for (const name of names) assert.ok(read(name) === expected(name), `${name} at ${point}`)
    assert.equal(statusOf(await applySite(folder)), 'unchanged')
    assert.deepEqual(fs.readdirSync(`${folder}/state`), ['summary.yaml'], `at ${point}`)
  }

  const worker = async () => {
    while (points.length > 0) await trial(points.pop())
  }
  await Promise.all([worker(), worker(), worker()])
  assert.ok(owing >= 10, `only ${owing} kills left a refresh that nothing else would have called for`)
})
