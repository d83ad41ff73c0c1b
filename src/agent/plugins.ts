// The Ruby and the external facts of a release: fetched, laid out as a module, and read as an environment.
import * as fs from 'node:fs'
import { dirname } from 'node:path'
import { Environment, type FunctionFile } from '../code/environment.ts'
import { diskFiles } from '../code/files.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import { sha256Of } from '../values/sha256.ts'
import { Unreachable } from './connection.ts'
import type { ContentCache } from './content-cache.ts'
import { discard, holds, namesIn, privateFolder } from './disk.ts'
import { locationOf, type FileServer } from './file-server.ts'
import type { Listing } from './listings.ts'

export interface Plugin {
  /** `lib/...` or `facts.d/...`. */
  readonly path: string
  readonly sha256: string
  readonly executable: boolean
}

const ignore = ['.svn', 'CVS', '.git', '.hg']

async function listMount(files: FileServer, mount: 'plugins' | 'pluginfacts'): Promise<Listing> {
  const source_permissions = mount === 'pluginfacts' ? 'use' : 'ignore'
  const listing = await files.list({
    location: `puppet:///${mount}`,
    links: 'follow',
    source_permissions,
    tree: { ignore },
  })
  if (listing.refusal) throw new Unreachable(`The server refused the list of ${mount} (${listing.refusal})`)
  return listing
}

/** Brings their content into the cache. Undefined where the server has no such environment. */
export async function fetchPlugins(files: FileServer, cache: ContentCache): Promise<Plugin[] | undefined> {
  const lib = await listMount(files, 'plugins')
  if (lib.entries.length === 0 && files.codeId === null) return undefined
  const mounts = { lib, 'facts.d': await listMount(files, 'pluginfacts') }
  const plugins: Plugin[] = []
  for (const [folder, { location, entries }] of Object.entries(mounts)) {
    for (const entry of entries) {
      const { name, sha256, mode } = entry
      // No link is made, so nothing that is written later can be led out of the folder.
      if (!sha256 || name === '.') continue
      if (!cache.find(sha256, true)) await cache.keep(sha256, () => files.bytes(locationOf(location, entry), entry))
      plugins.push({ path: `${folder}/${name}`, sha256, executable: (mode & 0o111) !== 0 })
    }
  }
  return plugins
}

const nameOf = (plugins: readonly Plugin[]): string => sha256Of(JSON.stringify(plugins)).slice(0, 16)

/** Each set of plugins has a folder of its own, which is checked and mended at each use. Gives the module path. */
export function layOutPlugins(plugins: readonly Plugin[], cache: ContentCache): Promise<string> {
  const folders = new Set(
    plugins.flatMap(({ path }) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))),
  )
  const clash = plugins.find(({ path }) => folders.has(path))
  if (clash) throw problem('bad-metadata', `The server lists the plugin ${clash.path} as a file and as a folder`)
  return cache.somewhere((folder) => {
    const modulePath = `${folder}/plugins/${nameOf(plugins)}`
    for (const { path, sha256, executable } of plugins) {
      const file = `${modulePath}/synced/${path}`
      if (holds(file, sha256)) continue
      const content = cache.find(sha256, true)
      if (!content) throw problem('cache-damaged', `The plugin ${path} is missing from the cache, or damaged`)
      discard(file)
      privateFolder(dirname(file))
      fs.writeFileSync(file, fs.readFileSync(content.path), { mode: executable ? 0o700 : 0o600 })
    }
    return modulePath
  })
}

export function keepOnlyPlugins(sets: readonly (readonly Plugin[])[], { folder }: ContentCache): void {
  const wanted = sets.map(nameOf)
  for (const name of namesIn(`${folder}/plugins`)) if (!wanted.includes(name)) discard(`${folder}/plugins/${name}`)
}

/** All modules' plugins arrive as one, so a function is found by its path alone. */
export class SyncedEnvironment extends Environment {
  constructor(name: string, modulePath: string) {
    const nothing = { root: undefined, manifest: undefined, configVersion: undefined }
    super(diskFiles, { ...nothing, name, modulePath: [modulePath], overrides: new Map() })
  }

  override functionFile(name: string): FunctionFile | undefined {
    if (!/^\w+(::\w+)+$/.test(name)) return super.functionFile(name)
    const path = this.pluginFile(`puppet/functions/${name.toLowerCase().replaceAll('::', '/')}.rb`)
    return path === undefined ? undefined : { kind: 'modern', path }
  }
}
