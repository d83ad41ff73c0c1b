// Finds the nodes that answer one term of a query.
import { sql } from 'kysely'
import { fits } from '../../inventory/query/match.ts'
import type { Query, Term } from '../../inventory/query/query.ts'
import { batchesOf, engineOf, type Queries } from '../database.ts'
import { isAmong } from '../lists.ts'
import { allOf, fitOf, stretchOf, type Condition } from './conditions.ts'
import { unpackEntries, type Entries } from './entries.ts'
import { Overflow } from './overflow.ts'
import type { View } from './tables.ts'

export type Ids = ReadonlySet<number>

/** The fields that a term's key leads to. */
interface Fields {
  /** A node must have a value that fits in one of these, */
  readonly byValue: readonly number[]
  /** or have one of these at all, as its name fits. */
  readonly byName: readonly number[]
}

/** Reading one node's entries takes as long as passing over some 500 rows of the index, but to count them is a pass too. */
const rowsPerNode = 100
const mostNodesRead = 50
/** So that a term over every key is many short statements, between which the server answers others. */
const fieldsAtOnce = 32

const idList = sql<string | null>`string_agg(cast(node as text), ',')`

export class Terms {
  private readonly fields = new Map<Term, Fields>()
  private readonly entries = new Map<number, Entries>()
  private readonly overflow: Overflow

  constructor(
    private readonly queries: Queries,
    private readonly view: View,
    /** The terms are its own. */
    query: Query,
    /** Awaited before each statement. */
    private readonly pause: () => Promise<void>,
  ) {
    this.overflow = new Overflow(queries, view, query, pause)
  }

  /** How many rows of the index `find` would pass over, counted no further than about `most`. */
  async cost(term: Term, most: number): Promise<number> {
    const { byValue, byName } = await this.fieldsOf(term)
    const count = async (fields: readonly number[], conditions: Condition[]): Promise<number> => {
      if (fields.length === 0) return 0
      const where = allOf([isAmong(this.queries, 'field', fields), ...conditions])
      const [row] = await this.rows<{ count: number }>(
        sql`select count(*) as count from (
          select 1 from search_values where ${where} order by field, value, node limit ${most}) as passed`,
      )
      return row!.count
    }
    return (await count(byValue, stretchOf(term.value, 'value'))) + (await count(byName, []))
  }

  /** With `within`, only among those nodes. */
  async find(term: Term, within: Ids | undefined): Promise<Ids> {
    const found = await this.inIndex(term, within)
    for (const id of await this.overflow.find(term, (each) => !found.has(each) && (within?.has(each) ?? true)))
      found.add(id)
    return found
  }

  private async inIndex(term: Term, within: Ids | undefined): Promise<Set<number>> {
    const fields = await this.fieldsOf(term)
    // The index leads from a field and a value to a node. With no one value to go by, a few nodes are quicker asked.
    const isLookUp = term.value.kind === 'exact' && fields.byName.length === 0
    if (within && within.size <= mostNodesRead && !isLookUp) {
      const rows = within.size * rowsPerNode
      const isCheap = within.size <= 8 || [...within].every((id) => this.entries.has(id))
      if (isCheap || (await this.cost(term, rows)) >= rows) return this.fromEntries(term, fields, within)
    }
    const found = new Set<number>()
    const among = within ? [isAmong(this.queries, 'node', [...within])] : []
    const { value } = term
    const text = sql`coalesce(whole, value)`
    const fit = value.kind === 'exact' ? [] : fitOf(engineOf(this.queries), value, text)
    const gather = async (batch: number[], conditions: Condition[], isFuzzy: boolean): Promise<void> => {
      const where = allOf([isAmong(this.queries, 'field', batch), ...conditions, ...among])
      const rows = await this.rows<{ text: string; ids: string | null }>(
        isFuzzy
          ? sql`select ${text} as text, ${idList} as ids from search_values where ${where} group by 1`
          : sql`select ${idList} as ids from search_values where ${where}`,
      )
      for (const row of rows)
        if (row.ids && (!isFuzzy || fits(value, row.text))) for (const id of row.ids.split(',')) found.add(Number(id))
    }
    for (const batch of batchesOf(fields.byValue, value.kind === 'exact' ? 1000 : fieldsAtOnce))
      await gather(batch, [...stretchOf(value, 'value'), ...fit], value.kind === 'fuzzy')
    for (const batch of batchesOf(fields.byName, fieldsAtOnce)) await gather(batch, [], false)
    return found
  }

  private async fieldsOf(term: Term): Promise<Fields> {
    const known = this.fields.get(term)
    if (known) return known
    const engine = engineOf(this.queries)
    const key = [...stretchOf(term.key, 'key'), ...(term.key.kind === 'exact' ? [] : fitOf(engine, term.key, sql`key`))]
    const rows = await this.rows<{ kind: string; field: number; name: string }>(
      sql`select kind, field, name from search_keys where view = ${this.view} and ${allOf(key)}
        and (kind = 'values' or ${allOf(fitOf(engine, term.value, sql`name`))})`,
    )
    const numbers = (kept: typeof rows): number[] => [...new Set(kept.map(({ field }) => field))]
    const fields = {
      byValue: numbers(rows.filter(({ kind }) => kind === 'values')),
      byName: numbers(rows.filter(({ kind, name }) => kind === 'name' && fits(term.value, name))),
    }
    this.fields.set(term, fields)
    return fields
  }

  private async fromEntries({ value }: Term, { byValue, byName }: Fields, within: Ids): Promise<Set<number>> {
    const unread = [...within].filter((id) => !this.entries.has(id))
    if (unread.length > 0) {
      const rows = await this.rows<{ node: number; entries: Uint8Array }>(
        sql`select node, entries from search_documents where ${isAmong(this.queries, 'node', unread)}`,
      )
      for (const { node, entries } of rows) this.entries.set(node, unpackEntries(entries))
    }
    const answers = (entries: Entries): boolean =>
      byName.some((field) => entries.has(field)) ||
      byValue.some((field) => entries.get(field)?.some((text) => fits(value, text)))
    return new Set([...within].filter((id) => answers(this.entries.get(id)!)))
  }

  private async rows<Row>(statement: Condition): Promise<Row[]> {
    await this.pause()
    return (await statement.execute(this.queries)).rows as Row[]
  }
}
