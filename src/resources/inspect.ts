// Reads resources off the machine, outside any run.
import type { Resource } from '../catalog/catalog.ts'
import { Problem, problem, type Diagnostic } from '../diagnostics/diagnostic.ts'
import type { CatalogView, ResourceTypeDriver } from './contract.ts'
import { parametersOf } from './declared-driver.ts'

const noCatalog: CatalogView = {
  find: () => undefined,
  resources: () => [],
  ofType: () => [],
  isHypothetical: () => false,
  gap: () => undefined,
  setParameter() {},
}

export async function allOnMachine(driver: ResourceTypeDriver): Promise<Resource[]> {
  const { name } = driver.naming
  if (!driver.instances) {
    const help = name === 'file' ? 'Give the path of one.' : undefined
    throw problem('cannot-list', `Resources of the type ${name} cannot be listed`, undefined, { help })
  }
  return (await driver.instances(true)).toSorted((a, b) => (a.title < b.title ? -1 : +(a.title > b.title)))
}

/** `resource` names it, and may say which provider to ask. */
export async function oneOnMachine(driver: ResourceTypeDriver, resource: Resource): Promise<Resource> {
  const faults: Diagnostic[] = []
  const [managed] = driver.prepare([resource], noCatalog, (fault) => faults.push(fault))
  if (managed?.current) {
    const reason = await managed.unsuitable?.()
    if (reason !== undefined) throw problem('unsuitable-provider', reason)
    return { ...resource, parameters: await managed.current() }
  }
  // A module's type may refuse a resource that has only a name, and still be able to list it.
  if (faults.length > 0 && !driver.instances) throw new Problem(faults)
  const found = (await allOnMachine(driver)).find(({ title }) => title === resource.title)
  if (!found && faults.length > 0 && resource.parameters.size > 0) throw new Problem(faults)
  return found ?? { ...resource, parameters: parametersOf({ ensure: 'absent' }) }
}
