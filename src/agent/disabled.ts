// The switch that holds the agent back. Puppet's own is another file, so that either agent can be off while the other runs.
import * as fs from 'node:fs'
import type { Settings } from '../code/settings/settings.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import { removeIfThere, writeAtomically } from '../host/atomic-write.ts'

const noReason = 'no reason was given'

const pathOf = (settings: Settings): string => `${settings.get('statedir')}/agent_disabled.lock`

/** Undefined while the agent is enabled. The file disables it whatever it holds. */
export function disabledReason(settings: Settings): string | undefined {
  if (!fs.existsSync(pathOf(settings))) return undefined
  try {
    return String(JSON.parse(fs.readFileSync(pathOf(settings), 'utf8')).disabled_message || noReason)
  } catch {
    return noReason
  }
}

function change(path: string, work: () => void): void {
  try {
    work()
  } catch (thrown) {
    throw problem('state-unwritable', `Could not change ${path}: ${(thrown as Error).message}`)
  }
}

export function disable(settings: Settings, reason: string): void {
  change(pathOf(settings), () => {
    fs.mkdirSync(settings.get('statedir'), { recursive: true, mode: 0o755 })
    writeAtomically(pathOf(settings), `${JSON.stringify({ version: 1, disabled_message: reason || noReason })}\n`)
  })
}

export function enable(settings: Settings): void {
  change(pathOf(settings), () => removeIfThere(pathOf(settings)))
}
