import * as fs from 'node:fs'
import { basename } from 'node:path'
import type { Resource } from '../../catalog/catalog.ts'
import { tidyType, type WantedTidy } from '../../catalog/types/tidy.ts'
import { pinBelow, statOf } from '../../host/pinned-path.ts'
import type { Change, ManagedResource, ResourceTypeDriver, Turn } from '../contract.ts'
import { declaredDriver, noChanges, objectionToPurge } from '../declared-driver.ts'
import { backupFinder, removeWithBackup, type Backup } from '../file/backup.ts'
import { fileAt } from '../file/file-index.ts'
import { explained } from '../file/file-writer.ts'
import { kindOf } from '../file/plan.ts'
import { below, checkCount, warnOfCount } from '../file/recursion.ts'
import type { Machine } from '../machine.ts'
import { nameMatcher } from '../name-patterns.ts'

class ManagedTidy implements ManagedResource {
  /** Each folder after what it holds. */
  private readonly chosen: string[] = []
  private seen = 0
  private failure: unknown

  constructor(
    private readonly tidy: WantedTidy,
    private readonly backup: Backup | undefined,
    private readonly machine: Machine,
  ) {}

  /** Choosing before the run spares what the run itself makes. A fault waits for its turn, to fail it alone. */
  async generate(): Promise<readonly Resource[]> {
    const { path, matches } = this.tidy
    try {
      this.choose(path, 0, matches ? await nameMatcher(matches, true) : () => true)
    } catch (error) {
      this.failure = explained(error, 'read', path)
    }
    return []
  }

  plan(turn: Turn): readonly Change[] {
    if (this.failure) throw this.failure
    const objection = this.chosen.length > 0 && objectionToPurge(turn.catalog, 'file')
    if (objection) {
      turn.say('warning', objection)
      return noChanges
    }
    warnOfCount(this.seen, this.tidy.max_files, turn)
    const going = new Map<string, fs.Stats>()
    for (const path of this.chosen) {
      const stats = fileAt(turn.catalog, path) ? undefined : statOf(path)
      if (!stats) continue
      const goes = stats.isDirectory()
        ? fs.readdirSync(path).every((name) => going.has(below(path, name)))
        : this.qualifies(stats)
      if (goes) going.set(path, stats)
    }
    return [...going].map(([path, stats]) => ({
      property: path,
      from: kindOf(stats),
      to: 'absent',
      message: 'removed',
      apply: () => this.remove(path),
    }))
  }

  private choose(path: string, depth: number, matches: (name: string) => boolean): void {
    const stats = statOf(path)
    if (!stats) return
    if (depth > 0) checkCount(++this.seen, this.tidy.max_files)
    if (stats.isDirectory() && depth < this.tidy.recurse) {
      for (const name of fs.readdirSync(path).sort()) this.choose(below(path, name), depth + 1, matches)
    }
    if (stats.isDirectory() && !this.tidy.rmdirs) return
    if (matches(basename(path)) && this.qualifies(stats)) this.chosen.push(path)
  }

  private qualifies(stats: fs.Stats): boolean {
    const { age, size, type } = this.tidy
    if (age === undefined && size === undefined) return true
    return age === 0 || Date.now() - stats[`${type}Ms`] >= (age ?? Infinity) * 1000 || stats.size >= (size ?? Infinity)
  }

  private remove(path: string): void {
    let pin
    try {
      pin = pinBelow(this.tidy.path, path)
      const stats = statOf(pin.path)
      if (stats?.isDirectory()) fs.rmdirSync(pin.path)
      else if (stats) removeWithBackup(this.backup, pin.path, stats, path)
    } catch (error) {
      throw explained(error, 'remove', path)
    } finally {
      pin?.release()
      this.machine.fileChanged(path)
    }
  }
}

export function tidyDriver(machine: Machine): ResourceTypeDriver {
  const findBackup = backupFinder(machine)
  return declaredDriver(tidyType, (tidy, _, catalog) => {
    const backup = findBackup(tidy.backup, catalog)
    return backup && 'code' in backup ? backup : new ManagedTidy(tidy, backup, machine)
  })
}
