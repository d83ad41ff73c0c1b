// A node's catalog, and the two things that it is made from: the node's facts and its place in the fleet.
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify'
import { unescape } from 'node:querystring'
import { problem, Problem } from '../../diagnostics/diagnostic.ts'
import type { CheckedOutRelease } from '../../store/release.ts'
import { sha256Of } from '../../values/sha256.ts'
import type { Classified } from '../classifier.ts'
import { namedNode, signedClient } from '../client.ts'
import type { CompileJob, CompileOutcome } from '../compile/job.ts'
import { isChecksumType } from '../files/checksum.ts'
import { intendedEnvironment, inventoryFor, inventoryRelease } from '../intent.ts'
import { badRequest, Busy, refusedEnvironment, serverError } from '../refusal.ts'
import {
  acceptsGzip,
  bodyOf,
  environmentIn,
  formatFor,
  isObject,
  isOurAgent,
  json,
  megabyte,
  objectIn,
  queryOf,
  sendBody,
  sendText,
} from '../requests.ts'
import type { ServedRelease } from '../served-releases.ts'
import type { Services } from '../services.ts'
import { storedFacts } from '../stored-facts.ts'

const richJson = 'application/vnd.puppet.rich+json'
const emptyCatalog = {
  tags: [],
  version: null,
  code_id: null,
  catalog_format: 2,
  resources: [],
  edges: [],
  classes: [],
}

function checkFacts(text: string, certname: string): string {
  const { name, values } = objectIn(text, 'The facts')
  if (name !== certname) throw badRequest(`The facts' name is not ${certname}`)
  if (!isObject(values)) throw badRequest("The facts lack an object of 'values'")
  return text
}

function factsIn(form: URLSearchParams, certname: string): string | undefined {
  const encoded = form.get('facts')
  // An agent encodes its facts once more than the form needs.
  return encoded === null ? undefined : checkFacts(unescape(encoded.replaceAll('+', ' ')), certname)
}

/**
 * The classifier has the last word, and then the inventory. As in Puppet, a node that asks for one that does not exist
 * gets the default.
 */
async function environmentOf(
  services: Services,
  node: string,
  asked: string,
  classified: Classified | undefined,
  inventory: CheckedOutRelease | undefined,
): Promise<string> {
  const { store, settings, log } = services
  const assigned = classified?.environment ?? (await intendedEnvironment(services, inventory, node))
  const wanted = assigned ?? asked
  if (await store.releases.current(wanted)) return wanted
  if (await store.releases.isRefused(wanted)) throw refusedEnvironment(wanted)
  const fallback = settings.get('environment')
  const message = `The environment '${wanted}' has no release`
  if (assigned !== undefined || !(await store.releases.current(fallback))) throw problem('unknown-environment', message)
  log.event('warning', 'unknown-environment', `${message}, so the node is sent to ${fallback}`, { node })
  return fallback
}

async function compile(
  { pool, log: common, metrics }: Services,
  { warnings, metadata }: ServedRelease,
  job: CompileJob,
  checksumType: string,
): Promise<CompileOutcome> {
  const { environment, id } = job.release
  const log = common.with({ node: job.certname, environment })
  const outcome = await pool.compile(job, (sourced) =>
    metadata.fields(sourced, checksumType).catch(({ message }: Error) => {
      throw problem('internal', `A file that the catalog names could not be read: ${message}`)
    }),
  )
  const once = (message: string, at: unknown, write: () => void): Promise<void> =>
    warnings.get(sha256Of(JSON.stringify([message, at])), async () => write())
  for (const { level, message, source } of outcome.messages) {
    const say = (): void => log.say(level, message, source)
    // A warning with no source is Ruby's, such as a deprecation. What a manifest says is about the node.
    if (level === 'warning' && source === undefined) await once(message, undefined, say)
    else say()
  }
  for (const diagnostic of outcome.diagnostics) {
    if (diagnostic.severity === 'error') log.report(diagnostic)
    else await once(diagnostic.message, diagnostic.at, () => log.report(diagnostic))
  }
  const fields = { code_id: id, seconds: Number(outcome.seconds.toFixed(3)) }
  metrics.compileSeconds.observe(outcome.seconds)
  metrics.compiles.inc({ outcome: outcome.catalog === undefined ? 'failed' : 'compiled' })
  if (outcome.catalog === undefined) log.event('err', 'compile-failed', 'The catalog did not compile', fields)
  else log.event('notice', 'compiled', 'Compiled a catalog', fields)
  return outcome
}

