// How a compile on this machine asks a store or a server about the fleet. Another process does the asking: a compile
// cannot wait for a promise, and these commands start faster without the database's drivers.
import * as fs from 'node:fs'
import * as path from 'node:path'
import type { ExportedSettings, Settings } from '../code/settings/settings.ts'
import type { AskFleet, FleetQuestion } from '../compiler/fleet.ts'
import { problem, Problem, type Diagnostic } from '../diagnostics/diagnostic.ts'
import { query } from '../host/process.ts'
import { describeEnding } from '../host/tools.ts'
import { storeFile } from '../store/store-file.ts'

export interface LinkRequest {
  readonly settings: ExportedSettings
  /** Whether to ask the server that they name, or the store. */
  readonly isServer: boolean
  readonly question: FleetQuestion
}

export type LinkReply = { readonly answer: string } | { readonly faults: readonly Diagnostic[] }

/** Every agent's puppet.conf names its server, which would refuse the node's certificate. So that alone is not enough. */
export function namesServer(settings: Settings): boolean {
  if (settings.isOnCommandLine('server')) return true
  const hasToken = settings.get('token_file') !== '' || Boolean(process.env.BUNRAKU_TOKEN)
  return hasToken && settings.isGiven('server') && !isStoreOnCommandLine(settings)
}

export function isStoreOnCommandLine(settings: Settings): boolean {
  return (['database', 'statedir', 'vardir'] as const).some((name) => settings.isOnCommandLine(name))
}

export function hasStore(settings: Settings): boolean {
  return settings.get('database') !== '' || fs.existsSync(storeFile(settings.get('statedir')))
}

function ask(request: LinkRequest, timeout: number): string {
  const program = path.join(import.meta.dirname, 'bunraku.cjs')
  const result = query([process.execPath, program, '--answer'], { input: JSON.stringify(request), timeout })
  if (result.status !== 0) {
    const said = result.stderr.trim()
    throw problem(
      'store-unavailable',
      `The process that asks the fleet ${describeEnding(result)}${said && `: ${said}`}`,
    )
  }
  const reply = JSON.parse(result.stdout) as LinkReply
  if ('faults' in reply) throw new Problem(reply.faults)
  return reply.answer
}

/** Undefined unless a store or a server is named. It asks each question once, so a compile sees one answer to it. */
export function fleetLink(settings: Settings): AskFleet | undefined {
  const isServer = namesServer(settings)
  const namesStore = settings.isGiven('database') || settings.isGiven('statedir')
  if (!isServer && !(namesStore && hasStore(settings))) return undefined
  const answers = new Map<string, string>()
  return (question) => {
    const key = JSON.stringify(question)
    if (!answers.has(key))
      answers.set(key, ask({ settings: settings.export(), isServer, question }, settings.get('compile_timeout')))
    return answers.get(key)!
  }
}
