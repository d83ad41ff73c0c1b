import type { Unresolved } from '../catalog/catalog.ts'
import type { Environment } from '../code/environment.ts'
import { problem, Problem, type Diagnostic } from '../diagnostics/diagnostic.ts'
import type { Log } from '../diagnostics/log.ts'
import { formatPlace, type Place } from '../diagnostics/source.ts'
import type { HieraCache } from '../hiera/cache.ts'
import { Hiera } from '../hiera/hiera.ts'
import type { Inventory } from '../inventory/inventory.ts'
import type { IntendedNode } from '../inventory/node.ts'
import type { RubyBridge } from '../ruby/bridge.ts'
import type { Hash } from '../values/hash.ts'
import type { Value } from '../values/value.ts'
import type { Collector } from './collectors.ts'
import { Definitions } from './definitions.ts'
import { Draft } from './draft.ts'
import type { AskFleet } from './fleet.ts'
import type { CompilerFunction } from './functions/compiler-function.ts'
import type { Override } from './overrides.ts'
import type { PendingRelationship } from './relationships.ts'
import { DraftResource, mainTitle } from './resource.ts'
import { RubyCode } from './ruby/index.ts'
import { Scope } from './scope.ts'
import type { Tracer } from './trace/tracer.ts'
import { TypeNames } from './type-names.ts'

/** What is known of a node before any of its code runs. */
export interface NodeData {
  /** Its certname. */
  readonly name: string
  /** May be lazy: ask it for single keys. */
  readonly facts: Hash
  readonly trusted: Hash
  readonly serverFacts: Hash
  /** Top-scope variables from a classifier. They hide facts of the same names. */
  readonly parameters: Hash
  /** Classes from a classifier, each with its parameters. */
  readonly classes: ReadonlyMap<string, Hash>
}

export interface CompileSettings {
  readonly strict: 'off' | 'warning' | 'error'
  readonly strictVariables: boolean
  readonly hieraConfig: string | undefined
  readonly codeDir: string
  readonly knockoutReach: 'all' | 'adjacent'
  /** What code sees as `$settings::NAME`. */
  readonly all: Hash
}

/** Everything that a compile may use. It reaches nothing else. */
export interface CompileInputs {
  readonly environment: Environment
  readonly node: NodeData
  readonly settings: CompileSettings
  readonly log: Log
  readonly bridge: RubyBridge
  /** Belongs to the environment, and may serve many compiles. */
  readonly hieraCache: HieraCache
  /** Undefined where there is no store to ask. */
  readonly askFleet?: AskFleet | undefined
  /** Gives the node its run list and attributes. It may serve many compiles. */
  readonly inventory?: Inventory | undefined
  /** Whether the store has this inventory's nodes, so that a search need not read all of their files. */
  readonly isInventoryIndexed?: boolean | undefined
  /** Runs a program for `generate()`, and gives what it printed. */
  runProgram(command: string, args: readonly string[]): string
}

const maxCallDepth = 400

/** The state of one compile. */
export class Compiler {
  readonly environment: Environment
  readonly node: NodeData
  readonly settings: CompileSettings
  readonly log: Log
  readonly bridge: RubyBridge
  /** Undefined where the inventory lacks the node. */
  readonly intended: IntendedNode | undefined
  readonly hiera: Hiera
  readonly ruby: RubyCode
  readonly definitions: Definitions = new Definitions(this)
  readonly types: TypeNames = new TypeNames(this)
  readonly functions = new Map<string, CompilerFunction>()
  readonly draft = new Draft()
  readonly top: Scope
  /** The scope of each class whose body has started, by canonical name. */
  readonly classScopes = new Map<string, Scope>()

  /** Classes and defined resources whose bodies have yet to run. */
  unevaluated: DraftResource[] = []
  readonly collectors: Collector[] = []
  /** Overrides of resources that were not declared yet. */
  readonly overrides: Override[] = []
  readonly relationships: PendingRelationship[] = []
  /** For each defined resource, the stretch of the draft's resources that was added while its body ran. */
  readonly bodies = new Map<DraftResource, readonly [from: number, to: number]>()

  /** While an attribute or an assignment is evaluated: where the unresolved values that it reads are gathered. */
  unresolved: Unresolved[] | undefined
  /** Some body has set `on_unresolved`, or `probed()` has been called. Until then nothing is looked for. */
  watchesUnresolved = false
  watchesProbed = false
  /** This compile only finds out what marked containers would declare, so it evaluates them. See hypothetical.ts. */
  isTrial = false

  /** The catalog's version. A compile that only looks things up has none. */
  version: string | number | undefined

  /** Set by `startTrace`. */
  tracer: Tracer | undefined

  /** Each is warned of once. */
  readonly unknownVariables = new Set<string>()

  private depth = 0
  private readonly warned = new Set<string>()
  private readonly givenVariables: ReadonlyMap<string, Value>

  constructor(readonly inputs: CompileInputs) {
    const { environment, node, settings, log } = inputs
    this.environment = environment
    this.node = node
    this.settings = settings
    this.log = log
    this.bridge = inputs.bridge
    this.givenVariables = new Map<string, Value>([
      ['facts', node.facts],
      ['trusted', node.trusted],
      ['server_facts', node.serverFacts],
      ['environment', environment.name],
    ])
    const resource = new DraftResource({ type: 'Class', kind: 'unknown' }, mainTitle, undefined, undefined)
    const body = { resource, author: undefined, parent: undefined, moduleName: '', defaults: undefined }
    this.top = new Scope(this, body, undefined, 'top')
    this.intended = inputs.inventory?.node(node.name)
    this.hiera = new Hiera({
      intended: this.intended,
      files: environment.files,
      log,
      globalConfig: settings.hieraConfig,
      environmentName: environment.name,
      environmentRoot: environment.root,
      moduleRoot: (name) => environment.modules.get(name)?.root,
      knockoutReach: settings.knockoutReach,
      strict: settings.strict,
      codeDir: settings.codeDir,
      cache: inputs.hieraCache,
    })
    this.ruby = new RubyCode(this)
  }

  /** A top-scope variable that no manifest set. */
  nodeVariable(name: string): Value | undefined {
    const { parameters, serverFacts, facts } = this.node
    const given = this.givenVariables.get(name) ?? serverFacts.get(name) ?? parameters.get(name)
    return given === undefined ? facts.get(name) : given
  }

  /** Warns once for each message and place, however often the code there runs. */
  warn(diagnostic: Diagnostic): void {
    const key = `${diagnostic.message} ${diagnostic.at && formatPlace(diagnostic.at)}`
    if (this.warned.has(key)) return
    this.warned.add(key)
    this.log.report(diagnostic)
  }

  /** For what the setting `strict` governs: silence, a warning or an error. */
  frown(diagnostic: Diagnostic): void {
    if (this.settings.strict === 'error') throw new Problem([{ ...diagnostic, severity: 'error' }])
    if (this.settings.strict === 'warning') this.warn(diagnostic)
  }

  /** Runs a function's, template's or class's code one level deeper. */
  deeper<T>(at: Place | undefined, run: () => T): T {
    if (this.depth >= maxCallDepth) {
      const help = 'Look for a recursion that never ends.'
      throw problem('too-deep', `Calls are nested more than ${maxCallDepth} deep`, at, { help })
    }
    this.depth++
    try {
      return run()
    } finally {
      this.depth--
    }
  }
}
