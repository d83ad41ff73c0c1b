// Switching an environment to a release, and with it the intended view, in one transaction.
import { breathe } from '../host/breathe.ts'
import { Inventory } from '../inventory/inventory.ts'
import { nodeHash } from '../inventory/node.ts'
import { batchesOf } from '../store/database.ts'
import { inventoryCarriers } from '../store/inventory-releases.ts'
import type { Release } from '../store/release.ts'
import type { SwitchReason } from '../store/releases.ts'
import type { Store } from '../store/store.ts'
import { planIntended } from '../store/views/intended.ts'
import { toJson } from '../values/json.ts'
import { entryFiles } from './release-files.ts'

/** A node's file may hold all that a past run found out, so only this many are in memory at once. */
const nodesAtOnce = 200

/** The hashes of the files in some of the inventory's folders, by their paths within it. */
function hashesIn(release: Release | undefined, ...folders: readonly string[]): Map<string, string> {
  const root = release?.layout.inventory
  const hashes = new Map<string, string>()
  const starts = folders.map((folder) => `${root}/${folder}/`)
  for (const [file, { hash }] of root === undefined ? [] : release!.entries)
    if (hash && starts.some((start) => file.startsWith(start))) hashes.set(file.slice(root!.length + 1), hash)
  return hashes
}

interface Change {
  /** As JSON. */
  readonly nodes: Map<string, string>
  /** The nodes that are made from the same files as before. */
  readonly kept: Set<string>
}

async function changeOf(store: Store, before: Release | undefined, after: Release | undefined): Promise<Change> {
  const change: Change = { nodes: new Map(), kept: new Set() }
  if (after?.layout.inventory === undefined) return change
  const [sharedBefore, shared] = [before, after].map((release) => hashesIn(release, 'roles', 'environments'))
  const isSharedSame = JSON.stringify([...sharedBefore!]) === JSON.stringify([...shared!])
  const [ownBefore, own] = [hashesIn(isSharedSame ? before : undefined, 'nodes'), hashesIn(after, 'nodes')]

  const common = await store.content.getMany([...shared!.values()])
  let batch = new Map<string, Buffer>()
  // No folder is laid out, as root may be rolling back.
  const files = entryFiles(after.entries, (_, hash) => common.get(hash) ?? batch.get(hash))
  const inventory = new Inventory(files, `/${after.layout.inventory}`)
  const changed: [name: string, hash: string][] = []
  for (const [name, file] of inventory.nodeFiles.entries()) {
    const within = file.slice(inventory.root.length + 1)
    if (ownBefore.get(within) === own.get(within)) change.kept.add(name)
    else changed.push([name, own.get(within)!])
  }
  for (const some of batchesOf(changed, nodesAtOnce)) {
    batch = await store.content.getMany(some.map(([, hash]) => hash))
    for (const [name] of some) {
      change.nodes.set(name, toJson(nodeHash(inventory.node(name)!)))
      await breathe()
    }
  }
  return change
}

/** With no id, it removes the environment. Gives the id that it served before. The caller holds the deploy's lock. */
export async function switchRelease(
  store: Store,
  environment: string,
  id: string | undefined,
  reason?: SwitchReason,
): Promise<string | undefined> {
  const { releases } = store
  const carriers = await inventoryCarriers(store.database.read)
  const isNew = id !== (await releases.current(environment))
  const next = isNew && id !== undefined ? await releases.get(id) : undefined
  const brings = next?.layout.inventory !== undefined
  const [served, other] = carriers
  if (!brings && !(isNew && served?.environment === environment)) return releases.switch(environment, id, reason)
  const after = brings ? next : other && (await releases.get(other.id))
  const { nodes, kept } = await changeOf(store, served && (await releases.get(served.id)), after)
  return releases.switch(environment, id, reason, await planIntended(store.database.read, nodes, kept))
}
