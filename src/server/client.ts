// Who is asking. The server works it out before any route runs.
import type { FastifyRequest } from 'fastify'
import type { Client } from '../ca/authority.ts'
import type { CertificateReader } from '../store/certificates.ts'
import { forbidden } from './refusal.ts'

declare module 'fastify' {
  interface FastifyRequest {
    /** Undefined for a stranger, and for a certificate that is not, or is no longer, valid. */
    client: Client | undefined
  }
}

export function signedClient({ client }: FastifyRequest): Client {
  if (!client) throw forbidden('it needs a valid certificate of this CA')
  return client
}

/** For powers beyond a node's. Autosigning by name gives a name, and what goes with it, to whoever asks first. */
export async function checkConfirmed({ certname, serial }: Client, certificates: CertificateReader): Promise<void> {
  if (await certificates.isConfirmed(serial)) return
  throw forbidden(
    `nobody has confirmed who holds the certificate of ${certname}. Check its fingerprint, and run 'bunraku ca confirm ${certname}' on the server`,
  )
}

/** A hook, so that a stranger is turned away before its body is read. */
export async function anyNode(request: FastifyRequest): Promise<void> {
  signedClient(request)
}

/** A hook for routes whose path has a `:name`. */
export async function namedNode(request: FastifyRequest): Promise<void> {
  const { certname } = signedClient(request)
  if ((request.params as { name: string }).name !== certname) throw forbidden(`${certname} may ask only for itself`)
}
