// Hands resources to their drivers, which validate them.
import type { Resource } from '../catalog/catalog.ts'
import { metaparameterNames } from '../catalog/types/metaparameters.ts'
import type { Diagnostic } from '../diagnostics/diagnostic.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import type { CatalogView, ResourceTypeDriver } from '../resources/contract.ts'
import type { Value } from '../values/value.ts'
import { holdsDeferred } from './deferred.ts'
import { diagnosticsOf, faultOf, type ReportFault } from './faults.ts'
import type { Entry } from './graph.ts'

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
  const { attributes } = driver.naming
  const known = new Map<string, Value>()
  for (const [name, value] of entry.resource.parameters) {
    if (name !== 'name' && !attributes.includes(name) && !metaparameterNames.has(name)) {
      const help = didYouMean(name, attributes)
      report(faultOf(entry, 'unknown-attribute', `there is no attribute named '${name}'`, name, { help }))
    } else if (!holdsDeferred(value)) known.set(name, value)
  }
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
