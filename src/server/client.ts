// Who is asking. The server works it out before any route runs.
import type { FastifyRequest } from 'fastify'

/** The holder of a certificate that our CA signed, and that has neither expired nor been revoked. */
export interface Client {
  readonly certname: string
  /** The certificate's extensions, by short name. */
  readonly extensions: Readonly<Record<string, string>>
  /** The certificate, as PEM. */
  readonly certificate: string
}

declare module 'fastify' {
  interface FastifyRequest {
    /** Undefined for a stranger, and for a certificate that is not, or is no longer, valid. */
    client: Client | undefined
  }
}

export function clientOf(request: FastifyRequest): Client | undefined {
  return request.client
}
