// What the store keeps of a compile. A compile worker packs it, so the server's own thread only writes it.
import type { Catalog, Edge, Resource } from '../../catalog/catalog.ts'
import { catalogToJson, resourceJson } from '../../catalog/json.ts'
import type { Compiler } from '../../compiler/compiler.ts'
import { exportJson, exportsOf, type Export } from '../../compiler/exports.ts'
import type { Secrets } from '../../hiera/secrets.ts'
import { sha256Of } from '../../values/sha256.ts'
import { compressBody, joinBody, markOf } from './body.ts'
import { redactor } from './redact.ts'

export interface PackedCatalog {
  readonly uuid: string
  readonly environment: string
  /** Redacted. */
  readonly body: Uint8Array
  readonly marks: string
  /** Undefined where nothing is exported. */
  readonly exports: PackedExports | undefined
}

export interface PackedExports {
  /** The same for the same resources, which most runs export again. */
  readonly id: string
  readonly byType: readonly (readonly [type: string, lines: string])[]
}

type ShowFile = (file: string) => string

function packExports(exported: readonly Export[], secrets: Secrets, showFile: ShowFile): PackedExports | undefined {
  if (exported.length === 0) return undefined
  const lines = new Map<string, string[]>()
  const texts = secrets.texts()
  for (const { resource } of exported) {
    if (!lines.has(resource.type)) lines.set(resource.type, [])
    lines.get(resource.type)!.push(exportJson(resource, texts, showFile))
  }
  const byType = [...lines].map(([type, each]) => [type, each.join('\n')] as const)
  return { id: sha256Of(JSON.stringify(byType)), byType }
}

function withFields(json: string, fields: object): string {
  return `${json.slice(0, -1)},${JSON.stringify(fields).slice(1)}`
}

/**
 * For a compile that has finished. `json` is what `catalogToJson` gives: nearly all of it is stored as it is, so it is
 * written only once. `showFile` gives the path by which a manifest is named.
 */
export function packCatalog(
  catalog: Catalog,
  compiler: Compiler,
  showFile: ShowFile = (file) => file,
): { readonly json: string; readonly packed: PackedCatalog } {
  const { secrets } = compiler.hiera.session
  const redact = redactor(secrets)
  const renamed = new Map<Resource, Resource>()
  const types = new Set<string>()
  let marks = ''
  const storedLine = (original: Resource, line: string): string => {
    const redacted = redact(original, line)
    const resource = redacted?.resource ?? original
    if (resource.title !== original.title) renamed.set(original, resource)
    types.add(resource.type)
    marks += markOf(resource.type, resource.title)
    if (!redacted) return line
    const { withheld } = redacted
    const json = resourceJson(resource, showFile)
    return withheld.length > 0 ? withFields(json, { redacted_parameters: withheld }) : json
  }
  const lines = catalog.resources.map((resource) => resourceJson(resource, showFile))
  const stored = catalog.resources.map((resource, index) => storedLine(resource, lines[index]!))
  const exported = exportsOf(compiler)
  for (const { resource, isVirtual } of exported)
    if (isVirtual) stored.push(withFields(storedLine(resource, resourceJson(resource, showFile)), { virtual: true }))

  const headWith = (edges: readonly Edge[]): string => catalogToJson({ ...catalog, resources: [], edges })
  const shown = (resource: Resource): Resource => renamed.get(resource) ?? resource
  const head = headWith(catalog.edges)
  const storedHead =
    renamed.size === 0
      ? head
      : headWith(catalog.edges.map(({ source, target }) => ({ source: shown(source), target: shown(target) })))
  const packed = {
    uuid: catalog.uuid,
    environment: catalog.environment,
    body: compressBody(storedHead, stored),
    marks: [...types].map((type) => markOf(type)).join('') + marks,
    exports: packExports(exported, secrets, showFile),
  }
  return { json: joinBody(head, lines), packed }
}
