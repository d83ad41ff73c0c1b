import assert from 'node:assert/strict'
import { test } from 'node:test'
import { runningProcesses } from '../../src/host/process-table.ts'
import { query, run, shell, shellQuote } from '../../src/host/process.ts'

const onLinux = { skip: process.platform !== 'linux' }
const isAlive = (pid) => runningProcesses().some((entry) => entry.pid === Number(pid))

test('a timeout takes children, even those that ignore it or leave the session', onLinux, async () => {
  const script = `trap '' TERM; sleep 60 & echo $!; setsid sleep 60 & echo $!; (sleep 60 & echo $!); wait`
  const { timedOut, output } = await run(shell(script), { timeout: 1 })
  const pids = output.trim().split('\n')
  for (let tries = 0; tries < 100 && pids.some(isAlive); tries++)
    await new Promise((resolve) => setTimeout(resolve, 20))
  assert.deepEqual([timedOut, pids.map(isAlive)], [true, [false, false, false]])
})

test('a daemon that is left behind neither holds the command up nor dies', onLinux, async (t) => {
  const { status, output } = await run(shell('sleep 60 & echo $!'), { timeout: 30 })
  t.after(() => process.kill(Number(output)))
  assert.deepEqual([status, isAlive(output)], [0, true])
})

test('input, the environment and both streams', async () => {
  const options = { input: 'in\n', env: { ONE: '1', HOME: undefined } }
  const script = shell('cat; echo err >&2; echo $ONE ${HOME-unset}; exit 3')
  const together = await run(script, options)
  assert.deepEqual([together.status, together.output], [3, 'in\nerr\n1 unset\n'])
  const apart = await run(script, { ...options, separateErrors: true })
  const { stdout, stderr } = query(script, options)
  assert.deepEqual([apart.output, apart.errors, stdout, stderr], ['in\n1 unset\n', 'err\n', 'in\n1 unset\n', 'err\n'])
})

test('a program that cannot be started is a Problem', async () => {
  const code = (want) => (error) => error.diagnostics[0].code === want
  await assert.rejects(run(['no-such-program']), code('command-not-found'))
  await assert.rejects(run(['/no/such/program']), code('command-not-started'))
  assert.throws(() => query(['/no/such/program']), code('command-not-started'))
})

test('a quoted word stays one word', () => {
  for (const word of ['', "it's $HOME; `x` \\ *", 'a\nb'])
    assert.equal(query(shell(`printf %s ${shellQuote(word)}`)).stdout, word)
})
