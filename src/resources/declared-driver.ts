// What all core drivers have in common: each validates by its type's declaration.
import { capitalizeName, referenceTo, type Resource } from '../catalog/catalog.ts'
import type { Attributes, Objection, TypeDeclaration, Wanted } from '../catalog/types/declaration.ts'
import { coreTypeNaming } from '../catalog/types/index.ts'
import { holdsSecret, objectionFault, readerOf } from '../catalog/types/read.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import { redacted } from '../diagnostics/wording.ts'
import type { Value } from '../values/value.ts'
import type { AutoRelation, CatalogView, Change, ManagedResource, ResourceTypeDriver } from './contract.ts'

export const noChanges: readonly Change[] = []

function providerObjection(type: TypeDeclaration, provider: unknown): Objection | undefined {
  const { name, providers = {}, missingProviders } = type
  if (typeof provider !== 'string' || Object.hasOwn(providers, provider)) return undefined
  const names = Object.keys(providers)
  const builtIn = `The built-in providers of ${name} are: ${names.join(', ')}.`
  const [code, message, help] = missingProviders?.includes(provider)
    ? ['unsupported-provider', `the provider '${provider}' is not supported`, builtIn]
    : ['unknown-provider', `there is no provider named '${provider}'`, didYouMean(provider, names) ?? builtIn]
  return { code, attribute: 'provider', message, help }
}

export function declaredDriver<A extends Attributes>(
  type: TypeDeclaration<A>,
  manage: (wanted: Wanted<A>, resource: Resource, catalog: CatalogView) => ManagedResource | Objection,
): ResourceTypeDriver {
  const read = readerOf(type)
  return {
    naming: coreTypeNaming(type.name)!,
    prepare: (resources, catalog, report) =>
      resources.map((resource) => {
        const wanted = read(resource, report)
        if (!wanted) return undefined
        const outcome = providerObjection(type, wanted.provider) ?? manage(wanted, resource, catalog)
        if ('plan' in outcome) return outcome
        report(objectionFault(resource, outcome))
        return undefined
      }),
  }
}

export function isSecret(resource: Resource, attribute: string): boolean {
  return holdsSecret(resource.parameters.get(attribute))
}

/** Hides the values of the changes whose attributes were given as Sensitive. */
export function withoutSecrets(resource: Resource, changes: readonly Change[]): readonly Change[] {
  if (changes.length === 0) return changes
  return changes.map((change) =>
    isSecret(resource, change.property) ? { ...change, from: redacted, to: redacted, diff: undefined } : change,
  )
}

export type Fields = Readonly<Record<string, Value | undefined>>

/** Fields that are undefined are left out. */
export function parametersOf(fields: Fields): Map<string, Value> {
  return new Map(Object.entries(fields).filter((field): field is [string, Value] => field[1] !== undefined))
}

/** A resource that no manifest declared: one that was found on the machine, or that `origin` generates. */
export function undeclared(
  type: string,
  title: string,
  parameters: Resource['parameters'],
  origin?: Resource,
): Resource {
  const { tags = [], at } = origin ?? {}
  return { type: capitalizeName(type), title, kind: 'compilable_type', tags, exported: false, parameters, at }
}

/** Runs after those of the resources that the catalog has. */
export function requiring(targets: readonly (Resource | undefined)[]): AutoRelation[] {
  return targets.flatMap((target) => (target ? [{ kind: 'require', target } as const] : []))
}

/** Why nothing of a type may be removed for being absent from the catalog, if that is so. */
export function objectionToPurge(catalog: CatalogView, type: string): string | undefined {
  const gap = catalog.gap(capitalizeName(type))
  return gap && `Nothing is purged, because ${referenceTo(gap)} has an unresolved value and may manage any ${type}`
}
