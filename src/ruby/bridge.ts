import * as path from 'node:path'
import { Problem, problem, warning } from '../diagnostics/diagnostic.ts'
import type { Log, LogLevel } from '../diagnostics/log.ts'
import type { Place } from '../diagnostics/source.ts'
import { Hash } from '../values/hash.ts'
import { Float, type Value } from '../values/value.ts'
import { Channel, type Frames } from './channel.ts'
import { locateRuby } from './locate.ts'
import { RememberingChannel } from './remembering-channel.ts'
import { valueCallbacks } from './value-callbacks.ts'
import { noLanguage, Wire, type Language } from './wire.ts'

/** Answers a call from Ruby. Returning nothing gives Ruby nil. */
export type Callback = (...args: never[]) => Value | undefined | void
export type Callbacks = Readonly<Record<string, Callback>>

/** When all work must have ended. */
export interface Deadline {
  /** As `performance.now()` counts. */
  readonly at: number
  /** The setting that it comes from, and the code of the fault. */
  readonly setting: string
  readonly code: string
}

export interface BridgeOptions {
  /** The `ruby` setting. */
  readonly ruby?: string | undefined
  /** The `lib` folders of the modules, for Ruby's load path. Asked at the first call, and again after a reset. */
  readonly libDirs: () => readonly string[]
  readonly log: Log
  /** What module code reads as `Puppet[:name]`. */
  readonly settings: Readonly<Record<string, Value>>
  /** For a child that serves many compiles: calls of pure code that it has answered before are not sent again. */
  readonly remembers?: boolean | undefined
  /** The seconds that one call may take. 0 sets no limit. */
  readonly timeout?: number | undefined
  readonly deadline?: (() => Deadline | undefined) | undefined
}

/** A message is `[kind, name or result, ...arguments]`. A notice is a call that gets no answer. */
const CALL = 0
const RETURN = 1
const RAISE = 2
const NOTICE = 3
/** A return from a call that would go the same way again. */
const REPEATABLE_RETURN = 4

type Raised = readonly [
  kind: number,
  message: string,
  code: string,
  file: string | null,
  line: number | null,
  thrownIndex: number | null,
]

/** Synchronous calls into a Ruby child that starts on first need. Calls nest: each side serves while it waits. */
export class RubyBridge {
  private log: Log
  private readonly wire = new Wire()
  private readonly standing = new Map<string, Callback>()
  private readonly scoped: Callbacks[] = []
  /** What callbacks threw, so that it can be thrown again as it was if Ruby lets it through. */
  private readonly thrown: unknown[] = []
  private program: { readonly path: string | undefined } | undefined
  private channel: Frames | undefined
  private wasRepeatable = false
  private configured = false
  /** The one that the child was last told of. Null until it has been told its limits. */
  private deadline: Deadline | undefined | null = null
  private dead = false
  private depth = 0

  constructor(private readonly options: BridgeOptions) {
    this.log = options.log
    this.serve('log', (level: LogLevel, message: string, source: string | null) => {
      this.log.say(level, message, source ?? undefined)
    })
    this.serve('warn', (code: string, message: string, file: string | null, line: number | null) => {
      this.log.report(warning(code, message, placeOf(file, line)))
    })
    this.serve('module.root', (name: string) => {
      const roots = options.libDirs().map((folder) => path.dirname(folder))
      return roots.find((root) => path.basename(root) === name)
    })
    for (const [name, callback] of Object.entries(valueCallbacks((text) => this.wire.language.parseType(text)))) {
      this.serve(name, callback)
    }
  }

  get remembers(): boolean {
    return this.options.remembers ?? false
  }

  available(): boolean {
    return this.rubyPath() !== undefined
  }

  /** Throws unless there is a Ruby to run this file. */
  need(file: string): void {
    if (!this.available()) throw this.missing(`${file} needs Ruby`)
  }

  /** Starts the child without waiting for it, so that it boots while we do other work. */
  start(): void {
    const ruby = this.rubyPath()
    if (ruby === undefined || this.dead || this.channel) return
    const channel = new Channel(ruby, this.remembers)
    this.deadline = null
    this.channel = this.remembers ? new RememberingChannel(channel) : channel
  }

  /** Answers Ruby's calls of this name from now on. */
  serve(name: string, callback: Callback): void {
    this.standing.set(name, callback)
  }

  /** Runs the shim's handler of this name. `callbacks` answer Ruby until it returns, in nested calls too. */
  call(method: string, args: readonly Value[], callbacks?: Callbacks): Value {
    this.connect()
    if (this.depth === 0) this.tellLimits()
    if (callbacks) this.scoped.push(callbacks)
    const memory = this.depth++ === 0 && this.channel instanceof RememberingChannel ? this.channel : undefined
    const { loans } = this.wire
    let isRepeatable = false
    memory?.begin()
    try {
      this.send([CALL, method, ...args])
      const result = this.answer()
      // A value that is lent by number has another number in the next compile.
      isRepeatable = this.wasRepeatable && this.wire.loans === loans
      return result
    } finally {
      memory?.end(isRepeatable)
      if (callbacks) this.scoped.pop()
      if (--this.depth === 0) this.thrown.length = 0
    }
  }

