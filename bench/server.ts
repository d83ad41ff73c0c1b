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
import { killFamily } from '../src/host/process.ts'
import { env, treeCpuSeconds, treeMemory } from './measure.ts'

export interface ServerFigures {
  readonly firstCatalog: number
  /** For one catalog, in the best batch. */
  readonly cpuSeconds: number
  readonly megabytes: number
}

const batches = 8
const batchSize = 15
const longestStart = 600_000

async function ask(method: string, path: string, body: string, options: https.RequestOptions): Promise<string> {
  const request = https.request({
    // A throwaway host's own name leads to loopback, and puppetserver refuses any other.
    host: os.hostname(),
    port: 8140,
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
    private readonly keyFile: string,
    private readonly facts: { networking: object },
  ) {}

  /** Enrols the next node, and gives the function that fetches its catalog. */
  async enrol(): Promise<() => Promise<void>> {
    const number = this.made++
    const hostname = `web${String(number % 100).padStart(2, '0')}`
    const name = `${hostname}.rack${Math.floor(number / 100)}.shop.example`
    const request = execFileSync('openssl', ['req', '-new', '-key', this.keyFile, '-subj', `/CN=${name}`], {
      encoding: 'utf8',
    })
    await ask('PUT', `/puppet-ca/v1/certificate_request/${name}`, request, anonymous)
    const cert = await ask('GET', `/puppet-ca/v1/certificate/${name}`, '', anonymous)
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
    const identity = { rejectUnauthorized: false, cert, key: fs.readFileSync(this.keyFile), headers }
    return async () => {
      const text = await ask('POST', `/puppet/v3/catalog/${name}?environment=production`, form.toString(), identity)
      if ((JSON.parse(text) as { resources: unknown[] }).resources.length < 1000)
        throw new Error('This is not the web node')
    }
  }
}

export async function measureServer([program, ...args]: readonly string[], root: string): Promise<ServerFigures> {
  const keyFile = `${root}/../../bench-key.pem`
  execFileSync('openssl', ['genrsa', '-out', keyFile, '2048'], { stdio: 'ignore' })
  const nodes = new Nodes(keyFile, JSON.parse(fs.readFileSync(`${root}/facts.json`, 'utf8')) as { networking: object })
  const began = performance.now()
  const server = spawn(program!, args, { env, stdio: 'ignore', detached: true })
  const pid = String(server.pid)
  try {
    for (let status = ''; status.trim() !== 'running'; await sleep(20)) {
      if (server.exitCode !== null || performance.now() - began > longestStart)
        throw new Error(`${program} did not start: ${status}`)
      status = await ask('GET', '/status/v1/simple', '', { rejectUnauthorized: false }).catch(String)
    }
    await (
      await nodes.enrol()
    )()
    const firstCatalog = (performance.now() - began) / 1000
    let cpuSeconds = Infinity
    for (let batch = 0; batch < batches; batch++) {
      const fetches = []
      while (fetches.length < batchSize) fetches.push(await nodes.enrol())
      const before = treeCpuSeconds(pid)
      // One at a time, as a single JRuby takes them. Cores that share hardware would each count the same work longer.
      for (const fetch of fetches) await fetch()
      cpuSeconds = Math.min(cpuSeconds, (treeCpuSeconds(pid) - before) / batchSize)
    }
    // Then two at a time, so that a server with two workers pays for both in memory.
    for (let pair = 0; pair < batchSize; pair++)
      await Promise.all([await nodes.enrol(), await nodes.enrol()].map((fetch) => fetch()))
    return { firstCatalog, cpuSeconds, megabytes: treeMemory(pid) / 1024 }
  } finally {
    await killFamily(server.pid!)
  }
}
