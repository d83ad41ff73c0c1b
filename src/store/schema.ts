// Making tables and indexes that behave alike on both engines, and finding out which there are.
import { sql, type ColumnDataType, type Expression } from 'kysely'
import { engineOf, type Engine, type Queries } from './database.ts'

export type ColumnType = 'text' | 'integer' | 'real' | 'bytes'

const columnTypes: Record<Engine, Record<ColumnType, ColumnDataType | Expression<unknown>>> = {
  sqlite: { text: 'text', integer: 'bigint', real: 'double precision', bytes: 'blob' },
  // Whatever the database's locale, text is compared and ordered by its bytes, as it is in SQLite.
  postgres: { text: sql`text collate "C"`, integer: 'bigint', real: 'double precision', bytes: 'bytea' },
}

/** What a step of a migration works with. PostgreSQL refuses an entry of a key or an index of over 2,700 bytes. */
export class Schema {
  readonly engine: Engine

  /** `queries` are in the migration's transaction. */
  constructor(readonly queries: Queries) {
    this.engine = engineOf(queries)
  }

  /** A column whose name ends in `?` may be null. With `isNarrow`, SQLite keeps the rows in the key's own tree. */
  async createTable(
    table: string,
    key: readonly string[],
    columns: Readonly<Record<string, ColumnType>>,
    { isNarrow = false } = {},
  ): Promise<void> {
    let builder = this.queries.schema.createTable(table).addPrimaryKeyConstraint(`${table}_key`, key as never[])
    for (const [name, type] of Object.entries(columns)) {
      builder = builder.addColumn(name.replace('?', ''), columnTypes[this.engine][type], (column) =>
        name.endsWith('?') ? column : column.notNull(),
      )
    }
    await (isNarrow && this.engine === 'sqlite' ? builder.modifyEnd(sql`without rowid`) : builder).execute()
  }

  async createIndex(name: string, table: string, columns: readonly string[]): Promise<void> {
    await this.queries.schema
      .createIndex(name)
      .on(table)
      .columns([...columns])
      .execute()
  }

  /** It is null in the rows that are there. */
  async addColumn(table: string, name: string, type: ColumnType): Promise<void> {
    await this.queries.schema.alterTable(table).addColumn(name, columnTypes[this.engine][type]).execute()
  }
}

/** On PostgreSQL, those of the first schema on the search path, which is where new ones go. */
export async function tableNames(queries: Queries): Promise<string[]> {
  const query =
    engineOf(queries) === 'sqlite'
      ? sql<{ name: string }>`select name from sqlite_master where type = 'table' and name not glob 'sqlite_*'`
      : sql<{ name: string }>`select tablename as name from pg_tables where schemaname = current_schema()`
  return (await query.execute(queries)).rows.map(({ name }) => name).sort()
}
