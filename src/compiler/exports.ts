// What a node exports, and the form in which that reaches the nodes that collect it.
import type { Resource } from '../catalog/catalog.ts'
import { evaluationToHash } from '../catalog/evaluation.ts'
import { parseJson } from '../data/json.ts'
import { locate, Source, type FileLine } from '../diagnostics/source.ts'
import { Hash } from '../values/hash.ts'
import { toRichJson } from '../values/json.ts'
import { toText } from '../values/print.ts'
import { flatten, type Value } from '../values/value.ts'
import type { Compiler } from './compiler.ts'
import type { DraftResource } from './resource.ts'
import { toResource } from './to-resource.ts'

export interface Export {
  readonly resource: Resource
  /** The node does not manage it itself. */
  readonly isVirtual: boolean
}

/** Another node's export. */
export interface Offer {
  readonly certname: string
  readonly title: string
  readonly tags: readonly string[]
  readonly at: FileLine | undefined
  /** Still rich data, since a type that it names need be known only to a node that collects it. */
  readonly parameters: Hash
  /** The decrypted texts among its parameters. */
  readonly secrets: readonly string[]
}

/** PuppetDB adds a resource's name to its aliases, where that is not its title. */
function aliasesOf({ of }: DraftResource, { title, parameters }: Resource): Value[] {
  const keys = of.naming?.keys ?? ['name']
  const name = keys.length === 1 && of.naming?.uniqueKeys !== false ? parameters.get(keys[0]!) : undefined
  const own = typeof name === 'string' && name !== title ? [name] : []
  return [...new Set([...own, ...flatten(parameters.get('alias') ?? [])])]
}

/** Of a compile that has finished. A resource that mentions an unresolved value is never applied, on any node. */
export function exportsOf({ draft }: Compiler): Export[] {
  return draft.resources
    .filter((each) => each.exported && !each.isMarked())
    .map((each) => {
      const resource = toResource(each)
      const aliases = aliasesOf(each, resource)
      const parameters = aliases.length > 0 ? new Map(resource.parameters).set('alias', aliases) : resource.parameters
      return { resource: { ...resource, parameters }, isVirtual: each.virtual }
    })
}

/** One line of JSON. `secrets` are all the texts that the compile decrypted. */
export function exportJson(resource: Resource, secrets: readonly string[], showFile: (file: string) => string): string {
  const { title, tags, at, evaluation, applyIf } = resource
  const parameters = new Hash([...resource.parameters, ...(evaluation ? evaluationToHash(evaluation) : [])])
  if (applyIf !== undefined) parameters.set('apply_if', applyIf)
  const json = toRichJson(parameters)
  const isUsed = (text: string): boolean => json.includes(JSON.stringify(text).slice(1, -1)) || title.includes(text)
  // Code often takes a secret apart by lines, or drops its last newline.
  const used = [...new Set(secrets.flatMap((text) => text.split('\n').map((line) => line.trim())))].filter(
    (line) => line !== '' && isUsed(line),
  )
  const place = at && locate(at)
  const fields = { title, tags, file: place && showFile(place.file), line: place?.line, secrets: used }
  return `${JSON.stringify(fields).slice(0, -1)},"parameters":${json}}`
}

/** Reads the store's answer, which is an array of `{ certname, resources }`. */
export function readOffers(answer: string): Offer[] {
  const nodes = parseJson(new Source('the exported resources', answer)).value as readonly Hash[]
  return nodes.flatMap((node) =>
    (node.get('resources') as readonly Hash[]).map((fields) => {
      const [file, line] = [fields.get('file'), fields.get('line')]
      return {
        certname: toText(node.get('certname')!),
        title: toText(fields.get('title')!),
        tags: fields.get('tags') as readonly string[],
        at: typeof file === 'string' ? { file, line: typeof line === 'number' ? line : undefined } : undefined,
        parameters: fields.get('parameters') as Hash,
        secrets: fields.get('secrets') as readonly string[],
      }
    }),
  )
}
