// Gets a fresh set from one server: the environment, its plugins, a catalog for this node's facts, and its files.
import { Apply } from '../apply/apply.ts'
import { Site } from '../apply/site.ts'
import type { Catalog } from '../catalog/catalog.ts'
import { error, Problem, problem, type Diagnostic } from '../diagnostics/diagnostic.ts'
import { Source } from '../diagnostics/source.ts'
import { secondsSince } from '../host/pause.ts'
import { Hash } from '../values/hash.ts'
import { toJson } from '../values/json.ts'
import { complaintOf, Unreachable, type Connection, type Reply } from './connection.ts'
import type { ContentCache } from './content-cache.ts'
import type { Context } from './context.ts'
import { Changed, defaultEnvironment, FileServer, route } from './file-server.ts'
import type { CatalogSet } from './last-good.ts'
import { NamedSources, type Inlined } from './named-sources.ts'
import { fetchPlugins, layOutPlugins, SyncedEnvironment, type Plugin } from './plugins.ts'
import type { Servers } from './servers.ts'

export class CompileFailed extends Problem {}

/** A set with its own Ruby, ready to be validated. */
export interface Loaded {
  readonly set: CatalogSet
  readonly apply: Apply
  readonly catalog: Catalog
  readonly files: FileServer | undefined
}

export interface Fetching extends Context {
  readonly servers: Servers
  readonly cache: ContentCache
  readonly transaction: string
  readonly previous: CatalogSet | undefined
  /** Seconds by phase, which this adds to. */
  readonly phases: Record<string, number>
}

/** How often the environment or the release may change under one run. */
const mostRounds = 5

export async function siteOf(
  name: string,
  plugins: readonly Plugin[],
  { settings, log, certname, cache }: Fetching,
): Promise<Site> {
  const synced = new SyncedEnvironment(name, await layOutPlugins(plugins, cache))
  return new Site({ settings, log, node: certname, synced })
}

export const catalogSource = (text: string): Source => new Source('the catalog', text)

/** The fields that are needed before the catalog is read as one. */
function headOf({ text }: Reply): Inlined & { readonly environment?: unknown; readonly code_id?: unknown } {
  try {
    return Object(JSON.parse(text))
  } catch {
    return {}
  }
}

function compileFaults(reply: Reply): Diagnostic[] {
  const { errors } = headOf(reply) as { errors?: unknown }
  const listed = (Array.isArray(errors) ? errors : []).map((one) => {
    const { message, file, line } = Object(one)
    const at = typeof file === 'string' ? { file, line: typeof line === 'number' ? line : undefined } : undefined
    return { said: complaintOf({ ...reply, text: String(message) }), at }
  })
  return (listed.length > 0 ? listed : [{ said: complaintOf(reply), at: undefined }]).map(({ said, at }) =>
    error('compile-failed', `The server could not compile the catalog: ${said}`, at),
  )
}

export class Fetch {
  private readonly name: string
  private readonly configured: string
  /** The site of the round in progress, whose Ruby must not outlive it. */
  private site: Site | undefined

  constructor(
    private readonly connection: Connection,
    private readonly run: Fetching,
  ) {
    this.name = run.settings.get('node_name_value') || run.certname
    this.configured = run.settings.get('environment')
  }

  async fresh(): Promise<Loaded> {
    const { settings, previous } = this.run
    // Where the last run was sent elsewhere, asking first spares a compile with the wrong plugins.
    const isSure = settings.isOnCommandLine('environment') || previous?.environment === this.configured
    let environment = isSure ? this.configured : await this.assignedEnvironment()
    for (let round = 1; ; round++) {
      try {
        const outcome = await this.round(environment)
        if (typeof outcome !== 'string') return outcome
        if (round === mostRounds)
          throw problem(
            'unsettled',
            `The server changed the node's environment or release ${mostRounds} times in one run`,
          )
        environment = outcome
      } catch (thrown) {
        if (!(thrown instanceof Changed) || round === mostRounds) {
          this.site?.close()
          throw thrown instanceof Changed ? new Unreachable(thrown.message) : thrown
        }
        this.run.log.say('info', `${thrown.message}; starting again`)
      }
      this.site?.close()
    }
  }

