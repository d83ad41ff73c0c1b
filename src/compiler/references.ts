// References to resources, as values and as the catalog holds them.
import { classTitle, parseReference, referenceTo, type Resource } from '../catalog/catalog.ts'
import { passedReference } from '../catalog/passed-reference.ts'
import { Hash, LazyHash } from '../values/hash.ts'
import { ClassType, ResourceType } from '../values/types/catalog-entries.ts'
import { isArray, RichValue, type Value } from '../values/value.ts'

export type Reference = Pick<Resource, 'type' | 'title'>

/** The resource that a value such as `File['/a']` or `Class['a']` names. */
export function referenceOf(value: Value): Reference | undefined {
  if (value instanceof ClassType) {
    return value.className === undefined ? undefined : { type: 'Class', title: classTitle(value.className) }
  }
  if (!(value instanceof ResourceType) || value.title === undefined) return undefined
  return { type: value.typeName!, title: value.title }
}

export const isReference = (value: Value): boolean =>
  value instanceof ClassType
    ? value.className !== undefined
    : value instanceof ResourceType && value.title !== undefined

/** Also takes a string, in the catalog's spelling. */
export function readReference(value: Value): Reference | undefined {
  return typeof value === 'string' ? parseReference(value) : referenceOf(value)
}

export function referenceValue({ type, title }: Reference): Value {
  return type === 'Class' ? new ClassType(title) : new ResourceType(type, title)
}

function holdsReference(value: Value): boolean {
  if (typeof value !== 'object' || value === null) return false
  if (isArray(value)) return value.some(holdsReference)
  if (value instanceof RichValue) return isReference(value)
  // Facts hold no references, and looking would compute them all.
  if (!(value instanceof Hash) || value instanceof LazyHash) return false
  for (const element of value.values()) if (holdsReference(element)) return true
  return false
}

/** Replaces the references at any depth. A value that holds none is returned as it is. */
function mapReferences(value: Value, replace: (reference: Reference) => Value): Value {
  return holdsReference(value) ? mapHeld(value, replace) : value
}

function mapHeld(value: Value, replace: (reference: Reference) => Value): Value {
  if (isArray(value)) return value.map((element) => mapReferences(element, replace))
  if (value instanceof Hash) return new Hash([...value].map(([key, element]) => [key, mapReferences(element, replace)]))
  return replace(referenceOf(value)!)
}

export function asAttributeValue(value: Value): Value {
  return mapReferences(value, passedReference)
}

export function withReferencesAsText(value: Value): Value {
  return mapReferences(value, referenceTo)
}
