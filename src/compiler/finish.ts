// The last steps of a compile: from the draft to the catalog.
import type { Catalog, Edge, Resource } from '../catalog/catalog.ts'
import { inWrittenOrder } from '../catalog/evaluation.ts'
import { error, Problem, type Diagnostic } from '../diagnostics/diagnostic.ts'
import { inspect } from '../values/print.ts'
import { flatten, type Value } from '../values/value.ts'
import { Realization } from './collectors.ts'
import type { Compiler } from './compiler.ts'
import type { Draft } from './draft.ts'
import { applyOverride } from './overrides.ts'
import { unknownParameters } from './parameters.ts'
import { readReference } from './references.ts'
import { notInCatalog, relationshipNames, writeRelationship } from './relationships.ts'
import type { DraftResource, Setting } from './resource.ts'
import { joinTags } from './tags.ts'
import { toResource } from './to-resource.ts'

const inheritedMetaparameters = ['alias', 'audit', 'loglevel', 'noop', 'schedule', 'stage', 'tag']

/**
 * Containers hand their tags and some metaparameters down. Puppet does this only for what `Class[main]` contains,
 * which leaves out every class that was merely included, and all that is inside one.
 */
function handDown(main: DraftResource): void {
  const handed = new Map<DraftResource, [string, Setting][]>([[main, []]])
  // Iterating a Map also visits what is added on the way.
  for (const [container, settings] of handed) {
    for (const member of container.members ?? []) {
      for (const [name, setting] of settings) if ((member.get(name) ?? null) === null) member.set(name, setting)
      member.tags = joinTags(member.tags, container.tags)
      if (!member.members) continue
      const names = inheritedMetaparameters.filter((name) => (member.get(name) ?? null) !== null)
      handed.set(
        member,
        names.map((name) => [name, member.settings.get(name)!]),
      )
    }
  }
}

function checkReferences(resource: DraftResource, draft: Draft, faults: Diagnostic[]): void {
  for (const name of relationshipNames) {
    const setting = resource.settings.get(name)
    if (!setting) continue
    // The resource is never applied, but what it does name still orders others.
    if (setting.unresolved?.length) {
      const isThere = (value: Value): boolean => {
        const reference = readReference(value)
        return reference !== undefined && draft.find(reference.type, reference.title) !== undefined
      }
      resource.set(name, { ...setting, value: flatten(setting.value).filter(isThere) })
      continue
    }
    for (const value of flatten(setting.value)) {
      if (value === null) continue
      const reference = readReference(value)
      if (!reference) {
        const help = "Write a reference, such as Package['nginx']."
        faults.push(error('bad-relationship', `'${name}' takes resources, not ${inspect(value)}`, setting.at, { help }))
      } else if (!draft.find(reference.type, reference.title)) {
        faults.push(notInCatalog(reference, `${resource.reference} names it in '${name}'`, setting.at, draft))
      }
    }
  }
}

function resolveLooseEnds(compiler: Compiler): void {
  const { draft } = compiler
  const faults: Diagnostic[] = []
  for (const relationship of compiler.relationships) writeRelationship(relationship, draft, faults)
  for (const override of compiler.overrides) {
    const resource = draft.find(override.target.type, override.target.title)
    if (resource) applyOverride(resource, override, compiler)
    else faults.push(notInCatalog(override.target, 'this overrides it', override.at, draft))
  }
  for (const collector of compiler.collectors) {
    if (!(collector instanceof Realization)) continue
    for (const reference of collector.missing)
      faults.push(notInCatalog(reference, 'this realizes it', collector.at, draft))
  }
  for (const resource of draft.resources) {
    if (resource.virtual) faults.push(...unknownParameters(resource))
    else checkReferences(resource, draft, faults)
  }
  if (faults.length > 0) throw new Problem(faults)
}

export function finishCatalog(compiler: Compiler, identity: Pick<Catalog, 'version' | 'codeId' | 'uuid'>): Catalog {
  const { draft, top } = compiler
  resolveLooseEnds(compiler)
  for (const resource of draft.resources) resource.takeScopeTags()
  handDown(top.body.resource)

  const finished = new Map<DraftResource, Resource>()
  for (const resource of draft.resources) if (!resource.virtual) finished.set(resource, toResource(resource))
  const edges: Edge[] = []
  finished.forEach((source, { members }) => {
    members?.forEach((member) => member.virtual || edges.push({ source, target: finished.get(member)! }))
  })
  const bodies = (): Map<Resource, Resource[]> =>
    new Map(
      [...compiler.bodies].map(([container, [from, to]]) => [
        finished.get(container)!,
        draft.resources.slice(from, to).flatMap((added) => finished.get(added) ?? []),
      ]),
    )
  const { evaluation } = top.body.resource
  return {
    ...identity,
    name: compiler.node.name,
    environment: compiler.environment.name,
    tags: [...draft.tags],
    classes: draft.classes,
    resources: inWrittenOrder([...finished.values()], edges, bodies, evaluation),
    edges,
    evaluation,
  }
}