  /** Gives the environment to try next, where the plugins turn out not to be those of the catalog. */
  private async round(environment: string): Promise<Loaded | string> {
    const { servers, cache, certname, previous } = this.run
    const files = new FileServer(servers, this.connection, environment)
    const found = await this.timed('plugin_sync', () => fetchPlugins(files, cache))
    if (!found) {
      const assigned = await this.assignedEnvironment()
      if (assigned !== environment) return assigned
      // Puppet's server would compile its default environment, for facts gathered without that one's plugins.
      if (environment !== defaultEnvironment && !this.connection.isBunraku) return this.moveTo(defaultEnvironment)
    }
    const plugins = found ?? []
    const site = (this.site = await siteOf(environment, plugins, this.run))
    const facts = await this.timed('fact_generation', () => this.factsOf(site))
    const reply = await this.timed('config_retrieval', () => this.askForCatalog(files, facts))

    const head = headOf(reply)
    if (typeof head.environment === 'string' && head.environment !== environment) return this.moveTo(head.environment)
    const codeId = typeof head.code_id === 'string' ? head.code_id : null
    if (codeId !== null && codeId !== (files.codeId ??= codeId)) return environment
    const apply = new Apply(site)
    const catalog = apply.catalog(catalogSource(reply.text))
    const named = new NamedSources(files, cache, this.run, previous)
    const sources = await this.timed('file_sync', () => named.fetch(catalog, head))
    const set = {
      certname,
      environment,
      codeId: files.codeId,
      fetched: Date.now(),
      catalog: reply.text,
      plugins,
      ...sources,
    }
    return { set, apply, catalog, files }
  }

  private async assignedEnvironment(): Promise<string> {
    const { configured } = this
    const query = {
      environment: configured,
      configured_environment: configured,
      transaction_uuid: this.run.transaction,
    }
    const reply = await this.connection.ask({ path: `${route}/node/${this.name}`, query })
    // Whatever is wrong here is said again, and better, in answer to the request for the catalog.
    const { environment } = reply.status === 200 ? headOf(reply) : {}
    return typeof environment === 'string' && environment !== configured ? this.moveTo(environment) : configured
  }

  private moveTo(environment: string): string {
    const { settings, log } = this.run
    if (!/^\w+$/.test(environment))
      throw problem('bad-environment', `The server names the environment ${JSON.stringify(environment)}`)
    const moved = `The server puts this node in the environment '${environment}', not '${this.configured}'`
    if (settings.get('strict_environment_mode'))
      throw problem('wrong-environment', `${moved}, and strict_environment_mode is set`)
    if (environment !== this.configured) log.say(settings.isGiven('environment') ? 'notice' : 'info', moved)
    return environment
  }

  private factsOf({ node }: Site): string {
    const values = new Hash(node.facts)
    if (this.run.settings.isGiven('environment')) values.set('agent_specified_environment', this.configured)
    return toJson(Hash.of({ name: this.name, values, timestamp: new Date().toISOString() }))
  }

  private async askForCatalog({ environment, codeId }: FileServer, facts: string): Promise<Reply> {
    const form = new URLSearchParams({
      environment,
      configured_environment: this.configured,
      check_environment: 'true',
      facts_format: 'application/json',
      // The protocol escapes the facts twice.
      facts: encodeURIComponent(facts),
      transaction_uuid: this.run.transaction,
      static_catalog: 'true',
      checksum_type: 'sha256',
      ...(codeId !== null && { code_id: codeId }),
    })
    const reply = await this.connection.ask({
      method: 'POST',
      path: `${route}/catalog/${this.name}`,
      query: { environment },
      accept: 'application/vnd.puppet.rich+json, application/json',
      headers: { 'content-type': 'application/x-www-form-urlencoded' },
      body: form.toString(),
    })
    if (reply.status === 200) return reply
    if (reply.status === 401 || reply.status === 403) throw this.connection.refusal('the catalog', reply)
    throw new CompileFailed(compileFaults(reply))
  }

  private async timed<T>(phase: string, work: () => Promise<T> | T): Promise<T> {
    const began = performance.now()
    try {
      return await work()
    } finally {
      this.run.phases[phase] = (this.run.phases[phase] ?? 0) + secondsSince(began)
    }
  }
}
