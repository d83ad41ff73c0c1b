// Operators reach for sudo, and what root leaves in the folders of a server with a user of its own locks that server out.
import * as fs from 'node:fs'

export interface Owner {
  readonly uid: number
  readonly gid: number
}

/** Who owns the first of these that exists, if this process is root's and the owner is not root. */
export function otherOwner(...files: readonly string[]): Owner | undefined {
  if (process.geteuid?.() !== 0) return undefined
  const stats = files.map((file) => fs.statSync(file, { throwIfNoEntry: false })).find(Boolean)
  return stats && stats.uid !== 0 ? { uid: stats.uid, gid: stats.gid } : undefined
}
