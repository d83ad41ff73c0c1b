import { referenceTo, type Resource } from '../../catalog/catalog.ts'
import type { TypeNaming } from '../../catalog/naming.ts'
import { metaparameterNames } from '../../catalog/types/metaparameters.ts'
import { holdsSecret, unknownAttribute } from '../../catalog/types/read.ts'
import { error, type Diagnostic } from '../../diagnostics/diagnostic.ts'
import { locate } from '../../diagnostics/source.ts'
import { Hash } from '../../values/hash.ts'
import type { AutoRelation, CatalogView, ManagedResource, RelationKind, ResourceTypeDriver } from '../contract.ts'
import { managedInRuby, resourcesOf, type Trait } from './managed.ts'
import { problemOf, type Fault, type RubySession } from './session.ts'

type Prepared = readonly [faults: readonly (readonly [attribute: string | null, Fault])[] | null, traits: Trait[]]
type Related = readonly [fault: Fault | null, readonly (readonly [RelationKind, type: string, name: string])[]]

/** Module code knows only Puppet's metaparameters. */
const ownMetaparameters = new Set(['apply_if', 'on_error', 'on_unresolved', 'rank'])

/** A resource type that runs in Ruby. Its resources go there together, and stay for the run. */
export class RubyDriver implements ResourceTypeDriver {
  private readonly attributes: ReadonlySet<string>
  /** The resources whose automatic relationships have not been asked for yet. */
  private readonly unrelated = new Set<string>()
  private readonly related = new Map<string, Related>()
  private used = false

  constructor(
    readonly naming: TypeNaming,
    private readonly session: RubySession,
  ) {
    this.attributes = new Set(['name', ...naming.attributes])
  }

  prepare(
    resources: readonly Resource[],
    catalog: CatalogView,
    report: (fault: Diagnostic) => void,
  ): (ManagedResource | undefined)[] {
    this.session.catalog = catalog
    const misspelt = new Set<Resource>()
    const declarations = resources.map((resource) => {
      const parameters = new Hash()
      for (const [name, value] of resource.parameters) {
        if (this.attributes.has(name) || (metaparameterNames.has(name) && !ownMetaparameters.has(name))) {
          parameters.set(name, value)
        } else if (!ownMetaparameters.has(name)) {
          misspelt.add(resource)
          report(unknownAttribute(resource, name, [...this.attributes, ...metaparameterNames]))
        }
      }
      // The engine shows a resource early without the values that it does not have yet.
      const whole = catalog.find(resource.type, resource.title) ?? resource
      const incomplete = whole.parameters.size > resource.parameters.size || Boolean(whole.unresolved?.length)
      return [resource.title, parameters, incomplete]
    })
    const prepared = this.session.call('prepare', this.naming.name, declarations) as readonly Prepared[]
    this.used = true

    return resources.map((resource, index) => {
      const [faults, traits] = prepared[index]!
      for (const [attribute, fault] of faults ?? []) {
        // A misspelt attribute would be reported again, as one that is missing.
        if (attribute !== null || !misspelt.has(resource)) report(invalid(resource, attribute, fault))
      }
      if (faults || misspelt.has(resource)) return undefined
      const reference = referenceTo(resource)
      this.unrelated.add(reference)
      const managed = managedInRuby(reference, traits, this.session)
      managed.autoRelations = (view) => this.relationsOf(reference, view)
      return managed
    })
  }

  instances(detailed = false): Resource[] {
    return resourcesOf(this.session.call('instances', this.naming.name, detailed), undefined)
  }

  describe(): { doc: string; attributes: Map<string, string> } {
    const [doc, attributes] = this.session.call('docs', this.naming.name) as readonly [string, Hash]
    const texts = [...attributes].map(([name, text]) => [name as string, unindented(text as string)] as const)
    return { doc: unindented(doc), attributes: new Map(texts) }
  }

  finish(): void {
    if (this.used && !this.session.died) this.session.call('finish', this.naming.name)
  }

  private relationsOf(reference: string, catalog: CatalogView): AutoRelation[] {
    if (this.unrelated.has(reference)) {
      const references = [...this.unrelated]
      const answers = this.session.call('relations', references) as readonly Related[]
      references.forEach((each, index) => this.related.set(each, answers[index]!))
      this.unrelated.clear()
    }
    const [fault, relations] = this.related.get(reference)!
    if (fault) throw problemOf(fault)
    return relations.flatMap(([kind, type, name]) => {
      const target = catalog.find(type, name)
      return target ? [{ kind, target }] : []
    })
  }
}

/** The first line of a quoted string has no indentation of its own. */
function unindented(text: string): string {
  const margins = [...text.matchAll(/\n( *)\S/g)].map((line) => line[1]!.length)
  return text.replace(new RegExp(`^ {0,${margins.length > 0 ? Math.min(...margins) : 0}}`, 'gm'), '').trim()
}

function invalid(resource: Resource, attribute: string | null, [message, , file, line]: Fault): Diagnostic {
  const written = (attribute === null ? undefined : resource.places?.get(attribute)) ?? resource.at
  const at = written && holdsSecret([...resource.parameters.values()]) ? locate(written) : written
  const notes = file === null ? undefined : [{ message: 'it is checked here', at: { file, line: line ?? undefined } }]
  const subject = attribute === null ? '' : `'${attribute}' is not valid: `
  const code = attribute === null ? 'invalid-resource' : 'invalid-value'
  return error(code, `${referenceTo(resource)}: ${subject}${message}`, at, { notes })
}
