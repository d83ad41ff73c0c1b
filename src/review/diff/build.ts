// One side's code in a worker, and what it makes of one node.
import * as path from 'node:path'
import type { Catalog, Resource } from '../../catalog/catalog.ts'
import { catalogFromJson } from '../../catalog/json-reader.ts'
import type { TypeNaming } from '../../catalog/naming.ts'
import { Environment } from '../../code/environment.ts'
import { diskFiles, readSource, type Files } from '../../code/files.ts'
import type { NodeData } from '../../compiler/compiler.ts'
import { exportsOf } from '../../compiler/exports.ts'
import { startTrace } from '../../compiler/trace/index.ts'
import type { Trace } from '../../compiler/trace/trace.ts'
import { isWithin } from '../../deploy/snapshot.ts'
import { Problem, problem } from '../../diagnostics/diagnostic.ts'
import { MemoryLog } from '../../diagnostics/log.ts'
import { Secrets } from '../../hiera/secrets.ts'
import type { Inventory } from '../../inventory/inventory.ts'
import { openInventory } from '../../inventory/locate.ts'
import type { DriverLookup } from '../../resources/contract.ts'
import { ReviewedCode } from '../fleet/compile.ts'
import type { JobContext } from '../fleet/jobs.ts'
import type { NodeInput } from '../fleet/nodes.ts'
import type { LookupFix, Side } from './change.ts'
import { Effects } from './managed.ts'
import { Payloads } from './payload.ts'
import { layoutOf } from './sides.ts'

export interface Build {
  readonly code: SideCode
  /** Where the code was when it was compiled. */
  readonly folder: string
  readonly effects: Effects
  /** What eyaml decrypted. */
  readonly secrets: Secrets
  /** The files and folders in which Hiera looked. */
  readonly dataPaths: ReadonlySet<string>
  readonly trace: Trace | undefined
  /** Each call begins a run of its own. */
  drivers(): DriverLookup
}

export interface BuildOptions {
  readonly traced?: boolean
  /** Puppet's catalogs have no trace of what their nodes export. */
  readonly exported?: boolean
  readonly without?: readonly LookupFix[]
}

/** Makes paths as the repository has them, in a place or a message. A resource's title is left alone. */
export function relativeTo(folder: string, text: string): string {
  const [first, ...rest] = text.split(`${folder}/`)
  return rest.reduce((done, part) => done + (/(?:^|[\s'"(])$/.test(done) ? '' : `${folder}/`) + part, first!)
}

/** For a compile that is too long to record. Any value of it may have been made from a secret. */
const blindTrace: Trace = {
  linesOfAttribute: () => [],
  linesOfDeclaration: () => [],
  dataOfAttribute: () => [],
  dataBehind: () => [],
  isSecret: (_resource, attribute) => attribute !== undefined,
}

export class SideCode {
  readonly environment: Environment
  readonly payloads: Payloads
  /** Where a server would have this environment. */
  readonly home: string
  private readonly reviewed: ReviewedCode
  private readonly inventory: Inventory | undefined
  private readonly namings = new Map<string, TypeNaming | undefined>()
  private readonly folders = new Map<string, readonly string[]>()
  private dataPaths = new Set<string>()

  constructor(
    readonly side: Side,
    name: string,
    context: JobContext,
  ) {
    const { settings } = context
    const homes = settings.get('environmentpath').map((folder) => path.join(folder, name))
    // A global hiera.yaml often names the deployed environment's data, which both sides would then share.
    const dataPath = (file: string): string => {
      const home = isWithin(side.root, file) ? undefined : homes.find((each) => isWithin(each, file))
      const moved = home ? side.root + file.slice(home.length) : file
      this.dataPaths.add(moved)
      return moved
    }
    const files: Files = { ...diskFiles, dataPath }
    this.home = homes[0] ?? name
    this.environment = new Environment(files, layoutOf(settings, name, side))
    this.reviewed = new ReviewedCode(this.environment, context)
    this.inventory = openInventory(diskFiles, settings, side.root)
    this.payloads = new Payloads(this.environment)
  }

  /** Hiera names a folder where a level has a glob. */
  filesAt(dataPath: string): readonly string[] {
    if (!this.folders.has(dataPath) && isWithin(this.side.root, dataPath) && diskFiles.kind(dataPath) === 'directory') {
      this.folders.set(dataPath, diskFiles.glob(dataPath, '**/*'))
    }
    return this.folders.get(dataPath) ?? [dataPath]
  }

  compile(input: NodeInput, options: BuildOptions = {}): Build {
    try {
      return this.compileOnce(input, options)
    } catch (thrown) {
      if (!(thrown instanceof Problem) || thrown.diagnostics[0]?.code !== 'trace-too-large') throw thrown
      return { ...this.compileOnce(input, { ...options, traced: false }), trace: blindTrace }
    }
  }

  private compileOnce(input: NodeInput, { traced = false, exported = true, without = [] }: BuildOptions): Build {
    const node = this.reviewed.nodeData(input)
    this.dataPaths = new Set()
    const compiler = this.reviewed.start(node, new MemoryLog(), { inventory: this.inventory })
    compiler.hiera.asPuppet.knockouts = without.includes('knockout_reach')
    compiler.hiera.asPuppet.options = without.includes('lookup_options')
    const trace = traced ? startTrace(compiler) : undefined
    const catalog = this.reviewed.compile(compiler)
    const exports = exported ? exportsOf(compiler).map(({ resource }) => ({ ...resource, exported })) : []
    return {
      ...this.buildOf(catalog, node, exports),
      secrets: compiler.hiera.session.secrets,
      dataPaths: this.dataPaths,
      trace,
    }
  }

  /** A catalog that Puppet compiled. Its sources and its types are taken to be this side's. */
  adopt(catalog: Catalog, input: NodeInput): Build {
    return { ...this.buildOf(catalog, this.reviewed.nodeData(input)), folder: this.home }
  }

  /** Reads a catalog, whose parameters may name this side's data types. */
  read(file: string, input: NodeInput): Catalog {
    const source = readSource(diskFiles, file)
    if (!source) throw problem('missing-file', `The catalog ${file} does not exist`)
    const compiler = this.reviewed.start(this.reviewed.nodeData(input), new MemoryLog())
    return catalogFromJson(source, (text) => compiler.types.parse(text))
  }

  private buildOf(catalog: Catalog, node: NodeData, exports: readonly Resource[] = []): Build {
    const drivers = (): DriverLookup => this.reviewed.drivers(node, new MemoryLog())
    const effects = new Effects(catalog, exports, (type) => this.namingOf(type, drivers))
    return {
      code: this,
      folder: this.side.root,
      effects,
      secrets: new Secrets(),
      dataPaths: new Set(),
      trace: undefined,
      drivers,
    }
  }

  private namingOf(type: string, drivers: () => DriverLookup): TypeNaming | undefined {
    if (this.namings.has(type)) return this.namings.get(type)
    try {
      this.namings.set(type, drivers()(type)?.naming)
    } catch (thrown) {
      // The check of the catalog reports a type that does not load.
      if (!(thrown instanceof Problem)) throw thrown
      this.namings.set(type, undefined)
    }
    return this.namings.get(type)
  }
}
