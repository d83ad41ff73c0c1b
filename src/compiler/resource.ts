import { referenceTo, type Evaluation, type Resource, type Unresolved } from '../catalog/catalog.ts'
import type { TypeNaming } from '../catalog/naming.ts'
import { isTag } from '../catalog/tags.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import type { Place } from '../diagnostics/source.ts'
import type { ContainerDefinition } from '../syntax/tree.ts'
import { toText } from '../values/print.ts'
import { flatten, type Value } from '../values/value.ts'
import type { Author, Scope } from './scope.ts'
import { joinTags, tagsIn, tagsOfType, type Tags } from './tags.ts'
import type { Event } from './trace/event.ts'

/** The value of one attribute, and who gave it. Resources declared together share one. */
export interface Setting {
  readonly value: Value
  readonly at: Place | undefined
  readonly author: Author
  /** Written with `+>`. */
  readonly appends?: boolean
  readonly unresolved?: readonly Unresolved[] | undefined
  /** In a traced compile, the evaluation that gave the value. */
  readonly from?: Event | undefined
}

export type Settings = ReadonlyMap<string, Setting>

/** What a type's name stands for: a provider's type, or Puppet code. */
export interface ResourceKind {
  /** Capitalised. */
  readonly type: string
  readonly kind: Resource['kind']
  readonly naming?: TypeNaming
  readonly definition?: ContainerDefinition
}

/** The title of `Stage[main]` and `Class[main]`, which in Puppet is not a String. */
export const mainTitle: Value = ['main']

const namesOfParameters = new WeakMap<ContainerDefinition, ReadonlySet<string>>()

function parameterNames(definition: ContainerDefinition): ReadonlySet<string> {
  let names = namesOfParameters.get(definition)
  if (!names) namesOfParameters.set(definition, (names = new Set(definition.parameters.map(({ name }) => name))))
  return names
}

/** A resource while the compile is still changing it. */
export class DraftResource {
  readonly type: string
  readonly title: string
  readonly settings = new Map<string, Setting>()
  tags: Tags
  /** What it contains, in order. */
  members: Set<DraftResource> | undefined
  /** Where each reference that an arrow added was written, by the attribute and the reference: `before File[/a]`. */
  arrows: Map<string, Place> | undefined
  virtual = false
  exported = false
  /** For a class or a defined resource: its body has run, or is running. */
  evaluated = false
  /** What its body said with `evaluation()`. */
  evaluation: Evaluation | undefined
  private hasScopeTags = false

  constructor(
    readonly of: ResourceKind,
    /** Not always a String: `create_resources` takes any key. Only a String is also a tag, and goes without saying as the name. */
    readonly givenTitle: Value,
    /** Where it was declared. The few resources that every catalog has were declared nowhere. */
    readonly scope: Scope | undefined,
    readonly at: Place | undefined,
  ) {
    this.type = of.type
    this.tags = tagsOfType(of.type)
    this.title = givenTitle === mainTitle ? 'main' : toText(givenTitle)
    if (typeof givenTitle === 'string' && isTag(givenTitle)) this.tags = joinTags(this.tags, tagsIn(givenTitle))
  }

  get reference(): string {
    return referenceTo(this)
  }

  /** Undefined where the attribute is not set. */
  get(name: string): Value | undefined {
    return this.settings.get(name)?.value
  }

  set(name: string, setting: Setting): void {
    this.settings.set(name, setting)
    this.scope?.compiler.tracer?.assigned(this, name, setting)
    if (name === 'tag') this.addTags(setting.value, setting.at)
  }

  /** Whether one of these attributes, or any at all, was computed from an unresolved value. */
  isMarked(names: Iterable<string> = this.settings.keys()): boolean {
    if (!this.scope?.compiler.watchesUnresolved) return false
    for (const name of names) if (this.settings.get(name)?.unresolved?.length) return true
    return false
  }

  /** Whether the type has an attribute of its own by this name. */
  declares(name: string): boolean {
    const { naming, definition } = this.of
    return naming?.attributes.includes(name) ?? (definition !== undefined && parameterNames(definition).has(name))
  }

  addTags(tags: Value, at?: Place): void {
    const added = new Set<string>()
    for (const tag of flatten(tags)) {
      if (tag === null) continue
      const text = toText(tag)
      if (!isTag(text)) {
        const help = "A tag holds letters, digits, '_', ':', '.' and '-', and starts with none of the last three."
        throw problem('bad-tag', `'${text}' is not a valid tag`, at, { help })
      }
      for (const each of tagsIn(text)) added.add(each)
    }
    this.tags = joinTags(this.tags, [...added])
  }

  /** Its own tags count, and those of the code that declared it. `tag` is in lower case. */
  isTagged(tag: string): boolean {
    if (this.tags.includes(tag)) return true
    const container = this.scope?.body.resource
    return container !== undefined && container !== this && container.isTagged(tag)
  }

  /** Copies the declaring container's tags, once: when its body starts, or at the end if it has none. */
  takeScopeTags(): void {
    if (this.hasScopeTags || !this.scope) return
    this.hasScopeTags = true
    this.tags = joinTags(this.tags, this.scope.body.resource.tags)
  }

  contain(member: DraftResource): void {
    ;(this.members ??= new Set()).add(member)
  }
}
