// The steps from an empty database to today's format. A step that has been released is never changed.
import { problem } from '../diagnostics/diagnostic.ts'
import { createCatalogTables } from './catalogs/tables.ts'
import type { Database, Queries } from './database.ts'
import { createSearchTables } from './search/tables.ts'
import { Schema, tableNames } from './schema.ts'
import { fillViews } from './views/fill.ts'
import { fillRunCounts } from './views/run-counts.ts'
import { createViewTables } from './views/tables.ts'

type Migration = (schema: Schema) => Promise<void>

const firstFormat: Migration = async (schema) => {
  const [text, number, binary] = ['text', 'integer', 'bytes'] as const
  const table = schema.createTable.bind(schema)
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
  await schema.createIndex('reports_by_age', 'reports', ['received_at'])
  await schema.createIndex('reports_by_time', 'reports', ['certname', 'run_time'])
  await schema.createIndex('certificates_by_name', 'certificates', ['certname'])
}

/** What each node should be, and what it has become. */
const secondFormat: Migration = async (schema) => {
  await createSearchTables(schema)
  await schema.addColumn('certificates', 'unconfirmed', 'integer')
  await createViewTables(schema)
  await createCatalogTables(schema)
  await fillViews(schema.queries)
  await fillRunCounts(schema.queries)
}

const migrations: readonly Migration[] = [firstFormat, secondFormat]

export const storeFormat = migrations.length

/** 0 for an empty database. */
export async function formatOf(queries: Queries, name: string): Promise<number> {
  const tables = await tableNames(queries)
  if (tables.length === 0) return 0
  if (!tables.includes('store_format')) throw problem('bad-store', `${name} is a database, but not one of bunraku's`)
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
export async function migrate(database: Database): Promise<void> {
  if ((await formatOf(database.read, database.name)) === storeFormat) return
  await database.write(async (queries) => {
    const schema = new Schema(queries)
    const found = await formatOf(queries, database.name)
    if (found === 0) {
      await queries.schema
        .createTable('store_format')
        .addColumn('version', 'integer', (column) => column.notNull())
        .addPrimaryKeyConstraint('store_format_key', ['version'])
        .execute()
      await queries.insertInto('store_format').values({ version: 0 }).execute()
    }
    for (const step of migrations.slice(found)) await step(schema)
    await queries.updateTable('store_format').set({ version: storeFormat }).execute()
  })
}
