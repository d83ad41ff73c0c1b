// Switching an environment by hand.
import { problem, type Problem } from '../diagnostics/diagnostic.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import type { Switch } from '../store/releases.ts'
import type { Store } from '../store/store.ts'
import type { DeployOptions } from './deploy.ts'
import { withDeployLock } from './lock.ts'
import { switchRelease } from './switch.ts'

export async function unknownEnvironment(store: Store, name: string): Promise<Problem> {
  const help = didYouMean(name, (await store.releases.allCurrent()).keys()) ?? "'bunraku deploy --list' names them."
  return problem('unknown-environment', `No environment '${name}' is deployed`, undefined, { help })
}

/** Each rollback undoes one more deploy: none returns to a release that an earlier rollback left. */
function releaseBefore(history: readonly Switch[]): Switch | undefined {
  const line: Switch[] = []
  for (const step of history.toReversed()) {
    const back = step.reason === 'rollback' ? line.findLastIndex(({ id }) => id === step.id) : -1
    if (back < 0) line.push(step)
    else line.length = back + 1
  }
  return line.findLast(({ id, isKept }) => isKept && id !== history[0]!.id)
}

function releaseNamed(history: readonly Switch[], start: string, environment: string): string {
  const ids = new Set(history.flatMap(({ id, isKept }) => (isKept && start && id?.startsWith(start) ? id : [])))
  if (ids.size === 1) return [...ids][0]!
  const message = `${ids.size > 0 ? 'More than one' : 'No'} release of ${environment} in the store starts with '${start}'`
  throw problem('unknown-release', message, undefined, { help: `'bunraku deploy --list ${environment}' shows them.` })
}

/** Gives the release that it serves now. `to` is the start of a release's id. */
export function rollBack(options: DeployOptions, environment: string, to?: string): Promise<string> {
  const { store } = options
  return withDeployLock(options, async () => {
    const history = await store.releases.history(environment)
    if (history.length === 0) throw await unknownEnvironment(store, environment)
    const id = to === undefined ? releaseBefore(history)?.id : releaseNamed(history, to, environment)
    if (id === undefined) throw problem('no-earlier-release', `The store has no earlier release of ${environment}`)
    await switchRelease(store, environment, id, 'rollback')
    return id
  })
}

export function retire(options: DeployOptions, environment: string): Promise<void> {
  const { store } = options
  return withDeployLock(options, async () => {
    if (!(await store.releases.environments()).includes(environment)) throw await unknownEnvironment(store, environment)
    await switchRelease(store, environment, undefined)
  })
}
