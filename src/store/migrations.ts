// The steps from an empty database to today's format. A step that has been released is never changed.
import type { ColumnDataType } from 'kysely'
import { problem } from '../diagnostics/diagnostic.ts'
import type { Database, Queries } from './database.ts'

type Migration = (queries: Queries, binary: ColumnDataType) => Promise<void>

/** A name that ends in `?` may be null. */
async function createTable(
  queries: Queries,
  table: string,
  key: string[],
  columns: Record<string, ColumnDataType>,
): Promise<void> {
  let builder = queries.schema.createTable(table).addPrimaryKeyConstraint(`${table}_key`, key as never[])
  for (const [name, type] of Object.entries(columns)) {
    builder = builder.addColumn(name.replace('?', ''), type, (column) =>
      name.endsWith('?') ? column : column.notNull(),
    )
  }
  await builder.execute()
}

const firstFormat: Migration = async (queries, binary) => {
  const [text, number] = ['text', 'bigint'] as const
  const table = createTable.bind(undefined, queries)
  await table('content', ['hash'], { hash: text, size: number, wanted_at: number })
  await table('content_bytes', ['hash'], { hash: text, bytes: binary })
  await table('releases', ['id'], {
    id: text,
    environment: text,
    'config_version?': text,
    added_at: number,
    wanted_at: number,
    layout: text,
  })
  await table('release_entries', ['release_id'], { release_id: text, entries: text })
  await table('environments', ['name'], { name: text, release_id: text, switched_at: number })
  await table('switches', ['environment', 'sequence'], {
    environment: text,
    sequence: number,
    'release_id?': text,
    reason: text,
    at: number,
  })
  await table('nodes', ['certname'], {
    certname: text,
    'environment?': text,
    'catalog_release?': text,
    'catalog_at?': number,
    'run_time?': number,
    'run?': text,
  })
  await table('facts', ['certname'], { certname: text, received_at: number, facts: text })
  await table('good_releases', ['certname', 'environment'], {
    certname: text,
    environment: text,
    release_id: text,
    run_time: number,
  })
  await table('reports', ['certname', 'id'], {
    certname: text,
    id: text,
    run_time: number,
    received_at: number,
    run: text,
    body: binary,
  })
  await table('bucket_files', ['certname', 'checksum'], {
    certname: text,
    checksum: text,
    hash: text,
    'path?': text,
    stored_at: number,
  })
  await table('authority', ['id'], {
    id: number,
    key: text,
    chain: text,
    crls: text,
    next_serial: text,
    'cadir?': text,
  })
  await table('certificate_requests', ['certname'], { certname: text, pem: text, received_at: number })
  await table('certificates', ['serial'], { serial: text, certname: text, pem: text, not_after: number })
  await table('certnames', ['certname'], { certname: text, serial: text })
  await table('revocations', ['serial'], { serial: text, revoked_at: number })
  await queries.schema.createIndex('reports_by_age').on('reports').column('received_at').execute()
  await queries.schema.createIndex('reports_by_time').on('reports').columns(['certname', 'run_time']).execute()
  await queries.schema.createIndex('certificates_by_name').on('certificates').column('certname').execute()
}

const migrations: readonly Migration[] = [firstFormat]

export const storeFormat = migrations.length

/** 0 for an empty database. */
export async function formatOf(queries: Queries, name: string): Promise<number> {
  const tables = await queries.introspection.getTables()
  if (tables.length === 0) return 0
  if (!tables.some((table) => table.name === 'store_format'))
    throw problem('bad-store', `${name} is a database, but not one of bunraku's`)
  const { version } = await queries.selectFrom('store_format').select('version').executeTakeFirstOrThrow()
  if (version <= storeFormat) return version
  throw problem(
    'newer-store',
    `${name} has format ${version}, and this bunraku reads formats up to ${storeFormat}`,
    undefined,
    {
      help: 'Use the newer bunraku that wrote it, or restore a backup made before the upgrade.',
    },
  )
}

/** All steps are one transaction, so a store is never left between formats. */
export async function migrate(database: Database, name: string): Promise<void> {
  if ((await formatOf(database.read, name)) === storeFormat) return
  await database.write(async (queries) => {
    const found = await formatOf(queries, name)
    if (found === 0) {
      await createTable(queries, 'store_format', ['version'], { version: 'integer' })
      await queries.insertInto('store_format').values({ version: 0 }).execute()
    }
    for (const step of migrations.slice(found)) await step(queries, database.binaryType)
    await queries.updateTable('store_format').set({ version: storeFormat }).execute()
  })
}
