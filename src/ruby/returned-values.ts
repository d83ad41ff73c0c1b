// Values that only Ruby code makes. Each acts as the nearest value of the language, and goes back to Ruby as it came.
import { referenceTo } from '../catalog/catalog.ts'
import { ClassType, ResourceType } from '../values/types/catalog-entries.ts'
import type { Type } from '../values/types/type.ts'
import { Binary } from '../values/value.ts'

/** A Ruby string that is not UTF-8, such as a decoded keytab. */
export class RawString extends Binary {}

/** A `Puppet::Resource` is a reference, except that it prints with no quotes. */
export function resourceFromRuby(type: string, title: string): Type {
  const reference = type === 'Class' ? new ClassType(title) : new ResourceType(type, title)
  return Object.assign(reference, { toString: () => referenceTo({ type, title }) })
}
