// Reports on their way to a server. Those that it cannot take now are kept, and go first next time.
import * as fs from 'node:fs'
import { basename } from 'node:path'
import { orWarn } from '../apply/state-file.ts'
import { Problem, warning } from '../diagnostics/diagnostic.ts'
import type { Log } from '../diagnostics/log.ts'
import { writeAtomically } from '../host/atomic-write.ts'
import type { Connection, Reply } from './connection.ts'
import { discard, namesIn, privateFolder } from './disk.ts'
import { defaultEnvironment, route } from './file-server.ts'

const mostReports = 100
const mostBytes = 64 * 1024 * 1024
/** The server will never take a report that it has answered with one of these. */
const hopeless = new Set([400, 413, 415, 422])

function addressOf(json: string): { host: string; environment: string } | undefined {
  try {
    const { host, environment } = JSON.parse(json) as Record<string, unknown>
    return typeof host === 'string' && typeof environment === 'string' ? { host, environment } : undefined
  } catch {
    return undefined
  }
}

export class ReportQueue {
  private readonly folder: string

  constructor(
    cacheFolder: string,
    private readonly log: Log,
  ) {
    this.folder = `${cacheFolder}/reports`
  }

  /** `connect` is undefined where no server has answered in this run. */
  async deliver(json: string, connect: (() => Connection) | undefined): Promise<void> {
    try {
      if (connect) {
        await this.sendWaiting(connect(), addressOf(json)?.host)
        if (await this.send(connect(), json)) return
      }
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown
      this.log.report(warning('report-not-sent', `The report is kept to be sent later. ${thrown.message}`))
    }
    this.keep(json)
  }

  private waiting(): string[] {
    return namesIn(this.folder).flatMap((name) => (/^\d+\.json$/.test(name) ? `${this.folder}/${name}` : []))
  }

  private async sendWaiting(connection: Connection, node: string | undefined): Promise<void> {
    for (const file of this.waiting()) {
      const json = this.read(file)
      if (json === undefined) continue
      const host = addressOf(json)?.host
      // The server would refuse another name's report for ever, and all the later ones would wait behind it.
      if (host !== node) this.drop(file, host === undefined ? 'it is damaged' : `it is of ${JSON.stringify(host)}`)
      else if (await this.send(connection, json)) discard(file)
    }
  }

  private read(file: string): string | undefined {
    try {
      return fs.readFileSync(file, 'utf8')
    } catch (thrown) {
      this.log.report(warning('report-not-sent', `A report cannot be read: ${(thrown as Error).message}`, { file }))
      return undefined
    }
  }

  private drop(file: string, why: string): void {
    this.log.report(warning('report-dropped', `A report that was waiting is dropped, as ${why}`, { file }))
    discard(file)
  }

  /** Whether it is done with. One report that the server chokes on must not hold up the rest. */
  private async send(connection: Connection, body: string): Promise<boolean> {
    const address = addressOf(body)
    if (!address) return true
    const put = (environment: string): Promise<Reply> =>
      connection.ask({
        method: 'PUT',
        path: `${route}/report/${address.host}`,
        query: { environment },
        headers: { 'content-type': 'application/json' },
        body,
      })
    let reply = await put(address.environment)
    // Puppet's server takes no request for an environment that is gone. The report itself still names its own.
    if (reply.status === 404) reply = await put(defaultEnvironment)
    if (reply.status < 300) return true
    const refusal = connection.refusal('a report', reply)
    if (reply.status === 403) throw refusal
    const done = hopeless.has(reply.status)
    this.log.report(warning('report-not-sent', `${refusal.message}. It is ${done ? 'dropped' : 'kept for later'}.`))
    return done
  }

  private keep(json: string): void {
    // The names give the order, which must hold when the clock goes back.
    const last = Number(basename(this.waiting().at(-1) ?? '0', '.json'))
    const file = `${this.folder}/${String(Math.max(Date.now(), last + 1)).padStart(15, '0')}.json`
    orWarn(this.log, file, () => {
      privateFolder(this.folder)
      writeAtomically(file, json, { mode: 0o600 })
      let bytes = 0
      for (const [index, each] of this.waiting().reverse().entries()) {
        bytes += fs.statSync(each).size
        if (index >= mostReports || (index > 0 && bytes > mostBytes)) this.drop(each, 'too many are waiting')
      }
    })
  }
}
