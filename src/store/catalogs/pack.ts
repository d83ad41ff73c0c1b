// What the store keeps of a compile. A compile worker packs it, so the server's own thread only writes it.
import type { Catalog, Resource } from '../../catalog/catalog.ts'
import { catalogFrame, resourceJson, type ShowFile } from '../../catalog/json-writer.ts'
import type { Compiler } from '../../compiler/compiler.ts'
import { exportJson, exportsOf, type Export } from '../../compiler/exports.ts'
import type { Secrets } from '../../hiera/secrets.ts'
import { sha256Of } from '../../values/sha256.ts'
import { remembering } from '../../values/text.ts'
import { compressBody, marksOf } from './body.ts'
import { redactor, type Redacted } from './redact.ts'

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

const fieldsFor = ({ withheld }: Redacted): string =>
  withheld.length > 0 ? `,"redacted_parameters":${JSON.stringify(withheld)}` : ''

/** Its edges name each resource as its twin in `shown` is named. Only the node needs what is hypothetical. */
function asStored(shown: readonly Resource[], catalog: Catalog): Catalog {
  const twins = new Map(catalog.resources.map((resource, index) => [resource, shown[index]!]))
  const edges = catalog.edges.map(({ source, target }) => ({ source: twins.get(source)!, target: twins.get(target)! }))
  return { ...catalog, edges, hypothetical: undefined }
}

const comma = Buffer.from(',')

/**
 * For a compile that has finished. `bytes` are the catalog's JSON: nearly all of it is stored as it is, so it is
 * written only once. Each resource becomes bytes at once, which keeps its many pieces of text from filling the heap.
 */
export function packCatalog(
  catalog: Catalog,
  compiler: Compiler,
  pathOf: ShowFile = (file) => file,
): { readonly bytes: Buffer; readonly packed: PackedCatalog } {
  const { resources } = catalog
  const { secrets } = compiler.hiera.session
  const showFile = remembering(pathOf)
  const lineOf = (resource: Resource, more?: string): Buffer => Buffer.from(resourceJson(resource, showFile, more))
  const frameOf = (of: Catalog): Buffer[] => catalogFrame(of, showFile).map((text) => Buffer.from(text))
  const redact = redactor(secrets)
  const whole: Buffer[] = []
  const stored: Buffer[] = []
  const shown = resources.map((resource, index) => {
    const line = lineOf(resource)
    if (index > 0) whole.push(comma)
    whole.push(line)
    const redacted = redact(resource, line)
    stored.push(redacted ? lineOf(redacted.resource, fieldsFor(redacted)) : line)
    return redacted?.resource ?? resource
  })
  const frame = frameOf(catalog)
  const isRenamed = shown.some(({ title }, index) => title !== resources[index]!.title)
  const storedFrame = isRenamed || catalog.hypothetical ? frameOf(asStored(shown, catalog)) : frame

  const exported = exportsOf(compiler)
  for (const { resource } of exported.filter(({ isVirtual }) => isVirtual)) {
    const redacted = redact(resource) ?? { resource, withheld: [] }
    stored.push(lineOf(redacted.resource, `${fieldsFor(redacted)},"virtual":true`))
    shown.push(redacted.resource)
  }
  const packed = {
    uuid: catalog.uuid,
    environment: catalog.environment,
    body: compressBody(storedFrame, stored),
    marks: marksOf(shown),
    exports: packExports(exported, secrets, showFile),
  }
  return { bytes: Buffer.concat([frame[0]!, ...whole, frame[1]!]), packed }
}
