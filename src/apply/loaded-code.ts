// An environment made ready to compile any number of nodes: its parsed files, its Hiera data and its Ruby.
import * as path from 'node:path'
import type { Catalog } from '../catalog/catalog.ts'
import type { Environment } from '../code/environment.ts'
import type { Layout } from '../code/layout.ts'
import { puppetValues } from '../code/settings/puppet-values.ts'
import { settingDefinitions, settingNames, type Settings } from '../code/settings/settings.ts'
import { ownKnockoutReach } from '../code/site-layout.ts'
import { compileCatalog, startCompile } from '../compiler/compile.ts'
import type { CompileInputs, Compiler, CompileSettings, NodeData } from '../compiler/compiler.ts'
import type { Log } from '../diagnostics/log.ts'
import { HieraCache } from '../hiera/cache.ts'
import { currentDeadline } from '../host/deadline.ts'
import { shell } from '../host/process.ts'
import { queryOrFail } from '../host/tools.ts'
import { RubyBridge } from '../ruby/bridge.ts'
import { NamedHash } from '../ruby/ruby-values.ts'
import { Hash } from '../values/hash.ts'
import type { Value } from '../values/value.ts'
import { newUuid } from './uuid.ts'

export interface CodeOptions {
  readonly settings: Settings
  readonly log: Log
  /** The name of the machine that compiles. */
  readonly certname: string
  /** The global layer's hiera.yaml. */
  readonly hieraConfig: string | undefined
  /** It will compile many nodes, from files that do not change meanwhile. */
  readonly servesMany?: boolean | undefined
}

export interface CatalogOrigin {
  /** What `config_version` said. Without it, a catalog's version is the time. */
  readonly version: string | undefined
  readonly codeId: string | null
}

/** What only some compiles are given. */
export type CompileExtras = Pick<CompileInputs, 'askFleet' | 'inventory' | 'isInventoryIndexed'>

function settingsForCode(
  settings: Settings,
  { name, modulePath, manifest }: Layout,
  certname: string,
): Record<string, Value> {
  const all: Record<string, Value> = {}
  for (const each of settingNames) {
    if (settingDefinitions[each].isSecret) continue
    const value = settings.get(each)
    all[each] = typeof value === 'boolean' || Number.isSafeInteger(value) ? (value as Value) : settings.text(each)
  }
  Object.assign(all, { environment: name, certname, modulepath: modulePath.join(':'), manifest: manifest ?? '' })
  return { ...puppetValues(settings.others, all), storeconfigs: false, tasks: false, ...all }
}

function runProgram(command: string, args: readonly string[]): string {
  return queryOrFail([...shell('exec "$0" "$@" 2>&1'), command, ...args], { cwd: path.dirname(command) })
}

const readByKey = (facts: Hash): Hash => new NamedHash('facts', { get: (name) => facts.get(name), all: () => facts })

export class LoadedCode {
  readonly bridge: RubyBridge
  private readonly settings: CompileSettings
  private readonly hieraCache = new HieraCache()
  private libDirs: readonly string[] | undefined

  constructor(
    readonly environment: Environment,
    { settings, log, certname, hieraConfig, servesMany }: CodeOptions,
  ) {
    // Most lookups never read them.
    let values: Record<string, Value> | undefined
    let all: Hash | undefined
    const forCode = (): Record<string, Value> => (values ??= settingsForCode(settings, environment.layout, certname))
    const ruby = settings.get('ruby') || undefined
    this.bridge = new RubyBridge({
      ruby,
      log,
      remembers: servesMany === true && settings.get('compile_remembers'),
      get settings() {
        return forCode()
      },
      timeout: settings.get('ruby_timeout'),
      deadline: currentDeadline,
      libDirs: () => this.rubyFolders(),
    })
    this.settings = {
      strict: settings.get('strict'),
      strictVariables: settings.get('strict_variables'),
      hieraConfig: (settings.get('data_binding_terminus') !== 'none' && hieraConfig) || undefined,
      codeDir: settings.get('codedir'),
      knockoutReach: ownKnockoutReach(environment.layout) ?? settings.get('knockout_reach'),
      get all() {
        return (all ??= Hash.of(forCode()))
      },
    }
  }

  /** Has Ruby's `Facter` answer with another node's facts. */
  serveFacts(facts: Hash): void {
    this.bridge.serve('facts.value', (name: string) => facts.get(name))
    this.bridge.serve('facts.names', () => [...facts.keys()])
  }

  /** Where modules have any Ruby, lets it boot on another core while the first manifests are read. */
  startRuby(): void {
    if (this.rubyFolders().length > 0) this.bridge.start()
  }

  /** A compile in which no manifest has run yet. */
  startCompile(given: NodeData, into: Log, extras: CompileExtras = {}): Compiler {
    const { environment, bridge, hieraCache } = this
    // Modules test it before they export or collect.
    const settings = extras.askFleet
      ? { ...this.settings, all: new Hash(this.settings.all).set('storeconfigs', true) }
      : this.settings
    // A call that is sent all of a node's facts is like no other, but one that reads a few of them often is.
    const node = bridge.remembers ? { ...given, facts: readByKey(given.facts) } : given
    const log: Log = {
      say: (level, message, source) => into.say(level, message, source),
      report: (diagnostic) => into.report(compiler.hiera.session.secrets.maskDiagnostic(diagnostic)),
    }
    const compiler = startCompile({ environment, node, log, bridge, hieraCache, runProgram, settings, ...extras })
    return compiler
  }

  compile(compiler: Compiler, { version, codeId }: CatalogOrigin): Catalog {
    try {
      return compileCatalog(compiler, {
        version: version ?? Math.floor(Date.now() / 1000),
        codeId,
        uuid: newUuid(),
      })
    } catch (thrown) {
      throw compiler.hiera.session.secrets.maskThrown(thrown)
    }
  }

  /** Once nothing more will be asked of the last compile, so that its memory can be freed before the next begins. */
  endCompile(): void {
    this.bridge.detach()
    this.serveFacts(new Hash())
  }

  private rubyFolders(): readonly string[] {
    return (this.libDirs ??= this.environment.moduleFolders('lib'))
  }
}
