// Copies a store to a database of either engine. It finds the tables for itself, so that none can be left out.
import { CompiledQuery, sql, type RawBuilder } from 'kysely'
import { problem } from '../diagnostics/diagnostic.ts'
import { readContent } from './content.ts'
import { engineOf, type Queries } from './database.ts'
import { tableNames } from './schema.ts'

type Row = Record<string, unknown>

interface Column {
  readonly name: string
  /** Whether it holds text or bytes. */
  readonly isLong: boolean
  /** From 1, or 0 if it is not in the key. */
  readonly placeInKey: number
}

const pageBytes = 4 * 1024 * 1024
const mostParameters = 30_000

async function columnsOf(queries: Queries, table: string): Promise<Column[]> {
  type Found = { name: string; type: string; place: number | null }
  const query =
    engineOf(queries) === 'sqlite'
      ? sql<Found>`select name, type, pk as place from pragma_table_info(${table}) order by cid`
      : sql<Found>`select attname as name, atttypid::regtype::text as type, array_position(conkey, attnum) as place
          from pg_attribute join pg_constraint on conrelid = attrelid and contype = 'p'
          where attrelid = quote_ident(${table})::regclass and attnum > 0 and not attisdropped order by attnum`
  return (await query.execute(queries)).rows.map(({ name, type, place }) => ({
    name,
    isLong: /^(text|blob|bytea)$/i.test(type),
    placeInKey: place ?? 0,
  }))
}

/** How many of these rows make a page. It is a power of two, as SQLite keeps a statement of each length, with its values. */
function pageLength(sizes: readonly number[]): number {
  let [length, bytes] = [1, sizes[0]!]
  while (length < sizes.length && (bytes += sizes[length]!) <= pageBytes) length++
  return 2 ** Math.floor(Math.log2(length))
}

/** In the order of the key. Rows are measured first, since one may have a few bytes and the next many megabytes. */
async function* pagesOf(queries: Queries, table: string, columns: readonly Column[]): AsyncGenerator<Row[]> {
  const key = columns.filter(({ placeInKey }) => placeInKey > 0).sort((a, b) => a.placeInKey - b.placeInKey)
  const list = (some: readonly Column[]): RawBuilder<unknown> => sql.join(some.map(({ name }) => sql.id(name)))
  let last: Row | undefined
  const next = async (what: RawBuilder<unknown>, count: number): Promise<Row[]> => {
    const after = last ? sql`where (${list(key)}) > (${sql.join(key.map(({ name }) => last![name]))})` : sql``
    const query = sql<Row>`select ${what} from ${sql.id(table)} ${after} order by ${list(key)} limit ${sql.lit(count)}`
    return (await query.execute(queries)).rows
  }
  const lengths = columns
    .filter(({ isLong }) => isLong)
    .map(({ name }) => sql`coalesce(octet_length(${sql.id(name)}), 0)`)
  const measure = sql`${sql.join([sql`0`, ...lengths], sql` + `)} as size`
  const mostRows = 2 ** Math.floor(Math.log2(mostParameters / columns.length))
  // A file may be too large to read in one go.
  const isContent = table === 'content_bytes'
  for (let sizes: number[] = []; ;) {
    if (sizes.length === 0) sizes = (await next(measure, mostRows)).map(({ size }) => size as number)
    if (sizes.length === 0) return
    const rows = await next(list(isContent ? key : columns), sizes.splice(0, pageLength(sizes)).length)
    last = rows.at(-1)
    if (!isContent) yield rows
    else {
      const found = await readContent(
        queries,
        rows.map(({ hash }) => hash as string),
      )
      yield [...found].map(([hash, bytes]) => ({ hash, bytes }))
    }
  }
}

/** Written out by hand, since building millions of values with Kysely would take most of the time. */
function insertion(to: Queries, table: string, columns: readonly Column[], rows: readonly Row[]): CompiledQuery {
  let count = 0
  const mark = engineOf(to) === 'sqlite' ? () => '?' : () => `$${++count}`
  const head = sql`insert into ${sql.id(table)} (${sql.join(columns.map(({ name }) => sql.id(name)))})`.compile(to).sql
  return CompiledQuery.raw(
    `${head} values ${rows.map(() => `(${columns.map(mark).join()})`).join()}`,
    rows.flatMap((row) => columns.map(({ name }) => row[name])),
  )
}

async function countOf(queries: Queries, table: string): Promise<number> {
  return (await sql<{ n: number }>`select count(*) as n from ${sql.id(table)}`.execute(queries)).rows[0]!.n
}

async function dataTables(queries: Queries): Promise<string[]> {
  return (await tableNames(queries)).filter((table) => table !== 'store_format')
}

export async function isEmpty(queries: Queries): Promise<boolean> {
  for (const table of await dataTables(queries))
    if ((await sql`select 1 from ${sql.id(table)} limit 1`.execute(queries)).rows.length > 0) return false
  return true
}

/**
 * Replaces all that `to` holds. Both are of today's format, and in transactions. Gives the number of rows.
 * A table that only one of them has is somebody else's, and is left alone.
 */
export async function copyStore(from: Queries, to: Queries): Promise<number> {
  const known = await dataTables(to)
  let total = 0
  for (const table of (await dataTables(from)).filter((each) => known.includes(each))) {
    const columns = await columnsOf(from, table)
    await sql`delete from ${sql.id(table)}`.execute(to)
    for await (const rows of pagesOf(from, table, columns)) await to.executeQuery(insertion(to, table, columns, rows))
    const [wanted, copied] = [await countOf(from, table), await countOf(to, table)]
    if (copied !== wanted) throw problem('store-failed', `Only ${copied} of the ${wanted} rows of ${table} were copied`)
    // Until it has looked at a table, PostgreSQL plans for one that is empty.
    if (engineOf(to) === 'postgres') await sql`analyze ${sql.id(table)}`.execute(to)
    total += copied
  }
  return total
}
