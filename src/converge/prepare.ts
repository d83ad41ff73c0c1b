// Hands resources to their drivers, which validate them.
import { type Resource } from '../catalog/catalog.ts'
import type { TypeNaming } from '../catalog/naming.ts'
import { metaparameterNames } from '../catalog/types/metaparameters.ts'
import { unknownAttribute } from '../catalog/types/read.ts'
import { type Diagnostic } from '../diagnostics/diagnostic.ts'
import type { CatalogView, ResourceTypeDriver } from '../resources/contract.ts'
import { holdsDeferred } from './deferred.ts'
import { diagnosticsOf, type ReportFault } from './faults.ts'
import type { Entry } from './graph.ts'
import { discreetly } from './secrets.ts'

function isAttribute(name: string, { attributes }: TypeNaming): boolean {
  return name === 'name' || attributes.includes(name) || metaparameterNames.has(name)
}

/** The check of names alone, for where the values cannot be judged. */
export function unknownAttributes(resource: Resource, naming: TypeNaming): Diagnostic[] {
  const unknown = [...resource.parameters.keys()].filter((name) => !isAttribute(name, naming))
  return unknown.map((name) => {
    const at = discreetly(resource, resource.places?.get(name) ?? resource.at)
    return unknownAttribute(resource, name, naming.attributes, at)
  })
}

function prepareBatch(
  driver: ResourceTypeDriver,
  entries: readonly Entry[],
  resources: readonly Resource[],
  catalog: CatalogView,
  report: ReportFault,
): void {
  try {
    const prepared = driver.prepare(resources, catalog, report)
    entries.forEach((entry, index) => {
      entry.managed = prepared[index]
      entry.stale = false
    })
  } catch (thrown) {
    for (const fault of diagnosticsOf(thrown)) report({ ...fault, at: fault.at ?? resources[0]!.at })
  }
}

/**
 * A resource with values yet to come is shown to its driver without them, for the sake of its automatic
 * relationships. Only a fault in a value that is already known counts; the rest is judged at its turn.
 */
function prepareIncomplete(entry: Entry, driver: ResourceTypeDriver, catalog: CatalogView, report: ReportFault): void {
  const { naming } = driver
  unknownAttributes(entry.resource, naming).forEach((fault) => report(fault))
  const known = new Map(
    [...entry.resource.parameters].filter(([name, value]) => isAttribute(name, naming) && !holdsDeferred(value)),
  )
  const certain = entry.isMarked ? [] : [...known.keys()]
  const inKnownValue = ({ at }: Diagnostic): boolean =>
    at !== undefined && certain.some((name) => entry.resource.places?.get(name) === at)
  prepareBatch(driver, [entry], [{ ...entry.resource, parameters: known }], catalog, (fault) => {
    if (fault.code === 'invalid-value' && inKnownValue(fault)) report(fault)
  })
}

/** Each driver is called once for all of its resources, since a call into Ruby has a cost. */
export function prepareAll(entries: readonly Entry[], catalog: CatalogView, report: ReportFault): void {
  const batches = new Map<ResourceTypeDriver, Entry[]>()
  for (const entry of entries) {
    const { driver } = entry
    if (!driver) continue
    if (entry.isIncomplete) prepareIncomplete(entry, driver, catalog, report)
    else if (batches.has(driver)) batches.get(driver)!.push(entry)
    else batches.set(driver, [entry])
  }
  for (const [driver, batch] of batches) {
    const resources = batch.map(({ resource }) => resource)
    prepareBatch(driver, batch, resources, catalog, report)
  }
}
