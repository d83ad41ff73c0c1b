// Browsers that have signed in. A browser sends a cookie to every port of a host, so the cookie is not the token: it
// is a secret of its own, which can only read, and which ends with the token or after some hours.
import { randomBytes } from 'node:crypto'
import { sha256Of } from '../values/sha256.ts'
import type { Database } from './database.ts'

export const sessionSeconds = 12 * 3600

/** Of one token. Beyond that, the oldest ends. */
const mostSessions = 1000

export class Sessions {
  constructor(private readonly database: Database) {}

  /** For the text of a token that has been checked. Gives the session's secret, of which the store keeps the hash. */
  async open(token: string): Promise<string> {
    const secret = randomBytes(32).toString('base64url')
    const now = this.database.now()
    const row = { hash: sha256Of(secret), token_hash: sha256Of(token), expires_at: now + sessionSeconds * 1000 }
    await this.database.write(async (queries) => {
      const surplus = queries
        .selectFrom('sessions')
        .select('hash')
        .where('token_hash', '=', row.token_hash)
        .orderBy('expires_at', 'desc')
        .limit(mostSessions)
        .offset(mostSessions - 1)
      await queries
        .deleteFrom('sessions')
        .where((term) => term('expires_at', '<=', now).or('hash', 'in', surplus))
        .execute()
      await queries.insertInto('sessions').values(row).execute()
    }, 'tokens')
    return secret
  }

  /** The name of its token. Undefined once either has ended. */
  async holder(secret: string): Promise<string | undefined> {
    const row = await this.database.read
      .selectFrom('sessions')
      .innerJoin('tokens', 'tokens.hash', 'token_hash')
      .select(['name', 'tokens.expires_at as token_ends', 'sessions.expires_at as ends'])
      .where('sessions.hash', '=', sha256Of(secret))
      .executeTakeFirst()
    return row && Math.min(row.ends, row.token_ends ?? Infinity) > this.database.now() ? row.name : undefined
  }

  async end(secret: string): Promise<void> {
    // Anyone may ask for this, and a stranger must not be able to queue writes.
    if ((await this.holder(secret)) === undefined) return
    await this.database.write(
      (queries) => queries.deleteFrom('sessions').where('hash', '=', sha256Of(secret)).execute(),
      'tokens',
    )
  }
}
