// The tokens with which operators use the HTTP API. The store keeps only their hashes.
import { randomBytes } from 'node:crypto'
import { problem } from '../diagnostics/diagnostic.ts'
import { sha256Of } from '../values/sha256.ts'
import type { Database } from './database.ts'
import type { ViewTables } from './views/tables.ts'

/** Every token may read. Exported resources are apart from that, as they hold secrets. */
export const rights = ['read', 'exports', 'deactivate'] as const
export type Right = (typeof rights)[number]

export interface Token {
  readonly name: string
  readonly rights: readonly Right[]
  readonly createdAt: number
  readonly expiresAt: number | null
}

function tokenOf({ name, rights: joined, created_at, expires_at }: ViewTables['tokens']): Token {
  return { name, rights: joined.split(',') as Right[], createdAt: created_at, expiresAt: expires_at }
}

export class Tokens {
  constructor(private readonly database: Database) {}

  /** Gives the token's text, which cannot be had again. It has 256 random bits, so a fast hash is enough to keep it. */
  async create(name: string, allowed: readonly Right[] = [], seconds = Infinity): Promise<string> {
    const text = `bunraku_${randomBytes(32).toString('base64url')}`
    const now = this.database.now()
    const row = {
      name,
      hash: sha256Of(text),
      rights: rights.filter((right) => right === 'read' || allowed.includes(right)).join(','),
      created_at: now,
      expires_at: seconds === Infinity ? null : now + seconds * 1000,
    }
    const { numInsertedOrUpdatedRows } = await this.database.write(
      (queries) =>
        queries
          .insertInto('tokens')
          .values(row)
          .onConflict((conflict) => conflict.doNothing())
          .executeTakeFirstOrThrow(),
      'tokens',
    )
    if (numInsertedOrUpdatedRows) return text
    throw problem('token-exists', `There is a token ${name} already`, undefined, {
      help: `Choose another name, or end that one with 'bunraku token revoke ${name}'.`,
    })
  }

  /** Undefined for one that is unknown, revoked or expired. */
  async find(text: string): Promise<Token | undefined> {
    const { read } = this.database
    const row = await read.selectFrom('tokens').selectAll().where('hash', '=', sha256Of(text)).executeTakeFirst()
    return row && (row.expires_at ?? Infinity) > this.database.now() ? tokenOf(row) : undefined
  }

  async list(): Promise<Token[]> {
    return (await this.database.read.selectFrom('tokens').selectAll().orderBy('name').execute()).map(tokenOf)
  }

  /** False if there is none of that name. */
  revoke(name: string): Promise<boolean> {
    return this.database.write(async (queries) => {
      const { numDeletedRows } = await queries.deleteFrom('tokens').where('name', '=', name).executeTakeFirstOrThrow()
      return numDeletedRows > 0
    }, 'tokens')
  }
}
