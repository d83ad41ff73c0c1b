// Everything that changes a managed path.
import * as fs from 'node:fs'
import { dirname } from 'node:path'
import { getSystemErrorMap } from 'node:util'
import type { WantedFile } from '../../catalog/types/file.ts'
import { problem } from '../../diagnostics/diagnostic.ts'
import { StagedFile, removeIfThere, temporaryBeside, type Ownership } from '../../host/atomic-write.ts'
import { chmodWithoutFollowing, pinBelow, statOf } from '../../host/pinned-path.ts'
import { run, shell, shellQuote } from '../../host/process.ts'
import { commandFailed } from '../../host/tools.ts'
import type { Eventually } from '../contract.ts'
import type { Machine } from '../machine.ts'
import { backUp, removeWithBackup, type Backup } from './backup.ts'
import { chunksOf } from './bytes.ts'
import { hasDigest } from './content.ts'
import type { Goal } from './goal.ts'
import { resolveMode } from './mode.ts'
import { chooseId, group, owner, unknownHolder, type Holder, type Permissions } from './permissions.ts'

export interface FileSetting {
  readonly machine: Machine
  readonly backup: Backup | undefined
  /** The top of the recursion that found it, below which no link is followed. */
  readonly root: string | undefined
  readonly secret: boolean
}

/** An error of the system, said of the managed path and not of a temporary or a pinned one. */
export function explained(error: unknown, action: string, path: string): unknown {
  const { errno, code } = error as NodeJS.ErrnoException
  if (errno === undefined) return error
  if ((code === 'ENOENT' || code === 'ENOTDIR') && !statOf(dirname(path), true)?.isDirectory()) {
    const help = 'Manage it too, with ensure => directory.'
    return problem('missing-folder', `Could not ${action} ${path}: there is no folder ${dirname(path)}`, undefined, {
      help,
    })
  }
  return problem('file-error', `Could not ${action} ${path}: ${getSystemErrorMap().get(errno)?.[1] ?? code}`)
}

export class FileWriter {
  constructor(
    private readonly file: WantedFile,
    private readonly setting: FileSetting,
    private readonly permissions: Permissions,
  ) {}

  remove(): Promise<void> {
    return this.change('remove', (path) => this.clear(path, () => true))
  }

  async makeFolder(): Promise<void> {
    const { mode } = this.permissions
    await this.change('make', (path) => {
      this.clear(path, (stats) => !stats.isDirectory())
      const numeric = mode !== undefined && /^\d/.test(mode)
      fs.mkdirSync(path, numeric ? 0o700 : 0o777)
      const { uid = -1, gid = -1 } = this.ids()
      if (uid !== -1 || gid !== -1) fs.lchownSync(path, uid, gid)
      if (mode !== undefined) chmodWithoutFollowing(path, resolveMode(mode, fs.lstatSync(path).mode, true))
    })
    this.requireHolders()
  }

  /** A link replaces a file or another link in one step, so that the path never leads nowhere. */
  async makeLink(target: string | undefined): Promise<void> {
    if (target === undefined) throw problem('missing-attribute', "A link needs a 'target'")
    await this.change('link', (path) => {
      const temporary = temporaryBeside(path)
      removeIfThere(temporary)
      fs.symlinkSync(target, temporary)
      try {
        const { uid = -1, gid = -1 } = this.ids()
        if (uid !== -1 || gid !== -1) fs.lchownSync(temporary, uid, gid)
        this.makeWay(path)
        fs.renameSync(temporary, path)
      } finally {
        removeIfThere(temporary)
      }
    })
    this.requireHolders()
  }

  async write({ content, digest }: Goal): Promise<void> {
    await this.change('write', async (path) => {
      const ownership = this.ownershipOver(statOf(path, this.file.links === 'follow'))
      const staged = new StagedFile(path, ownership)
      try {
        for await (const chunk of content?.chunks() ?? []) staged.write(chunk)
        staged.seal()
        if (digest && !hasDigest({ path: staged.temporary, follow: false }, digest)) {
          throw problem('checksum-mismatch', `The source does not have the ${digest.algorithm} digest ${digest.value}`)
        }
        if (content) await this.validate(staged, ownership)
        this.makeWay(path)
        staged.commit()
      } finally {
        staged.discard()
      }
    })
    this.requireHolders()
  }

