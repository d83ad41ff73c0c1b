// Reading the two views. Each read is given `node_ttl`, so that a node leaves the converged view when its time is up,
// and not when the store is next pruned.
import { batchesOf, storable, type Database, type Queries } from '../database.ts'
import { storedNode } from '../search/documents.ts'
import type { Search } from '../search/search.ts'
import type { View } from '../search/tables.ts'
import { activeNodes, activeSince } from './activity.ts'
import { compared, type Compared, type Comparison } from './both.ts'
import type { NodeFilter, NodeSummary, Page, Paging } from './fleet.ts'
import {
  fleetCounts,
  latestSwitches,
  releaseCounts,
  type FleetCounts,
  type ReleaseCounts,
  type ReleaseSwitch,
} from './overview.ts'
import { runCounts, type Period, type RunCounts } from './run-counts.ts'
import type { NodeViews } from './shown-node.ts'
import { standings, type Thresholds } from './standing.ts'
import { summaries, summariesOf } from './summaries.ts'

/** The settings `node_ttl` and `overdue_after`, in seconds. */
export interface Silences {
  readonly nodeTtl: number
  readonly overdueAfter: number
}

async function lastRuns(queries: Queries, names: readonly string[]): Promise<Map<string, string>> {
  const runs = new Map<string, string>()
  for (const batch of batchesOf(names)) {
    const rows = await queries.selectFrom('nodes').select(['certname', 'run']).where('certname', 'in', batch).execute()
    for (const { certname, run } of rows) if (run !== null) runs.set(certname, run)
  }
  return runs
}

/** The last run may be later than the one that converged, so it is added when the node is read. */
const withLastRun = (node: string, run = 'null'): string => `${node.slice(0, -1)},"last_run":${run}}`

export class Views {
  constructor(
    private readonly database: Database,
    private readonly index: Search,
  ) {}

  /** The JSON of each node that matches a query in Chef's syntax. */
  async search(view: View, query: string, nodeTtl: number, paging: Paging = {}): Promise<Page<string>> {
    const seenSince = view === 'converged' ? this.since(nodeTtl) : undefined
    const { total, nodes } = await this.index.find(view, query, { ...paging, seenSince })
    if (view === 'intended') return { total, nodes: nodes.map(({ json }) => json) }
    const names = nodes.map(({ name }) => name)
    const runs = await lastRuns(this.database.read, names)
    return { total, nodes: nodes.map(({ name, json }) => withLastRun(json, runs.get(name))) }
  }

  /** It is not one snapshot, for which the searches of compiles would have to wait on SQLite. */
  async searchBoth(query: string, silences: Silences, comparison: Comparison = {}): Promise<Compared> {
    const thresholds = this.thresholds(silences)
    const intended = new Set((await this.index.names('intended', query)).names)
    const converged = new Set((await this.index.names('converged', query, { seenSince: thresholds.silent })).names)
    return compared(this.database.read, thresholds, { intended, converged }, comparison)
  }

  list(silences: Silences, filter: NodeFilter = {}): Promise<Page<NodeSummary>> {
    return this.database.snapshot((queries) => summaries(queries, this.thresholds(silences), filter))
  }

  async has(name: string): Promise<boolean> {
    return (await this.listed([storable(name)])).length > 0
  }

  names(): Promise<string[]> {
    return this.listed()
  }

  counts(silences: Silences, environment?: string): Promise<FleetCounts> {
    return fleetCounts(this.database.read, this.thresholds(silences), environment)
  }

  releases(silences: Silences): Promise<{ releases: ReleaseCounts[]; switches: ReleaseSwitch[] }> {
    return this.database.snapshot(async (queries) => ({
      releases: await releaseCounts(queries, this.thresholds(silences)),
      switches: await latestSwitches(queries),
    }))
  }

  runCounts(period: Period): Promise<RunCounts> {
    return runCounts(this.database.read, period, this.database.now())
  }

  /** Undefined for a node that is not in the inventory, and has never been heard from. */
  get(name: string, silences: Silences): Promise<NodeViews | undefined> {
    return this.database.snapshot(async (queries) => {
      const [summary] = await summariesOf(queries, this.thresholds(silences), [storable(name)])
      if (!summary) return undefined
      const lastRun = (await lastRuns(queries, [name])).get(name)
      const converged = summary.converged_at === null ? undefined : await storedNode(queries, 'converged', name)
      const intended = await storedNode(queries, 'intended', name)
      const { state } = summary
      return { name, state, intended, converged: converged && withLastRun(converged, lastRun), lastRun, summary }
    })
  }

  /** The active nodes that have sent facts, each with the environment of its latest catalog. */
  withFacts(nodeTtl: number): Promise<{ certname: string; environment: string | null }[]> {
    return activeNodes(this.database.read, this.since(nodeTtl))
      .innerJoin('facts', 'facts.certname', 'nodes.certname')
      .select('nodes.environment')
      .orderBy('nodes.certname')
      .execute()
  }

  private async listed(names?: readonly string[]): Promise<string[]> {
    const fleet = standings(this.database.read, { silent: 0, overdue: 0 }, { columns: ['name'], names })
    return (await fleet.select('name').execute()).map(({ name }) => name)
  }

  private thresholds({ nodeTtl, overdueAfter }: Silences): Thresholds {
    return { silent: this.since(nodeTtl), overdue: this.since(overdueAfter) }
  }

  private since(nodeTtl: number): number {
    return activeSince(this.database.now(), nodeTtl)
  }
}
