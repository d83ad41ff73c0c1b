// A simulated fleet against two real servers on one PostgreSQL, with deploys going on. docs/sizing.md has the method.
// It changes nothing outside temporary folders, so it also runs by itself, after a build:
// node --import tsx bench/fleet.ts FACTS.json [NODES]
import { execFile, spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import * as fs from 'node:fs'
import * as os from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import type { Run } from '../src/store/run.ts'
import { openStore, type Store } from '../src/store/store.ts'
import { enrolAll } from './fleet-certificates.ts'
import { Meters } from './fleet-meters.ts'
import { SimulatedNodes, Tally } from './fleet-nodes.ts'
import { FleetSite, resourcesOfService } from './fleet-site.ts'
import { rateOf, summaryOf, tablesOf, type MemorySample, type Phase, type Reading } from './fleet-tables.ts'
import type { Row } from './jobs.ts'
import { env } from './measure.ts'

const program = `${import.meta.dirname}/../dist/bunraku.cjs`
const longestStart = 120_000
const longestPhase = 480_000
const betweenDeploys = 45_000
const [small, large] = [100 / resourcesOfService, 1000 / resourcesOfService]

interface Plan {
  readonly name: string
  readonly runs: number
  readonly services: number
  /** A number of runs at once, each followed by the next; or runs that begin on time, however the others fare. */
  readonly pace: { readonly atOnce: number } | { readonly perSecond: number }
  readonly deploys?: 'code' | 'a role of all nodes'
}

async function allPhases(trial: Trial, size: number): Promise<Phase[]> {
  const share = (part: number): number => Math.max(20, Math.round(size * part))
  const flatOut = { services: small, pace: { atOnce: 8 }, deploys: 'code' } as const
  const first = await trial.phase({ name: 'first runs', runs: size, ...flatOut })
  const later = await trial.phase({ name: 'later runs', runs: 2 * size, ...flatOut })
  const half = { services: small, pace: { perSecond: rateOf(later) / 2 } }
  return [
    first,
    later,
    await trial.phase({ name: 'half the rate', runs: share(0.04), ...half, deploys: 'a role of all nodes' }),
    await trial.phase({ name: 'large catalogs', runs: share(0.012), services: large, pace: { atOnce: 4 } }),
  ]
}

class Servers {
  readonly children: ChildProcess[] = []
  readonly ports: number[] = []

  constructor(
    private readonly folder: string,
    private readonly database: string,
  ) {}

  async start(): Promise<void> {
    const number = this.children.length
    const log = `${this.folder}/server-${number}.log`
    const flags = ['--certname=localhost', '--bindaddress=127.0.0.1', '--serverport=0', '--compile_workers=1']
    const output = fs.openSync(log, 'w')
    const child = spawn(process.execPath, [...this.command('server', number), ...flags], {
      env,
      stdio: ['ignore', 'ignore', output],
    })
    fs.closeSync(output)
    this.children.push(child)
    for (const end = Date.now() + longestStart; child.exitCode === null && Date.now() < end; await sleep(50)) {
      const port = /"port":(\d+)/.exec(fs.readFileSync(log, 'utf8'))?.[1]
      if (port) return void this.ports.push(Number(port))
    }
    throw new Error(`A server did not start:\n${fs.readFileSync(log, 'utf8')}`)
  }

  /** On the first server's machine. Gives its seconds. */
  async deploy(): Promise<number> {
    const began = performance.now()
    await promisify(execFile)(process.execPath, this.command('deploy', 0), { env, timeout: longestPhase })
    return (performance.now() - began) / 1000
  }

  async stop(): Promise<void> {
    const running = this.children.filter((child) => child.kill())
    await Promise.all(running.map((child) => once(child, 'exit')))
  }

  private command(name: string, number: number): string[] {
    const [home, none] = [`server-${number}`, 'none']
    const folders = {
      vardir: home,
      confdir: none,
      ssldir: none,
      codedir: 'code',
      basemodulepath: none,
      vendormoduledir: none,
    }
    const flags = Object.entries(folders).map(([setting, folder]) => `--${setting}=${this.folder}/${folder}`)
    return [program, name, `--database=${this.database}`, ...flags]
  }
}

class Trial {
  readonly samples: MemorySample[] = []
  /** Nodes take turns, in the order of their numbers. */
  private next = 0
  private readonly began = performance.now()

  constructor(
    private readonly size: number,
    private readonly nodes: SimulatedNodes,
    private readonly meters: Meters,
    private readonly deploy: (isFleetWide: boolean) => Promise<number>,
  ) {}

  async phase(plan: Plan): Promise<Phase> {
    const tally = new Tally()
    const sample = (): void => {
      const seconds = (performance.now() - this.began) / 1000
      this.samples.push({ seconds, phase: plan.name, megabytes: this.meters.memory() })
    }
    sample()
    const sampling = setInterval(sample, 10_000).unref()
    const before = await this.read()
    const over = new AbortController()
    const [after, deploys] = await Promise.all([
      this.runAll(plan, tally).then(() => (over.abort(), this.read())),
      this.keepDeploying(plan, over.signal),
    ])
    clearInterval(sampling)
    sample()
    return { name: plan.name, tally, before, after, deploys, load: os.loadavg()[0]! }
  }

  private async runAll({ runs, services, pace }: Plan, tally: Tally): Promise<void> {
    const [last, began] = [this.next + runs, performance.now()]
    const hasMore = (): boolean => this.next < last && performance.now() - began < longestPhase
    const runNext = (): Promise<void> => this.nodes.run(this.next++ % this.size, services, tally)
    const running: Promise<void>[] = []
    if ('atOnce' in pace) {
      const oneByOne = async (): Promise<void> => {
        while (hasMore()) await runNext()
      }
      running.push(...Array.from({ length: pace.atOnce }, oneByOne))
    } else {
      while (hasMore()) {
        running.push(runNext())
        await sleep(Math.max(0, began + (running.length * 1000) / pace.perSecond - performance.now()))
      }
    }
    await Promise.all(running)
    // After a phase that ran out of time, the next still goes to nodes that have run before.
    if (this.next < last) this.next = 0
  }

  private async keepDeploying({ deploys }: Plan, signal: AbortSignal): Promise<number[]> {
    const seconds: number[] = []
    const hasWaited = (time: number): Promise<boolean> => sleep(time, true, { signal }).catch(() => false)
    for (let wait = 1000; deploys && (await hasWaited(wait)); wait = betweenDeploys)
      seconds.push(await this.deploy(deploys !== 'code'))
    return seconds
  }

  private async read(): Promise<Reading> {
    const { meters } = this
    return { at: performance.now(), cpu: meters.cpu(), tables: await meters.tables(), logged: await meters.logged() }
  }
}

/** Throws unless the store has every acknowledged report, and every node that sent one is in the converged view. */
async function check({ database: { read }, search }: Store, { acknowledged }: SimulatedNodes): Promise<string> {
  const reports = await read.selectFrom('reports').select(['certname', 'run']).execute()
  const stored = new Set(reports.map(({ run }) => (JSON.parse(run) as Run).transaction_uuid))
  const lost = [...acknowledged].filter((transaction) => !stored.has(transaction))
  if (lost.length > 0) throw new Error(`${lost.length} acknowledged reports are not in the store`)
  const reporters = new Set(reports.map(({ certname }) => certname)).size
  const { total } = await search.names('converged', 'roles:base AND facts_os_family:Debian')
  if (total !== reporters) throw new Error(`${reporters} nodes have reported, and a search finds ${total}`)
  return `All ${acknowledged.size} acknowledged reports are in the store, and a search finds all ${total} of their nodes.`
}

/** Gives a summary, and writes the whole tables to standard error. */
export async function measureFleet(factsFile: string, size = 10_000): Promise<Row[]> {
  const facts = JSON.parse(fs.readFileSync(factsFile, 'utf8')) as { values?: object }
  // It is the tests' own, in JavaScript and without types.
  const { startCluster } = await import(`${import.meta.dirname}/../scripts/lib/postgres.mjs`)
  const cluster = await startCluster({ isDurable: true })
  const folder = fs.mkdtempSync(`${os.tmpdir()}/bench-fleet-`)
  const servers = new Servers(folder, cluster.url)
  const store = await openStore(folder, { database: cluster.url })
  try {
    const site = new FleetSite(`${folder}/code/environments/production`, size)
    console.error(`The first deploy, with an inventory of ${size} nodes: ${(await servers.deploy()).toFixed(1)} s\n`)
    await servers.start()
    await servers.start()
    const nodes = new SimulatedNodes(servers.ports, await enrolAll(store, size), facts.values ?? facts)
    const pids = servers.children.map(({ pid }) => pid!)
    const trial = new Trial(size, nodes, await Meters.of(pids, store.database.read), (isFleetWide) => {
      site.edit({ isFleetWide })
      return servers.deploy()
    })
    const phases = await allPhases(trial, size)
    console.error(tablesOf(phases, trial.samples))
    for (const error of new Set(phases.flatMap(({ tally }) => tally.errors.slice(0, 10)))) console.error(error)
    console.error(await check(store, nodes))
    return summaryOf(size, phases)
  } finally {
    await servers.stop()
    await store.close()
    await cluster.stop()
    fs.rmSync(folder, { recursive: true })
  }
}

if (process.argv[1] === import.meta.filename) {
  const [facts, size] = process.argv.slice(2)
  await measureFleet(facts!, size ? Number(size) : undefined)
}
