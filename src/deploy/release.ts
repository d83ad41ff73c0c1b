// From an environment's checkout to a release in the store.
import * as path from 'node:path'
import { diskFiles } from '../code/files.ts'
import { readLayout } from '../code/layout.ts'
import type { Settings } from '../code/settings/settings.ts'
import { layoutSettings, ownKnockoutReach } from '../code/site-layout.ts'
import { error, Problem, warning, type Diagnostic } from '../diagnostics/diagnostic.ts'
import { MemoryLog } from '../diagnostics/log.ts'
import { run, shell } from '../host/process.ts'
import { commandFailed } from '../host/tools.ts'
import type { Release, ReleaseEntry, ReleaseLayout } from '../store/release.ts'
import type { Store } from '../store/store.ts'
import { sha256Of } from '../values/sha256.ts'
import type { Gathered } from './gather.ts'
import { withoutHookVariables } from './git.ts'
import { missingModules } from './puppetfile.ts'
import type { Snapshot } from './snapshot.ts'
import type { Checkout } from './source.ts'

/** Part of every id, so that a release of another make is never taken for one of these. */
const releaseFormat = 1

const inRelease = (file: string): string => file.slice(1)

/** The snapshot must have been pinned. */
export function releaseOf({ snapshot, layout, hieraConfig, inventory }: Gathered): Omit<Release, 'configVersion'> {
  const entries = new Map<string, ReleaseEntry>()
  for (const file of [...snapshot.items.keys()].sort()) {
    const { kind, mode, hash, stats } = snapshot.items.get(file)!
    entries.set(inRelease(file), kind === 'file' ? { kind, mode, hash, size: stats!.size } : { kind, mode })
  }
  const where: ReleaseLayout = {
    root: inRelease(layout.root!),
    modulePath: layout.modulePath.map(inRelease),
    manifest: layout.manifest && inRelease(layout.manifest),
    hieraConfig: hieraConfig && inRelease(hieraConfig),
    inventory: inventory && inRelease(inventory),
    knockoutReach: ownKnockoutReach(layout),
  }
  const id = sha256Of(JSON.stringify([releaseFormat, layout.name, where, [...entries]]))
  return { id, environment: layout.name, layout: where, entries }
}

/** Signs that a tree which parses is still only half there, as while r10k or a fresh clone fills it. */
export async function gapsIn(gathered: Gathered, served: () => Promise<Release | undefined>): Promise<Diagnostic[]> {
  const { snapshot, layout } = gathered
  const root = layout.root!
  const missing = missingModules(gathered)
  const isEmpty = snapshot.filesIn(root).length === 0
  const before = isEmpty || missing.length > 0 ? await served() : undefined
  const had = (folder: string): boolean =>
    [...(before?.entries ?? [])].some(([file, { kind }]) => kind === 'file' && file.startsWith(`${folder}/`))
  if (isEmpty && before && had(before.layout.root)) {
    const help = `To stop serving it, run 'bunraku deploy --retire ${layout.name}'.`
    return [error('empty-environment', 'The folder of this environment holds no file', { file: root }, { help })]
  }
  return missing.map(({ name, at }) => {
    const wasThere = before?.layout.modulePath.some((folder) => before.entries.has(`${folder}/${name}`))
    const help = "bunraku installs no modules: deploy the folder that r10k or g10k fills, or use git's submodules."
    return (wasThere ? error : warning)('missing-module', `The module ${name} is not installed`, at, { help })
  })
}

/** It may be meant, but is also what a submodule that was not checked out looks like. */
export function lostNodes(served: Release, next: Omit<Release, 'configVersion'>): Diagnostic[] {
  const hasNodes = ({ layout: { inventory }, entries }: typeof next): boolean =>
    inventory !== undefined &&
    [...entries.keys()].some((file) => file.startsWith(`${inventory}/nodes/`) && file.endsWith('.json'))
  if (!hasNodes(served) || hasNodes(next)) return []
  const message = `The release of ${served.environment} no longer has any node in its inventory`
  const help = `If that was not meant, run 'bunraku deploy --rollback ${served.environment}'.`
  return [warning('inventory-emptied', message, undefined, { help })]
}

export async function configVersionOf(
  settings: Settings,
  name: string,
  { root, folder, commit }: Checkout,
): Promise<string | undefined> {
  const usual = layoutSettings(settings, name, folder)
  const setting = (used: string): string | undefined =>
    used === 'environmentpath' && root !== folder ? path.dirname(folder) : usual.setting(used)
  const { configVersion, overrides } = readLayout(diskFiles, { ...usual, setting }, new MemoryLog())
  if (configVersion === undefined) return commit
  const timeout = settings.get('deploy_timeout')
  const result = await run(shell(configVersion), {
    cwd: folder,
    env: withoutHookVariables,
    timeout,
    separateErrors: true,
  })
  if (result.status === 0) return result.output.trim()
  const at = { file: `${root}/environment.conf`, line: overrides.get('config_version')!.at.line }
  throw new Problem([error('config-version-failed', commandFailed(configVersion, result, result.errors).message, at)])
}

export async function storeRelease(store: Store, release: Release, snapshot: Snapshot): Promise<void> {
  const files = new Map<string, string>()
  for (const [file, { hash }] of snapshot.items) if (hash) files.set(hash, file)
  const missing = await store.content.missing(files.keys())
  function* contents(): Generator<Buffer> {
    for (const hash of missing) yield snapshot.content(files.get(hash)!)
  }
  await store.content.put(contents())
  await store.releases.add(release)
}
