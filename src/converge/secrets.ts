import type { Resource } from '../catalog/catalog.ts'
import type { Mask } from '../diagnostics/mask.ts'
import { locate, type Place } from '../diagnostics/source.ts'
import { redacted } from '../diagnostics/wording.ts'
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
  else if (secret && typeof value === 'string') into.push(value)
  return into
}

export const secretsOf = ({ parameters }: Resource): string[] => collect([...parameters.values()], false, [])

export function holdsSensitive(value: Value): boolean {
  return collect(value, false, []).length > 0
}

/** A second line of defence, for a provider or a program that repeats what it was given. */
export function withoutSecrets(text: string, resource: Resource): string {
  // The lines of a key may be repeated one at a time.
  const lines = secretsOf(resource).flatMap((secret) => secret.split('\n').map((line) => line.trim()))
  return lines
    .filter((line) => line.length >= shortestHidden)
    .sort((a, b) => b.length - a.length)
    .reduce((rest, line) => rest.replaceAll(line, redacted), text)
}

/** Every string among a resource's parameters, at any depth. */
export const textsOf = ({ parameters }: Resource): string[] => collect([...parameters.values()], true, [])

/** Whether any plain text among a resource's parameters is changed by a mask. */
export function mentionsSecret(resource: Resource, mask: Mask): boolean {
  return textsOf(resource).some((text) => mask(text) !== text)
}

/** A resource's lines may spell out its secrets, so they are named and not quoted. */
export function discreetly(resource: Resource, at: Place | undefined): Place | undefined {
  return at && secretsOf(resource).length > 0 ? locate(at) : at
}
