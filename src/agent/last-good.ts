// The last good set: a catalog with the plugins and files of its release. One file names it all, so that one rename
// replaces it all.
import * as fs from 'node:fs'
import { warning } from '../diagnostics/diagnostic.ts'
import type { Log } from '../diagnostics/log.ts'
import { writeAtomically } from '../host/atomic-write.ts'
import { sha256Of } from '../values/sha256.ts'
import type { ContentCache } from './content-cache.ts'
import { privateFolder } from './disk.ts'
import type { Listing } from './listings.ts'
import { keepOnlyPlugins, type Plugin } from './plugins.ts'

const version = 1

export interface CatalogSet {
  readonly certname: string
  readonly environment: string
  readonly codeId: string | null
  /** In milliseconds since 1970. */
  readonly fetched: number
  /** As the server sent it, with its secrets in clear. */
  readonly catalog: string
  readonly plugins: readonly Plugin[]
  readonly sources: readonly Listing[]
  /** The content that did not fit in `limit` megabytes. */
  readonly omitted: { readonly limit: number; readonly content: readonly string[] }
}

function contentOf({ plugins, sources, omitted }: CatalogSet): string[] {
  const left = new Set(omitted.content)
  const files = sources.flatMap(({ entries }) => entries.flatMap(({ sha256 }) => sha256 ?? []))
  return [...plugins.map(({ sha256 }) => sha256), ...files.filter((sha256) => !left.has(sha256))]
}

export class LastGood {
  set: CatalogSet | undefined
  private readonly path: string
  /** False where the file may hold a set that this run could not read, and so must leave alone with all its content. */
  private understood = true

  constructor(
    private readonly cache: ContentCache,
    certname: string,
    private readonly log: Log,
  ) {
    this.path = `${cache.folder}/last_good.jsonl`
    const set = this.read()
    this.set = set?.certname === certname ? set : undefined
  }

  async replace(set: CatalogSet): Promise<void> {
    if (!this.cache.writable) return
    const body = JSON.stringify(set)
    await this.cache.orGiveUp(() => {
      privateFolder(this.cache.folder)
      writeAtomically(this.path, `${JSON.stringify({ version, sha256: sha256Of(body) })}\n${body}\n`, { mode: 0o600 })
      this.set = set
    })
  }

  /** Clears away what neither the last good set nor `latest` needs. A dry run is thus spared its downloads next time. */
  clearAway(latest: CatalogSet | undefined): void {
    if (!this.understood) return
    const sets = [this.set ?? [], (this.cache.writable && latest) || []].flat()
    this.cache.keepOnly(new Set(sets.flatMap(contentOf)))
    keepOnlyPlugins(
      sets.map(({ plugins }) => plugins),
      this.cache,
    )
  }

  private read(): CatalogSet | undefined {
    const at = { file: this.path }
    try {
      const [header = '', body = ''] = fs.readFileSync(this.path, 'utf8').split('\n')
      const said = JSON.parse(header) as { version: number; sha256: string }
      if (said.version > version) {
        this.understood = this.cache.writable = false
        const help = 'Run that release, or remove its folder to start afresh.'
        this.log.report(warning('state-too-new', 'A later release wrote this cache, so it is left alone', at, { help }))
        return undefined
      }
      if (said.sha256 === sha256Of(body)) return JSON.parse(body) as CatalogSet
    } catch (thrown) {
      if (['ENOENT', 'ENOTDIR'].includes((thrown as NodeJS.ErrnoException).code ?? '')) return undefined
    }
    this.log.report(warning('cache-damaged', 'The last good set is damaged, and will not be used', at))
    return undefined
  }
}
