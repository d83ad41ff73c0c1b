// The PostgreSQL engine, which any number of servers may share. Advisory locks decide who may write beside whom.
import { createHash } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { problem } from '../diagnostics/diagnostic.ts'
import type { Database, Patience, Queries, Scope, Work } from './database.ts'
import { readAddress, type PostgresAddress } from './postgres-address.ts'
import { Connections, locks, lockSpace, queriesThrough, type Session } from './postgres-connections.ts'

function lockOf(scope: Scope): string {
  // Two scopes that hash alike only take turns.
  const key = createHash('sha256').update(scope).digest().readInt32BE() | 1
  return `select pg_advisory_xact_lock(${lockSpace}, ${key})`
}

/**
 * Whoever waits to be the only writer holds up all who come later. A switch may take many seconds, so that wait begins
 * only once no switch is under way.
 */
function locksOf(scope: Scope | undefined): string {
  const writing = scope === undefined ? 'pg_advisory_xact_lock' : 'pg_advisory_xact_lock_shared'
  return `${lockOf(scope ?? 'switches')}; select ${writing}(${lockSpace}, ${locks.writing})`
}

export class Postgres implements Database {
  readonly engine = 'postgres'
  readonly name: string
  readonly read: Queries
  /** Once it is set, a write fails if a newer bunraku has changed the format meanwhile. */
  format: number | undefined
  /** Apart, so that neither writers who wait for a lock nor long searches keep a reader from a connection. */
  private readonly connections: Readonly<Record<'readers' | 'writers' | 'snapshots' | 'deploy', Connections>>
  /** The last write of each scope. Those after it wait here, and not on a connection that another scope could use. */
  private readonly queues = new Map<Scope | undefined, Promise<unknown>>()
  /** The session that holds the deploys' lock. */
  private deploying: Session | undefined
  private closing: Promise<void> | undefined

  constructor(
    address: PostgresAddress,
    readonly now: () => number,
  ) {
    this.name = address.name
    const some = (most: number, prepares = true): Connections => new Connections(address, most, prepares)
    // The best plan for a search depends on its values.
    this.connections = { readers: some(5), writers: some(5), snapshots: some(4, false), deploy: some(1) }
    this.read = queriesThrough((sql, parameters) =>
      this.connections.readers.borrow((session) => session.send(sql, parameters)),
    )
  }

  write<T>(work: Work<T>, scope?: Scope): Promise<T> {
    const begin = async (session: Session): Promise<void> => {
      const check = this.format === undefined ? '' : '; select version from store_format'
      // At this level each statement sees all that the lock's last holder committed.
      const { rows } = await session.send(`begin isolation level read committed; ${locksOf(scope)}${check}`)
      if (check && rows[0]?.version !== this.format)
        throw problem('store-failed', `A newer bunraku has changed the format of the store ${this.name}`, undefined, {
          help: 'Upgrade this one too.',
        })
      // If the lock is still ours now, whatever its next holder writes comes after this.
      if (scope === undefined || scope === 'switches')
        await this.deploying?.send('select').catch(() => Promise.reject(this.lostTurn()))
    }
    const before = this.queues.get(scope) ?? Promise.resolve()
    const result = before.then(() => this.transact(this.connections.writers, begin, work))
    const forget = (): void => void (this.queues.get(scope) === last && this.queues.delete(scope))
    const last = result.then(forget, forget)
    this.queues.set(scope, last)
    return result
  }

  snapshot<T>(work: Work<T>): Promise<T> {
    const begin = (session: Session): Promise<unknown> =>
      session.send('begin isolation level repeatable read, read only')
    return this.transact(this.connections.snapshots, begin, work)
  }

  asOnlyDeploy<T>({ seconds, log }: Patience, work: () => Promise<T>): Promise<T> {
    const busy = 'Another deploy is in progress, on another server'
    const lock = `${lockSpace}, ${locks.deploying}`
    return this.connections.deploy.borrow(async (session) => {
      const deadline = performance.now() + seconds * 1000
      for (let tries = 0; !(await session.send(`select pg_try_advisory_lock(${lock}) as won`)).rows[0].won; tries++) {
        if (performance.now() >= deadline) throw problem('run-locked', busy)
        if (tries === 0) log.say('notice', `${busy}; waiting for it`)
        await sleep(100)
      }
      this.deploying = session
      try {
        return await work()
      } finally {
        this.deploying = undefined
        await session.send(`select pg_advisory_unlock(${lock})`).catch(() => (session.isSound = false))
      }
    })
  }

  /** Whether another process has a connection to this store. */
  async isUsedByOthers(): Promise<boolean> {
    const { rows } = await this.connections.readers.borrow((session) =>
      session.send(`select pid from pg_locks
        where locktype = 'advisory' and database = (select oid from pg_database where datname = current_database())
          and classid = ${lockSpace}::oid and objid = ${locks.connected} and objsubid = 2`),
    )
    const own = Object.values(this.connections).flatMap(({ pids }) => pids)
    return rows.some(({ pid }) => !own.includes(pid))
  }

  close(): Promise<void> {
    return (this.closing ??= Promise.all(this.queues.values()).then(async () => {
      await Promise.all(Object.values(this.connections).map((each) => each.close()))
    }))
  }

  private lostTurn(): Error {
    return problem('store-failed', `The connection to the store ${this.name} broke during a deploy`, undefined, {
      help: 'Another deploy may have come between. Deploy again.',
    })
  }

  private transact<T>(from: Connections, begin: (session: Session) => Promise<unknown>, work: Work<T>): Promise<T> {
    return from.borrow(async (session) => {
      try {
        await begin(session)
        const result = await work(session.queries)
        // After a statement has failed, PostgreSQL answers a commit by rolling back, with no error.
        if ((await session.send('commit')).command !== 'COMMIT')
          throw problem('store-failed', `The store ${this.name} rolled a transaction back`)
        return result
      } catch (error) {
        if (session.isSound) await session.send('rollback').catch(() => (session.isSound = false))
        throw error
      }
    })
  }
}

/** It connects at its first use. */
export function postgresAt(url: string, passwordFile: string | undefined, now: () => number): Postgres {
  return new Postgres(readAddress(url, passwordFile), now)
}
