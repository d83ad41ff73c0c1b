// Root works in folders that other users can write, and they can swap a folder for a link at any moment. Node has no
// openat(), but a path through /proc/self/fd names an entry of an open folder in just the same way.
import * as fs from 'node:fs'

const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK, O_NOCTTY } = fs.constants
/** Linux's O_PATH, which opens a link, a device or an unreadable file without touching it. */
const O_PATH = 0o10000000

let procMounted: boolean | undefined
const canPin = (): boolean => (procMounted ??= process.platform === 'linux' && fs.existsSync('/proc/self/fd'))

/** Opens no link, and does not wait on a named pipe. */
export const readWithoutFollowing = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY
export const readFollowing = O_RDONLY | O_NONBLOCK | O_NOCTTY

/** A path that keeps its meaning until it is released. */
export interface Pin {
  readonly path: string
  release(): void
}

const unpinned = (path: string): Pin => ({ path, release() {} })

function pinFolder(path: string | Buffer): Pin {
  const descriptor = fs.openSync(path, O_PATH | O_DIRECTORY | O_NOFOLLOW)
  return { path: `/proc/self/fd/${descriptor}`, release: () => fs.closeSync(descriptor) }
}

/**
 * Pins a path below `root`, and fails if any folder between the two is a link. `root` itself may be one only when it
 * is written with a closing slash.
 */
export function pinBelow(root: string | undefined, path: string): Pin {
  if (root === undefined || root === path || !canPin()) return unpinned(path)
  const names = path.slice(root.length).split('/').filter(Boolean)
  let folder = pinFolder(root)
  for (const name of names.slice(0, -1)) {
    const above = folder
    try {
      folder = pinFolder(`${above.path}/${name}`)
    } finally {
      above.release()
    }
  }
  return { path: `${folder.path}/${names.at(-1)}`, release: folder.release }
}

/** Sets the mode of what is at a path, unless that is a link. */
export function chmodWithoutFollowing(path: string, mode: number): void {
  const descriptor = fs.openSync(path, canPin() ? O_PATH | O_NOFOLLOW : readWithoutFollowing)
  try {
    if (fs.fstatSync(descriptor).isSymbolicLink()) throw new Error('It has just been replaced by a link')
    if (canPin()) fs.chmodSync(`/proc/self/fd/${descriptor}`, mode)
    else fs.fchmodSync(descriptor, mode)
  } finally {
    fs.closeSync(descriptor)
  }
}

/**
 * Removes a folder and all that it holds, never leaving it. `before` sees each plain file first, by a safe path and by
 * its name below the folder. Names are bytes, as they need not be UTF-8.
 */
export function removeTree(path: string | Buffer, before?: (file: Buffer, name: string) => void, prefix = ''): void {
  const folder = canPin() ? pinFolder(path) : unpinned(path.toString())
  try {
    for (const name of fs.readdirSync(folder.path, 'buffer')) {
      const entry = Buffer.concat([Buffer.from(`${folder.path}/`), name])
      const stats = fs.lstatSync(entry)
      if (stats.isFile()) before?.(entry, `${prefix}/${name}`)
      if (stats.isDirectory()) removeTree(entry, before, `${prefix}/${name}`)
      else fs.unlinkSync(entry)
    }
  } finally {
    folder.release()
  }
  fs.rmdirSync(path)
}

const orUndefined = { throwIfNoEntry: false } as const

/** Undefined where there is nothing, also because something above it is not a folder. */
export function statOf(path: string, follow = false): fs.Stats | undefined {
  try {
    return follow ? fs.statSync(path, orUndefined) : fs.lstatSync(path, orUndefined)
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    if (code === 'ENOTDIR' || code === 'ELOOP') return undefined
    throw error
  }
}
