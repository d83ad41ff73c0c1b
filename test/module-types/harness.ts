// Applies catalogs with the types in ./lib, under a temporary folder.
import * as fs from 'node:fs'
import * as path from 'node:path'
import { runCatalog } from '../../src/apply/run-catalog.ts'
import { MemoryLog } from '../../src/diagnostics/log.ts'
import { coreDrivers } from '../../src/resources/index.ts'
import { rubyDrivers } from '../../src/resources/ruby/index.ts'
import { RubyBridge } from '../../src/ruby/bridge.ts'
import { Hash } from '../../src/values/hash.ts'
import { catalogOf } from '../converge/stand-ins.ts'
import { folderWith } from '../support.ts'

export const lib = path.join(import.meta.dirname, 'lib')
export const scratch = folderWith()

export function startBridge(log = new MemoryLog(), facts = {}) {
  const bridge = new RubyBridge({ libDirs: () => [lib], log, settings: {} })
  bridge.serve('facts.value', (name) => facts[name])
  return bridge
}

function pluginFile(relative) {
  return fs.existsSync(path.join(lib, relative)) ? path.join(lib, relative) : undefined
}

export function driversOn(bridge, facts = {}) {
  const shared = { moduleFile: () => undefined, clientbucketdir: path.join(scratch, 'bucket') }
  const core = coreDrivers({ ...shared, log: bridge.log, facts: Hash.of(facts), drivers: (type) => drivers(type) })
  const drivers = rubyDrivers({ ...shared, bridge, core, pluginFile })
  return drivers
}

/** Declarations are keyed by reference. Each widget is given the journal, whose lines come back as `steps`. */
export async function apply(declarations, { facts = {}, ...options } = {}) {
  const journal = path.join(scratch, 'journal')
  fs.writeFileSync(journal, '')
  const log = new MemoryLog()
  const bridge = startBridge(log, facts)
  const drivers = driversOn(bridge, facts)
  const entries = Object.entries(declarations).map(([name, given]) => [
    name,
    name.startsWith('Widget') ? { journal, ...given } : given,
  ])
  try {
    const report = await runCatalog(catalogOf(entries), { drivers, log, ...options })
    const titles = (test) => report.resources.filter(test).map(({ title }) => title)
    return {
      log,
      report,
      steps: fs.readFileSync(journal, 'utf8').split('\n').slice(0, -1),
      did: log.entries.flatMap(({ message }) => /^did (.*)/.exec(message)?.[1] ?? []),
      failed: titles(({ failed }) => failed),
      skipped: titles(({ skipped }) => skipped),
      faults: report.errors.map(({ code, at }) => `${code}:${at?.line}`),
    }
  } finally {
    bridge.close()
  }
}
