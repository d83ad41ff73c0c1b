import { problem } from '../../diagnostics/diagnostic.ts'
import { locate } from '../../diagnostics/source.ts'
import { mergeForOldBackend } from '../../hiera/old-backend.ts'
import type { Callbacks } from '../../ruby/bridge.ts'
import { Hash } from '../../values/hash.ts'
import type { Value } from '../../values/value.ts'
import { canonicalName } from '../definitions.ts'
import type { DraftResource } from '../resource.ts'
import type { RubyCode } from './index.ts'

function detailsOf(resource: DraftResource): Hash {
  const { at, settings, of, tags, virtual, exported } = resource
  const place = at && locate(at)
  const keys = of.naming?.keys ?? []
  return Hash.of({
    parameters: new Hash(
      [...settings].flatMap(([name, { value }]) => (value === null ? [] : [[name, value] as const])),
    ),
    namevar: keys.length === 1 ? keys[0] : 'name',
    tags,
    file: place?.file,
    line: place?.line,
    virtual,
    exported,
  })
}

/** What Ruby code asks about the catalog so far, the node and the modules. */
export function catalogCallbacks(ruby: RubyCode): Callbacks {
  const { draft, definitions, environment, node } = ruby.compiler
  const declared = (type: string, title: string): DraftResource => {
    const resource = draft.find(type, title)
    if (resource) return resource
    throw problem('unknown-resource', `${type}[${title}] is not declared`)
  }
  return {
    'catalog.find': (type: string, title: string) => {
      const resource = draft.find(type, title)
      return resource && [resource.type, resource.title]
    },
    'catalog.resources': () => draft.resources.map(({ type, title }) => [type, title]),
    'catalog.classes': () => draft.classes,
    'catalog.version': () => ruby.compiler.version,
    'catalog.tags': () => [...draft.tags],
    'catalog.knows_type': (name: string) => definitions.isResourceType(name),
    'resource.details': (type: string, title: string) => detailsOf(declared(type, title)),
    'resource.set': (type: string, title: string, name: string, value: Value) => {
      const { at, scope } = ruby.visit.call
      declared(type, title).set(name, { value, at, author: scope.body.author })
    },
    'resource.tag': (type: string, title: string, tags: Value) => declared(type, title).addTags(tags),
    'facts.names': () => [...node.facts.keys()],
    'code.definition': (kind: string, name: string) => {
      const definition = definitions.container(canonicalName(name))
      if (definition?.kind !== kind) return null
      const { file, line = null } = locate(definition)
      const parameters = new Hash(definition.parameters.map((each) => [each.name, each.default ? true : null]))
      return [definition.name, file, line, parameters, definition.parent ?? null]
    },
    'hiera.merge': mergeForOldBackend,
    'node.name': () => node.name,
    'module.root': (name: string) => environment.modules.get(name)?.root,
    'module.names': () => [...environment.modules.keys()],
    'module.file': (folder: 'files' | 'templates', name: string) => environment.findFile(name, folder),
  }
}
