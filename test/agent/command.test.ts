import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import * as fs from 'node:fs'
import { text } from 'node:stream/consumers'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { bunraku, projectRoot } from '../support.ts'
import { fleet } from './support.ts'

/** The mock server is in this process, which must therefore not block. */
function start(t, flags, ...args) {
  const given = Object.entries(flags).map(([name, value]) => `--${name}=${value}`)
  const child = spawn(process.execPath, [`${projectRoot}/dist/bunraku.cjs`, 'agent', ...given, ...args])
  t.after(() => child.kill('SIGKILL'))
  const ended = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)])
  return { child, ended: ended.then(([[status], stdout, stderr]) => ({ status, stdout, stderr })) }
}

async function until(holds) {
  for (let tries = 0; tries < 1200 && !holds(); tries++) await sleep(50)
  assert.ok(holds())
}

test('status tells fresh from cached, overdue and failed, and --disable holds runs back', async (t) => {
  const { server, file, folder, flags, read } = await fleet(t)
  const agent = (...args) => start(t, flags, ...args).ended
  const status = (...args) => bunraku(folder, ['status', '--color=false', ...args])
  assert.equal(status().status, 2)
  server.deploy([file('motd', { content: 'x' })])
  const first = await agent('--test', '--summarize')
  assert.equal(first.status, 2)
  assert.match(first.stdout, /Catalog:\n +Source: fresh\n +Code id: release1\n/)
  assert.match(
    status().stdout,
    /^OK: fresh catalog; last run \d+ s ago: changed \| last_run=\d+s total=1 changed=1 failed=0\n$/,
  )

  const saved = `${folder}/state/agent_status.jsonl`
  fs.writeFileSync(
    saved,
    read('state/agent_status.jsonl').replace(
      /"time":"[^"]+"/,
      `"time":"${new Date(Date.now() - 3_700_000).toISOString()}"`,
    ),
  )
  assert.deepEqual([status().status, status('--runinterval', '1h').status], [1, 0])

  await agent('--disable', 'database upgrade')
  const held = await agent('--onetime')
  assert.deepEqual([held.status, /database upgrade/.test(held.stderr)], [1, true])
  assert.equal(JSON.parse(status('--render-as', 'json').stdout).disabled, 'database upgrade')
  await agent('--enable')

  server.stop()
  assert.deepEqual([(await agent('--onetime', '--no-daemonize')).status, status().status], [0, 1])
  assert.deepEqual([(await agent('--test')).status, status().status], [1, 2])
  fs.writeFileSync(saved, '{"version":2}\n')
  assert.equal(status().status, 3)
})

test('the daemon runs at once and on SIGUSR1, takes up a new interval, and passes SIGTERM on to its run', async (t) => {
  const { server, folder, flags, read } = await fleet(t)
  server.deploy([])
  const { child, ended } = start(t, flags)
  await until(() => server.reports.length === 1)
  fs.writeFileSync(`${folder}/puppet.conf`, '[agent]\nruninterval = 1\n')
  child.kill('SIGUSR1')
  await until(() => server.reports.length >= 3)
  let hangs = false
  server.intercept = ({ route }) => (route === 'catalog' ? new Promise(() => (hangs = true)) : undefined)
  await until(() => hangs)
  child.kill('SIGTERM')
  const { status, stdout } = await ended
  assert.match(read('state/agent_status.jsonl'), /"source":"fresh"/)
  assert.deepEqual([status, /Caught SIGTERM/.test(stdout), /last good catalog/.test(stdout)], [0, true, false])
})
