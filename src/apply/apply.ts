// `apply`: a site's catalog, or a saved one, run on this machine as the settings say.
import type { Catalog } from '../catalog/catalog.ts'
import { catalogFromJson } from '../catalog/json-reader.ts'
import type { Report } from '../catalog/report.ts'
import { outsideCaller } from '../compiler/compile.ts'
import type { Compiler } from '../compiler/compiler.ts'
import type { Call } from '../compiler/functions/function.ts'
import type { RunLog } from '../converge/recorder.ts'
import { Problem, warning } from '../diagnostics/diagnostic.ts'
import type { Mask } from '../diagnostics/mask.ts'
import type { Source } from '../diagnostics/source.ts'
import { Secrets } from '../hiera/secrets.ts'
import { secondsSince } from '../host/pause.ts'
import type { ServedFiles } from '../resources/file/served.ts'
import { siteDrivers } from './drivers.ts'
import loadParts from './parts.cts'
import { runCatalog, type RunCatalogOptions } from './run-catalog.ts'
import type { Site } from './site.ts'
import { saveState } from './state-file.ts'

export class Apply {
  /** Hides what eyaml has decrypted, for the catalog or for a deferred lookup. */
  private readonly mask: Mask = (text) => this.secrets.reduce((rest, secrets) => secrets.mask(rest), text)
  private readonly secrets: Secrets[] = []
  private caller: Call | undefined
  private retrieval = 0

  constructor(private readonly site: Site) {}

  /** Compiles, unless a saved catalog is given. */
  catalog(saved?: Source): Catalog {
    const began = performance.now()
    const catalog = saved ? this.read(saved) : this.compile()
    this.retrieval = secondsSince(began)
    const log: RunLog = this.site.log
    log.hide?.(this.mask)
    if (!saved) {
      const { name, environment } = catalog
      const took = this.retrieval.toFixed(2)
      log.say('notice', `Compiled catalog for ${name} in environment ${environment} in ${took} seconds`)
    }
    return catalog
  }

  run(catalog: Catalog, options: Partial<RunCatalogOptions> = {}): Promise<Report> {
    return runCatalog(catalog, { ...this.options(), ...options })
  }

  /** How the settings say that a catalog is run. `served` are an agent's files. */
  options(served?: ServedFiles): RunCatalogOptions {
    const { settings, log } = this.site
    return {
      log,
      mask: this.mask,
      drivers: siteDrivers(this.site, served),
      callFunction: (name, args) => this.outside().callFunction(name, args),
      beforeFirstProgram: () => this.holdOwnCode(),
      preprocessDeferred: settings.get('preprocess_deferred'),
      noop: settings.get('noop'),
      showDiff: settings.get('show_diff'),
      tags: settings.get('tags'),
      skipTags: settings.get('skip_tags'),
      ignoreSchedules: settings.get('ignoreschedules'),
      prerunCommand: settings.get('prerun_command'),
      postrunCommand: settings.get('postrun_command'),
      statedir: settings.get('statedir'),
      graphdir: settings.get('graph') ? settings.get('graphdir') : undefined,
      lastRunFile: settings.get('lastrunfile'),
      lastRunReport: settings.get('lastrunreport'),
      waitForLock: settings.get('waitforlock'),
      maxWaitForLock: settings.get('maxwaitforlock'),
      phases: { config_retrieval: this.retrieval },
    }
  }

  close(): void {
    this.site.close()
  }

  writeSummary({ classes, resources }: Catalog): void {
    const { settings, log } = this.site
    const managed = resources.filter(({ kind, type }) => kind === 'compilable_type' && type !== 'Stage')
    const lists = { classes, resources: managed.map(({ type, title }) => `${type.toLowerCase()}[${title}]`) }
    for (const [name, lines] of Object.entries(lists)) {
      saveState(log, `${settings.get('statedir')}/${name}.txt`, this.mask(`${lines.join('\n')}\n`))
    }
  }

  /** A run may upgrade bunraku itself. What it has yet to load must still be of the release that began it. */
  private holdOwnCode(): void {
    const { bridge, environment } = this.site
    loadParts(import.meta.dirname)
    try {
      if (environment.moduleFolders('lib').length > 0 && bridge.available()) bridge.call('shim.hold', [])
    } catch (thrown) {
      // A Ruby that has died is the fault of the resources that need it, and not of this one.
      if (!(thrown instanceof Problem)) throw thrown
    }
  }

  private read(saved: Source): Catalog {
    const catalog = catalogFromJson(saved, (text) => this.outside().parseType(text))
    const secrets = new Secrets()
    for (const text of catalog.decrypted ?? []) secrets.add(text)
    this.secrets.push(secrets)
    return catalog
  }

  private compile(): Catalog {
    const compiler = this.startCompile()
    const catalog = this.site.compile(compiler)
    // With no store to ask, the compiler has said so itself.
    const exported = compiler.inputs.askFleet && compiler.draft.resources.find((resource) => resource.exported)
    if (exported)
      compiler.warn(warning('not-stored', 'Exported resources go nowhere, as only a server stores them', exported.at))
    return catalog
  }

  private startCompile(): Compiler {
    const compiler = this.site.startCompile()
    this.secrets.push(compiler.hiera.session.secrets)
    return compiler
  }

  /** Deferred calls see the facts and the modules, but no variable of a manifest, as on an agent. */
  private outside(): Call {
    return (this.caller ??= outsideCaller(this.startCompile(), 'a deferred call'))
  }
}