async function serveCatalog(services: Services, request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
  const { store, settings, releases, classifier } = services
  const { certname, extensions } = signedClient(request)
  const format = formatFor(request, richJson, json)
  const form = new URLSearchParams([...queryOf(request), ...new URLSearchParams(bodyOf(request).toString())])
  const asked = environmentIn(form)
  const facts = factsIn(form, certname)
  const classified = await classifier.classify(certname)
  const inventory = await inventoryRelease(services)
  const environment = await environmentOf(services, certname, asked, classified, inventory)
  // Its facts came from another environment's plugins, so the agent is only told where to start again.
  if (environment !== asked && form.get('check_environment') === 'true')
    return sendText(reply, format, JSON.stringify({ ...emptyCatalog, name: certname, environment }))

  const pin = form.get('code_id')
  const served = (pin && (await releases.pinned(environment, pin))) || (await releases.current(environment))
  if (!served) throw problem('unknown-environment', `The environment '${environment}' has just been removed`)
  const { id, layout, folder } = served.release
  const forPuppet = !isOurAgent(request)
  const isStatic = !forPuppet || (settings.get('static_catalogs') && form.get('static_catalog') !== 'false')
  const compiledFacts = facts ?? (await storedFacts(store, certname))
  const job: CompileJob = {
    release: { id, environment, layout, folder, configVersion: await store.releases.configVersionOf(id) },
    inventory: inventoryFor(inventory, served.release),
    certname,
    extensions,
    facts: compiledFacts,
    classification: classified?.text,
    forPuppet,
    isStatic,
    accepted: { richData: format === richJson, gzip: acceptsGzip(request) },
  }
  const checksumType = form.get('checksum_type')?.split('.').find(isChecksumType) ?? 'sha256'
  const { catalog, diagnostics } = await compile(services, served, job, checksumType)
  if (catalog === undefined) {
    if (await releases.wasDamaged(served)) throw new Busy('the files of a release are being mended', 1)
    // They are what an operator needs to find out why.
    if (facts !== undefined) await store.nodes.saveFacts(certname, facts)
    throw serverError(new Problem(diagnostics.filter(({ severity }) => severity === 'error')))
  }
  const { body, packed, intent } = catalog
  await store.nodes.recordCatalog(certname, {
    environment,
    release: id,
    facts,
    uuid: packed.uuid,
    intent,
    compiledFacts,
    packed,
    extensions,
  })
  return sendBody(reply, format, body)
}

export function catalogRoutes(app: FastifyInstance, services: Services): void {
  const options = { onRequest: namedNode, bodyLimit: services.settings.get('max_facts_size') * megabyte }

  app.route({
    ...options,
    method: ['GET', 'POST'],
    url: '/catalog/:name',
    handler: (request, reply) => serveCatalog(services, request, reply),
  })

  app.get('/node/:name', options, async (request) => {
    const { certname: name } = signedClient(request)
    formatFor(request, json)
    const asked = environmentIn(queryOf(request))
    const classified = await services.classifier.classify(name)
    return {
      name,
      environment: await environmentOf(services, name, asked, classified, await inventoryRelease(services)),
    }
  })

  app.put('/facts/:name', options, async (request) => {
    const { certname } = signedClient(request)
    await services.store.nodes.saveFacts(certname, checkFacts(bodyOf(request).toString(), certname))
    return {}
  })
}
