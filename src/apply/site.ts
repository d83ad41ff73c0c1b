// A site and a node, put together from the settings: what `apply`, `compile` and `lookup` all start from.
import * as path from 'node:path'
import type { Catalog } from '../catalog/catalog.ts'
import { puppetVersion } from '../catalog/report-shapes.ts'
import { Environment } from '../code/environment.ts'
import { diskFiles } from '../code/files.ts'
import { readLayout, type Layout } from '../code/layout.ts'
import { puppetValues } from '../code/settings/puppet-values.ts'
import { isSettingName, settingNames, type Settings } from '../code/settings/settings.ts'
import { compileCatalog, startCompile } from '../compiler/compile.ts'
import type { Compiler, CompileSettings, NodeData } from '../compiler/compiler.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import type { Log } from '../diagnostics/log.ts'
import type { Source } from '../diagnostics/source.ts'
import { machineFacts, machineName } from '../facts/index.ts'
import { HieraCache } from '../hiera/cache.ts'
import { queryOrFail, shell } from '../host/process.ts'
import { RubyBridge } from '../ruby/bridge.ts'
import { Hash } from '../values/hash.ts'
import type { Value } from '../values/value.ts'
import { classify, unclassified } from './classifier.ts'
import { givenFacts, trustedData } from './node-data.ts'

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
}

function isControlRepo(folder: string): boolean {
  const has = (name: string): boolean => diskFiles.kind(path.join(folder, name)) !== undefined
  return has('environment.conf') || has('Puppetfile') || (has('manifests') && has('hiera.yaml'))
}

function layOut({ settings, log, path: given }: SiteOptions, name: string): Layout {
  const target = given === undefined ? undefined : path.resolve(given)
  if (target && !diskFiles.kind(target)) throw problem('missing-manifest', `There is no file or folder ${given}`)
  const root = target && isControlRepo(target) ? target : undefined
  const layout = readLayout(
    diskFiles,
    {
      name,
      root,
      environmentPath: settings.get('environmentpath'),
      baseModulePath: settings.get('basemodulepath'),
      vendorModulePath: settings.get('vendormoduledir'),
      defaultManifest: settings.get('default_manifest'),
      modulePath: settings.isGiven('modulepath') ? settings.get('modulepath') : undefined,
      setting: (used) => (isSettingName(used) ? settings.text(used) : undefined),
    },
    log,
  )
  return target && !root ? { ...layout, manifest: target } : layout
}

function settingsForCode(
  settings: Settings,
  { name, modulePath, manifest }: Layout,
  certname: string,
): Record<string, Value> {
  const all: Record<string, Value> = {}
  for (const each of settingNames) {
    const value = settings.get(each)
    all[each] = typeof value === 'boolean' ? value : settings.text(each)
  }
  Object.assign(all, { environment: name, certname, modulepath: modulePath.join(':'), manifest: manifest ?? '' })
  return { ...puppetValues(settings.others, all), storeconfigs: false, tasks: false, ...all }
}

function knockoutReach(settings: Settings, layout: Layout): CompileSettings['knockoutReach'] {
  const written = layout.overrides.get('knockout_reach')
  if (!written) return settings.get('knockout_reach')
  if (written.value === 'all' || written.value === 'adjacent') return written.value
  throw problem('bad-setting', `knockout_reach must be one of all, adjacent, not '${written.value}'`, written.at)
}

export class Site {
  readonly settings: Settings
  readonly log: Log
  readonly environment: Environment
  readonly bridge: RubyBridge
  readonly node: NodeData
  private readonly compileSettings: CompileSettings
  private readonly hieraCache = new HieraCache()

  constructor(options: SiteOptions) {
    const { settings, log } = options
    this.settings = settings
    this.log = log
    const given = options.facts === undefined ? undefined : givenFacts(options.facts)
    const certname = options.node ?? (settings.get('certname') || given?.name || machineName())
    const name = options.node ?? (settings.get('node_name_value') || certname)
    const classification =
      settings.get('node_terminus') === 'exec' ? classify(settings.get('external_nodes'), name) : unclassified

    const layout = layOut(options, classification.environment ?? settings.get('environment'))
    const environment = new Environment(diskFiles, layout, options.code?.text ? options.code : undefined)
    const forCode = settingsForCode(settings, layout, certname)
    const ruby = settings.get('ruby') || undefined
    this.environment = environment
    this.bridge = new RubyBridge({ ruby, log, settings: forCode, libDirs: () => environment.moduleFolders('lib') })
    this.compileSettings = {
      strict: settings.get('strict'),
      strictVariables: settings.get('strict_variables'),
      hieraConfig:
        settings.get('data_binding_terminus') === 'none' ? undefined : settings.get('hiera_config') || undefined,
      codeDir: settings.get('codedir'),
      knockoutReach: knockoutReach(settings, layout),
      all: Hash.of(forCode),
    }

    const facts = given?.facts ?? this.gatherFacts(certname)
    if (given) {
      this.bridge.serve('facts.value', (fact: string) => facts.get(fact))
      this.bridge.serve('facts.names', () => [...facts.keys()])
    }
    // No server takes part. Unless puppet.conf names one, code sees a name that is reserved for examples.
    const server = given
      ? { serverversion: puppetVersion, servername: settings.others.get('server') ?? 'puppet.example.com' }
      : {}
    this.node = {
      name,
      facts,
      trusted: trustedData(certname, given ? 'remote' : 'local'),
      serverFacts: Hash.of({ ...server, environment: layout.name }),
      parameters: classification.parameters,
      classes: new Map([...classification.classes, ...(options.classes ?? [])]),
    }
  }

  /** A compile in which no manifest has run yet. */
  startCompile(): Compiler {
    const { environment, node, bridge, hieraCache } = this
    const log: Log = {
      say: (level, message, source) => this.log.say(level, message, source),
      report: (diagnostic) => this.log.report(compiler.hiera.session.secrets.maskDiagnostic(diagnostic)),
    }
    const runProgram = (command: string, args: readonly string[]): string =>
      queryOrFail([...shell('exec "$0" "$@" 2>&1'), command, ...args], { cwd: path.dirname(command) })
    const compiler = startCompile({
      environment,
      node,
      log,
      bridge,
      hieraCache,
      runProgram,
      settings: this.compileSettings,
    })
    return compiler
  }

  compile(compiler = this.startCompile()): Catalog {
    // Ruby boots on another core while the first manifests are read.
    if (this.environment.moduleFolders('lib').length > 0) this.bridge.start()
    try {
      return compileCatalog(compiler, { version: this.version(), codeId: null, uuid: crypto.randomUUID() })
    } catch (thrown) {
      throw compiler.hiera.session.secrets.maskThrown(thrown)
    }
  }

  close(): void {
    this.bridge.close()
  }

  private version(): string | number {
    const { configVersion } = this.environment.layout
    return configVersion === undefined ? Math.floor(Date.now() / 1000) : queryOrFail(shell(configVersion)).trim()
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
