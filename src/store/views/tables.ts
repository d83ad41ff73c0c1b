// The tables behind the two views. Each node's hash is kept by the search index, so these hold only what lists need.
import type { Schema } from '../schema.ts'

export interface ViewTables {
  /** `intent` is the hash of the node's JSON, by which a deploy and a list tell that it has changed. */
  intended_nodes: { name: string; intent: string; environment: string }
  /** `intent` is null for a node that the inventory lacked. `run_time` is by the node's clock. */
  converged_nodes: { certname: string; intent: string | null; run_time: number; reported_at: number }
  /** Catalogs whose runs have not been reported yet, with the intended node's JSON and the facts that made each. */
  served_catalogs: {
    certname: string
    sequence: number
    uuid: string
    served_at: number
    environment: string
    intended: string | null
    facts: string
  }
  /** `rights` are joined by commas. */
  tokens: { name: string; hash: string; rights: string; created_at: number; expires_at: number | null }
  sessions: { hash: string; token_hash: string; expires_at: number }
  /** How many reports came in a minute, counted from 1970. `environment` is empty for those that name none. */
  run_counts: { minute: number; environment: string; changed: number; unchanged: number; failed: number }
}

/** Part of format 2. */
export async function createViewTables(schema: Schema): Promise<void> {
  const [text, number] = ['text', 'integer'] as const
  await schema.addColumn('nodes', 'heard_at', number)
  await schema.addColumn('nodes', 'deactivated_at', number)
  await schema.addColumn('nodes', 'run_status', text)
  await schema.addColumn('nodes', 'run_source', text)
  await schema.addColumn('nodes', 'run_release', text)
  await schema.createTable('intended_nodes', ['name'], { name: text, intent: text, environment: text })
  await schema.createTable('converged_nodes', ['certname'], {
    certname: text,
    'intent?': text,
    run_time: number,
    reported_at: number,
  })
  await schema.createTable('served_catalogs', ['certname', 'sequence'], {
    certname: text,
    sequence: number,
    uuid: text,
    served_at: number,
    environment: text,
    'intended?': text,
    facts: text,
  })
  await schema.createTable('tokens', ['name'], {
    name: text,
    hash: text,
    rights: text,
    created_at: number,
    'expires_at?': number,
  })
  await schema.createIndex('tokens_by_hash', 'tokens', ['hash'])
  await schema.createTable('sessions', ['hash'], { hash: text, token_hash: text, expires_at: number })
  const counts = { minute: number, environment: text, changed: number, unchanged: number, failed: number }
  await schema.createTable('run_counts', ['minute', 'environment'], counts, { isNarrow: true })
}
