// Once a reference has been an attribute's value, or has come from Ruby's catalog, Puppet prints it as the catalog
// does, with no quotes. Templates rely on that.
import { ClassType, ResourceType } from '../values/types/catalog-entries.ts'
import type { Value } from '../values/value.ts'
import { classTitle, referenceTo, type Resource } from './catalog.ts'

class PassedResource extends ResourceType {
  override text(): string {
    return referenceTo({ type: this.name, title: this.title! })
  }
}

class PassedClass extends ClassType {
  override text(): string {
    return referenceTo({ type: 'Class', title: classTitle(this.className!) })
  }
}

export function passedReference({ type, title }: Pick<Resource, 'type' | 'title'>): Value {
  return type === 'Class' ? new PassedClass(title) : new PassedResource(type, title)
}

export function isPassedReference(value: Value): boolean {
  return value instanceof PassedResource || value instanceof PassedClass
}