  async setHolder(holder: Holder): Promise<void> {
    const names = this.permissions[holder.property]!
    const id = chooseId(holder, names, this.setting.machine.accounts())
    if (id === undefined) throw unknownHolder(holder, names)
    await this.change(`set the ${holder.property} of`, (path) => {
      const follow = this.file.links === 'follow'
      const before = follow ? fs.statSync(path) : fs.lstatSync(path)
      if (before[holder.field] === id) return
      const chown = follow ? fs.chownSync : fs.lchownSync
      chown(path, holder === owner ? id : -1, holder === group ? id : -1)
      // The system clears setuid and setgid with each change of hands.
      if (before.mode & 0o6000 && this.permissions.mode !== undefined) this.chmod(path)
    })
  }

  setMode(): Promise<void> {
    return this.change('set the mode of', (path) => this.chmod(path))
  }

  private chmod(path: string): void {
    const follow = this.file.links === 'follow'
    const stats = follow ? fs.statSync(path) : fs.lstatSync(path)
    const mode = this.safeMode(resolveMode(this.permissions.mode!, stats.mode, stats.isDirectory()))
    if (follow) fs.chmodSync(path, mode)
    else chmodWithoutFollowing(path, mode)
  }

  private async change(action: string, work: (path: string) => Eventually<void>): Promise<void> {
    const { path } = this.file
    let pin
    try {
      pin = pinBelow(this.setting.root, path)
      await work(pin.path)
    } catch (error) {
      throw explained(error, action, path)
    } finally {
      pin?.release()
      this.setting.machine.fileChanged(path)
    }
  }

  /** Removes what is at the path, if it is of a kind that has to go. */
  private clear(path: string, mustGo: (stats: fs.Stats) => boolean): void {
    const stats = statOf(path)
    if (!stats || !mustGo(stats)) return
    if (stats.isDirectory() && !this.file.force) {
      const help = 'Set force => true to remove it with all that it holds.'
      throw problem('folder-in-the-way', `${this.file.path} is a folder`, undefined, { help })
    }
    removeWithBackup(this.setting.backup, path, stats, this.file.path)
  }

  /** A rename replaces anything but a folder. */
  private makeWay(path: string): void {
    this.clear(path, (stats) => stats.isDirectory())
    const stats = this.setting.backup && statOf(path)
    if (stats) backUp(this.setting.backup, { path, follow: false }, stats, this.file.path)
  }

  private ids(existing?: fs.Stats): Ownership {
    const idOf = (holder: Holder): number | undefined => {
      const names = this.permissions[holder.property]
      return names && chooseId(holder, names, this.setting.machine.accounts(), existing)
    }
    return { uid: idOf(owner), gid: idOf(group) }
  }

  private missingHolder(): Holder | undefined {
    const ids = this.ids()
    return [owner, group].find(({ property, field }) => this.permissions[property]?.length && ids[field] === undefined)
  }

  /** As in Puppet, an owner who does not exist fails the resource only after the rest has been done. */
  private requireHolders(): void {
    const holder = this.missingHolder()
    if (holder) throw unknownHolder(holder, this.permissions[holder.property]!)
  }

  /** A program that was meant to run as somebody who does not exist must not run as root instead. */
  private safeMode(mode: number): number {
    return mode & 0o6000 && this.missingHolder() ? mode & ~0o6000 : mode
  }

  /** New content keeps the old file's owner, group and mode wherever the resource is silent. */
  private ownershipOver(existing: fs.Stats | undefined): Ownership {
    const old = existing?.isFile() ? existing : undefined
    const isRoot = process.geteuid?.() === 0
    const mayKeepGroup = old && (isRoot || process.getgroups?.().includes(old.gid))
    const { uid = isRoot ? old?.uid : undefined, gid = mayKeepGroup ? old.gid : undefined } = this.ids(old)
    const kept = old ? old.mode & (uid === old.uid && gid === old.gid ? 0o7777 : 0o1777) : 0o644
    const { mode } = this.permissions
    return { uid, gid, mode: this.safeMode(mode === undefined ? kept : resolveMode(mode, kept, false)) }
  }

  private async validate(staged: StagedFile, ownership: Ownership): Promise<void> {
    const { path, validate_cmd: command, validate_replacement: token, staging_location: folder } = this.file
    if (command === undefined) return
    const copy = folder === undefined || folder === dirname(path) ? undefined : new StagedFile(path, ownership, folder)
    try {
      if (copy) for (const chunk of chunksOf({ path: staged.temporary, follow: false })) copy.write(chunk)
      copy?.seal()
      const line = command.replaceAll(token, () => shellQuote(temporaryBeside(path, folder)))
      const result = await run(shell(line))
      // A validator quotes the lines that it rejects.
      const [shown, output] = this.setting.secret ? ['validate_cmd', ''] : [line, result.output]
      if (result.status !== 0) throw commandFailed(shown, result, output)
    } finally {
      copy?.discard()
    }
  }
}
