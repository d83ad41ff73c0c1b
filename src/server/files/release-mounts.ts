// The mounts of a release. They answer from its list of entries, so no path that a node sends reaches the disk.
import * as path from 'node:path'
import { diskFiles } from '../../code/files.ts'
import { findModules } from '../../code/module.ts'
import type { CheckedOutRelease } from '../../store/release.ts'
import type { Entry, Mount } from './mount.ts'

/** The mounts that lay one folder of every module over another, with that folder's name. */
const mergedMounts = new Map([
  ['plugins', 'lib'],
  ['pluginfacts', 'facts.d'],
  ['locales', 'locales'],
])

export const isReleaseMount = (name: string): boolean => name === 'modules' || mergedMounts.has(name)

const self = { owner: process.getuid?.() ?? 0, group: process.getgid?.() ?? 0 }

export class ReleaseMounts {
  /** Each module's path in the release. */
  private readonly modules = new Map<string, string>()
  private readonly children = new Map<string, string[]>()
  private readonly merged = new Map<string, Mount>()

  constructor(private readonly release: CheckedOutRelease) {
    const modulePath = release.layout.modulePath.map((folder) => path.join(release.folder, folder))
    for (const { name, root } of findModules(diskFiles, modulePath).values())
      this.modules.set(name, path.relative(release.folder, root))
    for (const key of release.entries.keys()) {
      const parent = path.dirname(key)
      const siblings = this.children.get(parent)
      if (siblings) siblings.push(path.basename(key))
      else this.children.set(parent, [path.basename(key)])
    }
    for (const [name, folder] of mergedMounts) {
      const roots = [...this.modules.values()].map((root) => `${root}/${folder}`)
      const present = roots.filter((root) => release.entries.get(root)?.kind === 'directory')
      this.merged.set(name, present.length > 0 ? this.overlay(present) : this.empty())
    }
  }

  /** The mount that a path is in, and the rest of the path. */
  locate([mount, ...names]: readonly string[]): { mount: Mount; names: readonly string[] } | undefined {
    const merged = this.merged.get(mount!)
    if (merged) return { mount: merged, names }
    const root = mount === 'modules' ? this.modules.get(names[0]!) : undefined
    return root === undefined ? undefined : { mount: this.overlay([`${root}/files`]), names: names.slice(1) }
  }

  /** Of two folders that have one path, the earlier is used. */
  private overlay(roots: readonly string[]): Mount {
    const keysOf = (names: readonly string[]): string[] => {
      const below = names.map((name) => `/${name}`).join('')
      return roots.map((root) => root + below)
    }
    return {
      find: async (names) => {
        for (const key of keysOf(names)) {
          const entry = this.release.entries.get(key)
          if (entry) return { ...self, kind: entry.kind, mode: entry.mode, sha256: entry.hash, file: this.fileOf(key) }
        }
        return undefined
      },
      list: async (names) => [...new Set(keysOf(names).flatMap((key) => this.children.get(key) ?? []))].sort(),
    }
  }

  /** An agent takes a missing `plugins` for a missing environment, so the top of a merged mount always exists. */
  private empty(): Mount {
    const top: Entry = { ...self, kind: 'directory', mode: 0o755, file: this.release.folder }
    return { find: async (names) => (names.length === 0 ? top : undefined), list: async () => [] }
  }

  private fileOf(key: string): string {
    return `${this.release.folder}/${key}`
  }
}
