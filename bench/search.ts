// Search and the recording of reports, in a fleet and in a tenth of it, on both engines. It works on the store alone,
// so it also runs by itself: node --import tsx bench/search.ts FACTS.json [NODES] [ENGINE]
import * as fs from 'node:fs'
import * as os from 'node:os'
import { sql } from 'kysely'
import { batchesOf, type Engine } from '../src/store/database.ts'
import { indexNodes } from '../src/store/search/write.ts'
import { openStore, type Store } from '../src/store/store.ts'
import { convergedNode } from '../src/store/views/converged-node.ts'
import { planIntended } from '../src/store/views/intended.ts'
import type { Row } from './jobs.ts'
import { addressOf, clusterSize, factsOf, intentOf, nodeName } from './search-fleet.ts'

const samples = 200
const nodeTtl = 7 * 86_400

/** Each gives, for a node's number, a query that finds that node or its cluster. */
const searches: Readonly<Record<string, (number: number) => string>> = {
  'one fact': (number) => `facts_networking_ip:${addressOf(number)}`,
  'a cluster and two broad terms': (number) =>
    `roles:base AND facts_os_family:Debian AND cluster_id:c${Math.floor(number / clusterSize)}`,
  'a prefix, a broad range and a NOT': (number) =>
    `facts_uptime_seconds:[0 TO *] AND name:${nodeName(number).slice(0, 8)}* NOT facts_fqdn:*.test`,
}

class Fleet {
  private runs = 0

  constructor(
    readonly store: Store,
    readonly size: number,
    private readonly baseFacts: object,
  ) {}

  /** Every node has been deployed, has had a catalog and has reported. The index is filled in bulk first, to save time. */
  async fill(): Promise<void> {
    const { database } = this.store
    const numbers = Array.from({ length: this.size }, (_, number) => number)
    const intents = new Map(numbers.map((number) => [nodeName(number), JSON.stringify(intentOf(number))]))
    await database.write(await planIntended(database.read, intents))
    for (const batch of batchesOf(numbers, 200)) {
      const nodes = batch.map((number) => {
        const [certname, facts] = [nodeName(number), this.facts(number, 0)]
        const run = { certname, environment: 'production', facts, inventory: new Map(), at: '' }
        return { name: certname, node: convergedNode({ ...run, intended: intents.get(certname)! }) }
      })
      await database.write((queries) => indexNodes(queries, 'converged', nodes))
    }
    for (const number of numbers) await this.report(number, 0)
    if (database.engine === 'postgres') await sql`vacuum analyze`.execute(database.read)
  }

  /** Serves a catalog, and gives the milliseconds that its report takes. */
  async report(number: number, run = ++this.runs): Promise<number> {
    const [host, uuid] = [nodeName(number), crypto.randomUUID()]
    const intent = JSON.stringify(intentOf(number))
    const facts = this.facts(number, run)
    await this.store.nodes.recordCatalog(host, { environment: 'production', release: 'r', uuid, intent, facts })
    const report = JSON.stringify({
      host,
      time: new Date().toISOString(),
      status: 'unchanged',
      catalog_uuid: uuid,
      catalog: { source: 'fresh' },
    })
    return timed(() => this.store.reports.add(host, report, nodeTtl))
  }

  search(query: string): Promise<number> {
    return timed(async () => {
      const { total } = await this.store.views.search('converged', query, nodeTtl)
      if (total === 0 || total > 10) throw new Error(`${query} found ${total} nodes`)
    })
  }

  /** The least that a search with no index would do: read and parse every node. */
  scan(): Promise<number> {
    return timed(async () => {
      const { nodes } = await this.store.search.find('converged', '*:*')
      for (const { json } of nodes) JSON.parse(json)
    })
  }

  async indexBytes(): Promise<number> {
    const { engine, read } = this.store.database
    const query =
      engine === 'sqlite'
        ? sql`select sum(pgsize) as bytes from dbstat where name like '%search\\_%' escape '\\'`
        : sql`select sum(pg_total_relation_size(relid)) as bytes from pg_stat_user_tables where relname like 'search%'`
    return ((await query.execute(read)).rows[0] as { bytes: number }).bytes
  }

