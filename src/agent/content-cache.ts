// File content by its SHA-256, in a folder that only its user can enter.
import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { problem, warning } from '../diagnostics/diagnostic.ts'
import type { Log } from '../diagnostics/log.ts'
import { StagedFile } from '../host/atomic-write.ts'
import { discard, holds, isSystemError, namesIn, privateFolder } from './disk.ts'

/** Larger files are checked when they are used, and not in every run. */
const largestAlwaysChecked = 4 * 1024 * 1024

export class ContentCache {
  /** Once false, what a run cannot do without goes to a temporary folder, and the run leaves no last good set. */
  writable = true
  private hasFoundDamage = false
  private scratch: string | undefined
  private readonly temporaries: string[] = []
  private readonly found = new Map<string, { readonly path: string; readonly size: number }>()

  constructor(
    readonly folder: string,
    private readonly log: Log,
  ) {}

  /** A file that is damaged is thrown away, and so is not found. */
  find(sha256: string, thoroughly = false): { readonly path: string; readonly size: number } | undefined {
    if (this.found.has(sha256) && !thoroughly) return this.found.get(sha256)
    const path = this.found.get(sha256)?.path ?? `${this.folder}/content/${sha256}`
    this.found.delete(sha256)
    const size = fs.existsSync(path) ? fs.statSync(path).size : undefined
    if (size === undefined) return undefined
    if ((thoroughly || size <= largestAlwaysChecked) && !holds(path, sha256)) this.throwAway(path)
    else this.found.set(sha256, { path, size })
    return this.found.get(sha256)
  }

  /** Keeps content that is not larger than `room`, while the cache can be written. `bytes` verifies what it gives. */
  async keepIfRoom(sha256: string, bytes: () => AsyncIterable<Buffer>, room: number): Promise<void> {
    if (this.writable && room > 0) await this.orGiveUp(() => this.write(this.folder, sha256, bytes(), room))
  }

  /** Keeps content somewhere, for this run at least. */
  keep(sha256: string, bytes: () => AsyncIterable<Buffer>): Promise<void> {
    return this.somewhere((folder) => this.write(folder, sha256, bytes(), Infinity))
  }

  /** Writes below the cache or, failing that, below a temporary folder. */
  async somewhere<T>(write: (folder: string) => Promise<T> | T): Promise<T> {
    const done = this.writable ? await this.orGiveUp(async () => ({ result: await write(this.folder) })) : undefined
    if (done) return done.result
    let fault: Error | undefined
    // The usual temporary folder is often on the same full disk, and memory is not.
    for (const parent of [tmpdir(), '/dev/shm']) {
      try {
        return await write((this.scratch ??= this.newScratch(parent)))
      } catch (thrown) {
        if (!isSystemError(thrown)) throw thrown
        fault ??= thrown
        this.scratch = undefined
      }
    }
    throw problem('no-room', `There is no room for the plugins and files of this run: ${fault!.message}`)
  }

  async orGiveUp<T>(write: () => Promise<T> | T): Promise<T | undefined> {
    try {
      return await write()
    } catch (thrown) {
      if (!isSystemError(thrown)) throw thrown
      this.writable = false
      const message = `Could not write to ${this.folder}, so this run leaves no last good set: ${thrown.message}`
      this.log.report(warning('cache-not-saved', message))
      return undefined
    }
  }

  /** Clears away all content but this. */
  keepOnly(wanted: ReadonlySet<string>): void {
    for (const name of namesIn(`${this.folder}/content`))
      if (!wanted.has(name)) discard(`${this.folder}/content/${name}`)
  }

  close(): void {
    for (const folder of this.temporaries.splice(0)) discard(folder)
  }

  private throwAway(file: string): void {
    discard(file)
    if (this.hasFoundDamage) return
    this.hasFoundDamage = true
    this.log.report(warning('cache-damaged', 'Content in the cache is damaged, and is thrown away', { file }))
  }

  private newScratch(parent: string): string {
    const folder = fs.mkdtempSync(`${parent}/bunraku-agent-`)
    this.temporaries.push(folder)
    return folder
  }

  private async write(folder: string, sha256: string, bytes: AsyncIterable<Buffer>, room: number): Promise<void> {
    privateFolder(`${folder}/content`)
    const path = `${folder}/content/${sha256}`
    const staged = new StagedFile(path, { mode: 0o600 })
    try {
      let size = 0
      for await (const chunk of bytes) {
        size += chunk.length
        if (size > room) return
        staged.write(chunk)
      }
      staged.commit()
      this.found.set(sha256, { path, size })
    } finally {
      staged.discard()
    }
  }
}
