import type { Resource } from '../../catalog/catalog.ts'
import { cleanPath } from '../../catalog/types/file.ts'
import { reveal, wordOf } from '../../catalog/types/kinds.ts'
import type { CatalogView } from '../contract.ts'

interface Index {
  readonly byPath: Map<string, Resource>
  seen: number
}

const indexes = new WeakMap<CatalogView, Index>()

/**
 * The File that manages a clean path, even if that was given as Sensitive. It goes by the catalog and not by what was
 * validated, so that a file that is skipped in this run is still safe from purging.
 */
export function fileAt(catalog: CatalogView, path: string): Resource | undefined {
  let index = indexes.get(catalog)
  if (!index) indexes.set(catalog, (index = { byPath: new Map(), seen: 0 }))
  for (const files = catalog.ofType('File'); index.seen < files.length; index.seen++) {
    const file = files[index.seen]!
    const written = file.parameters.get('path') ?? file.parameters.get('name')
    const key = cleanPath(written === undefined ? file.title : (wordOf(reveal(written)) ?? file.title))
    if (!index.byPath.has(key)) index.byPath.set(key, file)
  }
  return index.byPath.get(path)
}

/** By path or by title. */
export function fileNamed(catalog: CatalogView, name: string): Resource | undefined {
  return (name.startsWith('/') ? fileAt(catalog, cleanPath(name)) : undefined) ?? catalog.find('File', name)
}
