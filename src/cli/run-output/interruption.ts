import { constants } from 'node:os'
import type { Log } from '../../diagnostics/log.ts'

const signals = ['SIGINT', 'SIGTERM'] as const

/** While `work` runs, a first signal asks it to stop at the next safe point, and a second ends the process. */
export async function interruptibly<T>(log: Log, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController()
  const interrupt = (name: NodeJS.Signals): void => {
    if (controller.signal.aborted) process.exit(128 + constants.signals[name])
    controller.abort()
    log.say('notice', `Caught ${name}: stopping after the current resource. Send it again to stop at once.`)
  }
  for (const name of signals) process.on(name, interrupt)
  try {
    return await work(controller.signal)
  } finally {
    for (const name of signals) process.off(name, interrupt)
  }
}
