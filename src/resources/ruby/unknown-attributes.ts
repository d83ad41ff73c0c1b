// What module code may not read of another resource.
import type { Resource } from '../../catalog/catalog.ts'
import { someDeferred } from '../../catalog/probed.ts'
import { flatten } from '../../values/value.ts'
import type { CatalogView } from '../contract.ts'

const textsOf = ({ parameters }: Resource): unknown[] =>
  flatten([...parameters.values()]).filter((value) => typeof value === 'string')

/** As a fragment names its file: by the title, or by a path or a tag that both have. */
function pointsAt(resource: Resource, reader: Resource): boolean {
  const names = new Set([reader.title, ...textsOf(reader)])
  return textsOf(resource).some((text) => names.has(text))
}

/**
 * The attributes that are yet to be resolved, or that mention something with no value. The rest may be read, so that a
 * reader can tell that the resource is none of its business.
 */
export function unknownAttributes(resource: Resource, reader: Resource | undefined, catalog: CatalogView): string[] {
  const { parameters, unresolved = [] } = resource
  const marked = unresolved.flatMap(({ attribute }) => attribute ?? [])
  // Nothing of a container that is held back may take effect. And a catalog need not say where its marks are.
  const isWhollyUnknown = catalog.isHypothetical(resource)
    ? reader !== undefined && pointsAt(resource, reader)
    : marked.length < unresolved.length
  const late = [...parameters].filter(([, value]) => isWhollyUnknown || someDeferred(value, () => true))
  return [...marked, ...late.map(([name]) => name)]
}
