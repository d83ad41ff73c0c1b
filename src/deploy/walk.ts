// Adds trees of the disk to a snapshot, with links followed.
import * as fs from 'node:fs'
import * as path from 'node:path'
import { warning } from '../diagnostics/diagnostic.ts'
import type { Log } from '../diagnostics/log.ts'
import { breathe } from '../host/breathe.ts'
import { identityOf, isWithin, reading, statOf, type Snapshot } from './snapshot.ts'

export interface WalkRules {
  /** Takes only the files that pass, and the folders that hold them. */
  readonly only?: ((file: string) => boolean) | undefined
  /** Whether the link at `file` may be followed to `target`, which is a real path. */
  readonly mayFollow?: ((file: string, target: string) => boolean) | undefined
}

export class Walker {
  /** What is not entered: it is here already, or is not wanted. */
  readonly skipped = new Set<string>()
  /** Files and folders to leave out under whatever name they are met, by `identityOf`. */
  readonly barred = new Set<string>()
  private readonly underWay = new Set<string>()

  constructor(
    private readonly snapshot: Snapshot,
    private readonly log: Log,
  ) {}

  realPath(file: string): string {
    return reading(file, () => fs.realpathSync.native(this.snapshot.onDisk(file)))
  }

  /** Adds a file or a folder, if there is one. */
  async add(file: string, rules: WalkRules = {}): Promise<void> {
    const stats = this.skipped.has(file) ? undefined : statOf(this.snapshot.onDisk(file))
    if (stats) await this.take(file, this.realPath(file), stats, rules)
  }

  private async take(file: string, real: string, stats: fs.Stats, rules: WalkRules): Promise<void> {
    if (this.barred.has(identityOf(stats))) return
    if (stats.isDirectory()) return this.enter(file, real, stats, rules)
    if (this.snapshot.items.has(file) || rules.only?.(file) === false) return
    if (stats.isFile()) this.snapshot.put(file, stats)
    else this.leaveOut('special-file', file, 'it is neither a file nor a folder')
  }

  private async enter(folder: string, real: string, stats: fs.Stats, rules: WalkRules): Promise<void> {
    if (this.underWay.has(real)) return this.leaveOut('link-loop', folder, 'it leads to a folder that holds it')
    if (!rules.only) {
      this.snapshot.put(folder, stats)
      this.skipped.add(folder)
    }
    await breathe()
    this.underWay.add(real)
    for (const entry of reading(folder, () => fs.readdirSync(real, { withFileTypes: true }))) {
      const [file, inner] = [path.join(folder, entry.name), path.join(real, entry.name)]
      if (entry.name === '.git' || this.skipped.has(file)) continue
      const found = statOf(inner)
      if (found && entry.isSymbolicLink()) await this.follow(file, real, found, rules)
      else if (found) await this.take(file, inner, found, rules)
      else if (rules.only?.(file) === false) continue
      else if (entry.isSymbolicLink()) this.leaveOut('dangling-link', file, 'it is a link that leads nowhere')
      else if (entry.name.includes('\uFFFD')) this.leaveOut('not-utf8', file, 'its name is not valid UTF-8')
    }
    this.underWay.delete(real)
  }

  private async follow(file: string, realFolder: string, stats: fs.Stats, rules: WalkRules): Promise<void> {
    const target = this.realPath(file)
    if (isWithin(target, realFolder)) return this.leaveOut('link-loop', file, 'it leads to a folder that holds it')
    if (rules.mayFollow?.(file, target) !== false) return this.take(file, target, stats, rules)
    const help = 'Every node can read this folder. If that is meant, copy the file into the module.'
    this.leaveOut('link-out-of-module', file, `it is a link out of its module, to ${target}`, help)
  }

  private leaveOut(code: string, file: string, reason: string, help?: string): void {
    // Emacs marks a file that is being edited with a link to nowhere.
    if (path.basename(file).startsWith('.#')) return
    this.log.report(warning(code, `This is left out of releases: ${reason}`, { file }, { help }))
  }
}
