// Deploys environments when they change. It polls: that sees through links and network file systems, and needs no
// watch of the kernel's for each of thousands of folders.
import { setTimeout as sleep } from 'node:timers/promises'
import { error, Problem } from '../diagnostics/diagnostic.ts'
import { MemoryLog } from '../diagnostics/log.ts'
import { secondsSince } from '../host/pause.ts'
import { deploy, type DeployOptions } from './deploy.ts'
import { gather } from './gather.ts'
import { remoteHeads } from './git.ts'
import { folderOrigin, gatherOptions } from './source.ts'

export interface WatchOptions extends Omit<DeployOptions, 'environments' | 'keepsRollbacks'> {
  /** The least time between two looks, in seconds. */
  readonly interval?: number | undefined
}

export interface Watch {
  /** Resolves once it has had its first look, or failed to. Any change after that is seen. */
  readonly started: Promise<void>
  /** Waits for a deploy that has begun. */
  close(): Promise<void>
}

const folderSeconds = 0.5
const gitSeconds = 10
/** An idle watch rests this many times as long as it looks. */
const restFactor = 20
/** A refused environment is tried again after this many intervals, and then ever more rarely. */
const firstRetry = 4
const longestRetrySeconds = 600

/** By environment, a text that changes when its files do. */
type Look = ReadonlyMap<string, string>

async function lookAt({ settings }: WatchOptions): Promise<Look> {
  if (settings.get('deploy_repository')) return remoteHeads(settings)
  const look = new Map<string, string>()
  for (const [name, open] of folderOrigin(settings, new MemoryLog()).environments) {
    const options = { ...gatherOptions(settings, name, await open()), log: new MemoryLog() }
    const seen = gather(options).then(({ snapshot }) => snapshot.fingerprint())
    look.set(name, await seen.catch(String))
  }
  return look
}

class Watcher implements Watch {
  private readonly stopping = new AbortController()
  private readonly interval: number
  /** How each environment looked when it was last deployed. Undefined for one that was gone. */
  private readonly deployed = new Map<string, string | undefined>()
  private readonly retries = new Map<string, { readonly at: number; readonly seconds: number }>()
  private previous: Look = new Map()
  private complaint = ''
  readonly started: Promise<void>
  private readonly done: Promise<void>

  constructor(private readonly options: WatchOptions) {
    this.interval = options.interval ?? (options.settings.get('deploy_repository') ? gitSeconds : folderSeconds)
    this.started = this.begin().catch((thrown) => this.complain(thrown))
    this.done = this.started.then(() => this.loop())
  }

  close(): Promise<void> {
    this.stopping.abort()
    return this.done
  }

  /** A restart is no deploy: where the store has releases, the files as they are now are only what changes are told from. */
  private async begin(): Promise<void> {
    const { options, deployed } = this
    if (await options.store.releases.hasServed()) {
      const look = await lookAt(options)
      for (const name of [...look.keys(), ...(await options.store.releases.environments())])
        deployed.set(name, look.get(name))
      options.log.say('notice', "Watching for changes. 'bunraku deploy' takes any that were made before now")
    }
  }

  private async loop(): Promise<void> {
    const { signal } = this.stopping
    while (!signal.aborted) {
      let seconds = this.interval * firstRetry
      try {
        seconds = await this.step()
        this.complaint = ''
      } catch (thrown) {
        this.complain(thrown)
      }
      await sleep(seconds * 1000, undefined, { signal }).catch(() => {})
    }
  }

  /** Gives the seconds to wait before the next. */
  private async step(): Promise<number> {
    const { options, deployed, retries, previous, interval } = this
    const began = performance.now()
    const look = (this.previous = await lookAt(options))
    const took = secondsSince(began)
    const isChanged = (name: string): boolean => look.get(name) !== deployed.get(name)
    // A commit is whole. A folder must look the same twice running.
    const isSettled = (name: string): boolean =>
      options.settings.get('deploy_repository') !== '' || look.get(name) === previous.get(name)
    const isDue = (name: string): boolean => performance.now() >= (retries.get(name)?.at ?? Infinity)

    const names = [...new Set([...look.keys(), ...(await options.store.releases.environments())])]
    const wanted = names.filter((name) => isChanged(name) || !deployed.has(name) || isDue(name))
    const ready = wanted.filter(isSettled)
    if (ready.length > 0 && !this.stopping.signal.aborted) {
      const { environments } = await deploy({ ...options, environments: ready, keepsRollbacks: true })
      for (const { environment: name, status } of environments) {
        const last = isChanged(name) ? undefined : retries.get(name)
        const seconds = last ? Math.min(last.seconds * 2, longestRetrySeconds) : interval * firstRetry
        if (status === 'refused') retries.set(name, { seconds, at: performance.now() + seconds * 1000 })
        else retries.delete(name)
        deployed.set(name, look.get(name))
      }
    }
    return wanted.length > ready.length ? interval : Math.max(interval, took * restFactor)
  }

  /** The same trouble is told once. */
  private complain(thrown: unknown): void {
    if (String(thrown) === this.complaint) return
    this.complaint = String(thrown)
    const faults = thrown instanceof Problem ? thrown.diagnostics : [error('watch-failed', this.complaint)]
    for (const fault of faults) this.options.log.report(fault)
  }
}

/** It starts by deploying only if the store has no release. */
export function watchEnvironments(options: WatchOptions): Watch {
  return new Watcher(options)
}
