// What a worker does for each node of `validate`.
import * as path from 'node:path'
import { siteInventory } from '../../apply/intent.ts'
import { Environment } from '../../code/environment.ts'
import { diskFiles } from '../../code/files.ts'
import { layOut } from '../../code/site-layout.ts'
import { environmentOf, inventoryOf } from '../../deploy/environment.ts'
import { warning, type Diagnostic } from '../../diagnostics/diagnostic.ts'
import { logLevels, MemoryLog, type LogEntry } from '../../diagnostics/log.ts'
import type { FileLine } from '../../diagnostics/source.ts'
import type { Inventory } from '../../inventory/inventory.ts'
import type { CheckedOutRelease } from '../../store/release.ts'
import { ReviewedCode } from '../fleet/compile.ts'
import type { JobContext, NodeJob } from '../fleet/jobs.ts'
import { portable } from '../fleet/portable.ts'
import { checkNode, type NodeCheck, type Subject } from './node.ts'
import { Usage, type UsageNews } from './usage.ts'

type Release = Omit<CheckedOutRelease, 'entries'>

/** The code on disk, as `layOut` finds it, or a release that is about to be served. */
export type ValidateSetup =
  | { readonly environment: string; readonly path: string | undefined }
  | { readonly release: Release; readonly inventory: Release | undefined }

export interface NodeResult extends NodeCheck {
  readonly news: UsageNews
}

interface Opened {
  readonly code: ReviewedCode
  readonly inventory: Inventory | undefined
  /** A text with its paths as people know them. */
  shown(text: string): string
}

const maxLoggedWarnings = 100

function open(setup: ValidateSetup, context: JobContext): Opened {
  const { settings } = context
  if ('release' in setup) {
    const { folder, layout } = setup.release
    const hieraConfig = layout.hieraConfig ? path.join(folder, layout.hieraConfig) : ''
    const folders = [folder, setup.inventory?.folder ?? folder]
    return {
      code: new ReviewedCode(environmentOf(setup.release), context, hieraConfig),
      inventory: setup.inventory && inventoryOf(setup.inventory),
      shown: (text) => folders.reduce((rest, each) => rest.replaceAll(`${each}/`, '/'), text),
    }
  }
  const layout = layOut(settings, setup.environment, setup.path, new MemoryLog())
  const code = new ReviewedCode(new Environment(diskFiles, layout), context)
  return { code, inventory: siteInventory(settings, setup.path), shown: (text) => text }
}

/** What is logged has no place, but may name a manifest's line, and comes from some module. */
function placeOfEntry({ message, source = '' }: LogEntry, { files, modules }: Environment): FileLine | undefined {
  const [, file, line] = /(?<![^\s"'(])(\/[^\s"']+\.pp)\D{1,10}(\d+)/.exec(message) ?? []
  if (file && files.kind(file)) return { file, line: Number(line) }
  const speaker = /^Scope\((?:Class\[)?(\w+)/.exec(source)?.[1]
  const root = speaker && modules.get(speaker.toLowerCase())?.root
  return root ? { file: root } : undefined
}

/** What code says with `warning()` or worse. */
function loggedWarnings(entries: readonly LogEntry[], environment: Environment): Diagnostic[] {
  const urgent = entries.filter(({ level }) => logLevels.indexOf(level) >= logLevels.indexOf('warning'))
  return urgent.slice(0, maxLoggedWarnings).map((entry) => {
    const subject = entry.source?.replace(/^Scope\((.*)\)$/s, '$1')
    const message = `${subject ? `${subject}: ` : ''}${entry.message.replace(/\s+/g, ' ')}`
    return warning('logged-warning', message, placeOfEntry(entry, environment))
  })
}

export const validateJob: NodeJob<ValidateSetup, NodeResult> = (setup, context) => {
  const { code, inventory, shown } = open(setup, context)
  const usage = new Usage()
  return async (input) => {
    const node = code.nodeData(input)
    const subject: Subject = {
      start(log) {
        const compiler = code.start(node, log, { inventory })
        // CI seldom has eyaml's private key, but a server that lacks it would fail the node.
        compiler.hiera.session.standsInForSecrets = !('release' in setup)
        return compiler
      },
      compile: (compiler) => code.compile(compiler, 'validate'),
      drivers: (log) => code.drivers(node, log),
    }
    const said = new MemoryLog()
    const { resources, faults } = await checkNode(subject, (...entry) => said.say(...entry), usage)
    // That exports go nowhere is true of any review, and is no fault of the code.
    const told = faults.filter(({ code, at }) => code !== 'no-store' || at)
    const all = [...told, ...loggedWarnings(said.entries, code.environment)]
    return { resources, faults: all.map((fault) => portable(fault, shown)), news: usage.news(shown) }
  }
}
