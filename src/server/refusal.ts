// The answers that are not 200, in the shapes that Puppet's agent prints well.
import { problem, type Problem } from '../diagnostics/diagnostic.ts'
import { formatPlace, locate } from '../diagnostics/source.ts'

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    /** Puppet's `issue_kind`. A refusal that has none is sent as plain text. */
    readonly kind?: string,
    /** More fields for the body. */
    readonly details?: Readonly<Record<string, unknown>>,
  ) {
    super(message)
  }
}

export class Busy extends Refusal {
  constructor(
    why: string,
    readonly retryAfter: number,
  ) {
    super(503, `Service Unavailable: ${why}`, 'RUNTIME_ERROR')
  }
}

export const badRequest = (why: string, kind = 'RUNTIME_ERROR'): Refusal =>
  new Refusal(400, `Bad Request: ${why}`, kind)
export const forbidden = (why: string): Refusal => new Refusal(403, `Forbidden request: ${why}`)
export const notFound = (why: string): Refusal => new Refusal(404, `Not Found: ${why}`, 'RESOURCE_NOT_FOUND')
export const unknownEnvironment = (name: string): Refusal =>
  new Refusal(404, `Not Found: Could not find environment '${name}'`, 'RUNTIME_ERROR')

export const refusedEnvironment = (name: string): Problem =>
  problem('environment-refused', `The environment '${name}' has no release, since its deploy was refused`)

/** Puppet's agent prints the message, and ours reads `errors`. */
export function serverError({ diagnostics }: Problem): Refusal {
  const lines = diagnostics.map(({ message, at }) => (at ? `${message} (${formatPlace(at)})` : message))
  const errors = diagnostics.map(({ code, message, at }) => ({ code, message, ...(at && locate(at)) }))
  return new Refusal(500, `Server Error: ${lines.join('\n')}`, 'RUNTIME_ERROR', { errors })
}
