// The releases that requests are answered from. Which is current is asked of the store each time, so that the first
// request after a deploy gets the new one, whichever process deployed it.
import * as fs from 'node:fs'
import { checkOut } from '../deploy/checkout.ts'
import { folderStamp } from '../deploy/damage.ts'
import { warning } from '../diagnostics/diagnostic.ts'
import type { Log } from '../diagnostics/log.ts'
import { secondsSince } from '../host/pause.ts'
import type { CheckedOutRelease } from '../store/release.ts'
import type { Store } from '../store/store.ts'
import type { Body } from './compression.ts'
import { ReleaseMounts } from './files/release-mounts.ts'
import { StaticMetadata } from './files/static-metadata.ts'
import { Recent } from './recent.ts'

/** What is known of the state of a release's folder. Times are as `performance.now()` counts. */
interface FolderWatch {
  readonly stamp: number
  readonly opened: number
  looked: number
  changed: Promise<boolean>
  isReplaced: boolean
}

export interface ServedRelease {
  readonly release: CheckedOutRelease
  readonly mounts: ReleaseMounts
  readonly metadata: StaticMetadata
  /** As they are sent. Every run asks for the same long list of plugins. */
  readonly listings: Recent<Body | undefined>
  /** Those that have been logged. Most are the same for every node. */
  readonly warnings: Recent<void>
  readonly watch: FolderWatch
}

const keptInMemory = 16
/** Of one environment, besides its current one. Each holds an entry for every file, and so for every node. */
const keptEarlier = 2
const keptListings = 16
const keptWarnings = 2000
/** A look costs a `stat` for each file. A read of them all finds the damage that leaves their times alone. */
const secondsBetweenLooks = 10
const secondsBetweenSuspicions = 1
const secondsBetweenReads = 3600

const keyOf = (environment: string, id: string): string => `${environment} ${id}`

export class ServedReleases {
  /** By environment and id. */
  private readonly loaded = new Recent<ServedRelease>(keptInMemory)

  constructor(
    private readonly store: Store,
    private readonly statedir: string,
    private readonly log: Log,
    /** Whoever has read a release's files must forget them. */
    private readonly onDamage: () => void,
  ) {}

  async current(environment: string): Promise<ServedRelease | undefined> {
    const id = await this.store.releases.current(environment)
    if (id === undefined) return undefined
    const known = this.loaded.keys().filter((key) => key.startsWith(keyOf(environment, '')))
    // Only after a switch, so that runs which need several earlier releases do not keep putting each other's out.
    if (!known.includes(keyOf(environment, id))) for (const key of known.slice(0, -keptEarlier)) this.loaded.forget(key)
    return this.load(environment, id)
  }

  /** That release, if the store still has it and it is of that environment. */
  async pinned(environment: string, id: string): Promise<ServedRelease | undefined> {
    return (await this.store.releases.environmentOf(id)) === environment ? this.load(environment, id) : undefined
  }

  /** For after a compile has failed. If this is true, the next request for the release finds it mended. */
  wasDamaged(served: ServedRelease): Promise<boolean> {
    return this.hasChanged(served, secondsBetweenSuspicions)
  }

  private async load(environment: string, id: string): Promise<ServedRelease> {
    const key = keyOf(environment, id)
    const served = await this.loaded.get(key, () => this.open(id))
    // The folder is also gone where the release was pruned, and the same files have been deployed again.
    const changed = await this.hasChanged(served, fs.existsSync(served.release.folder) ? secondsBetweenLooks : 0)
    const { watch } = served
    if (!changed && secondsSince(watch.opened) < secondsBetweenReads) return served
    if (!watch.isReplaced) {
      watch.isReplaced = true
      this.loaded.forget(key)
      if (changed) this.onDamage()
    }
    return this.loaded.get(key, () => this.open(id))
  }

  private async hasChanged({ release, watch }: ServedRelease, seconds: number): Promise<boolean> {
    if (secondsSince(watch.looked) >= seconds) {
      watch.looked = performance.now()
      watch.changed = folderStamp(release).then((stamp) => stamp !== watch.stamp)
    }
    return watch.changed
  }

  private async open(id: string): Promise<ServedRelease> {
    const release = await checkOut(this.store, id, this.statedir)
    const { mended, folder } = release
    if (mended.length > 0) {
      const message = `Damaged files of a release have been written again from the store: ${mended.length}`
      this.log.report(warning('release-mended', message, { file: `${folder}/${mended[0]}` }))
      this.onDamage()
    }
    const [mounts, stamp] = [new ReleaseMounts(release), await folderStamp(release)]
    const now = performance.now()
    return {
      release,
      mounts,
      metadata: new StaticMetadata(mounts),
      listings: new Recent(keptListings),
      warnings: new Recent(keptWarnings),
      watch: { stamp, opened: now, looked: now, changed: Promise.resolve(false), isReplaced: false },
    }
  }
}
