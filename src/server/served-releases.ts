// The releases that requests are answered from. Which is current is asked of the store each time, so that the first
// request after a deploy gets the new one, whichever process deployed it.
import * as fs from 'node:fs'
import { checkOut } from '../deploy/checkout.ts'
import type { CheckedOutRelease } from '../store/release.ts'
import type { Store } from '../store/store.ts'
import { ReleaseMounts } from './files/release-mounts.ts'
import { StaticMetadata } from './files/static-metadata.ts'
import { Recent } from './recent.ts'

export interface ServedRelease {
  readonly release: CheckedOutRelease
  readonly mounts: ReleaseMounts
  readonly metadata: StaticMetadata
  /** As JSON. Every run asks for the same long list of plugins. */
  readonly listings: Recent<string | undefined>
}

const keptInMemory = 16
const keptListings = 16

export class ServedReleases {
  private readonly loaded = new Recent<ServedRelease>(keptInMemory)

  constructor(
    private readonly store: Store,
    private readonly statedir: string,
  ) {}

  async current(environment: string): Promise<ServedRelease | undefined> {
    const id = await this.store.releases.current(environment)
    return id === undefined ? undefined : this.load(id)
  }

  /** That release, if the store still has it and it is of that environment. */
  async pinned(environment: string, id: string): Promise<ServedRelease | undefined> {
    return (await this.store.releases.environmentOf(id)) === environment ? this.load(id) : undefined
  }

  private async load(id: string): Promise<ServedRelease> {
    const open = async (): Promise<ServedRelease> => {
      const release = await checkOut(this.store, id, this.statedir)
      const mounts = new ReleaseMounts(release)
      return { release, mounts, metadata: new StaticMetadata(mounts), listings: new Recent(keptListings) }
    }
    const served = await this.loaded.get(id, open)
    if (fs.existsSync(served.release.folder)) return served
    // It was pruned, and the same files have been deployed again.
    this.loaded.forget(id)
    return this.loaded.get(id, open)
  }
}
