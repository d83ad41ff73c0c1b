// The rows of the index that are to be added and removed, gathered so that many nodes cost a few statements.
import { sql } from 'kysely'
import { engineOf, type Queries } from '../database.ts'
import { selectRows, type Row } from '../lists.ts'
import { standIn, type Entries } from './entries.ts'

const rowsAtOnce = 100_000

type Pair = readonly [field: number, value: string]

export interface Difference {
  readonly removed: readonly Pair[]
  readonly added: readonly Pair[]
}

function* lacking(entries: Entries, others: Entries): Generator<Pair> {
  for (const [field, values] of entries) {
    const known = others.get(field) ?? []
    if (values.length === known.length && values.every((value, index) => value === known[index])) continue
    const kept = new Set(known)
    for (const value of values) if (!kept.has(value)) yield [field, value]
  }
}

export function differenceOf(before: Entries, after: Entries): Difference {
  return { removed: [...lacking(before, after)], added: [...lacking(after, before)] }
}

async function removeValues(queries: Queries, removed: readonly Row[]): Promise<void> {
  const rows = selectRows(queries, ['text', 'bigint', 'bigint'], removed)
  // With a number first, SQLite will not look the text up in the index, and reads all nodes' values of each field.
  // Left to join the two, PostgreSQL's planner may read the whole table, as it cannot tell how few the rows are.
  const statement =
    engineOf(queries) === 'sqlite'
      ? sql`delete from search_values where (value, field, node) in (${rows})`
      : sql`delete from search_values where ctid = any(array(
          select (select ctid from search_values where field = gone.field and value = gone.value and node = gone.node)
          from (${rows}) as gone (value, field, node)))`
  await statement.execute(queries)
}

export class Changes {
  private added: Row[] = []
  private removed: Row[] = []
  private readonly keys = new Map<number, Row[]>()

  get isFull(): boolean {
    return this.added.length + this.removed.length >= rowsAtOnce
  }

  addKeys(field: number, rows: () => Row[]): void {
    if (!this.keys.has(field)) this.keys.set(field, rows())
  }

  addValues(node: number, { removed, added }: Difference): void {
    for (const [field, value] of removed) this.removed.push([standIn(value), field, node])
    for (const [field, value] of added) {
      const indexed = standIn(value)
      this.added.push([field, indexed, node, indexed === value ? null : value])
    }
  }

  async write(queries: Queries): Promise<void> {
    const { added, removed } = this
    // In one order, or two nodes that bring the same new keys could each wait for the other.
    const keys = [...this.keys].sort(([left], [right]) => left - right).flatMap(([, rows]) => rows)
    this.keys.clear()
    this.added = []
    this.removed = []
    if (keys.length > 0) {
      const rows = selectRows(queries, ['text', 'text', 'text', 'bigint', 'text'], keys)
      await sql`insert into search_keys (view, key, kind, field, name) ${rows} where true on conflict do nothing`.execute(
        queries,
      )
    }
    if (removed.length > 0) await removeValues(queries, removed)
    if (added.length > 0) {
      // In the index's order, each of its pages is visited once.
      added.sort((left, right) => (left[0] as number) - (right[0] as number))
      const rows = selectRows(queries, ['bigint', 'text', 'bigint', 'text'], added)
      await sql`insert into search_values (field, value, node, whole) ${rows}`.execute(queries)
    }
  }
}
