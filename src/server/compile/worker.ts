// A compile worker. Its first message is the server's settings, and each later one is a job.
import * as path from 'node:path'
import { readClassification, unclassified } from '../../apply/classifier.ts'
import { LoadedCode } from '../../apply/loaded-code.ts'
import { thisMachine } from '../../apply/machine.ts'
import { asFactsOf, sentFacts, trustedData } from '../../apply/node-data.ts'
import { puppetVersion } from '../../catalog/report-shapes.ts'
import { Settings, type ExportedSettings } from '../../code/settings/settings.ts'
import type { Compiler, NodeData } from '../../compiler/compiler.ts'
import { environmentOf, inventoryOf } from '../../deploy/environment.ts'
import { faultsOf, Problem, type Diagnostic } from '../../diagnostics/diagnostic.ts'
import { MemoryLog } from '../../diagnostics/log.ts'
import { machineName } from '../../facts/index.ts'
import { secondsSince } from '../../host/pause.ts'
import { serveJobs } from '../../host/worker-process.ts'
import type { Inventory } from '../../inventory/inventory.ts'
import { nodeHash } from '../../inventory/node.ts'
import { portable } from '../../review/fleet/portable.ts'
import { packCatalog } from '../../store/catalogs/pack.ts'
import { Hash } from '../../values/hash.ts'
import { toJson } from '../../values/json.ts'
import { decryptedField, deliverable } from './delivery.ts'
import type { CompiledCatalog, CompileJob, CompileOutcome, CompileQuestion } from './job.ts'
import { faultsForPuppet } from './puppet-check.ts'
import { sourcedResources } from './sourced.ts'

/** Each has a Ruby of its own, so that two releases can hold two versions of a type or a function. */
const maxLoadedReleases = 4
/** Of what one compile says, no more than this goes to the server's log. */
const maxMessages = 200

/** A release keeps each file below its folder at the path that it was deployed from, which is the one people know. */
export const asDeployed = (text: string, folder: string): string => text.replaceAll(`${folder}/`, '/')

export class Worker {
  /** The least recently used is first. */
  private readonly loaded = new Map<string, LoadedCode>()
  /** The last that was used, with its roles read and merged. */
  private inventory: { readonly folder: string; readonly opened: Inventory | undefined } | undefined
  private readonly name: string

  constructor(
    private readonly settings: Settings,
    private readonly ask: (question: CompileQuestion) => string,
  ) {
    this.name = settings.get('certname') || machineName()
  }

  run(job: CompileJob): CompileOutcome {
    const began = performance.now()
    const log = new MemoryLog()
    let catalog: CompiledCatalog | undefined
    let faults: readonly Diagnostic[] = []
    try {
      catalog = this.compile(job, log)
    } catch (thrown) {
      faults = faultsOf(thrown)
    }
    this.loaded.get(job.release.folder)?.endCompile()
    const shown = (text: string): string => asDeployed(text, job.release.folder)
    const diagnostics = [...faults, ...log.diagnostics]
      .slice(0, maxMessages)
      .map((each) => portable(each, shown, { quoted: false }))
    const messages = log.entries.filter(({ level }) => level !== 'debug' || this.settings.get('log_level') === 'debug')
    return {
      catalog,
      diagnostics,
      messages: messages.slice(0, maxMessages).map((entry) => ({ ...entry, message: shown(entry.message) })),
      seconds: secondsSince(began),
    }
  }

  /** A compile in which no manifest has run yet. */
  begin(job: CompileJob, log: MemoryLog): { code: LoadedCode; compiler: Compiler } {
    const code = this.load(job.release)
    const node = this.nodeOf(job)
    code.serveFacts(node.facts)
    code.startRuby()
    const compiler = code.startCompile(node, log, {
      askFleet: this.ask,
      inventory: this.inventoryOf(job),
      isInventoryIndexed: true,
    })
    return { code, compiler }
  }

  private compile(job: CompileJob, log: MemoryLog): CompiledCatalog {
    const { release, accepted = { richData: true, gzip: false } } = job
    const { code, compiler } = this.begin(job, log)
    const catalog = code.compile(compiler, { version: release.configVersion, codeId: job.isStatic ? release.id : null })
    const faults = job.forPuppet ? faultsForPuppet(catalog, compiler) : []
    const { secrets } = compiler.hiera.session
    if (faults.length > 0) throw secrets.maskThrown(new Problem(faults))
    const { bytes, packed } = packCatalog(catalog, compiler, (file) => asDeployed(file, release.folder))
    const sourced = job.isStatic ? sourcedResources(catalog) : []
    const metadata = sourced.length > 0 ? this.ask({ kind: 'metadata', sourced }) : ''
    const decrypted = job.forPuppet ? '' : decryptedField(catalog, secrets)
    return {
      body: deliverable(bytes, metadata + decrypted, accepted),
      packed,
      intent: compiler.intended && toJson(nodeHash(compiler.intended)),
    }
  }

  private inventoryOf({ inventory: release }: CompileJob): Inventory | undefined {
    if (this.inventory?.folder !== release?.folder)
      this.inventory = release && { folder: release.folder, opened: inventoryOf(release) }
    return this.inventory?.opened
  }

  private nodeOf(job: CompileJob): NodeData {
    const { certname, classification, release } = job
    const { parameters, classes } =
      classification === undefined
        ? unclassified
        : readClassification(classification, this.settings.get('external_nodes'))
    return {
      name: certname,
      facts: asFactsOf(certname, sentFacts(job.facts, certname)),
      trusted: trustedData(certname, 'remote', Hash.of(job.extensions)),
      serverFacts: Hash.of({ serverversion: puppetVersion, servername: this.name, environment: release.environment }),
      parameters,
      classes,
    }
  }

  private load(release: CompileJob['release']): LoadedCode {
    const { loaded, settings } = this
    const { folder, layout } = release
    const hieraConfig = layout.hieraConfig && path.join(folder, layout.hieraConfig)
    const code =
      loaded.get(folder) ??
      new LoadedCode(environmentOf(release), {
        settings,
        log: new MemoryLog(),
        certname: this.name,
        hieraConfig,
        servesMany: true,
      })
    loaded.delete(folder)
    loaded.set(folder, code)
    for (const [oldest, { bridge }] of loaded) {
      if (loaded.size <= maxLoadedReleases) break
      bridge.close()
      loaded.delete(oldest)
    }
    return code
  }
}

export function serveCompiles(): void {
  serveJobs<ExportedSettings, CompileJob, CompileQuestion>((exported, ask) => {
    const worker = new Worker(Settings.import(exported, thisMachine()), ask)
    return (job) => worker.run(job)
  })
}
