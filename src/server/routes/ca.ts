// Puppet's CA protocol, under /puppet-ca/v1. Its errors are plain text.
import { X509Certificate } from 'node:crypto'
import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify'
import type { Authority, Client } from '../../ca/authority.ts'
import { backdating, Issuer } from '../../ca/issuer.ts'
import { commonNameOf } from '../../ca/names.ts'
import { puppetTime } from '../../ca/puppet-folder.ts'
import { blocksOf } from '../../ca/pem.ts'
import { authorityIn } from '../../ca/registry.ts'
import { readRevocationList } from '../../ca/revocation-list.ts'
import { allStatuses, statusOf } from '../../ca/status.ts'
import { problem, Problem } from '../../diagnostics/diagnostic.ts'
import { checkConfirmed } from '../client.ts'
import { Refusal } from '../refusal.ts'

export const maxRequestBytes = 64 * 1024

type Named = { Params: { name: string }; Body: Buffer | undefined }

const root = '/puppet-ca/v1'
const statusCodes: Readonly<Record<string, number>> = {
  'bad-certname': 400,
  'bad-request': 400,
  'name-taken': 400,
  forbidden: 403,
  'not-renewable': 403,
  'not-found': 404,
  'no-certificate': 404,
  'no-request': 409,
  'ca-busy': 503,
  'store-busy': 503,
  'store-failed': 503,
}

function signedClient({ client }: FastifyRequest): Client {
  if (client) return client
  throw problem('forbidden', 'Forbidden request: this needs a valid client certificate')
}

function found<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw problem('not-found', `Could not find ${what}`)
  return value
}

const sendPlain = (reply: FastifyReply, text: string): FastifyReply => reply.type('text/plain').send(text)

function jsonBody({ body }: FastifyRequest): Readonly<Record<string, unknown>> {
  try {
    return Object(JSON.parse(String(body)))
  } catch {
    throw problem('bad-request', 'The body is not valid JSON')
  }
}

/** What anyone may do, since a node has no certificate until it has done it. */
function enrolmentRoutes(app: FastifyInstance, { options, registry }: Authority): void {
  const { certificates } = options.store
  let list = { crls: '', changedAt: 0 }

  app.get<Named>(`${root}/certificate/:name`, async ({ params: { name } }, reply) => {
    const pem = name === 'ca' ? (await authorityIn(certificates)).chain : (await certificates.current(name))?.pem
    return sendPlain(reply, found(pem, `certificate ${name}`))
  })

  app.get(`${root}/certificate_revocation_list/ca`, async ({ headers }, reply) => {
    const authority = await authorityIn(certificates)
    const { crls } = authority
    if (list.crls !== crls)
      list = { crls, changedAt: new Issuer(authority).readLists(crls).own!.thisUpdate + backdating }
    // Times are in whole seconds, so a copy from the second of the change may be from before it.
    const isUnchanged = list.changedAt < Date.parse(headers['if-modified-since'] ?? '')
    return isUnchanged ? reply.code(304).send() : sendPlain(reply, crls)
  })

  app.get<Named>(`${root}/certificate_request/:name`, async ({ params: { name } }, reply) =>
    sendPlain(reply, found(await certificates.request(name), `certificate_request ${name}`).pem),
  )

  app.put<Named>(
    `${root}/certificate_request/:name`,
    { bodyLimit: maxRequestBytes },
    async ({ params, body }, reply) => {
      if (params.name === 'ca') throw problem('bad-certname', "The name 'ca' is the CA's own")
      await registry.submit(params.name, body?.toString() ?? '')
      return sendPlain(reply, '')
    },
  )
}

