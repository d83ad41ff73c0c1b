// Answers `puppetdb_query()`. The store only narrows down which nodes to read, so both engines give the same answers,
// and nothing of a query reaches SQL but as a parameter.
import { createContext, Script } from 'node:vm'
import type { Settings } from '../../code/settings/settings.ts'
import type { FleetQuestion } from '../../compiler/fleet.ts'
import { parsePql } from '../../compiler/pql/parse.ts'
import { fieldsOf, isCount, leavesOf, type Field, type Filter, type Query } from '../../compiler/pql/tree.ts'
import { problem, type Problem } from '../../diagnostics/diagnostic.ts'
import { breathe } from '../../host/breathe.ts'
import type { Database, Queries } from '../database.ts'
import { activeSince } from '../views/activity.ts'
import { Extracts } from './extracts.ts'
import { factRows, factsAt, inventoryRow, pathsIn, pathsNamed } from './facts.ts'
import { conjunctsOf, keyOfAll, testOf, type Found, type Row } from './filter.ts'
import { fleetNodes, isAboutNode, isActive, nodeRow, type Expiry, type FleetNode } from './nodes.ts'
import { marksOf, needsParameters, resourceRows, resourcesFor, withheldFrom } from './resources.ts'
import { asJson, Results, type Keep } from './results.ts'

export interface PqlLimits {
  readonly querySeconds: number
  /** For one batch of rows, during which the server does nothing else. */
  readonly filterSeconds: number
}

type PqlQuestion = Omit<Extract<FleetQuestion, { kind: 'pql' }>, 'kind'>

const usualLimits: PqlLimits = { querySeconds: 120, filterSeconds: 5 }

const maxQuickComparisons = 50

const extractsOf = new WeakMap<Database, Extracts>()

const tooSlow = (what: string, seconds: number, help: string): Problem =>
  problem('pql-too-slow', `${what} took more than ${seconds} s`, undefined, { help })

let timed: { readonly script: Script; readonly context: { work?: (() => unknown) | undefined } } | undefined

