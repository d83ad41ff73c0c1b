// Programs that have to succeed, and how a failure is told.
import { withoutCredentials } from '../diagnostics/credentials.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import { query, run, type Ending, type QueryOptions, type RunOptions } from './process.ts'
import { programFolders } from './programs.ts'

export function describeEnding({ status, signal, timedOut }: Ending): string {
  if (timedOut) return 'ran out of time'
  return status === undefined ? `was killed by ${signal}` : `returned ${status}`
}

export function commandFailed(shown: string, ending: Ending, output: string): Error {
  const said = output.trim()
  return problem('command-failed', withoutCredentials(`'${shown}' ${describeEnding(ending)}${said && `:\n${said}`}`))
}

/** A command behaves the same whoever started the run, and however. */
export const withoutLogin = { HOME: undefined, USER: undefined, LOGNAME: undefined }

/** The tools of the system speak English, and find each other. */
export function toolEnvironment(): Record<string, string | undefined> {
  return { ...withoutLogin, LC_ALL: 'C', LANG: 'C', PATH: programFolders().join(':') }
}

export interface ToolOptions extends RunOptions {
  /** What a failure calls the command. */
  readonly shown?: string | undefined
  readonly hideOutput?: boolean | undefined
}

/** Runs a tool of the system, and throws with its output unless it succeeds. */
export async function runOrFail(command: readonly string[], options: ToolOptions = {}): Promise<void> {
  const result = await run(command, { ...options, env: { ...toolEnvironment(), ...options.env } })
  if (result.status === 0) return
  throw commandFailed(options.shown ?? command.join(' '), result, options.hideOutput ? '' : result.output)
}

/** The standard output of a query that has to succeed. */
export function queryOrFail(command: readonly string[], options?: QueryOptions): string {
  const result = query(command, options)
  if (result.status !== 0) throw commandFailed(command.join(' '), result, result.stderr)
  return result.stdout
}