  /** Runs a handler that cannot fail and calls nothing back, without waiting for it. */
  notify(method: string, args: readonly Value[]): void {
    this.connect()
    this.send([NOTICE, method, ...args])
  }

  /** Ruby serves this compile from now on. */
  attach(log: Log, language: Language): void {
    this.log = log
    this.wire.language = language
  }

  /** Lets go of the compile that Ruby last served, and of all that it holds. */
  detach(): void {
    this.attach(this.options.log, noLanguage)
    this.wire.forget()
  }

  /** Between compiles: lets go of the values that Ruby was lent, and allows a child that died to be replaced. */
  reset(): void {
    this.wire.forget()
    this.configured = false
    this.dead = false
  }

  close(): void {
    this.channel?.close()
    this.channel = undefined
    this.reset()
  }

  private rubyPath(): string | undefined {
    return (this.program ??= { path: locateRuby(this.options.ruby) }).path
  }

  private missing(need: string): Problem {
    const { ruby } = this.options
    const cause = ruby ? `the 'ruby' setting names '${ruby}', which is not a program` : 'none is installed'
    const help = "Install Ruby 2.7 or later, or name one with the 'ruby' setting."
    return problem('ruby-missing', `${need}, but ${cause}`, undefined, { help })
  }

  private connect(): void {
    if (this.configured) return
    if (!this.available()) throw this.missing('Module code needs Ruby')
    this.start()
    this.send([NOTICE, 'configure', this.options.libDirs(), Hash.of(this.options.settings), this.remembers])
    this.configured = true
  }

  private tellLimits(): void {
    const deadline = this.options.deadline?.()
    if (deadline === this.deadline) return
    this.deadline = deadline
    const { timeout = 0 } = this.options
    const left = deadline ? new Float((deadline.at - performance.now()) / 1000) : null
    const seconds = timeout > 0 && Number.isSafeInteger(timeout) ? timeout : null
    this.send([NOTICE, 'limit', seconds, left, deadline?.code ?? null, deadline?.setting ?? null])
  }

  private send(message: readonly Value[]): void {
    if (!this.channel?.send(this.wire.encode(message))) throw this.died()
  }

  private abandon(): void {
    this.dead = true
    this.channel?.close()
    this.channel = undefined
  }

  private died(): Problem {
    this.abandon()
    return problem('ruby-died', `The Ruby process (${this.rubyPath()}) ended unexpectedly`, undefined, {
      help: 'It crashed or was killed. Whatever it printed is on standard error.',
    })
  }

  private answer(): Value {
    for (;;) {
      const body = this.channel?.receive()
      if (!body) throw this.died()
      const kind = this.wire.kindOf(body)
      this.wasRepeatable = kind === REPEATABLE_RETURN
      if (kind === RETURN || kind === REPEATABLE_RETURN) return this.read(body)[1]!
      if (kind === RAISE) throw this.raised(this.read(body) as Raised)
      try {
        if (kind === NOTICE) this.dispatch(body)
        else this.respond(body)
      } catch (error) {
        // Not even the fault could be sent, as when the stack is full. Ruby would take the next message for its answer.
        this.abandon()
        throw error
      }
    }
  }

  private read(body: string): readonly Value[] {
    return this.wire.decode(body) as readonly Value[]
  }

  private dispatch(body: string): Value {
    const [, name, ...args] = this.read(body) as readonly [number, string, ...never[]]
    const callback = this.scoped.findLast((callbacks) => name in callbacks)?.[name] ?? this.standing.get(name)
    if (!callback) throw problem('ruby-unsupported', `Ruby code asked for '${name}', which is not available here`)
    return callback(...args) ?? null
  }

  private respond(body: string): void {
    try {
      this.send([RETURN, this.dispatch(body)])
    } catch (error) {
      if (this.dead) throw error
      const message = error instanceof Error ? error.message : ''
      const code = error instanceof Problem ? error.diagnostics[0]!.code : null
      this.send([RAISE, message, code, this.thrown.push(error) - 1])
    }
  }

  private raised([, message, code, file, line, thrownIndex]: Raised): unknown {
    const at = placeOf(file, line)
    if (thrownIndex === null) return problem(code, message, at)
    const error = this.thrown[thrownIndex]
    return error instanceof Problem ? error.placeAt(at) : error
  }
}

function placeOf(file: string | null, line: number | null): Place | undefined {
  return file === null ? undefined : { file, line: line ?? undefined }
}
