// A checked-out release as the compiler sees it. Compile workers load this, so it must not load the store.
import * as path from 'node:path'
import { Environment } from '../code/environment.ts'
import { diskFiles, type Files } from '../code/files.ts'
import type { IniSetting } from '../code/ini.ts'
import { Inventory } from '../inventory/inventory.ts'
import type { CheckedOutRelease } from '../store/release.ts'
import { checkedFiles } from './release-files.ts'

/** A release keeps each file at its whole path, so what code and hiera.yaml name by absolute path is found below it. */
function releaseFiles(folder: string): Files {
  const released = checkedFiles(folder)
  const isInside = (file: string): boolean => `${file}/`.startsWith(`${folder}/`)
  const deployedPath = (file: string): string => path.resolve(isInside(file) ? file.slice(folder.length) || '/' : file)
  // Data comes from the release or not at all. Other files, such as eyaml's keys, may be the server's own.
  const isReleased = (file: string): boolean => isInside(file) || released.kind(deployedPath(file)) !== undefined
  return {
    dataPath: (file) => (isInside(file) ? file : folder + file),
    kind: (file) => (isReleased(file) ? released.kind(deployedPath(file)) : diskFiles.kind(file)),
    bytes: (file) => (isReleased(file) ? released.bytes(deployedPath(file)) : diskFiles.bytes(file)),
    list: (at) => (isInside(at) ? released.list(deployedPath(at)) : diskFiles.list(at)),
    glob: (at, pattern) =>
      isInside(at)
        ? released.glob(deployedPath(at), pattern).map((file) => folder + file)
        : diskFiles.glob(at, pattern),
  }
}

type Carrier = Pick<CheckedOutRelease, 'folder' | 'layout'> & Partial<Pick<CheckedOutRelease, 'entries'>>

/** Its places are the paths that it was deployed from. Undefined for a release that carries none. */
export function inventoryOf({ folder, layout: { inventory }, entries }: Carrier): Inventory | undefined {
  return inventory === undefined ? undefined : new Inventory(checkedFiles(folder, entries), `/${inventory}`)
}

export function environmentOf({ environment, folder, layout }: Omit<CheckedOutRelease, 'entries'>): Environment {
  const inRelease = (relative: string): string => path.join(folder, relative)
  const root = inRelease(layout.root)
  const overrides = new Map<string, IniSetting>()
  if (layout.knockoutReach) {
    const at = { file: `${root}/environment.conf` }
    overrides.set('knockout_reach', { section: 'main', name: 'knockout_reach', value: layout.knockoutReach, at })
  }
  return new Environment(releaseFiles(folder), {
    name: environment,
    root,
    modulePath: layout.modulePath.map(inRelease),
    manifest: layout.manifest === undefined ? undefined : inRelease(layout.manifest),
    // It ran at deploy, and the release holds what it printed.
    configVersion: undefined,
    overrides,
  })
}
