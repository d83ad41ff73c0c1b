// A server's catalogs per CPU-second, its memory and its cold start. One client, which asks as Puppet's agent does,
// serves for both servers.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import * as fs from 'node:fs'
import * as https from 'node:https'
import * as os from 'node:os'
import { buffer } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { gunzipSync } from 'node:zlib'
import { killFamily } from '../src/host/process-table.ts'
import { env, treeCpuSeconds, treeMemory } from './measure.ts'

const warmUp = 75
const turns = 6
const catalogsInTurn = 5
const pairs = 10
const longestStart = 600_000

async function ask(method: string, path: string, body: string, options: https.RequestOptions): Promise<string> {
  const request = https.request({
    // A throwaway host's own name leads to loopback, and puppetserver refuses any other.
    host: os.hostname(),
    agent: false,
    method,
    path,
    ...options,
  })
  const [response] = (await once(request.end(body), 'response')) as [import('node:http').IncomingMessage]
  const bytes = await buffer(response)
  const text = String(response.headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes)
  if (response.statusCode !== 200) throw new Error(`${method} ${path}: ${response.statusCode} ${text.slice(0, 500)}`)
  return text
}

// The server is ours and on loopback, and its CA is made as it starts.
const anonymous = { rejectUnauthorized: false, headers: { accept: 'text/plain', 'content-type': 'text/plain' } }

/** A node of its own for each request. They share a key, as making one each would time the client. */
class Nodes {
  private made = 0

  constructor(
    private readonly port: number,
    private readonly keyFile: string,
    private readonly facts: { networking: object },
  ) {}

  /** Enrols the next node, and gives the function that fetches its catalog. */
  async enrol(): Promise<() => Promise<void>> {
    const { port } = this
    const number = this.made++
    const hostname = `web${String(number % 100).padStart(2, '0')}`
    const name = `${hostname}.rack${Math.floor(number / 100)}.shop.example`
    const request = execFileSync('openssl', ['req', '-new', '-key', this.keyFile, '-subj', `/CN=${name}`], {
      encoding: 'utf8',
    })
    await ask('PUT', `/puppet-ca/v1/certificate_request/${name}`, request, { ...anonymous, port })
    const cert = await ask('GET', `/puppet-ca/v1/certificate/${name}`, '', { ...anonymous, port })
    const own = { fqdn: name, hostname, ip: `192.0.2.${number + 1}` }
    const values = { ...this.facts, ...own, clientcert: name, networking: { ...this.facts.networking, ...own } }
    const facts = encodeURIComponent(JSON.stringify({ name, values }))
    const form = new URLSearchParams({
      facts_format: 'application/json',
      facts,
      environment: 'production',
      static_catalog: 'true',
      checksum_type: 'sha256',
    })
    const headers = {
      accept: 'application/vnd.puppet.rich+json',
      'accept-encoding': 'gzip',
      'content-type': 'application/x-www-form-urlencoded',
      'x-puppet-version': '7.23.0',
    }
    const identity = { port, rejectUnauthorized: false, cert, key: fs.readFileSync(this.keyFile), headers }
    return async () => {
      const text = await ask('POST', `/puppet/v3/catalog/${name}?environment=production`, form.toString(), identity)
      if ((JSON.parse(text) as { resources: unknown[] }).resources.length < 1000)
        throw new Error('This is not the web node')
    }
  }
}

export class BenchServer {
  firstCatalog = 0
  private readonly pid: string

  private constructor(
    pid: number,
    private readonly nodes: Nodes,
  ) {
    this.pid = String(pid)
  }

  /** Starts a server, and waits for its first catalog. */
  static async start([program, ...args]: readonly string[], port: number, root: string): Promise<BenchServer> {
    const keyFile = `${root}/../../bench-key-${port}.pem`
    execFileSync('openssl', ['genrsa', '-out', keyFile, '2048'], { stdio: 'ignore' })
    const facts = JSON.parse(fs.readFileSync(`${root}/facts.json`, 'utf8')) as { networking: object }
    const began = performance.now()
    const child = spawn(program!, args, { env, stdio: 'ignore', detached: true })
    const server = new BenchServer(child.pid!, new Nodes(port, keyFile, facts))
    try {
      for (let status = ''; status.trim() !== 'running'; await sleep(20)) {
        if (child.exitCode !== null || performance.now() - began > longestStart)
          throw new Error(`${program} did not start: ${status}`)
        status = await ask('GET', '/status/v1/simple', '', { port, rejectUnauthorized: false }).catch(String)
      }
      await server.serve(1)
    } catch (error) {
      await server.stop()
      throw error
    }
    server.firstCatalog = (performance.now() - began) / 1000
    return server
  }

  /** The CPU-seconds of so many catalogs, without the enrolment of their nodes. */
  async serve(count: number): Promise<number> {
    const fetches = []
    while (fetches.length < count) fetches.push(await this.nodes.enrol())
    const before = treeCpuSeconds(this.pid)
    // One at a time, as a single JRuby takes them. Cores that share hardware would each count the same work longer.
    for (const fetch of fetches) await fetch()
    return treeCpuSeconds(this.pid) - before
  }

  /** After some requests two at a time, so that a server with two workers pays for both. */
  async megabytes(): Promise<number> {
    for (let pair = 0; pair < pairs; pair++)
      await Promise.all([await this.nodes.enrol(), await this.nodes.enrol()].map((fetch) => fetch()))
    return treeMemory(this.pid) / 1024
  }

  stop(): Promise<void> {
    return killFamily(Number(this.pid))
  }
}

/** Each server's CPU-seconds for one catalog. They take turns, so that a slow spell of the machine falls on all. */
export async function warmCpuSeconds(servers: readonly BenchServer[]): Promise<number[]> {
  for (const server of servers) await server.serve(warmUp)
  const sums = servers.map(() => 0)
  for (let turn = 0; turn < turns; turn++)
    for (const [index, server] of servers.entries()) sums[index]! += await server.serve(catalogsInTurn)
  return sums.map((sum) => sum / (turns * catalogsInTurn))
}
