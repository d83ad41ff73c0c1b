// Passes reports on to `reporturl`, as Puppet's `http` report processor does. No node waits for it.
import * as fs from 'node:fs'
import * as http from 'node:http'
import * as https from 'node:https'
import { setTimeout as sleep } from 'node:timers/promises'
import { rootCertificates } from 'node:tls'
import { reportYaml } from '../apply/report-files.ts'
import type { Authority } from '../ca/authority.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import type { ServerLog } from './log.ts'
import type { Metrics } from './metrics.ts'
import { megabyte } from './requests.ts'

/** In seconds, before each try. */
const pauses = [0, 1, 5, 25]
const answerSeconds = 30
const mostWaiting = 64 * megabyte

export function readReportUrl(written: string): URL | undefined {
  if (written === '') return undefined
  // The text is not quoted, since it may hold a password.
  if (!/^https?:\/\//i.test(written) || !URL.canParse(written))
    throw problem('bad-setting', 'reporturl must be an http:// or https:// address')
  return new URL(written)
}

/** Naming any CA makes Node forget those that it knew. */
function trusted({ tls }: Authority): string[] {
  const extra = process.env.NODE_EXTRA_CA_CERTS
  return [tls.ca, ...rootCertificates, ...(extra && fs.existsSync(extra) ? [fs.readFileSync(extra, 'utf8')] : [])]
}

export class ReportForwarder {
  private readonly sending = new Set<Promise<void>>()
  private waitingBytes = 0
  private readonly closing = new AbortController()
  private readonly agent: http.Agent

  constructor(
    private readonly url: URL,
    private readonly log: ServerLog,
    private readonly metrics: Metrics,
    authority: Authority,
  ) {
    const maxSockets = 4
    this.agent =
      url.protocol === 'https:'
        ? new https.Agent({ maxSockets, ca: trusted(authority) })
        : new http.Agent({ maxSockets })
  }

  forward(node: string, report: Readonly<Record<string, unknown>>): void {
    if (this.waitingBytes > mostWaiting) return this.lose(node, 'too many are waiting')
    const body = Buffer.from(reportYaml(report))
    this.waitingBytes += body.length
    const sending = this.send(node, body).finally(() => {
      this.waitingBytes -= body.length
      this.sending.delete(sending)
    })
    this.sending.add(sending)
  }

  /** Gives each waiting report one more try, for as long as `patience` is pending. */
  async close(patience: Promise<unknown>): Promise<void> {
    this.closing.abort()
    await Promise.race([Promise.all(this.sending), patience])
    this.agent.destroy()
  }

  private async send(node: string, body: Buffer): Promise<void> {
    const { signal } = this.closing
    let fault: string | undefined
    for (const pause of pauses) {
      if (pause > 0) await sleep(pause * 1000, undefined, { signal }).catch(() => {})
      const status = await this.post(body).catch((error: NodeJS.ErrnoException) => error.message || error.code!)
      if (typeof status === 'number' && status < 300) return this.metrics.forwarded.inc({ outcome: 'sent' })
      fault = typeof status === 'number' ? `it answered ${status}` : status
      if (signal.aborted || (typeof status === 'number' && status < 500 && status !== 429)) break
    }
    this.lose(node, fault!)
  }

  private post(body: Buffer): Promise<number> {
    return new Promise((resolve, reject) => {
      const headers = { 'content-type': 'application/x-yaml', 'content-length': body.length }
      const options = { method: 'POST', headers, agent: this.agent, timeout: answerSeconds * 1000 }
      const request = (this.url.protocol === 'https:' ? https : http).request(this.url, options, (response) => {
        resolve(response.statusCode!)
        response.destroy()
      })
      request.on('timeout', () => request.destroy(new Error('it did not answer in time')))
      request.on('error', reject).end(body)
    })
  }

  private lose(node: string, why: string): void {
    this.metrics.forwarded.inc({ outcome: 'lost' })
    this.log.event('warning', 'report-not-forwarded', `A report was not passed on to ${this.url.host}: ${why}`, {
      node,
    })
  }
}
