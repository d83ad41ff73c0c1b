// An environment, gathered at one moment and checked.
import { setTimeout as sleep } from 'node:timers/promises'
import { Problem, type Diagnostic } from '../diagnostics/diagnostic.ts'
import { MemoryLog } from '../diagnostics/log.ts'
import { check, type Checked } from './check.ts'
import { gather, type Gathered, type GatherOptions } from './gather.ts'
import { Changed } from './snapshot.ts'

/** What earlier deploys found out. */
export interface Known {
  /** Hashes by the stamps of files. */
  readonly hashes: ReadonlyMap<string, string>
  readonly passed: ReadonlySet<string>
}

export interface Inspection extends Checked {
  /** Undefined where the environment could not even be read. */
  readonly gathered: Gathered | undefined
}

const attempts = 4
const pauseMilliseconds = 150

export const hasErrors = (faults: readonly Diagnostic[]): boolean => faults.some(({ severity }) => severity === 'error')

/** With `known`, every file is pinned too, as a release needs. */
export async function inspect(options: Omit<GatherOptions, 'log'>, known?: Known): Promise<Inspection> {
  for (let attempt = 1; ; attempt++) {
    const log = new MemoryLog()
    try {
      const gathered = await gather({ ...options, log })
      if (known) {
        await gathered.snapshot.pin(known.hashes)
        await gathered.snapshot.confirm()
      }
      const checked = await check(gathered, options.settings, known?.passed)
      return { ...checked, gathered, faults: [...log.diagnostics, ...checked.faults] }
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown
      if (!(thrown instanceof Changed) || attempt === attempts) {
        return { gathered: undefined, faults: [...log.diagnostics, ...thrown.diagnostics], files: 0, passed: [] }
      }
    }
    await sleep(pauseMilliseconds * attempt)
  }
}
