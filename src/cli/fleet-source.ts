// Where a command learns of the fleet: from a server, from a store, or from the inventory's files alone.
import { hasStore, isStoreOnCommandLine, namesServer } from '../apply/fleet-link.ts'
import { siteInventory } from '../apply/intent.ts'
import type { SettingName, Settings } from '../code/settings/settings.ts'
import { storePlaceNames } from '../code/settings/store.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import { StoreFleet } from '../review/store-fleet.ts'
import { openStoreOf } from '../store/store.ts'
import type { FleetSource } from '../store/views/fleet.ts'
import type { Invocation } from './command.ts'
import { FilesFleet } from './fleet/files-fleet.ts'
import { ServerFleet } from './fleet/server-fleet.ts'

export const fleetSettingNames: readonly SettingName[] = [
  ...storePlaceNames,
  'server',
  'serverport',
  'token_file',
  'ssldir',
  'inventory',
  'node_ttl',
  'overdue_after',
]

function namesStoreOrServer(settings: Settings): boolean {
  return settings.isOnCommandLine('server') || isStoreOnCommandLine(settings)
}

export async function openStoreFleet(settings: Settings): Promise<StoreFleet> {
  return new StoreFleet(await openStoreOf(settings, { mustExist: true }), settings)
}

/** What the command line names outweighs what is merely there. Among equals a server is first, and the files last. */
async function openFleetSource({ settings, terminal }: Invocation): Promise<FleetSource> {
  const namesFiles = (['inventory', 'environmentpath', 'codedir'] as const).some((name) =>
    settings.isOnCommandLine(name),
  )
  const wantsFiles = namesFiles && !namesStoreOrServer(settings)
  if (namesServer(settings) && !wantsFiles) return new ServerFleet(settings, terminal)
  const wantsStore = hasStore(settings) ? !wantsFiles : isStoreOnCommandLine(settings) && !namesFiles
  const inventory = wantsStore ? undefined : siteInventory(settings)
  if (inventory) return new FilesFleet(inventory)
  if (!wantsFiles) return openStoreFleet(settings)
  throw problem('no-inventory', 'The production environment has no inventory', undefined, {
    help: 'Name one with --inventory, or ask a store or a server with --vardir, --database or --server.',
  })
}

export async function withFleetSource<T>(
  invocation: Invocation,
  work: (source: FleetSource) => Promise<T>,
): Promise<T> {
  const source = await openFleetSource(invocation)
  try {
    return await work(source)
  } finally {
    await source.close()
  }
}
