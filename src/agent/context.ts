import type { Settings } from '../code/settings/settings.ts'
import type { Log } from '../diagnostics/log.ts'

/** What every part of one run of the agent is handed. */
export interface Context {
  readonly settings: Settings
  readonly log: Log
  readonly certname: string
  readonly signal: AbortSignal
}

/** The reason of a signal that the `runtimeout` gave, and not an operator. */
export const overtime = 'runtimeout'
