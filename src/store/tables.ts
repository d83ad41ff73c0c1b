// The tables as the latest migration leaves them. Times are milliseconds since 1970, and hashes are SHA-256 in hexadecimal.
import type { CatalogTables } from './catalogs/tables.ts'
import type { SearchTables } from './search/tables.ts'
import type { ViewTables } from './views/tables.ts'

export interface Tables extends CatalogTables, SearchTables, ViewTables {
  store_format: { version: number }
  /** Apart from the bytes, so that marking content as wanted does not write it again. */
  content: { hash: string; size: number; wanted_at: number }
  content_bytes: { hash: string; bytes: Uint8Array }
  releases: {
    id: string
    environment: string
    config_version: string | null
    added_at: number
    wanted_at: number
    layout: string
  }
  release_entries: { release_id: string; entries: string }
  environments: { name: string; release_id: string; switched_at: number }
  switches: { environment: string; sequence: number; release_id: string | null; reason: string; at: number }
  nodes: {
    certname: string
    environment: string | null
    catalog_release: string | null
    catalog_at: number | null
    run_time: number | null
    run: string | null
    /** Of `run`, so that a list need not read it. */
    run_status: string | null
    run_source: string | null
    run_release: string | null
    /** When it last sent facts or a report, or asked for a catalog. */
    heard_at: number | null
    deactivated_at: number | null
  }
  facts: { certname: string; received_at: number; facts: string }
  good_releases: { certname: string; environment: string; release_id: string; run_time: number }
  reports: { certname: string; id: string; run_time: number; received_at: number; run: string; body: Uint8Array }
  bucket_files: { certname: string; checksum: string; hash: string; path: string | null; stored_at: number }
  authority: { id: number; key: string; chain: string; crls: string; next_serial: string; cadir: string | null }
  certificate_requests: { certname: string; pem: string; received_at: number }
  /** `unconfirmed` is 1 where nobody has checked who holds it, and else null. */
  certificates: { serial: string; certname: string; pem: string; not_after: number; unconfirmed: number | null }
  certnames: { certname: string; serial: string }
  revocations: { serial: string; revoked_at: number }
}
