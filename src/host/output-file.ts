// Where a program's output is kept while it runs.
import * as fs from 'node:fs'

/** Of longer output, only the end is kept. */
export const maxOutputBytes = 16 * 1024 * 1024

function hasRoom(folder: string): boolean {
  try {
    const { bavail, bsize } = fs.statfsSync(folder)
    return bavail * bsize >= maxOutputBytes
  } catch {
    return false
  }
}

/**
 * Output goes to a nameless file rather than a pipe: a daemon that the command leaves behind then neither holds us up
 * nor dies of SIGPIPE, and `> /dev/stderr` works, which it does not on the sockets that Node uses as pipes.
 */
export function openOutputFile(): number {
  const name = `bunraku-${process.pid}-${Math.random().toString(36).slice(2)}`
  let failure: unknown
  const folders = [process.env.TMPDIR || '/tmp', '/dev/shm']
  // A full disk still takes an empty file. The program would then fail, or its output be lost in silence.
  if (!hasRoom(folders[0]!) && hasRoom(folders[1]!)) folders.reverse()
  for (const folder of folders) {
    try {
      const descriptor = fs.openSync(`${folder}/${name}`, 'ax+', 0o600)
      fs.unlinkSync(`${folder}/${name}`)
      return descriptor
    } catch (error) {
      failure ??= error
    }
  }
  throw failure
}

export function readTail(descriptor: number): string {
  const { size } = fs.fstatSync(descriptor)
  const tail = Buffer.alloc(Math.min(size, maxOutputBytes))
  return tail.toString('utf8', 0, fs.readSync(descriptor, tail, 0, tail.length, size - tail.length))
}
