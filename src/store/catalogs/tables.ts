// The tables of stored catalogs and exported resources.
import type { Schema } from '../schema.ts'

export interface CatalogTables {
  /** Each node's latest catalog. The body is apart, so that a query reads only the catalogs that it needs. */
  catalogs: {
    certname: string
    uuid: string
    environment: string
    release_id: string
    compiled_at: number
    /** The certificate's, as JSON. */
    extensions: string
    /** Null where the catalog exports nothing. */
    latest_exports: string | null
    succeeded_exports: string | null
    /** JSON: `[uuid, exports]` of the catalogs since the last that succeeded, the latest first. */
    unconfirmed: string
    marks: string
  }
  catalog_bodies: { certname: string; body: Uint8Array }
  /** `id` is the hash of all that one catalog exports. `resources` has a line of JSON for each, secrets in clear. */
  exports: { certname: string; id: string; type: string; resources: string }
}

/** Each has a `certname`, and goes with its node. */
export const catalogTables = ['catalogs', 'catalog_bodies', 'exports'] as const

export async function createCatalogTables(schema: Schema): Promise<void> {
  const [text, number] = ['text', 'integer'] as const
  await schema.createTable('catalogs', ['certname'], {
    certname: text,
    uuid: text,
    environment: text,
    release_id: text,
    compiled_at: number,
    extensions: text,
    'latest_exports?': text,
    'succeeded_exports?': text,
    unconfirmed: text,
    marks: text,
  })
  await schema.createTable('catalog_bodies', ['certname'], { certname: text, body: 'bytes' })
  await schema.createTable('exports', ['certname', 'id', 'type'], {
    certname: text,
    id: text,
    type: text,
    resources: text,
  })
  await schema.createIndex('exports_by_type', 'exports', ['type', 'certname'])
}
