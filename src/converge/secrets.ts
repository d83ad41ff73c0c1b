import type { Resource } from '../catalog/catalog.ts'
import { locate, type Place } from '../diagnostics/source.ts'
import { Deferred } from '../values/deferred.ts'
import { Hash } from '../values/hash.ts'
import { isArray, Sensitive, type Value } from '../values/value.ts'

/** Shorter secrets would blank out ordinary words, and so give themselves away. */
const shortestHidden = 4

function collect(value: Value, secret: boolean, into: string[]): string[] {
  if (value instanceof Sensitive) {
    into.push('')
    collect(value.value, true, into)
  } else if (value instanceof Deferred) collect(value.args, secret, into)
  else if (isArray(value)) for (const element of value) collect(element, secret, into)
  else if (value instanceof Hash) for (const element of value.values()) collect(element, secret, into)
  else if (secret && typeof value === 'string') into.push(value.trim())
  return into
}

const secretsOf = ({ parameters }: Resource): string[] => collect([...parameters.values()], false, [])

export function holdsSensitive(value: Value): boolean {
  return collect(value, false, []).length > 0
}

/** A second line of defence, for a provider or a program that repeats what it was given. */
export function withoutSecrets(text: string, resource: Resource): string {
  return secretsOf(resource)
    .filter((secret) => secret.length >= shortestHidden)
    .sort((a, b) => b.length - a.length)
    .reduce((rest, secret) => rest.replaceAll(secret, '[redacted]'), text)
}

/** A resource's lines may spell out its secrets, so they are named and not quoted. */
export function discreetly(resource: Resource, at: Place | undefined): Place | undefined {
  return at && secretsOf(resource).length > 0 ? locate(at) : at
}
