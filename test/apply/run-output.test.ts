import assert from 'node:assert/strict'
import { test } from 'node:test'
import { RunOutput } from '../../src/cli/run-output/run-output.ts'
import { Terminal } from '../../src/cli/terminal.ts'
import { run } from '../converge/stand-ins.ts'

async function screenOf(isTerminal) {
  let screen = ''
  const terminal = Object.assign(new Terminal(), {
    colour: false,
    isTerminal: () => isTerminal,
    write: (_, text) => (screen += text),
  })
  const log = new RunOutput(terminal)
  await run({ a: {}, 'two\nlines': { is: 'same' } }, { log })
  log.clear()
  return screen.split('\r\x1b[K')
}

const notice = "Notice: Step[a]/state: changed from 'old' to 'new'\n"

test('progress gets out of the way of each message, and leaves nothing behind', async () => {
  const frames = ['', '[1/2] Checking Step[a]', '[1/2] Changing Step[a]', notice, '[2/2] Checking Step[two lines]', '']
  assert.deepEqual(await screenOf(true), frames)
})

test('anything but a terminal gets only the messages', async () => {
  assert.deepEqual(await screenOf(false), [notice])
})
