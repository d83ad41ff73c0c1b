import type { SwitchReason } from '../store/releases.ts'
import type { Store } from '../store/store.ts'
import { unknownEnvironment } from './rollback.ts'

/** One switch, as `deploy --list --render-as json` gives it. */
export interface Listed {
  readonly environment: string
  /** Null where the environment was retired or refused. */
  readonly code_id: string | null
  readonly config_version: string | null
  readonly since: string
  readonly reason: SwitchReason
  readonly current: boolean
}

/** What every environment serves. Or, for those named, each switch whose release is still in the store. */
export async function listReleases(store: Store, named: readonly string[]): Promise<Listed[]> {
  const rows: Listed[] = []
  for (const environment of named.length > 0 ? named : await store.releases.environments()) {
    const history = await store.releases.history(environment)
    if (history.length === 0) throw await unknownEnvironment(store, environment)
    for (const step of named.length > 0 ? history : history.slice(0, 1)) {
      const { id = null, configVersion = null, at, reason, isKept } = step
      if (id !== null && !isKept) continue
      const since = new Date(at).toISOString()
      rows.push({
        environment,
        code_id: id,
        config_version: configVersion,
        since,
        reason,
        current: step === history[0],
      })
    }
  }
  return rows
}
