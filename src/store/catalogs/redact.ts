// A resource as anyone who may read the fleet may see it.
import type { Resource } from '../../catalog/catalog.ts'
import { redacted } from '../../diagnostics/wording.ts'
import type { Secrets } from '../../hiera/secrets.ts'
import { Deferred } from '../../values/deferred.ts'
import { Hash } from '../../values/hash.ts'
import { toRichJson } from '../../values/json.ts'
import { Binary, isArray, RichValue, Sensitive, type Value } from '../../values/value.ts'

export interface Redacted {
  readonly resource: Resource
  /** The parameters that are no longer what the node got. */
  readonly withheld: readonly string[]
}

/** JSON says `sensitive_parameters` or `Sensitive` for every such value. */
const sensitiveMark = Buffer.from('ensitive')

/** Gives the very same value where it holds no secret. */
function redactValue(value: Value, secrets: Secrets): Value {
  if (typeof value === 'string') return secrets.mask(value)
  if (value instanceof Sensitive || secrets.has(value)) return redacted
  if (isArray(value)) {
    const elements = value.map((element) => redactValue(element, secrets))
    return elements.every((element, index) => element === value[index]) ? value : elements
  }
  if (value instanceof Hash) {
    const entries = [...value]
    const shown = redactValue(entries, secrets) as [Value, Value][]
    return shown === entries ? value : new Hash(shown)
  }
  if (!(value instanceof RichValue)) return value
  const inside = value instanceof Deferred ? value.attributes() : value instanceof Binary ? value.bytes.toString() : ''
  const json = toRichJson(value)
  const isClean =
    redactValue(inside, secrets) === inside && !json.includes('"__ptype":"Sensitive"') && secrets.mask(json) === json
  return isClean ? value : redacted
}

/**
 * Takes out `Sensitive` values, and decrypted text wherever the code has put it. The result gives undefined for a
 * resource that holds no secret, and sees that sooner if it is given the resource's JSON.
 */
export function redactor(secrets: Secrets): (resource: Resource, json?: Buffer) => Redacted | undefined {
  // A title becomes a tag, in lower case.
  const inTags = secrets
    .texts()
    .map((text) => text.trim().toLowerCase())
    .filter(Boolean)
  const isSecretTag = (tag: string): boolean =>
    inTags.some((text) => (text.length < 4 ? tag === text : tag.includes(text)))
  return (resource, json) => {
    if (inTags.length === 0 && json && !json.includes(sensitiveMark)) return undefined
    const withheld: string[] = []
    const parameters = new Map<string, Value>()
    for (const [name, value] of resource.parameters) {
      const shown = redactValue(value, secrets)
      if (shown !== value) withheld.push(name)
      parameters.set(name, shown)
    }
    const title = resource.type === 'Class' ? resource.title : secrets.mask(resource.title)
    const tags = resource.tags.filter((tag) => !isSecretTag(tag))
    const applyIf = resource.applyIf === undefined ? undefined : redactValue(resource.applyIf, secrets)
    const isSame = title === resource.title && tags.length === resource.tags.length && applyIf === resource.applyIf
    if (isSame && withheld.length === 0) return undefined
    return { resource: { ...resource, title, tags, parameters, applyIf }, withheld }
  }
}