/** Nothing but `vm` can interrupt a regular expression that backtracks without end. */
function interruptibly<T>(work: () => T, seconds: number): T {
  const { script, context } = (timed ??= { script: new Script('work()'), context: createContext() })
  context.work = work
  try {
    return script.runInContext(context, { timeout: seconds * 1000 }) as T
  } catch (thrown) {
    if ((thrown as { code?: unknown }).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw thrown
    const help =
      "Look for a regular expression with a repetition inside another, such as (a+)+. For a long list, use 'in'."
    throw tooSlow("The query's filter", seconds, help)
  } finally {
    context.work = undefined
  }
}

function mentionsState({ filter }: Query): boolean {
  return leavesOf(filter).some((leaf) => (leaf.kind === 'in' ? mentionsState(leaf.query) : leaf.field.kind === 'state'))
}

function fieldsRead({ columns, filter, groups = [], order }: Query): Field[] {
  const projected = columns.flatMap((column) => (isCount(column) ? (column.of ?? []) : column))
  return [...projected, ...fieldsOf(filter), ...groups, ...order.map(({ field }) => field)]
}

/** Whether a query or any of its subqueries gives, tests or sorts by the parameters of resources, or their hash. */
export function readsParameters(text: string): boolean {
  const reads = (query: Query): boolean =>
    (query.entity === 'resources' && needsParameters(fieldsRead(query))) ||
    leavesOf(query.filter).some((leaf) => leaf.kind === 'in' && reads(leaf.query))
  return reads(parsePql(text))
}

/** Whether all that a subquery says of a node comes from that node's own rows. */
function isPerNode({ fields, query }: Extract<Filter, { kind: 'in' }>): boolean {
  const joinsByName = fields.some(({ name }, index) => name === 'certname' && query.columns[index]!.name === name)
  return joinsByName && query.limit === Infinity && query.offset === 0
}

class Evaluation {
  /** The secret parameters that rows were tested, sorted or counted without. */
  readonly missed = new Set<string>()
  private readonly deadline: number

  constructor(
    private readonly queries: Queries,
    private readonly extracts: Extracts,
    private readonly expiry: Expiry,
    private readonly limits: PqlLimits,
  ) {
    this.deadline = performance.now() + limits.querySeconds * 1000
  }

  async run(query: Query, keep: Keep, admits: (node: FleetNode) => boolean): Promise<string[]> {
    // SQLite's promises settle at once, so many subqueries would never let the server do anything else.
    await breathe()
    const { entity, filter } = query
    const marks = entity === 'resources' ? marksOf(filter) : undefined
    let nodes = (await fleetNodes(this.queries, { entity, filter, fields: fieldsRead(query), marks })).filter(admits)
    const found = new Map<Query, ReadonlySet<string>>()
    const others: Filter[] = []
    // Those without a subquery go first, and each leaves fewer nodes for the next to read.
    const hasSubquery = (each: Filter): number => Number(leavesOf(each).some(({ kind }) => kind === 'in'))
    for (const conjunct of conjunctsOf(filter).toSorted((a, b) => hasSubquery(a) - hasSubquery(b))) {
      for (const leaf of leavesOf(conjunct)) if (leaf.kind === 'in') found.set(leaf.query, await this.keys(leaf, nodes))
      if (isAboutNode(entity, conjunct)) nodes = this.passing(nodes, (node) => this.rowOf(node), conjunct, found)
      else others.push(conjunct)
    }
    const rest: Filter = { kind: 'and', operands: others }
    const results = new Results(query, keep)
    // A row of the answer says for itself what its columns lack.
    const decisive = fieldsRead(keep === keyOfAll || query.groups ? query : { ...query, columns: [] })
    for await (const rows of this.rowsOf(query, await this.narrowed(query, nodes, rest, found))) {
      if (entity === 'resources') this.noteMissed(rows, decisive, others, found)
      for (const row of this.passing(rows, (each) => each, rest, found)) if (!results.isComplete) results.add(row)
      if (results.isComplete) break
    }
    return results.finish()
  }

  /** Only rows that the rest of the filter lets through count. */
  private noteMissed(rows: readonly Row[], fields: readonly Field[], conjuncts: readonly Filter[], found: Found): void {
    const lacking = needsParameters(fields) ? rows.filter((row) => withheldFrom(row, fields).length > 0) : []
    if (lacking.length === 0) return
    const operands = conjuncts.filter((conjunct) => !needsParameters(fieldsOf(conjunct)))
    for (const row of this.passing(lacking, (each) => each, { kind: 'and', operands }, found))
      for (const name of withheldFrom(row, fields)) this.missed.add(name)
  }

  /** As in PuppetDB, a subquery also sees the nodes that are not active. */
  private async keys(leaf: Extract<Filter, { kind: 'in' }>, nodes: readonly FleetNode[]): Promise<Set<string>> {
    const names = isPerNode(leaf) ? new Set(nodes.map(({ certname }) => certname)) : undefined
    if (nodes.length === 0) return new Set()
    return new Set(await this.run(leaf.query, keyOfAll, ({ certname }) => names?.has(certname) ?? true))
  }

  /** Where the answer needs more facts than the filter does, those are read only of the nodes that pass. */
  private async narrowed(query: Query, nodes: FleetNode[], filter: Filter, found: Found): Promise<FleetNode[]> {
    const fields = fieldsOf(filter)
    const needsMore = pathsIn(fieldsRead(query)).length > pathsIn(fields).length
    if (query.entity !== 'inventory' || fields.length === 0 || !needsMore) return nodes
    const names = new Set<unknown>()
    for await (const rows of this.inventoryRows(nodes, fields))
      for (const row of this.passing(rows, (each) => each, filter, found)) names.add(row('certname'))
    return nodes.filter(({ certname }) => names.has(certname))
  }

  private async *rowsOf(query: Query, nodes: readonly FleetNode[]): AsyncGenerator<Row[]> {
    const { queries, extracts } = this
    if (query.entity === 'nodes') {
      yield nodes.map((node) => this.rowOf(node))
    } else if (query.entity === 'inventory') {
      yield* this.inventoryRows(nodes, fieldsRead(query))
    } else if (query.entity === 'facts') {
      const extraction = factsAt(queries, pathsNamed(query.filter))
      for await (const batch of extracts.of(nodes, ({ facts_at }) => facts_at!, extraction))
        yield batch.flatMap(([node, text]) => factRows(node, text, this.rowOf(node)))
    } else {
      const extraction = resourcesFor(queries, query.filter, fieldsRead(query))
      for await (const batch of extracts.of(nodes, ({ uuid }) => uuid!, extraction))
        yield batch.flatMap(([node, text]) => resourceRows(text, this.rowOf(node)))
    }
  }

  private async *inventoryRows(nodes: readonly FleetNode[], fields: readonly Field[]): AsyncGenerator<Row[]> {
    const paths = pathsIn(fields)
    if (paths.length === 0) return yield nodes.map((node) => inventoryRow(node, '{}', this.rowOf(node)))
    for await (const batch of this.extracts.of(nodes, ({ facts_at }) => facts_at!, factsAt(this.queries, paths)))
      yield batch.map(([node, text]) => inventoryRow(node, text, this.rowOf(node)))
  }

  private rowOf(node: FleetNode): Row {
    return nodeRow(node, this.expiry)
  }

  private passing<Item>(items: readonly Item[], rowOf: (item: Item) => Row, filter: Filter, found: Found): Item[] {
    const { querySeconds, filterSeconds } = this.limits
    if (performance.now() > this.deadline)
      throw tooSlow('The query', querySeconds, "Say in its filter which 'type' of resource, or which 'name' of fact.")
    const test = testOf(filter, found)
    const work = (): Item[] => items.filter((item) => test(rowOf(item)))
    const leaves = leavesOf(filter)
    const isQuick = leaves.length <= maxQuickComparisons && leaves.every(({ kind }) => kind !== 'matches')
    return isQuick ? work() : interruptibly(work, filterSeconds)
  }
}

/** A JSON array of rows. No secret is among them. */
export async function answerPql(
  database: Database,
  settings: Settings,
  { query: text, notes }: PqlQuestion,
  limits = usualLimits,
): Promise<string> {
  const query = parsePql(text)
  if (!extractsOf.has(database)) extractsOf.set(database, new Extracts())
  const ttlSeconds = settings.get('node_ttl')
  const expiry = { since: activeSince(database.now(), ttlSeconds), ttlSeconds }
  const evaluation = new Evaluation(database.read, extractsOf.get(database)!, expiry, limits)
  const seesAll = mentionsState(query)
  const rows = await evaluation.run(query, asJson(query), (node) => seesAll || isActive(node, expiry))
  if (notes && evaluation.missed.size > 0) rows.push(JSON.stringify({ missed_parameters: [...evaluation.missed] }))
  return `[${rows.join()}]`
}
