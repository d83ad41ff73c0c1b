// A site and a node, put together from the settings: what `apply`, `compile` and `lookup` all start from.
import type { Catalog } from '../catalog/catalog.ts'
import { puppetVersion } from '../catalog/report-shapes.ts'
import { Environment } from '../code/environment.ts'
import { diskFiles } from '../code/files.ts'
import type { Settings } from '../code/settings/settings.ts'
import { layOut } from '../code/site-layout.ts'
import type { Compiler, NodeData } from '../compiler/compiler.ts'
import type { AskFleet } from '../compiler/fleet.ts'
import type { Log } from '../diagnostics/log.ts'
import type { Source } from '../diagnostics/source.ts'
import { machineFacts, machineName } from '../facts/index.ts'
import { shell } from '../host/process.ts'
import { queryOrFail } from '../host/tools.ts'
import type { Inventory } from '../inventory/inventory.ts'
import type { RubyBridge } from '../ruby/bridge.ts'
import { Hash } from '../values/hash.ts'
import { classify, unclassified, type Classification } from './classifier.ts'
import { fleetLink } from './fleet-link.ts'
import { codeEnvironment, siteInventory } from './intent.ts'
import { LoadedCode } from './loaded-code.ts'
import { assumedServerName, givenFacts, trustedData } from './node-data.ts'

export interface SiteOptions {
  readonly settings: Settings
  readonly log: Log
  /** The certname, in place of the setting. */
  readonly node?: string | undefined
  /** Facts to use in place of this machine's: a file, or the facts themselves. */
  readonly facts?: string | Hash | undefined
  /** Classes to declare, with their parameters, as a classifier would. */
  readonly classes?: ReadonlyMap<string, Hash> | undefined
  /** In place of the site manifest: a file or folder of manifests. Or the folder of a whole control repo. */
  readonly path?: string | undefined
  /** Code in place of the site manifest. As in Puppet, empty code replaces nothing. */
  readonly code?: Source | undefined
  /** On an agent: the plugins from its server, in place of all code on this machine and of a classifier. */
  readonly synced?: Environment | undefined
  /** How much of a say the classifier has. A lookup gives it less than a run does, as in Puppet. */
  readonly classifierDecides?: 'all' | 'all-but-environment' | 'nothing' | undefined
}

function classificationOf(name: string, { settings, synced, classifierDecides }: SiteOptions): Classification {
  if (settings.get('node_terminus') !== 'exec' || synced || classifierDecides === 'nothing') return unclassified
  const answer = classify(settings.get('external_nodes'), name)
  return classifierDecides === 'all-but-environment' ? { ...answer, environment: undefined } : answer
}

export class Site {
  readonly settings: Settings
  readonly log: Log
  readonly environment: Environment
  readonly bridge: RubyBridge
  readonly node: NodeData
  readonly inventory: Inventory | undefined
  private readonly askFleet: AskFleet | undefined
  private readonly code: LoadedCode

  constructor(options: SiteOptions) {
    const { settings, log } = options
    this.settings = settings
    this.log = log
    const given = options.facts === undefined ? undefined : givenFacts(options.facts)
    const certname = options.node ?? (settings.get('certname') || given?.name || machineName())
    const name = options.node ?? (settings.get('node_name_value') || certname)
    const classification = classificationOf(name, options)

    this.askFleet = options.synced ? undefined : fleetLink(settings)
    this.inventory = options.synced ? undefined : siteInventory(settings, options.path)
    const chosen = classification.environment ?? codeEnvironment(settings, this.inventory, name, options.path, log)
    const layout = options.synced?.layout ?? layOut(settings, chosen, options.path, log)
    this.environment =
      options.synced ?? new Environment(diskFiles, layout, options.code?.text ? options.code : undefined)
    this.code = new LoadedCode(this.environment, { settings, log, certname, hieraConfig: settings.get('hiera_config') })
    this.bridge = this.code.bridge
    if (given) this.code.serveFacts(given.facts)
    // No server takes part. Unless puppet.conf names one, code sees a name that is reserved for examples.
    const server = given
      ? {
          serverversion: puppetVersion,
          servername: assumedServerName(settings),
        }
      : {}
    this.node = {
      name,
      facts: given?.facts ?? this.gatherFacts(certname),
      trusted: trustedData(certname, given ? 'remote' : 'local'),
      serverFacts: Hash.of({ ...server, environment: layout.name }),
      parameters: classification.parameters,
      classes: new Map([...classification.classes, ...(options.classes ?? [])]),
    }
  }

  /** A compile in which no manifest has run yet. */
  startCompile(): Compiler {
    return this.code.startCompile(this.node, this.log, { inventory: this.inventory, askFleet: this.askFleet })
  }

  /** Given a `version`, it does not run `config_version`. */
  compile(compiler = this.startCompile(), version?: string): Catalog {
    this.code.startRuby()
    return this.code.compile(compiler, { version: version ?? this.version(), codeId: null })
  }

  close(): void {
    this.bridge.close()
  }

  private version(): string | undefined {
    const { configVersion } = this.environment.layout
    return configVersion && queryOrFail(shell(configVersion)).trim()
  }

  private gatherFacts(certname: string): Hash {
    const { environment, bridge, log, settings } = this
    return machineFacts({
      bridge,
      log,
      customDirs: environment.moduleFolders('lib/facter'),
      externalDirs: environment.moduleFolders('facts.d'),
      includeLegacy: settings.get('include_legacy_facts'),
      fixed: {
        clientcert: certname,
        clientversion: puppetVersion,
        clientnoop: settings.get('noop'),
      },
    })
  }
}
