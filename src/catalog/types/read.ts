// Reads a resource by its type's declaration, and reports each fault where it was written.
import { error, type Diagnostic } from '../../diagnostics/diagnostic.ts'
import { locate, type Place } from '../../diagnostics/source.ts'
import { didYouMean } from '../../diagnostics/suggest.ts'
import { Hash } from '../../values/hash.ts'
import { RichValue, Sensitive, isArray, withArticle, type Value } from '../../values/value.ts'
import { referenceTo, type Resource } from '../catalog.ts'
import type { Attributes, Objection, TypeDeclaration, Wanted } from './declaration.ts'
import { Refusal, reveal, wordOf } from './kinds.ts'
import { metaparameterNames } from './metaparameters.ts'

export function holdsSecret(value: Value | undefined): boolean {
  if (typeof value !== 'object' || value === null) return false
  if (isArray(value)) return value.some(holdsSecret)
  return value instanceof Hash ? [...value.values()].some(holdsSecret) : value instanceof Sensitive
}

function brief(value: Value): string {
  if (typeof value === 'string') return `'${value.length > 60 ? `${value.slice(0, 60)}...` : value}'`
  if (isArray(value)) return value.length <= 4 ? `[${value.map(brief).join(', ')}]` : 'a longer list'
  if (value instanceof RichValue) return withArticle(value.kind)
  return value instanceof Hash ? 'a hash' : (wordOf(value) ?? 'undef')
}

function placeOf(resource: Resource, attribute: string, secret: boolean): Place | undefined {
  const at = resource.places?.get(attribute) ?? resource.at
  return at && secret ? locate(at) : at
}

export function objectionFault(resource: Resource, { code, attribute, message, help }: Objection): Diagnostic {
  const at = placeOf(resource, attribute, holdsSecret(resource.parameters.get(attribute)))
  return error(code, `${referenceTo(resource)}: ${message}`, at, { help })
}

/** `known` are the names to suggest. */
export function unknownAttribute(
  resource: Resource,
  name: string,
  known: Iterable<string>,
  at = placeOf(resource, name, holdsSecret(resource.parameters.get(name))),
): Diagnostic {
  const help = didYouMean(name, known)
  return error('unknown-attribute', `${referenceTo(resource)} has no attribute named '${name}'`, at, { help })
}

export type Reader<A extends Attributes> = (
  resource: Resource,
  report: (fault: Diagnostic) => void,
) => Wanted<A> | undefined

/** Reading costs only as much as the attributes that are set: the defaults are inherited. */
export function readerOf<A extends Attributes>(type: TypeDeclaration<A>): Reader<A> {
  const attributes = new Map(Object.entries(type.attributes))
  const defaults: Record<string, unknown> = {}
  for (const [name, attribute] of attributes) defaults[name] = attribute.default
  const [key] = type.keys

  function take(resource: Resource, name: string, value: Value, into: Record<string, unknown>): Diagnostic | undefined {
    const attribute = attributes.get(name)
    if (!attribute) return unknownAttribute(resource, name, [...attributes.keys(), ...metaparameterNames])
    if (attribute.standing === 'refused') {
      const message = `'${name}' cannot be set`
      return objectionFault(resource, { code: 'unsupported-attribute', attribute: name, message, help: attribute.doc })
    }
    const read = attribute.kind.read(reveal(value))
    if (!(read instanceof Refusal)) {
      into[name] = read
      return undefined
    }
    const secret = attribute.secret === true || holdsSecret(value)
    const expects = attribute.kind.expects.replaceAll('`', '')
    const message = `${referenceTo(resource)}: '${name}' expects ${expects}${secret ? '' : `, got ${brief(value)}`}`
    return error('invalid-value', message, placeOf(resource, name, secret), { help: secret ? undefined : read.help })
  }

  return (resource, report) => {
    const wanted: Record<string, unknown> = Object.create(defaults)
    const { parameters } = resource
    let sound = true
    const note = (fault: Diagnostic | undefined): void => {
      if (!fault) return
      sound = false
      report(fault)
    }
    if ((parameters.get(key) ?? parameters.get('name') ?? null) === null)
      note(take(resource, key, resource.title, wanted))
    parameters.forEach((value, name) => {
      if (value === null || metaparameterNames.has(name)) return
      if (name === 'name' && key !== name && parameters.has(key)) return
      note(take(resource, name === 'name' ? key : name, value, wanted))
    })
    const objection = sound ? type.check?.(wanted as Wanted<A>) : undefined
    if (objection) note(objectionFault(resource, objection))
    return sound ? (wanted as Wanted<A>) : undefined
  }
}
