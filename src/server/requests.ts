// What every route of Puppet's protocol reads from a request, and how it answers.
import type { FastifyReply, FastifyRequest } from 'fastify'
import { promisify } from 'node:util'
import { gzip } from 'node:zlib'
import { gzipOptions, shortestCompressed, type Body } from './compression.ts'
import { badRequest, Refusal } from './refusal.ts'

export const megabyte = 2 ** 20
export const json = 'application/json'
export const bytes = 'application/octet-stream'

export const bodyOf = (request: FastifyRequest): Buffer => (request.body as Buffer | undefined) ?? Buffer.alloc(0)

/** The rest of the path, for a route that ends in `*`. */
export const restOf = (request: FastifyRequest): string => (request.params as { '*'?: string })['*'] ?? ''

export function queryOf({ url }: FastifyRequest): URLSearchParams {
  const start = url.indexOf('?')
  return new URLSearchParams(start < 0 ? '' : url.slice(start))
}

export function environmentIn(parameters: URLSearchParams): string {
  const name = parameters.get('environment')
  if (!name) throw badRequest('An environment parameter must be specified')
  if (!/^\w{1,255}$/.test(name)) throw badRequest("An environment's name has only letters, digits and underscores")
  return name
}

export const isOurAgent = (request: FastifyRequest): boolean => request.headers['x-bunraku-version'] !== undefined

/** The first of the formats that the client accepts. */
export function formatFor(request: FastifyRequest, ...formats: readonly string[]): string {
  const { accept } = request.headers
  if (!accept) throw badRequest('Missing required Accept header', 'MISSING_HEADER_FIELD')
  const accepted = accept.split(',').map((each) => each.split(';')[0]!.trim())
  const format = formats.find((each) => accepted.includes(each)) ?? (accepted.includes('*/*') ? formats[0] : undefined)
  if (!format) throw new Refusal(406, `Not Acceptable: this is served as ${formats.join(' or ')}`, 'UNSUPPORTED_FORMAT')
  return format
}

/** The fields of a body that has to be a JSON object. */
export function objectIn(text: string, what: string): Readonly<Record<string, unknown>> {
  let data: unknown
  try {
    data = JSON.parse(text)
  } catch {
    // The parser's own message quotes the text, which may hold a secret.
    throw badRequest(`${what} must be JSON`)
  }
  if (!isObject(data)) throw badRequest(`${what} must be a JSON object`)
  return data
}

export const isObject = (data: unknown): data is Readonly<Record<string, unknown>> =>
  typeof data === 'object' && data !== null && !Array.isArray(data)

export const acceptsGzip = ({ headers }: FastifyRequest): boolean =>
  /\bgzip\b(?! *; *q=0(?!\.?0*[1-9]))/.test(headers['accept-encoding'] ?? '')

export function sendBody(reply: FastifyReply, type: string, { bytes: body, isGzipped }: Body): FastifyReply {
  if (isGzipped) reply.header('content-encoding', 'gzip')
  return reply.type(`${type}; charset=utf-8`).send(body)
}

const compress = promisify(gzip)

export async function bodyFor(request: FastifyRequest, text: string): Promise<Body> {
  const plain = Buffer.from(text)
  const isGzipped = plain.length >= shortestCompressed && acceptsGzip(request)
  return { bytes: isGzipped ? await compress(plain, gzipOptions) : plain, isGzipped }
}

export async function sendText(reply: FastifyReply, type: string, text: string): Promise<FastifyReply> {
  return sendBody(reply, type, await bodyFor(reply.request, text))
}
