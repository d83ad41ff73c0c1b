// The `resources` type.
import type { Resource } from '../catalog/catalog.ts'
import type { WantedOf } from '../catalog/types/declaration.ts'
import { coreTypeNames } from '../catalog/types/index.ts'
import { resourcesType } from '../catalog/types/small-types.ts'
import { warning } from '../diagnostics/diagnostic.ts'
import type { CatalogView, DriverLookup, ResourceTypeDriver } from './contract.ts'
import { declaredDriver, noChanges, objectionToPurge, undeclared } from './declared-driver.ts'
import type { Machine } from './machine.ts'

type WantedPurge = WantedOf<typeof resourcesType>

const systemUsers = new Set(['root', 'nobody', 'bin', 'noaccess', 'daemon', 'sys'])

function sparesUser(
  { unless_system_user: system, unless_uid: uids }: WantedPurge,
  user: Resource,
  firstUid: number,
): boolean {
  const uid = Number(user.parameters.get('uid'))
  if (systemUsers.has(user.title) || uids?.includes(uid)) return true
  return system !== false && uid <= (system === true ? firstUid - 1 : system)
}

/** A package's name is no alias, as several may share it. */
function managedNames(catalog: CatalogView, type: string): Set<unknown> {
  return new Set(catalog.ofType(type).map(({ parameters }) => parameters.get('name')))
}

export function purgeDriver(machine: Machine, lookup: DriverLookup): ResourceTypeDriver {
  async function removals(
    purge: WantedPurge,
    driver: ResourceTypeDriver,
    origin: Resource,
    catalog: CatalogView,
  ): Promise<Resource[]> {
    const { name: type, keys, attributes } = driver.naming
    if (!driver.instances || !attributes.includes('ensure') || type === 'service') {
      machine.options.log.report(warning('cannot-purge', `Resources of the type ${type} cannot be purged`, origin.at))
      return []
    }
    const objection = objectionToPurge(catalog, type)
    if (objection) {
      machine.options.log.report(warning('unresolved-value', objection, origin.at))
      return []
    }
    const instances = await driver.instances()
    const names = instances[0] && managedNames(catalog, instances[0].type)
    const firstUid = type === 'user' ? machine.accounts().firstOrdinaryUid() : 0
    return instances.flatMap((found) => {
      if (catalog.find(found.type, found.title) || names!.has(found.title)) return []
      if (type === 'user' && sparesUser(purge, found, firstUid)) return []
      // A module's provider may need all that it found out, such as the table of a rule, to remove it.
      const kept = [...found.parameters].filter(([name]) => !coreTypeNames.includes(type) || keys.includes(name))
      return [undeclared(type, found.title, new Map([...kept, ['ensure', 'absent']]), origin)]
    })
  }

  return declaredDriver(resourcesType, (purge, resource) => {
    const driver = lookup(purge.name.toLowerCase())
    if (!driver) return { code: 'unknown-type', attribute: 'name', message: `there is no type named '${purge.name}'` }
    return {
      generate: (catalog) => (purge.purge ? removals(purge, driver, resource, catalog) : []),
      plan: () => noChanges,
    }
  })
}
