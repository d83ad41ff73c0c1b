// The mounts of fileserver.conf. They are read from the disk as it is now, and are no part of any release.
import * as fs from 'node:fs/promises'
import * as path from 'node:path'
import { diskFiles, readSource } from '../../code/files.ts'
import { warning } from '../../diagnostics/diagnostic.ts'
import type { Log } from '../../diagnostics/log.ts'
import { parseMounts } from '../../resources/file/sources.ts'
import { forbidden } from '../refusal.ts'
import type { Entry, Mount } from './mount.ts'

const absences = new Set(['ENOENT', 'ENOTDIR', 'ENAMETOOLONG', 'ELOOP'])

function orAbsent<T>(reading: Promise<T>): Promise<T | undefined> {
  return reading.catch((error: NodeJS.ErrnoException) =>
    absences.has(error.code!) ? undefined : Promise.reject(error),
  )
}

class FolderMount implements Mount {
  /** `root` has no link in it. */
  constructor(private readonly root: string) {}

  async find(names: readonly string[], follow: boolean): Promise<Entry | undefined> {
    const kept = follow ? [] : names.slice(-1)
    const resolved = await this.resolve(names.slice(0, names.length - kept.length))
    const file = resolved && path.join(resolved, ...kept)
    const stats = file && (await orAbsent(fs.lstat(file)))
    if (!file || !stats) return undefined
    const common = { file, mode: stats.mode & 0o7777, owner: stats.uid, group: stats.gid }
    if (stats.isSymbolicLink()) return { ...common, kind: 'link', destination: await fs.readlink(file) }
    // Reading a pipe or a device might never end.
    return stats.isFile()
      ? { ...common, kind: 'file' }
      : stats.isDirectory()
        ? { ...common, kind: 'directory' }
        : undefined
  }

  async list(names: readonly string[]): Promise<readonly string[]> {
    const folder = await this.resolve(names)
    return (folder && (await orAbsent(fs.readdir(folder)))?.sort()) || []
  }

  /** Each step is checked, so that a link out of the mount does not even tell what exists beyond it. */
  private async resolve(names: readonly string[]): Promise<string | undefined> {
    let reached: string | undefined = this.root
    for (const [index, name] of names.entries()) {
      reached = await orAbsent<string>(fs.realpath(path.join(reached, name)))
      if (reached === undefined) return undefined
      if (!path.join(reached, '/').startsWith(path.join(this.root, '/')))
        throw forbidden(`${names.slice(0, index + 1).join('/')} is a link that leads out of its mount`)
    }
    return reached
  }
}

/** `%H` is the node's certname, `%h` its first part and `%d` the rest. */
function expand(folder: string, certname: string): string {
  const [host = '', ...domain] = certname.split('.')
  const parts: Readonly<Record<string, string>> = { H: certname, h: host, d: domain.join('.') }
  return folder.replace(/%([hHd])/g, (written, letter: string) => {
    if (/^\.*$|\//.test(parts[letter]!)) throw forbidden(`the name ${certname} has nothing to put for ${written}`)
    return parts[letter]!
  })
}

export async function folderMount(config: string, name: string, certname: string): Promise<Mount | undefined> {
  const folder = parseMounts(readSource(diskFiles, config)?.text ?? '').get(name)
  if (!folder || !path.isAbsolute(folder)) return undefined
  const root = await orAbsent(fs.realpath(expand(folder, certname)))
  return root === undefined ? undefined : new FolderMount(root)
}

/** Warns of the lines that do not do what their writer would think. */
export function checkMounts(file: string, log: Log): void {
  for (const [index, written] of (readSource(diskFiles, file)?.text.split(/\r\n?|\n/) ?? []).entries()) {
    const line = written.replace(/#.*/s, '').trim()
    if (/^(|\[[-\w]+\]|path\s+\/.*|allow\s+\*)$/.test(line)) continue
    const message = /^(allow|deny)/.test(line)
      ? 'This rule is ignored: every node with a certificate can read every mount'
      : "This line is ignored: it is neither a [mount] nor 'path' with an absolute path"
    log.report(warning('ignored-setting', message, { file, line: index + 1 }))
  }
}
