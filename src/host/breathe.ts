import { setImmediate } from 'node:timers/promises'

const turnMilliseconds = 15
let turnStart = performance.now()

/** A server deploys and searches in the process that answers its agents, so long work gives them a turn now and then. */
export async function breathe(): Promise<void> {
  if (performance.now() - turnStart < turnMilliseconds) return
  await setImmediate()
  turnStart = performance.now()
}
