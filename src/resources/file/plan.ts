// Compares one path with its goal.
import * as fs from 'node:fs'
import type { WantedFile } from '../../catalog/types/file.ts'
import { redacted } from '../../diagnostics/wording.ts'
import { pinBelow, statOf } from '../../host/pinned-path.ts'
import type { Change, Eventually, Turn } from '../contract.ts'
import { noChanges } from '../declared-driver.ts'
import { chunksOf, fingerprint } from './bytes.ts'
import { unifiedDiff } from './diff.ts'
import { FileWriter, type FileSetting } from './file-writer.ts'
import type { Goal } from './goal.ts'
import { octal, resolveMode } from './mode.ts'
import { chooseId, group, owner, permissionsOf, type Holder, type Permissions } from './permissions.ts'
import { labelChanges, labelNew, wantsLabel } from './selinux.ts'

export interface PlanSetting extends FileSetting {
  readonly selinux: () => boolean
}

export function kindOf(stats: fs.Stats | undefined): string {
  if (!stats) return 'absent'
  if (stats.isFile()) return 'file'
  if (stats.isDirectory()) return 'directory'
  if (stats.isSymbolicLink()) return 'link'
  if (stats.isFIFO()) return 'fifo'
  if (stats.isSocket()) return 'socket'
  return stats.isBlockDevice() ? 'blockSpecial' : 'characterSpecial'
}

export class FilePlan {
  private readonly follow: boolean
  private readonly stats: fs.Stats | undefined
  private readonly permissions: Permissions

  constructor(
    private readonly file: WantedFile,
    private readonly goal: Goal,
    private readonly setting: PlanSetting,
  ) {
    this.follow = file.links === 'follow' && goal.kind !== 'link' && goal.kind !== 'absent'
    this.stats = statOf(file.path, this.follow)
    this.permissions = permissionsOf(file, goal, this.stats !== undefined)
  }

  changes(turn: Turn): Eventually<readonly Change[]> {
    const { file, stats } = this
    const { kind, content, target } = this.goal
    if (!stats) return kind === undefined || kind === 'absent' ? noChanges : [this.ensureChange()]
    // As in Puppet, a link that leads nowhere is not worth keeping.
    const kept = !file.replace && (kind !== 'link' || statOf(file.path, true) !== undefined)
    if (kept || kind === undefined) return this.attributeChanges(stats, [])
    const found = kindOf(stats)
    if (kind !== found && kind !== 'present') return [this.ensureChange()]
    if (kind === 'link' && target !== undefined) {
      const from = fs.readlinkSync(file.path)
      const apply = (): Promise<void> => this.make((writer) => writer.makeLink(target))
      return this.attributeChanges(stats, from === target ? [] : [{ property: 'target', from, to: target, apply }])
    }
    if (!content || kind === 'directory' || kind === 'link') return this.attributeChanges(stats, [])
    if (found !== 'file') {
      turn.say('warning', `Its content is not managed, because it is a ${found}. Use ensure => file to replace it.`)
      return this.attributeChanges(stats, [])
    }
    const same = content.isIn({ path: file.path, follow: this.follow }, stats)
    if (same === true) return this.attributeChanges(stats, [])
    return Promise.resolve(same).then((isSame) => this.attributeChanges(stats, isSame ? [] : [this.contentChange()]))
  }

  private writer(): FileWriter {
    return new FileWriter(this.file, this.setting, this.permissions)
  }

  private async make(work: (writer: FileWriter) => Promise<void>): Promise<void> {
    await work(this.writer())
    if (this.setting.selinux()) await labelNew(this.file)
  }

  private ensureChange(): Change {
    const { goal, stats } = this
    const change = { property: 'ensure', from: kindOf(stats), to: goal.kind === 'present' ? 'file' : goal.kind! }
    if (goal.kind === 'absent') {
      // Puppet counts this as a change and not as a failure, and so do we.
      const message = 'not removed, because it is a folder and force is not set'
      if (stats?.isDirectory() && !this.file.force) return { ...change, message, apply() {} }
      return { ...change, message: 'removed', apply: () => this.writer().remove() }
    }
    const make = (writer: FileWriter): Promise<void> => {
      if (goal.kind === 'directory') return writer.makeFolder()
      return goal.kind === 'link' ? writer.makeLink(goal.target) : writer.write(goal)
    }
    return { ...change, message: stats ? undefined : 'created', apply: () => this.make(make) }
  }

  private contentChange(): Change {
    const { file, goal, follow, setting } = this
    const content = goal.content!
    const change = { property: 'content', apply: () => this.make((writer) => writer.write(goal)) }
    // Even the digest of a short secret gives it away.
    if (setting.secret) return { ...change, from: redacted, to: redacted }
    const diff = async (): Promise<string> => {
      const pin = pinBelow(setting.root, file.path)
      try {
        return await unifiedDiff(file.path, chunksOf({ path: pin.path, follow }), content.chunks())
      } finally {
        pin.release()
      }
    }
    const from = fingerprint(chunksOf({ path: file.path, follow }))
    return { ...change, from, to: content.label(), diff: file.show_diff && !content.remote ? diff : undefined }
  }

  private attributeChanges(stats: fs.Stats, changes: Change[]): readonly Change[] {
    const { permissions } = this
    if (permissions.owner?.length) this.compareHolder(owner, stats, changes)
    if (permissions.group?.length) this.compareHolder(group, stats, changes)
    if (permissions.mode !== undefined && !stats.isSymbolicLink()) {
      const [from, to] = [stats.mode & 0o7777, resolveMode(permissions.mode, stats.mode, stats.isDirectory())]
      if (from !== to) {
        changes.push({ property: 'mode', from: octal(from), to: octal(to), apply: () => this.writer().setMode() })
      }
    }
    if (wantsLabel(this.file) && this.setting.selinux()) changes.push(...labelChanges(this.file))
    return changes
  }

  private compareHolder(holder: Holder, stats: fs.Stats, changes: Change[]): void {
    const accounts = this.setting.machine.accounts()
    const names = this.permissions[holder.property]!
    const [current, id] = [stats[holder.field], chooseId(holder, names, accounts, stats)]
    if (id === current) return
    const shown = (number: number): string => holder.nameOf(accounts, number) ?? String(number)
    const to = id === undefined ? String(names[0]) : shown(id)
    changes.push({ property: holder.property, from: shown(current), to, apply: () => this.writer().setHolder(holder) })
  }
}
