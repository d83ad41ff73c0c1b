// Reports as nodes sent them, and what each one changes in what is known of its node.
import { promisify } from 'node:util'
import * as zlib from 'node:zlib'
import { sha256Of } from '../values/sha256.ts'
import { noteSuccess } from './catalogs/catalogs.ts'
import { nodeScope, type Database, type Queries } from './database.ts'
import { updateNode } from './nodes.ts'
import { readReport, type Extent, type Run } from './run.ts'
import { activeSince } from './views/activity.ts'
import { converge, dropAwaited, stayInView } from './views/converged.ts'
import { countRun } from './views/run-counts.ts'
import { isWholeRun } from './views/whole-run.ts'

export interface Receipt {
  readonly id: string
  readonly run: Run
  /** False for a report that the store had already. */
  readonly isNew: boolean
}

export interface StoredReport {
  readonly id: string
  readonly receivedAt: number
  readonly run: Run
}

export interface PlacedReport extends StoredReport {
  /** The ids of the node's runs before and after it. */
  readonly previous: string | undefined
  readonly next: string | undefined
}

const clockSlack = 86_400_000

/** A node whose clock was once far ahead would otherwise never have a later run. */
function supersedes(time: number, known: number | null | undefined, now: number): boolean {
  return (
    known === null || known === undefined || time >= known || (known > now + clockSlack && time <= now + clockSlack)
  )
}

async function noteLastRun(queries: Queries, certname: string, run: Run, now: number): Promise<void> {
  const time = Date.parse(run.time)
  const known = await queries.selectFrom('nodes').select('run_time').where('certname', '=', certname).executeTakeFirst()
  const { source: run_source, code_id: run_release } = run.catalog
  const lastRun = { run_time: time, run: JSON.stringify(run), run_status: run.status, run_source, run_release }
  await updateNode(queries, certname, { heard_at: now, ...(supersedes(time, known?.run_time, now) && lastRun) })
}

/** One for each environment, since a run in another environment leaves the node's last good set as it was. */
async function noteGoodRelease(queries: Queries, certname: string, run: Run, now: number): Promise<void> {
  const { source, code_id } = run.catalog
  if (code_id === null || !(source === 'cached' || (source === 'fresh' && !run.noop))) return
  const release = await queries
    .selectFrom('releases')
    .select('environment')
    .where('id', '=', code_id)
    .executeTakeFirst()
  if (!release) return
  const { environment } = release
  const latest = { release_id: code_id, run_time: Date.parse(run.time) }
  const known = await queries
    .selectFrom('good_releases')
    .select('run_time')
    .where('certname', '=', certname)
    .where('environment', '=', environment)
    .executeTakeFirst()
  if (!supersedes(latest.run_time, known?.run_time, now)) return
  await queries
    .insertInto('good_releases')
    .values({ certname, environment, ...latest })
    .onConflict((conflict) => conflict.columns(['certname', 'environment']).doUpdateSet(latest))
    .execute()
}

async function noteConvergence(
  queries: Queries,
  certname: string,
  { run, extent }: { run: Run; extent: Extent },
  since: number,
  now: number,
): Promise<void> {
  const { catalogUuid: uuid, inventory } = extent
  if (uuid !== null && (await isWholeRun(queries, certname, run, extent))) {
    if (await converge(queries, { certname, uuid, inventory, at: run.time }, since, now))
      return noteSuccess(queries, certname, uuid)
  } else if (uuid !== null && run.catalog.source === 'fresh') await dropAwaited(queries, certname, uuid)
  await stayInView(queries, certname, since, now)
}

export class Reports {
  constructor(private readonly database: Database) {}

  /**
   * Takes a report's JSON, and updates the node's last run, last good release and converged state unless it has later
   * ones. All is on the disk when the promise resolves. What is not a report of this node is a Problem with the code
   * `bad-report`.
   */
  async add(certname: string, text: string, nodeTtl = Infinity): Promise<Receipt> {
    const report = readReport(certname, text)
    const { run } = report
    const id = sha256Of(run.transaction_uuid === null ? text : `${run.transaction_uuid} ${run.time}`)
    const body = await promisify(zlib.gzip)(text, { level: 3 })
    return this.database.write(async (queries) => {
      const now = this.database.now()
      const added = await queries
        .insertInto('reports')
        .values({ certname, id, run_time: Date.parse(run.time), received_at: now, run: JSON.stringify(run), body })
        .onConflict((conflict) => conflict.doNothing())
        .returning('id')
        .execute()
      if (added.length === 0) return { id, run, isNew: false }
      await noteLastRun(queries, certname, run, now)
      await noteGoodRelease(queries, certname, run, now)
      await noteConvergence(queries, certname, report, activeSince(now, nodeTtl), now)
      await countRun(queries, run, now)
      return { id, run, isNew: true }
    }, nodeScope(certname))
  }

  /** A node's reports, the latest run first. */
  async list(certname: string, limit = 1000, offset = 0): Promise<StoredReport[]> {
    const rows = await this.database.read
      .selectFrom('reports')
      .select(['id', 'received_at', 'run'])
      .where('certname', '=', certname)
      .orderBy('run_time', 'desc')
      .orderBy('id')
      .limit(limit)
      .offset(offset)
      .execute()
    return rows.map(({ id, received_at, run }) => ({ id, receivedAt: received_at, run: JSON.parse(run) as Run }))
  }

  async count(certname: string): Promise<number> {
    const own = this.database.read.selectFrom('reports').where('certname', '=', certname)
    return (await own.select(({ fn }) => fn.countAll<number>().as('count')).executeTakeFirstOrThrow()).count
  }

  async get(certname: string, id: string): Promise<PlacedReport | undefined> {
    const own = this.database.read.selectFrom('reports').where('certname', '=', certname)
    const row = await own.select(['run_time', 'received_at', 'run']).where('id', '=', id).executeTakeFirst()
    if (!row) return undefined
    // In the order of `list`, in which runs of the same time go by their ids.
    const beside = async (isLater: boolean): Promise<string | undefined> => {
      const found = await own
        .select('id')
        .where('run_time', isLater ? '>=' : '<=', row.run_time)
        .where((term) => term('run_time', '!=', row.run_time).or('id', isLater ? '<' : '>', id))
        .orderBy('run_time', isLater ? 'asc' : 'desc')
        .orderBy('id', isLater ? 'desc' : 'asc')
        .limit(1)
        .executeTakeFirst()
      return found?.id
    }
    const [previous, next] = [await beside(false), await beside(true)]
    return { id, receivedAt: row.received_at, run: JSON.parse(row.run) as Run, previous, next }
  }

  /** The report as it was sent. */
  async text(certname: string, id: string): Promise<string | undefined> {
    const row = await this.database.read
      .selectFrom('reports')
      .select('body')
      .where('certname', '=', certname)
      .where('id', '=', id)
      .executeTakeFirst()
    return row && (await promisify(zlib.gunzip)(row.body)).toString()
  }
}
