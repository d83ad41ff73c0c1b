// Modules' files, plugins, and the mounts of fileserver.conf.
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify'
import * as fs from 'node:fs/promises'
import { anyNode, signedClient } from '../client.ts'
import type { Body } from '../compression.ts'
import { isChecksumType } from '../files/checksum.ts'
import { folderMount } from '../files/folder-mounts.ts'
import { listingOf, metadataOf, type Detail, type Location, type Reach } from '../files/metadata.ts'
import { splitPath } from '../files/mount.ts'
import { isReleaseMount } from '../files/release-mounts.ts'
import { badRequest, forbidden, notFound, refusedEnvironment, unknownEnvironment } from '../refusal.ts'
import {
  acceptsGzip,
  bodyFor,
  bytes,
  environmentIn,
  formatFor,
  isOurAgent,
  json,
  queryOf,
  restOf,
  sendBody,
} from '../requests.ts'
import type { ServedRelease } from '../served-releases.ts'
import type { Services } from '../services.ts'

/** The mounts of fileserver.conf can change at any time, so their listings are not kept. */
type Found = Location & Partial<Pick<ServedRelease, 'listings'>>

const mostPatterns = 100
/** A smaller file is read whole, which costs less than a stream. */
const shortestStreamed = 256 * 1024

function detailIn(query: URLSearchParams): Detail {
  const checksumType = query.get('checksum_type') ?? 'sha256'
  if (!isChecksumType(checksumType)) throw badRequest('That checksum_type is not known')
  const permissions = (query.get('source_permissions') ?? 'ignore') !== 'ignore'
  return { follow: query.get('links') === 'follow', checksumType, permissions }
}

function reachIn(query: URLSearchParams): Reach {
  const numberIn = (name: string): number => (/^\d+$/.test(query.get(name) ?? '') ? Number(query.get(name)) : Infinity)
  const ignore = query.getAll('ignore')
  // The time to match a pattern grows as a power of its stars.
  if (ignore.length > mostPatterns || ignore.some((pattern) => pattern.length > 255 || pattern.split(/\*+/).length > 5))
    throw badRequest(`ignore takes at most ${mostPatterns} patterns, each of 255 characters and 4 stars at most`)
  const recurses = (query.get('recurse') ?? 'false') !== 'false'
  return { depth: recurses ? numberIn('recurselimit') : 0, ignore, maxFiles: numberIn('max_files') || Infinity }
}

async function sendContent(reply: FastifyReply, location: Location | undefined, path: string): Promise<FastifyReply> {
  const entry = await location?.mount.find(location.names, true)
  if (entry?.kind !== 'file') throw notFound(`Could not find file_content ${path}`)
  // The path had no link in it when it was checked.
  const file = await fs.open(entry.file, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK)
  const { size } = await file.stat()
  reply.type(bytes)
  if (size < shortestStreamed) return reply.send(await file.readFile().finally(() => file.close()))
  return reply.header('content-length', size).send(file.createReadStream({ end: size - 1 }))
}

export function fileRoutes(app: FastifyInstance, { releases, settings, store }: Services): void {
  const options = { onRequest: anyNode }

  async function releaseFor(request: FastifyRequest, reply: FastifyReply): Promise<ServedRelease> {
    const query = queryOf(request)
    const [environment, pin] = [environmentIn(query), query.get('code_id')]
    const served = await (pin ? releases.pinned(environment, pin) : releases.current(environment))
    // After a 404 Puppet's agent applies production. Ours asks where it belongs.
    if (!served && !isOurAgent(request) && (await store.releases.isRefused(environment)))
      throw refusedEnvironment(environment)
    if (!served) throw pin ? notFound(`${environment} has no release of that code_id`) : unknownEnvironment(environment)
    reply.header('x-bunraku-release', served.release.id)
    return served
  }

  async function locate(request: FastifyRequest, reply: FastifyReply): Promise<Found | undefined> {
    const [name = '', ...names] = splitPath(restOf(request))
    if (isReleaseMount(name)) {
      const { mounts, listings } = await releaseFor(request, reply)
      const location = mounts.locate([name, ...names])
      return location && { ...location, listings }
    }
    environmentIn(queryOf(request))
    const mount = await folderMount(settings.get('fileserverconfig'), name, signedClient(request).certname)
    return mount && { mount, names }
  }

  app.get('/file_metadata/*', options, async (request, reply) => {
    formatFor(request, json)
    const location = await locate(request, reply)
    const metadata = location && (await metadataOf(location, detailIn(queryOf(request))))
    if (!metadata) throw notFound(`Could not find file_metadata ${restOf(request)}`)
    return metadata
  })

  app.get('/file_metadatas/*', options, async (request, reply) => {
    formatFor(request, json)
    const query = queryOf(request)
    const location = await locate(request, reply)
    const [detail, reach] = [detailIn(query), reachIn(query)]
    const list = async (): Promise<Body | undefined> => {
      const entries = location && (await listingOf(location, detail, reach))
      return entries && bodyFor(request, JSON.stringify(entries))
    }
    const key = JSON.stringify([restOf(request), detail, reach, acceptsGzip(request)])
    const listing = await (location?.listings?.get(key, list) ?? list())
    if (!listing) throw notFound(`Could not find instances in file_metadata with '${restOf(request)}'`)
    return sendBody(reply, json, listing)
  })

  app.get('/file_content/*', options, async (request, reply) =>
    sendContent(reply, await locate(request, reply), restOf(request)),
  )

  app.get('/static_file_content/*', options, async (request, reply) => {
    const [mount, module, folder, ...names] = splitPath(restOf(request))
    if (mount !== 'modules' || folder !== 'files') throw forbidden("only a module's files are served")
    if (!queryOf(request).get('code_id')) throw badRequest('A code_id parameter must be specified')
    const { mounts } = await releaseFor(request, reply)
    return sendContent(reply, mounts.locate([mount, module!, ...names]), restOf(request))
  })
}
