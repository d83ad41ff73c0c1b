import * as path from 'node:path'
import type { Files } from './files.ts'

/** One folder of the module path. */
export interface Module {
  readonly name: string
  readonly root: string
}

/** The modules of a module path by name. Of two with one name, the earlier folder's is used. */
export function findModules(files: Files, modulePath: readonly string[]): Map<string, Module> {
  const modules = new Map<string, Module>()
  for (const folder of modulePath) {
    for (const name of files.list(folder)) {
      if (modules.has(name) || !/^[a-z][a-z0-9_]*$/.test(name)) continue
      const root = path.join(folder, name)
      if (files.kind(root) === 'directory') modules.set(name, { name, root })
    }
  }
  return modules
}
