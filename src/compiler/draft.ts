import { problem, type Problem } from '../diagnostics/diagnostic.ts'
import { toText } from '../values/print.ts'
import { flatten } from '../values/value.ts'
import type { DraftResource, ResourceKind } from './resource.ts'

const maxResources = 500_000

interface OfOneType {
  readonly of: ResourceKind
  readonly resources: DraftResource[]
  /** Titles, keys and aliases share one namespace. */
  readonly byName: Map<string, DraftResource>
}

/** The attributes that a title gives by its type's patterns. Undefined where it fits none of them. */
export function readTitle({ naming }: ResourceKind, title: string): Map<string, string> | undefined {
  if (!naming || naming.titlePatterns.length === 0)
    return new Map<string, string>().set(naming?.keys[0] ?? 'name', title)
  for (const { pattern, captures } of naming.titlePatterns) {
    const groups = pattern.exec(title)
    if (!groups) continue
    const read = new Map<string, string>()
    captures.forEach((name, index) => {
      const group = groups[index + 1]
      if (typeof group === 'string') read.set(name, group)
    })
    return read
  }
  return undefined
}

const nothingRead: ReadonlyMap<string, string> = new Map()

/** What identifies a resource to its provider: the values of its keys, as one string. */
function keyOf(of: ResourceKind, title: string, resource?: DraftResource): string | undefined {
  if (!of.naming) return toText(resource?.get('name') ?? title)
  const { keys, titlePatterns } = of.naming
  const fromTitle = titlePatterns.length === 0 && keys.length <= 1 ? nothingRead : readTitle(of, title)
  if (!fromTitle) return undefined
  if (keys.length <= 1) {
    const key = keys[0] ?? 'name'
    return toText(resource?.get(key) ?? resource?.get('name') ?? fromTitle.get(key) ?? title)
  }
  const valueOf = (key: string): string | null => {
    const value = resource?.get(key) ?? fromTitle.get(key) ?? (key === 'name' ? title : null)
    return value === null ? null : toText(value)
  }
  return `\0${JSON.stringify(keys.map(valueOf))}`
}

function duplicate(resource: DraftResource, first: DraftResource, name: string): Problem {
  const notes = [{ message: `${first.reference} is declared here`, at: first.at }]
  if (resource.title !== first.title) {
    const shared = name.startsWith('\0') ? (JSON.parse(name.slice(1)) as unknown[]).filter(Boolean).join(', ') : name
    const message = `${resource.reference} and ${first.reference} both manage '${shared}'`
    return problem('duplicate-resource', message, resource.at, { notes })
  }
  const container = resource.scope?.body.resource
  const firstContainer = first.scope?.body.resource
  let help: string | undefined
  if (resource.type === 'Class') help = "A declaration with parameters must come before every 'include' of the class."
  if (container?.of.kind === 'defined_type' && firstContainer && firstContainer !== container) {
    notes.push({ message: `the first is in ${firstContainer.reference}`, at: firstContainer.at })
    if (container.type === firstContainer.type) help = 'Put $title in the title, so that each instance has its own.'
  }
  return problem('duplicate-resource', `${resource.reference} is declared twice`, resource.at, { notes, help })
}

function claim({ byName }: OfOneType, name: string, resource: DraftResource): void {
  const first = byName.get(name)
  if (first && first !== resource) throw duplicate(resource, first, name)
  byName.set(name, resource)
}

/** The catalog while it is being compiled: every resource declared so far, the virtual ones too. */
export class Draft {
  readonly resources: DraftResource[] = []
  readonly classes: string[] = []
  readonly tags = new Set<string>()
  private readonly types = new Map<string, OfOneType>()

  add(resource: DraftResource): void {
    const { of, title } = resource
    if (this.resources.length >= maxResources) {
      throw problem('too-many-resources', `The catalog has reached the limit of ${maxResources} resources`, resource.at)
    }
    let group = this.types.get(of.type)
    if (!group) this.types.set(of.type, (group = { of, resources: [], byName: new Map() }))
    claim(group, title, resource)
    // What an unresolved value leaves of a name says nothing of what the resource would manage.
    const isNamed =
      !resource.scope?.compiler.watchesUnresolved || !resource.isMarked(['name', 'alias', ...(of.naming?.keys ?? [])])
    if (isNamed && (of.kind === 'compilable_type' || of.kind === 'defined_type')) {
      const key = keyOf(of, title, resource)
      if (key === undefined) {
        throw problem('bad-title', `The title of ${resource.reference} fits none of its type's patterns`, resource.at)
      }
      if (key !== title && of.naming?.uniqueKeys !== false) claim(group, key, resource)
      const aliases = resource.get('alias')
      if (aliases !== undefined)
        for (const alias of flatten(aliases)) if (alias !== null) claim(group, toText(alias), resource)
    }
    group.resources.push(resource)
    this.resources.push(resource)
    resource.scope?.compiler.tracer?.declared(resource, resource.at)
  }

  /** By title, key or alias. `type` is capitalised, and so is the title of a class. */
  find(type: string, name: string): DraftResource | undefined {
    const group = this.types.get(type)
    const found = group?.byName.get(name)
    if (found || !group?.of.naming) return found
    const key = keyOf(group.of, name)
    return key === undefined ? undefined : group.byName.get(key)
  }

  ofType(type: string): readonly DraftResource[] {
    return this.types.get(type)?.resources ?? []
  }
}
