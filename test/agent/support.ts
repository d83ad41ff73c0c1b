import * as fs from 'node:fs'
import { runAgent } from '../../src/agent/run.ts'
import { thisMachine } from '../../src/apply/machine.ts'
import { exitCodeOf } from '../../src/catalog/report.ts'
import { diskFiles } from '../../src/code/files.ts'
import { Settings } from '../../src/code/settings/settings.ts'
import { MemoryLog } from '../../src/diagnostics/log.ts'
import { folderWith } from '../support.ts'
import { MockServer, newKey } from './mock-server.ts'

const key = await newKey()

/** A server, and a node with a key that it has yet to enrol. */
export async function fleet(t, files = {}) {
  const server = await new MockServer().start()
  t.after(() => server.stop())
  const folder = folderWith({ 'ssl/private_keys/web.pem': key, ...files })
  const flags = {
    confdir: folder,
    ssldir: `${folder}/ssl`,
    statedir: `${folder}/state`,
    certname: 'web',
    server: 'localhost',
    serverport: server.port,
    waitforcert: 0,
  }
  async function run(more = {}) {
    const given = Object.entries({ ...flags, ...more }).map(([name, value]) => [name, String(value)])
    const [settings, log] = [new Settings(new Map(given), thisMachine()), new MemoryLog()]
    settings.readConfig(diskFiles, 'agent', log)
    const report = await runAgent({ settings, log, certname: 'web', signal: new AbortController().signal })
    const { source, problem } = report.delivery
    const outcome = `${exitCodeOf(report, { detailed: true })} ${source}${problem ? ` ${problem}` : ''}`
    return { report, outcome, codes: log.diagnostics.map(({ code }) => code) }
  }
  return {
    server,
    folder,
    flags,
    cache: `${folder}/state/agent`,
    run,
    outcome: async (more) => (await run(more)).outcome,
    read: (name) => fs.readFileSync(`${folder}/${name}`, 'utf8'),
    remove: (name) => fs.rmSync(`${folder}/${name}`, { recursive: true }),
    file: (name, parameters) => ['File', `${folder}/${name}`, parameters],
  }
}
