import * as fs from 'node:fs'
import type { Socket } from 'node:net'
import childProcess from './child-process.cts'
import { rubyFlags, shimFile } from './locate.ts'
import { fourBytes } from './marshal-format.ts'

/** Node has no public way to block on a child's pipe. FIFOs would do, but need a writable folder and `mkfifo`. */
interface Pipe extends Socket {
  _handle: { fd: number; setBlocking(blocking: boolean): void } | null
}

/** A frame is text with a character for each byte. */
export interface Frames {
  /** False where the child is gone. */
  send(frame: string): boolean
  /** Undefined where the child is gone. */
  receive(): string | undefined
  close(): void
}

const headerBytes = 4

/**
 * Room for the shim and a few modules, whose loading Ruby would otherwise interrupt ten times to collect garbage. In a
 * child that lives long it saves nothing, and costs 10 MB.
 */
const forOneRun = { RUBY_GC_HEAP_INIT_SLOTS: '150000' }

/** A Ruby child, and blocking exchange of length-prefixed frames with it. */
export class Channel implements Frames {
  private readonly pipe: Pipe | undefined
  private buffer = Buffer.allocUnsafe(1 << 16)
  private start = 0
  private end = 0

  constructor(ruby: string, livesLong: boolean) {
    const tuning = livesLong ? {} : forOneRun
    // The child drops the variables that it is given the names of, so no program that it runs inherits them.
    const added = Object.keys(tuning).filter((name) => process.env[name] === undefined)
    // What module code prints goes to standard error, where it cannot spoil a catalog.
    const child = childProcess().spawn(ruby, [...rubyFlags, shimFile('main.rb'), ...added], {
      env: { ...tuning, ...process.env },
      stdio: ['ignore', 2, 2, 'pipe'],
    })
    // A child that could not start shows as the end of the pipe, at the first exchange.
    child.on('error', () => {}).unref()
    this.pipe = child.pid === undefined ? undefined : (child.stdio[3] as Pipe)
    this.pipe?.on('error', () => {}).unref()
    this.pipe?._handle?.setBlocking(true)
  }

  send(frame: string): boolean {
    for (let rest = fourBytes(frame.length) + frame; rest !== '';) {
      const count = this.transfer((fd) => fs.writeSync(fd, rest, null, 'latin1'))
      if (count === 0) return false
      rest = rest.slice(count)
    }
    return true
  }

  receive(): string | undefined {
    if (!this.fill(headerBytes)) return undefined
    const size = headerBytes + this.buffer.readUInt32LE(this.start)
    if (!this.fill(size)) return undefined
    const body = this.buffer.toString('latin1', this.start + headerBytes, this.start + size)
    this.start += size
    return body
  }

  /** The child exits when it sees the end of the pipe. */
  close(): void {
    this.pipe?.destroy()
  }

  private fill(size: number): boolean {
    if (this.start === this.end) this.start = this.end = 0
    if (this.start + size > this.buffer.length) {
      const room = size > this.buffer.length ? Buffer.allocUnsafe(size) : this.buffer
      this.end = this.buffer.copy(room, 0, this.start, this.end)
      this.start = 0
      this.buffer = room
    }
    while (this.end - this.start < size) {
      const count = this.transfer((fd) => fs.readSync(fd, this.buffer, this.end, this.buffer.length - this.end, null))
      if (count === 0) return false
      this.end += count
    }
    return true
  }

  private transfer(move: (fd: number) => number): number {
    for (;;) {
      const fd = this.pipe?._handle?.fd
      if (fd === undefined) return 0
      try {
        return move(fd)
      } catch (error) {
        const { code } = error as NodeJS.ErrnoException
        if (code === 'EPIPE' || code === 'ECONNRESET') return 0
        if (code !== 'EINTR') throw error
      }
    }
  }
}