function nodeRoutes(app: FastifyInstance, { options, registry }: Authority): void {
  app.post(`${root}/certificate_renewal`, { bodyLimit: maxRequestBytes }, async (request, reply) => {
    if (!options.settings.get('allow_auto_renewal')) throw problem('not-found', 'This CA does not renew certificates')
    return sendPlain(reply, await registry.renew(signedClient(request).certificate))
  })

  app.get(`${root}/expirations`, async (request) => {
    signedClient(request)
    const authority = await authorityIn(options.store.certificates)
    const chain = blocksOf('CERTIFICATE', authority.chain).map((bytes) => new X509Certificate(bytes))
    const nameOf = (certificate: X509Certificate): string => commonNameOf(certificate) ?? certificate.subject
    const ends = blocksOf('X509 CRL', authority.crls).flatMap((bytes) =>
      chain.flatMap((signer) => {
        const end = readRevocationList(bytes, signer.publicKey)?.nextUpdate
        return end === undefined ? [] : [[nameOf(signer), puppetTime(end)]]
      }),
    )
    return {
      'ca-certs': Object.fromEntries(chain.map((each) => [nameOf(each), puppetTime(Date.parse(each.validTo))])),
      crls: Object.fromEntries(ends),
    }
  })
}

/** For provisioning tools, which hold a certificate with `pp_cli_auth`. */
function operatorRoutes(app: FastifyInstance, { options, registry, shortNames }: Authority): void {
  const { store, log } = options
  const guarded = {
    bodyLimit: maxRequestBytes,
    preHandler: async (request: FastifyRequest): Promise<void> => {
      const { certname, extensions } = signedClient(request)
      if (extensions['pp_cli_auth'] !== 'true')
        throw problem('forbidden', 'Forbidden request: this needs a certificate with pp_cli_auth')
      await checkConfirmed(signedClient(request), store.certificates)
      if (request.method !== 'GET') log.say('notice', `${certname} asks the CA: ${request.method} ${request.url}`)
    },
  }

  app.get<{ Querystring: { state?: string } }>(`${root}/certificate_statuses/:any`, guarded, ({ query }) =>
    allStatuses(store.certificates, shortNames, query.state),
  )

  app.get<Named>(`${root}/certificate_status/:name`, guarded, async ({ params: { name } }) =>
    found(await statusOf(store.certificates, name, shortNames), `certificate ${name}`),
  )

  app.put<Named>(`${root}/certificate_status/:name`, guarded, async (request, reply) => {
    const { name } = request.params
    const state = jsonBody(request)['desired_state']
    if (state !== 'signed' && state !== 'revoked')
      throw problem('bad-request', "desired_state must be 'signed' or 'revoked'")
    found(await statusOf(store.certificates, name, shortNames), `certificate ${name}`)
    await (state === 'signed' ? registry.sign(name) : registry.revoke(name))
    return reply.code(204).send()
  })

  app.delete<Named>(`${root}/certificate_status/:name`, guarded, async ({ params }, reply) => {
    await registry.clean(params.name)
    return reply.code(204).send()
  })

  app.put(`${root}/clean`, guarded, async (request, reply) => {
    const names = jsonBody(request)['certnames']
    if (!Array.isArray(names) || !names.every((name) => typeof name === 'string'))
      throw problem('bad-request', 'certnames must be a list of names')
    const unknown = []
    for (const name of names) {
      if (await statusOf(store.certificates, name, shortNames)) await registry.clean(name)
      else unknown.push(name)
    }
    return sendPlain(
      reply,
      unknown.length === 0
        ? 'All were cleaned'
        : `The others were cleaned, but these are unknown: ${unknown.join(', ')}`,
    )
  })
}

/** A fastify plugin. It expects bodies as Buffers, and `request.client` to be set. */
export async function caRoutes(app: FastifyInstance, { authority }: { readonly authority: Authority }): Promise<void> {
  app.setErrorHandler((error: FastifyError, request, reply) => {
    const fault = error instanceof Problem ? error.diagnostics[0] : undefined
    const status =
      error instanceof Refusal ? error.status : ((fault ? statusCodes[fault.code] : error.statusCode) ?? 500)
    if (status >= 500 || status === 400)
      authority.options.log.say(status >= 500 ? 'err' : 'warning', `${request.method} ${request.url}: ${error.message}`)
    if (status === 503) reply.header('Retry-After', '10')
    // Strangers ask here, and a fault of the server's may name its files.
    const isOurs = status >= 500 && fault?.code !== 'ca-busy'
    const text = isOurs
      ? "The CA failed, and the server's log says why"
      : error.message + (fault?.help ? `. ${fault.help}` : '')
    return sendPlain(reply.code(status), text)
  })
  enrolmentRoutes(app, authority)
  nodeRoutes(app, authority)
  operatorRoutes(app, authority)
}
