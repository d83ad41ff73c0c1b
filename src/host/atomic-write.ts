import * as fs from 'node:fs'
import { basename, dirname } from 'node:path'

export interface Ownership {
  /** 0644 unless given, whatever the umask. */
  readonly mode?: number | undefined
  readonly uid?: number | undefined
  readonly gid?: number | undefined
}

const { O_WRONLY, O_CREAT, O_EXCL } = fs.constants

/**
 * The temporary name beside a path. It is hidden, so that `conf.d/*` does not pick it up, and always the same, so
 * that the next write clears away what a killed run left.
 */
export function temporaryBeside(path: string, folder = dirname(path)): string {
  return `${folder}/.${basename(path)
    .slice(0, 60)
    .replace(/[^\w.-]/g, '_')}.bunraku-new`
}

export function removeIfThere(path: string): void {
  try {
    fs.unlinkSync(path)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error
  }
}

/** A file on its way to a path. It has its final owner and mode before it has any content. */
export class StagedFile {
  readonly temporary: string
  private descriptor: number | undefined
  private readonly inode: number
  private readonly mode: number

  constructor(
    private readonly path: string,
    { mode = 0o644, uid, gid }: Ownership = {},
    folder?: string,
  ) {
    this.mode = mode
    this.temporary = temporaryBeside(path, folder)
    removeIfThere(this.temporary)
    // O_EXCL never follows a link that somebody has put at the name.
    this.descriptor = fs.openSync(this.temporary, O_WRONLY | O_CREAT | O_EXCL, 0o600)
    const made = fs.fstatSync(this.descriptor)
    this.inode = made.ino
    try {
      if ((uid ?? made.uid) !== made.uid || (gid ?? made.gid) !== made.gid) {
        fs.fchownSync(this.descriptor, uid ?? -1, gid ?? -1)
      }
      fs.fchmodSync(this.descriptor, mode & 0o777)
    } catch (error) {
      this.discard()
      throw error
    }
  }

  write(content: string | Uint8Array): void {
    fs.writeFileSync(this.descriptor!, content)
  }

  setModified(time: Date): void {
    fs.futimesSync(this.descriptor!, time, time)
  }

  /** Ends the writing. The content is then on the disk, and others may read it or run it. */
  seal(): void {
    if (this.descriptor === undefined) return
    // Half a program must not be setuid, and a write by anyone but root would clear the bit again.
    if (this.mode > 0o777) fs.fchmodSync(this.descriptor, this.mode)
    fs.fsyncSync(this.descriptor)
    this.close()
  }

  commit(): void {
    this.seal()
    if (!this.isOurs()) throw new Error(`${this.temporary} was replaced while it was being written`)
    fs.renameSync(this.temporary, this.path)
  }

  /** Does nothing after a commit. */
  discard(): void {
    this.close()
    if (this.isOurs()) removeIfThere(this.temporary)
  }

  private isOurs(): boolean {
    return fs.lstatSync(this.temporary, { throwIfNoEntry: false })?.ino === this.inode
  }

  private close(): void {
    const { descriptor } = this
    this.descriptor = undefined
    if (descriptor !== undefined) fs.closeSync(descriptor)
  }
}

/** Whoever reads the path sees all of the old content or all of the new, whatever goes wrong. */
export function writeAtomically(path: string, content: string | Uint8Array, ownership: Ownership = {}): void {
  const staged = new StagedFile(path, ownership)
  try {
    staged.write(content)
    staged.commit()
  } catch (error) {
    staged.discard()
    throw error
  }
}
