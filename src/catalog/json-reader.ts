// A catalog from Puppet's rich-data JSON.
import { parseJson } from '../data/json.ts'
import { Problem, problem } from '../diagnostics/diagnostic.ts'
import { locate, type Place, type Source } from '../diagnostics/source.ts'
import { Hash } from '../values/hash.ts'
import { fromRichData } from '../values/json.ts'
import { isArray, Sensitive, type Value } from '../values/value.ts'
import {
  capitalizeName,
  catalogFormat,
  classTitle,
  parseReference,
  referenceTo,
  type Catalog,
  type Edge,
  type Evaluation,
  type Resource,
} from './catalog.ts'
import { readEvaluation } from './evaluation.ts'

const kinds: readonly Resource['kind'][] = ['compilable_type', 'defined_type', 'class', 'unknown']

const malformed = (what: string): Problem => problem('bad-catalog', `This is not a valid catalog: ${what}`)

/** One object of the document, whose fields are checked as they are read. */
class Fields {
  readonly hash: Hash

  constructor(
    value: Value,
    private readonly what: string,
  ) {
    if (!(value instanceof Hash)) throw malformed(`${what} is not an object`)
    this.hash = value
  }

  get(name: string): Value | undefined {
    return this.hash.get(name) ?? undefined
  }

  text(name: string, fallback?: string): string {
    const value = this.get(name) ?? fallback
    if (typeof value !== 'string') throw malformed(`${this.what} needs a string as its '${name}'`)
    return value
  }

  list(name: string): readonly Value[] {
    const value = this.get(name) ?? []
    if (!isArray(value)) throw malformed(`${this.what} needs an array as its '${name}'`)
    return value
  }

  texts(name: string): readonly string[] {
    const list = this.list(name)
    if (list.every((element) => typeof element === 'string')) return list
    throw malformed(`${this.what} needs strings in its '${name}'`)
  }

  object(name: string): Hash | undefined {
    const value = this.get(name)
    return value === undefined ? undefined : new Fields(value, `'${name}' of ${this.what}`).hash
  }

  place(): Place | undefined {
    const [file, line] = [this.get('file'), this.get('line')]
    return typeof file === 'string' ? { file, line: typeof line === 'number' ? line : undefined } : undefined
  }

  evaluation(): Evaluation | undefined {
    const settings = this.object('evaluation')
    return settings && readEvaluation(settings, this.place())
  }
}

type TypeParser = Parameters<typeof fromRichData>[1]

function readResource(value: Value, index: number, parseType: TypeParser): Resource {
  const fields = new Fields(value, `resource ${index + 1}`)
  const type = capitalizeName(fields.text('type'))
  const secrets = fields.texts('sensitive_parameters')
  const parameters = new Map<string, Value>()
  for (const [key, data] of fields.object('parameters') ?? []) {
    const [name, given] = [String(key), fromRichData(data, parseType)]
    if (given !== null) parameters.set(name, secrets.includes(name) ? new Sensitive(given) : given)
  }
  const applyIf = fields.get('apply_if')
  const marks = fields.list('unresolved').map((mark) => new Fields(mark, `a mark of resource ${index + 1}`))
  return {
    type,
    title: type === 'Class' ? classTitle(fields.text('title')) : fields.text('title'),
    kind: kinds.find((kind) => kind === fields.get('kind')) ?? 'unknown',
    tags: fields.texts('tags'),
    exported: fields.get('exported') === true,
    parameters,
    at: fields.place(),
    evaluation: fields.evaluation(),
    applyIf: applyIf === undefined ? undefined : fromRichData(applyIf, parseType),
    unresolved:
      marks.length > 0
        ? marks.map((mark) => ({
            name: mark.text('name'),
            at: mark.place(),
            attribute: mark.text('attribute', '') || undefined,
          }))
        : undefined,
  }
}

function readEdges(edges: readonly Value[], resources: readonly Resource[]): Edge[] {
  const byReference = new Map(resources.map((resource) => [referenceTo(resource), resource]))
  const end = (text: string): Resource => {
    const found = byReference.get(text) ?? byReference.get(referenceTo(parseReference(text) ?? { type: '', title: '' }))
    if (!found) throw malformed(`an edge names ${text}, which is not among its resources`)
    return found
  }
  return edges.map((value, index) => {
    const fields = new Fields(value, `edge ${index + 1}`)
    return { source: end(fields.text('source')), target: end(fields.text('target')) }
  })
}

function readCatalog(fields: Fields, parseType: TypeParser): Catalog {
  const format = fields.get('catalog_format') ?? catalogFormat
  if (typeof format !== 'number' || format > catalogFormat) {
    throw malformed(`its catalog_format is ${format}, and the newest known is ${catalogFormat}`)
  }
  if (!fields.get('resources')) throw malformed("it has no 'resources'")
  const resources = fields.list('resources').map((value, index) => readResource(value, index, parseType))
  const version = fields.get('version')
  const hypothetical = fields.object('hypothetical') && new Fields(fields.get('hypothetical')!, "'hypothetical'")
  return {
    name: fields.text('name', ''),
    environment: fields.text('environment', 'production'),
    version: typeof version === 'number' ? version : fields.text('version', ''),
    codeId: fields.text('code_id', '') || null,
    uuid: fields.text('catalog_uuid', ''),
    tags: fields.texts('tags'),
    classes: fields.texts('classes'),
    resources,
    edges: readEdges(fields.list('edges'), resources),
    evaluation: fields.evaluation(),
    ...(fields.get('decrypted') !== undefined && { decrypted: fields.texts('decrypted') }),
    hypothetical: hypothetical && {
      resources: hypothetical.list('resources').map((value, index) => readResource(value, index, parseType)),
      complete: hypothetical.get('complete') === true,
    },
  }
}

/** Reads our catalogs and Puppet's. The file holds secrets, so no fault quotes it. */
export function catalogFromJson(source: Source, parseType?: TypeParser): Catalog {
  try {
    return readCatalog(new Fields(parseJson(source).value, 'the document'), parseType)
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown
    throw new Problem(thrown.diagnostics.map((fault) => ({ ...fault, at: locate(fault.at ?? { file: source.path }) })))
  }
}