  private facts(number: number, run: number): string {
    return JSON.stringify({ name: nodeName(number), values: factsOf(this.baseFacts, number, run) })
  }
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now()
  await work()
  return performance.now() - began
}

/** The median time in each fleet. They take turns, so that a busy spell on the machine falls on both. */
async function medians(
  fleets: readonly Fleet[],
  work: (fleet: Fleet, number: number, round: number) => Promise<number>,
): Promise<number[]> {
  const times = fleets.map((): number[] => [])
  for (let round = 0; round < samples; round++)
    for (const index of round % 2 === 0 ? [0, 1] : [1, 0])
      times[index]!.push(await work(fleets[index]!, (round * 7919) % fleets[index]!.size, round))
  return times.map((each) => each.sort((left, right) => left - right)[samples / 2]!)
}

const milliseconds = (time: number): string => `${time.toFixed(time < 100 ? 2 : 0)} ms`

async function measure(name: string, small: Fleet, large: Fleet): Promise<Row[]> {
  const fleets = [small, large]
  const title = `${name}, ${large.size.toLocaleString('en')} nodes`
  const growth = (work: string, [tenth, whole]: number[]): Row => [
    `${title}: ${work}`,
    milliseconds(whole!),
    `a tenth of them ${milliseconds(tenth!)}`,
    `${(whole! / tenth!).toFixed(2)} times as long`,
  ]
  for (const fleet of fleets) await fleet.fill()
  const rows = [growth('record a report', await medians(fleets, (fleet, number) => fleet.report(number)))]
  let slowest = 0
  for (const [what, queryFor] of Object.entries(searches)) {
    const times = await medians(fleets, (fleet, number) => fleet.search(queryFor(number)))
    slowest = Math.max(slowest, times[1]!)
    rows.push(growth(`search for ${what}`, times))
  }
  const scan = Math.min(await large.scan(), await large.scan())
  const kilobytes = (await large.indexBytes()) / large.size / 1000
  const firsts = await medians(fleets, (fleet, _, round) => fleet.report(fleet.size + round))
  return [
    ...rows,
    [
      `${title}: the slowest of these searches`,
      milliseconds(slowest),
      `a scan of all nodes ${milliseconds(scan)}`,
      `${(scan / slowest).toFixed(0)} times faster`,
    ],
    growth("record a new node's first report", firsts),
    [`${title}: both views and their index`, `${kilobytes.toFixed(0)} kB a node`, '', ''],
  ]
}

export async function measureSearch(
  factsFile: string,
  size = 10_000,
  engines: readonly Engine[] = ['sqlite', 'postgres'],
): Promise<Row[]> {
  const facts = JSON.parse(fs.readFileSync(factsFile, 'utf8')) as { values?: object }
  // It is the tests' own, in JavaScript and without types.
  const { startCluster } = await import(`${import.meta.dirname}/../scripts/lib/postgres.mjs`)
  const rows: Row[] = []
  for (const engine of engines) {
    const cleanUps: (() => unknown)[] = []
    const fleetOf = async (nodes: number): Promise<Fleet> => {
      const folder = fs.mkdtempSync(`${os.tmpdir()}/bench-search-`)
      const cluster = engine === 'postgres' ? await startCluster({ isDurable: true }) : undefined
      const store = await openStore(folder, { database: cluster?.url })
      cleanUps.push(
        () => store.close(),
        () => cluster?.stop(),
        () => fs.rmSync(folder, { recursive: true }),
      )
      return new Fleet(store, nodes, facts.values ?? facts)
    }
    try {
      const name = engine === 'sqlite' ? 'SQLite' : 'PostgreSQL'
      rows.push(...(await measure(name, await fleetOf(size / 10), await fleetOf(size))))
    } finally {
      for (const cleanUp of cleanUps) await cleanUp()
    }
  }
  return rows
}

if (process.argv[1] === import.meta.filename) {
  const [facts, size, engine] = process.argv.slice(2)
  const rows = await measureSearch(facts!, size ? Number(size) : undefined, engine ? [engine as Engine] : undefined)
  for (const row of rows) console.log(`| ${row.join(' | ')} |`)
}
