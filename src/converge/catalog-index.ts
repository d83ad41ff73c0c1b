import type { Resource } from '../catalog/catalog.ts'
import type { TypeNaming } from '../catalog/naming.ts'
import { coreTypeDeclaration } from '../catalog/types/index.ts'
import type { CatalogView } from '../resources/contract.ts'
import { toText } from '../values/print.ts'
import { flatten, type Value } from '../values/value.ts'
import { faultOf, type ReportFault } from './faults.ts'
import type { Entry } from './graph.ts'
import { discreetly } from './secrets.ts'

interface Family {
  naming: TypeNaming | undefined
  readonly resources: Resource[]
  /** By title, key and alias, none of which two resources may share. */
  readonly names: Map<string, Entry>
  /** By a `name` that is only part of a key. The first to have it keeps it. */
  readonly nicknames: Map<string, Entry>
}

function parseTitle({ titlePatterns, keys }: TypeNaming, title: string): Map<string, Value> {
  for (const { pattern, captures } of titlePatterns) {
    const match = pattern.exec(title)
    if (match) return new Map(captures.map((name, index) => [name, match[index + 1] ?? null]))
  }
  return new Map([[keys.length === 1 ? keys[0]! : 'name', title]])
}

const plain = (value: Value | undefined): string | undefined =>
  value === undefined || value === null ? undefined : toText(value)

/** Undefined where a resource has no key that can be compared: it is secret, say, or not known yet. */
function keyOf(naming: TypeNaming, title: string, parameters?: Resource['parameters']): string | undefined {
  const { keys } = naming
  if (keys.length === 1) {
    const given = parameters?.get(keys[0]!) ?? parameters?.get('name') ?? title
    if (typeof given !== 'string') return undefined
    // A core type says which spellings are one key, as `/a//b/` and `/a/b` are.
    const read = coreTypeDeclaration(naming.name)?.attributes[keys[0]!]?.kind.read(given)
    if (typeof read === 'string') return read
    return given === title ? (plain(parseTitle(naming, given).get(keys[0]!)) ?? given) : given
  }
  const fromTitle = parseTitle(naming, title)
  const parts = keys.map((key) => parameters?.get(key) ?? fromTitle.get(key) ?? null)
  const comparable = parts.every((part) => part === null || typeof part !== 'object')
  return comparable && parts.some((part) => part !== null) ? `\0${JSON.stringify(parts.map(plain))}` : undefined
}

/** Finds resources by any of their names, and is what drivers see of the catalog. */
export class CatalogIndex implements CatalogView {
  readonly entries: Entry[] = []
  readonly hypothetical: Entry[] = []
  /** A marked container, where it is not known all that such containers would have declared. */
  unexplored: Resource | undefined
  private readonly misnamed = new Map<string, Resource>()
  private readonly families = new Map<string, Family>()
  /** A resource keeps its entry when a parameter changes, under its old object and its new one. */
  private readonly byResource = new Map<Resource, Entry>()
  private readonly positions = new Map<Entry, number>()

  add(entry: Entry, report: ReportFault): void {
    const { resource } = entry
    const family = this.family(resource.type)
    const naming = (family.naming ??= entry.driver?.naming)
    if (entry.isHypothetical) this.hypothetical.push(entry)
    else this.entries.push(entry)
    if (resource.unresolved?.some(({ attribute }) => naming?.keys.includes(attribute!)))
      this.misnamed.set(resource.type, resource)
    this.byResource.set(resource, entry)
    this.positions.set(entry, family.resources.push(resource) - 1)

    const claim = (name: string, parameter: string): boolean => {
      const holder = family.names.get(name) ?? entry
      if (holder === entry) family.names.set(name, entry)
      else if (name === resource.title || !(entry.isMarked || holder.isMarked)) {
        const what = name.startsWith('\0') ? `its ${naming!.keys.join(', ')}` : `the name '${name}'`
        const notes = [{ message: 'it is declared here', at: discreetly(holder.resource, holder.resource.at) }]
        report(faultOf(entry, 'duplicate-resource', `shares ${what} with ${holder.reference}`, parameter, { notes }))
      }
      return holder === entry
    }
    if (!claim(resource.title, '')) return
    const key = naming?.uniqueKeys ? keyOf(naming, resource.title, resource.parameters) : undefined
    if (key !== undefined && key !== resource.title) claim(key, naming!.keys[0]!)
    const aliases = resource.parameters.get('alias')
    if (aliases !== undefined) for (const alias of flatten(aliases)) if (alias !== null) claim(toText(alias), 'alias')
    const name = resource.parameters.get('name')
    if (typeof name === 'string' && naming?.uniqueKeys !== false && !family.nicknames.has(name)) {
      family.nicknames.set(name, entry)
    }
  }

  /** The entry that a new resource would collide with. */
  twinOf({ type, title, parameters }: Resource): Entry | undefined {
    const { names, naming } = this.family(type)
    const key = naming?.uniqueKeys ? keyOf(naming, title, parameters) : undefined
    return names.get(title) ?? (key === undefined ? undefined : names.get(key))
  }

  entry(type: string, name: string): Entry | undefined {
    const family = this.families.get(type)
    const named = family?.names.get(name)
    if (named || !family) return named
    const key = family.naming?.uniqueKeys ? keyOf(family.naming, name) : undefined
    return (key === undefined ? undefined : family.names.get(key)) ?? family.nicknames.get(name)
  }

  entryOf(resource: Resource): Entry | undefined {
    return this.byResource.get(resource) ?? this.entry(resource.type, resource.title)
  }

  replaceParameters(entry: Entry, parameters: Resource['parameters']): void {
    entry.resource = { ...entry.resource, parameters }
    entry.stale = true
    this.byResource.set(entry.resource, entry)
    this.family(entry.resource.type).resources[this.positions.get(entry)!] = entry.resource
  }

  find(type: string, name: string): Resource | undefined {
    return this.entry(type, name)?.resource
  }

  *resources(): Iterable<Resource> {
    for (const { resource } of this.entries) yield resource
    for (const { resource } of this.hypothetical) yield resource
  }

  ofType(type: string): readonly Resource[] {
    return this.families.get(type)?.resources ?? []
  }

  isHypothetical(resource: Resource): boolean {
    return this.entryOf(resource)?.isHypothetical === true
  }

  gap(type?: string): Resource | undefined {
    return this.unexplored ?? (type === undefined ? undefined : this.misnamed.get(type))
  }

  setParameter(resource: Resource, name: string, value: Value): void {
    const entry = this.entryOf(resource)
    if (!entry) throw new Error(`${resource.type}[${resource.title}] is not in the catalog`)
    const parameters = new Map(entry.resource.parameters)
    if (value === null) parameters.delete(name)
    else parameters.set(name, value)
    this.replaceParameters(entry, parameters)
  }

  private family(type: string): Family {
    let family = this.families.get(type)
    if (!family) {
      family = { naming: undefined, resources: [], names: new Map(), nicknames: new Map() }
      this.families.set(type, family)
    }
    return family
  }
}
