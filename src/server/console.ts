// Serves the console's own files. They hold nothing of the fleet, so they need no sign-in.
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify'
import * as fs from 'node:fs/promises'
import * as path from 'node:path'
import { sha256Of } from '../values/sha256.ts'
import { notFound } from './refusal.ts'
import { restOf, sendText } from './requests.ts'

interface Asset {
  readonly type: string
  readonly text: string
  readonly etag: string
}

/** For all that a browser may load. There is no HSTS, which would bind every other service on the server's host too. */
export const guardHeaders = {
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  'referrer-policy': 'no-referrer',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
}

const policy = [
  ...['default-src', 'base-uri', 'form-action', 'frame-ancestors'].map((directive) => `${directive} 'none'`),
  ...['script', 'style', 'img', 'connect', 'worker'].map((kind) => `${kind}-src 'self'`),
].join('; ')

const types = new Map([
  ['.html', 'text/html'],
  ['.js', 'text/javascript'],
  ['.css', 'text/css'],
  ['.svg', 'image/svg+xml'],
])

/** All at once, so that an upgrade under a running server cannot mix the files of two versions. */
async function readAssets(folder: string): Promise<Map<string, Asset>> {
  const assets = new Map<string, Asset>()
  for (const name of await fs.readdir(folder).catch(() => [])) {
    const type = types.get(path.extname(name))
    if (!type) continue
    const text = await fs.readFile(path.join(folder, name), 'utf8')
    assets.set(name, { type, text, etag: `W/"${sha256Of(text).slice(0, 32)}"` })
  }
  return assets
}

export function consoleRoutes(app: FastifyInstance): void {
  let assets: ReadonlyMap<string, Asset> | undefined

  async function serve(request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
    if (!assets?.size) assets = await readAssets(path.join(import.meta.dirname, 'console'))
    // Any other path is a link to a page, which the browser draws. No path of a request reaches the disk.
    const asset = assets.get(restOf(request)) ?? assets.get('index.html')
    if (!asset) throw notFound('this installation lacks the files of the console')
    const { type, text, etag } = asset
    reply.headers({ ...guardHeaders, 'content-security-policy': policy })
    reply.headers({ etag, 'cache-control': 'no-cache', vary: 'accept-encoding' })
    return request.headers['if-none-match']?.includes(etag) ? reply.code(304).send() : sendText(reply, type, text)
  }

  const options = { exposeHeadRoute: true }
  for (const url of ['/', '/console']) app.get(url, options, (_, reply) => reply.redirect('/console/'))
  app.get('/console/*', options, serve)
}
