// What storing a catalog costs, and what collectors and PQL cost in a large fleet, on SQLite. It also runs by itself:
// node --import tsx bench/exports.ts CONFORMANCE MODULES [NODES]
import * as fs from 'node:fs'
import * as os from 'node:os'
import * as path from 'node:path'
import { thisMachine } from '../src/apply/machine.ts'
import { Site } from '../src/apply/site.ts'
import { catalogToJson } from '../src/catalog/json-writer.ts'
import { Settings } from '../src/code/settings/settings.ts'
import type { FleetQuestion } from '../src/compiler/fleet.ts'
import { MemoryLog } from '../src/diagnostics/log.ts'
import { answerFleet } from '../src/store/answers.ts'
import { saveCatalog } from '../src/store/catalogs/catalogs.ts'
import { packCatalog, type PackedCatalog } from '../src/store/catalogs/pack.ts'
import { markOf } from '../src/store/catalogs/body.ts'
import { openStore, type Store } from '../src/store/store.ts'
import type { Row } from './jobs.ts'
import { layOutShop, webModules, type Materials } from './sites.ts'

const webName = 'web01.ams.shop.example'
/** One node in so many has the class, the fact and the export that are asked for. */
const rarity = 20
const source = { release: 'r', extensions: {} }

async function cpuMilliseconds(times: number, work: (round: number) => unknown): Promise<number> {
  const before = process.cpuUsage()
  for (let round = 0; round < times; round++) await work(round)
  const { user, system } = process.cpuUsage(before)
  return (user + system) / 1000 / times
}

const shown = (time: number): string => `${time.toFixed(time < 10 ? 1 : 0)} ms of CPU`

async function fill(store: Store, size: number, packed: PackedCatalog, facts: object, mark: string): Promise<void> {
  for (let number = 0; number < size; number++) {
    const [name, role] = [`node${number}`, number % rarity === 0 ? 'wanted' : 'other']
    const member = { title: name, tags: [role], secrets: [], parameters: { address: name, ports: '8080' } }
    await store.nodes.recordCatalog(name, {
      ...source,
      environment: 'production',
      facts: JSON.stringify({ name, values: { ...facts, role } }),
      packed: {
        ...packed,
        marks: role === 'wanted' ? packed.marks : packed.marks.replace(mark, ''),
        exports: { id: name, byType: [['Member', JSON.stringify(member)]] },
      },
    })
  }
}

export async function measureExports(materials: Materials, size = 10_000): Promise<Row[]> {
  const root = layOutShop(materials, webName, webModules)
  const settings = new Settings(new Map([['environmentpath', path.dirname(root)]]), thisMachine())
  const site = new Site({ settings, log: new MemoryLog(), node: webName, facts: `${root}/facts.json` })
  const store = await openStore(fs.mkdtempSync(`${materials.scratch}/exports-`))
  try {
    const compiler = site.startCompile()
    const catalog = site.compile(compiler)
    const pack = (): PackedCatalog => packCatalog(catalog, compiler).packed
    await cpuMilliseconds(30, pack)
    // The node's own JSON is written with it, and would be written anyway.
    const writing = await cpuMilliseconds(50, () => Buffer.byteLength(catalogToJson(catalog)))
    const [packing, packed] = [(await cpuMilliseconds(50, pack)) - writing, pack()]
    const { title } = catalog.resources.findLast(({ type }) => type === 'Class')!
    const facts = JSON.parse(fs.readFileSync(`${root}/facts.json`, 'utf8')) as object
    await fill(store, size, packed, facts, markOf('Class', title))
    const saving = await cpuMilliseconds(50, (round) =>
      store.database.write((queries) => saveCatalog(queries, `new${round}`, packed, source, 0)),
    )
    const kilobytes = (packed.body.length + packed.marks.length) / 1000
    const rows: Row[] = [
      [`Storing the web node's catalog, in ${kilobytes.toFixed(0)} kB`, shown(packing + saving), '', ''],
    ]
    const pql = (query: string): FleetQuestion => ({ kind: 'pql', query })
    const questions: Record<string, FleetQuestion> = {
      'A collector': { kind: 'exported', type: 'Member', asker: 'lb', mentions: ['"wanted"'] },
      'PQL by class': pql(`resources[certname] { type = "Class" and title = "${title}" }`),
      'PQL by fact': pql('inventory[certname, facts.networking.ip] { facts.role = "wanted" }'),
    }
    for (const [name, question] of Object.entries(questions)) {
      const ask = (): Promise<string> => answerFleet(store, settings, question)
      const [first, later] = [await cpuMilliseconds(1, ask), await cpuMilliseconds(5, ask)]
      const found = (JSON.parse(await ask()) as unknown[]).length
      rows.push([`${name} that finds ${found} of ${size} nodes`, shown(later), `the first time ${shown(first)}`, ''])
    }
    return rows
  } finally {
    site.close()
    await store.close()
  }
}

if (process.argv[1] === import.meta.filename) {
  const [conformance, modules, size] = process.argv.slice(2) as [string, string, string?]
  const scratch = fs.mkdtempSync(`${os.tmpdir()}/bench-exports-`)
  const measured = measureExports({ conformance, modules, scratch }, size ? Number(size) : undefined)
  const rows = await measured.finally(() => fs.rmSync(scratch, { recursive: true }))
  for (const row of rows) console.log(`| ${row.join(' | ')} |`)
}
