// A list as one parameter, so that there is one statement to prepare, however long the list is.
import { sql, type RawBuilder } from 'kysely'
import { engineOf, type Queries } from './database.ts'

export type Row = readonly (string | number | null)[]

export function selectRows(
  queries: Queries,
  types: readonly ('bigint' | 'text')[],
  rows: readonly Row[],
): RawBuilder<unknown> {
  const columns = sql.raw(types.map((type, index) => `cast(value ->> ${index} as ${type})`).join(', '))
  const elements = sql.raw(engineOf(queries) === 'sqlite' ? 'json_each' : 'jsonb_array_elements')
  return sql`select ${columns} from ${elements}(${JSON.stringify(rows)})`
}

/** `column in (items)`. */
export function isAmong(
  queries: Queries,
  column: string,
  items: readonly number[] | readonly string[],
): RawBuilder<boolean> {
  return engineOf(queries) === 'sqlite'
    ? sql`${sql.raw(column)} in (select value from json_each(${JSON.stringify(items)}))`
    : sql`${sql.raw(column)} = any(${items})`
}
