// The inventory's share of the check of an environment.
import type { Diagnostic } from '../diagnostics/diagnostic.ts'
import { breathe } from '../host/breathe.ts'
import { checksOf, firstFaults } from '../inventory/check.ts'
import { Inventory } from '../inventory/inventory.ts'
import { sha256Of } from '../values/sha256.ts'
import type { Checked } from './check.ts'
import type { Gathered } from './gather.ts'

export async function checkInventory(
  { snapshot, inventory: root }: Gathered,
  passedBefore: ReadonlySet<string>,
): Promise<Checked> {
  if (root === undefined) return { faults: [], passed: [], files: 0 }
  const pinned = (file: string): string => `${file.slice(root.length)}:${snapshot.items.get(file)!.hash}`
  const shared = ['roles', 'environments'].flatMap((folder) => snapshot.filesIn(`${root}/${folder}`))
  const roles = sha256Of(shared.map(pinned).join('\0')).slice(0, 32)
  const faults: Diagnostic[] = []
  const passed: string[] = []
  let files = 0
  for (const { file, usesRoles, run } of checksOf(new Inventory(snapshot, root))) {
    const name = file && `inventory:${usesRoles ? roles : ''}:${pinned(file)}`
    const found = name && passedBefore.has(name) ? [] : run()
    for (const fault of found) faults.push(fault)
    if (name) files++
    if (name && found.length === 0) passed.push(name)
    await breathe()
  }
  return { faults: firstFaults(faults), passed, files }
}
