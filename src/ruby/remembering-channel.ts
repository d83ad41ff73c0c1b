// A channel that answers for Ruby where it has heard the whole of a conversation before. Ruby vouches for each
// conversation that may be kept: all the code that ran in it was proved to depend on nothing but the frames that it
// was sent. Our side still runs every callback, and one byte of difference in a frame sends the call to Ruby after all.
import { problem, type Problem } from '../diagnostics/diagnostic.ts'
import type { Frames } from './channel.ts'

/** What Ruby said after one frame of ours, and what we went on to say. */
interface Step {
  readonly replies: string[]
  next?: Map<string, Step>
  /** Of an opening step: the size of all that hangs from it. */
  bytes: number
}

/** Twice this is kept at most. */
const generationBytes = 4 << 20
const overheadBytes = 150

const strayed = (): Problem =>
  problem('ruby-error', 'Ruby code that seemed to depend on its arguments alone has changed its answer', undefined, {
    help: "A module may have redefined a method of Ruby's own. Set compile_remembers = false.",
  })

export class RememberingChannel implements Frames {
  private recent = new Map<string, Step>()
  private older = new Map<string, Step>()
  private recentBytes = 0
  private state: 'between' | 'recalling' | 'listening' = 'between'
  /** The conversation so far. */
  private path: [frame: string, step: Step][] = []
  private recalledSteps = 0
  private recalledReplies = 0
  private hasStrayed = false

  constructor(private readonly channel: Frames) {}

  begin(): void {
    this.state = 'recalling'
    this.recalledSteps = 0
  }

  end(isRepeatable: boolean): void {
    if (isRepeatable && this.state === 'listening') this.keep()
    this.state = 'between'
    this.path = []
  }

  send(frame: string): boolean {
    if (this.hasStrayed) throw strayed()
    if (this.state === 'between') return this.channel.send(frame)
    if (this.state === 'recalling') {
      const known = this.path.length === 0 ? this.opening(frame) : this.path.at(-1)![1].next?.get(frame)
      if (known) {
        this.recalledSteps = this.path.push([frame, known])
        this.recalledReplies = 0
        return true
      }
      if (!this.catchUp()) return false
      this.state = 'listening'
    }
    this.path.push([frame, { replies: [], bytes: 0 }])
    return this.channel.send(frame)
  }

  receive(): string | undefined {
    if (this.state === 'recalling') return this.path.at(-1)![1].replies[this.recalledReplies++]
    const body = this.channel.receive()
    if (body && this.state === 'listening') this.path.at(-1)![1].replies.push(body)
    return body
  }

  close(): void {
    this.channel.close()
  }

  private opening(frame: string): Step | undefined {
    const recent = this.recent.get(frame)
    if (recent) return recent
    const older = this.older.get(frame)
    if (older) {
      this.older.delete(frame)
      this.recent.set(frame, older)
      this.recentBytes += older.bytes
    }
    return older
  }

  /** Brings Ruby to where the conversation is. Its callbacks have run already, so they must not run again. */
  private catchUp(): boolean {
    for (const [frame, { replies }] of this.path) {
      if (!this.channel.send(frame)) return false
      for (const expected of replies) {
        const reply = this.channel.receive()
        if (!reply) return false
        if (reply === expected) continue
        this.hasStrayed = true
        throw strayed()
      }
    }
    return true
  }

  private keep(): void {
    const opening = this.path[0]![1]
    let bytes = 0
    for (const [frame, { replies }] of this.path.slice(this.recalledSteps))
      bytes += replies.reduce((sum, { length }) => sum + length + overheadBytes, frame.length + 2 * overheadBytes)
    // A call whose callbacks differ for every node would otherwise grow for ever, and never age.
    if (opening.bytes + bytes > generationBytes / 8) return
    for (let index = this.recalledSteps; index < this.path.length; index++) {
      const siblings = index === 0 ? this.recent : (this.path[index - 1]![1].next ??= new Map())
      siblings.set(...this.path[index]!)
    }
    opening.bytes += bytes
    if ((this.recentBytes += bytes) < generationBytes) return
    this.older = this.recent
    this.recent = new Map()
    this.recentBytes = 0
  }
}
