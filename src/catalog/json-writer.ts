// The catalog as Puppet's rich-data JSON. What Puppet has no field for appears only in catalogs that use it.
import { locate, type Place } from '../diagnostics/source.ts'
import { quoted, toRichJson } from '../values/json.ts'
import { remembering } from '../values/text.ts'
import { Sensitive } from '../values/value.ts'
import { catalogFormat, referenceTo, type Catalog, type Edge, type Evaluation, type Resource } from './catalog.ts'
import { evaluationToHash } from './evaluation.ts'

/** Gives the path by which a manifest is named. */
export type ShowFile = (file: string) => string

// Joined, where a template would leave a rope that every use has to walk.
const flat = (...pieces: string[]): string => pieces.join('')

const typeField = remembering((type) => flat('{"type":', quoted(type), ',"title":'))
const fileField = remembering((file) => flat(',"file":', quoted(file)))
const laterKey = remembering((name) => flat(',', quoted(name), ':'))

/** With its comma, to follow other fields. `json` is JSON already. */
const field = (name: string, json: string | undefined): string => (json === undefined ? '' : `,"${name}":${json}`)

const evaluationField = (settings: Evaluation | undefined): string =>
  field('evaluation', settings && toRichJson(evaluationToHash(settings)))

function placeFields(at: Place | undefined, showFile: ShowFile): string {
  if (!at) return ''
  const { file, line } = locate(at)
  return fileField(showFile(file)) + (line === undefined ? '' : `,"line":${line}`)
}

function parameterFields({ parameters }: Resource): string {
  let entries = ''
  let secrets: string[] | undefined
  parameters.forEach((value, name) => {
    if (value instanceof Sensitive) (secrets ??= []).push(name)
    entries += entries ? laterKey(name) : laterKey(name).slice(1)
    entries += toRichJson(value instanceof Sensitive ? value.value : value)
  })
  return entries && `,"parameters":{${entries}}${field('sensitive_parameters', secrets && JSON.stringify(secrets))}`
}

/** `more` are further fields, each after a comma. */
export function resourceJson(resource: Resource, showFile: ShowFile, more = ''): string {
  const { type, title, tags, exported, kind, at, evaluation, applyIf, unresolved } = resource
  let text = `${typeField(type)}${quoted(title)},"tags":${JSON.stringify(tags)}`
  text += `${placeFields(at, showFile)},"exported":${exported},"kind":"${kind}"${parameterFields(resource)}`
  if (evaluation) text += evaluationField(evaluation)
  if (applyIf !== undefined) text += field('apply_if', toRichJson(applyIf))
  if (unresolved?.length) {
    const marks = unresolved.map(
      ({ name, at, attribute }) =>
        `{"name":${quoted(name)}${placeFields(at, showFile)}${field('attribute', attribute && quoted(attribute))}}`,
    )
    text += field('unresolved', `[${marks.join(',')}]`)
  }
  return `${text}${more}}`
}

function hypotheticalField({ hypothetical }: Catalog, showFile: ShowFile): string {
  if (!hypothetical) return ''
  const resources = hypothetical.resources.map((resource) => resourceJson(resource, showFile))
  return field('hypothetical', `{"complete":${hypothetical.complete},"resources":[${resources.join(',')}]}`)
}

function edgesJson(edges: readonly Edge[]): string {
  let text = ''
  let container: Resource | undefined
  let opening = ''
  for (const { source, target } of edges) {
    if (source !== container) opening = flat('{"source":', quoted(referenceTo((container = source))), ',"target":')
    text += `${text && ','}${opening}${quoted(referenceTo(target))}}`
  }
  return text
}

/** What stands before the resources, and after them. */
export function catalogFrame(catalog: Catalog, showFile: ShowFile): [before: string, after: string] {
  const { tags, name, version, codeId, uuid, environment, edges, classes, evaluation } = catalog
  const head = { tags, name, version, code_id: codeId, catalog_uuid: uuid, catalog_format: catalogFormat, environment }
  const own = evaluationField(evaluation) + hypotheticalField(catalog, showFile)
  return [
    `${JSON.stringify(head).slice(0, -1)},"resources":[`,
    `],"edges":[${edgesJson(edges)}],"classes":${JSON.stringify(classes)}${own}}`,
  ]
}

/** Secrets are in clear, as a node needs them. */
export function catalogToJson(catalog: Catalog, showFile: ShowFile = (file) => file): string {
  const [before, after] = catalogFrame(catalog, showFile)
  return before + catalog.resources.map((resource) => resourceJson(resource, showFile)).join(',') + after
}
