// An environment in a worker, which compiles each node as a server would.
import { siteDrivers } from '../../apply/drivers.ts'
import { LoadedCode, type CompileExtras } from '../../apply/loaded-code.ts'
import { assumedServerName, trustedData } from '../../apply/node-data.ts'
import type { Catalog } from '../../catalog/catalog.ts'
import { coreTypeNaming } from '../../catalog/types/index.ts'
import { puppetVersion } from '../../catalog/report-shapes.ts'
import type { Environment } from '../../code/environment.ts'
import type { Compiler, NodeData } from '../../compiler/compiler.ts'
import { MemoryLog, type Log } from '../../diagnostics/log.ts'
import { machineName } from '../../facts/index.ts'
import type { DriverLookup } from '../../resources/contract.ts'
import { Hash } from '../../values/hash.ts'
import type { JobContext } from './jobs.ts'
import type { NodeInput } from './nodes.ts'

/** What core types generate, as `tidy` does, follows from this machine and says nothing of the node. */
export function offline(drivers: DriverLookup): DriverLookup {
  return (type) => {
    const driver = drivers(type)
    if (!driver || !coreTypeNaming(type)) return driver
    return {
      naming: driver.naming,
      prepare: (...given) =>
        driver.prepare(...given).map((managed) => managed && Object.assign(managed, { generate: undefined })),
    }
  }
}

export class ReviewedCode {
  readonly code: LoadedCode

  /** `hieraConfig` is the global layer's hiera.yaml. */
  constructor(
    readonly environment: Environment,
    private readonly context: JobContext,
    hieraConfig: string | undefined = context.settings.get('hiera_config'),
  ) {
    const { settings } = context
    const certname = settings.get('certname') || machineName()
    this.code = new LoadedCode(environment, { settings, log: new MemoryLog(), certname, hieraConfig, servesMany: true })
    this.code.startRuby()
  }

  nodeData({ name, facts, extensions, classification }: NodeInput): NodeData {
    const servername = assumedServerName(this.context.settings)
    return {
      name,
      facts,
      trusted: trustedData(name, 'remote', extensions),
      serverFacts: Hash.of({ serverversion: puppetVersion, servername, environment: this.environment.name }),
      parameters: classification.parameters,
      classes: classification.classes,
    }
  }

  /** A compile in which no manifest has run yet. */
  start(node: NodeData, log: Log, extras: CompileExtras = {}): Compiler {
    this.code.serveFacts(node.facts)
    return this.code.startCompile(node, log, { askFleet: this.context.askFleet, ...extras })
  }

  /** `config_version` does not run: it would differ between two checkouts of the same code. */
  compile(compiler: Compiler, version = 'review'): Catalog {
    return this.code.compile(compiler, { version, codeId: null })
  }

  /** For planning one catalog of the node that was compiled last. */
  drivers(node: NodeData, log: Log): DriverLookup {
    const { environment, code, context } = this
    return offline(siteDrivers({ settings: context.settings, environment, bridge: code.bridge, log, node }))
  }
}
