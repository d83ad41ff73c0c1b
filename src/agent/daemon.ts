// The agent's timetable. Each run is a process of its own, so it reads the settings afresh, takes up a new release of
// bunraku, and gives all its memory back.
import { spawn, type ChildProcess } from 'node:child_process'
import type { Settings } from '../code/settings/settings.ts'
import { error } from '../diagnostics/diagnostic.ts'
import type { Log } from '../diagnostics/log.ts'
import { pause, secondsSince, timerMilliseconds } from '../host/pause.ts'
import { killFamily } from '../host/process-table.ts'

/** How long a run that has passed its `runtimeout` is given to stop by itself. */
const graceSeconds = 60
/** A run that fails at once must not make the daemon spin. */
const shortestInterval = 1

export async function splay(settings: Settings, log: Log, signal: AbortSignal): Promise<void> {
  if (!settings.get('splay')) return
  const seconds = Math.random() * Math.min(settings.get('splaylimit'), 86_400)
  log.say('info', `Waiting ${Math.round(seconds)} seconds (splay)`)
  await pause(seconds, signal)
}

export class Daemon {
  private child: ChildProcess | undefined
  private stopping = false
  private alarm = new AbortController()

  constructor(
    /** The command line of one run. */
    private readonly command: readonly string[],
    private readonly settings: Settings,
    private readonly log: Log,
    /** Reads the settings again, so that a change to puppet.conf needs no restart. */
    private readonly reread: () => Settings,
  ) {}

  async serve(): Promise<void> {
    const handlers = {
      SIGTERM: () => this.stop(),
      SIGINT: () => this.stop(),
      SIGHUP: () => this.alarm.abort(),
      SIGUSR1: () => this.alarm.abort(),
    }
    for (const [name, handler] of Object.entries(handlers)) process.on(name, handler)
    this.log.say('notice', `The agent has started, and runs every ${this.settings.get('runinterval')} seconds`)
    await splay(this.settings, this.log, this.alarm.signal)
    let { settings } = this
    while (!this.stopping) {
      const began = performance.now()
      this.alarm = new AbortController()
      await this.runOnce(settings.get('runtimeout'))
      settings = this.reread()
      const interval = Math.max(settings.get('runinterval'), shortestInterval)
      await pause(interval - (secondsSince(began) % interval), this.alarm.signal)
    }
    for (const [name, handler] of Object.entries(handlers)) process.off(name, handler)
  }

  private stop(): void {
    if (this.stopping) this.endRun()
    else this.child?.kill('SIGTERM')
    this.stopping = true
    this.alarm.abort()
  }

  /** A run that waits for Ruby hears no signal, and what it waits for must not outlive it. */
  private endRun(): void {
    if (this.child?.pid !== undefined) void killFamily(this.child.pid)
  }

  private runOnce(timeout: number): Promise<void> {
    const [program, ...args] = this.command
    // In a group of its own, a run hears Ctrl-C once, from us. Twice would end it in the middle of a resource.
    const child = (this.child = spawn(program!, args, { stdio: ['ignore', 'inherit', 'inherit'], detached: true }))
    const limit = timerMilliseconds(timeout + graceSeconds)
    const endLate = (): void => {
      this.log.report(
        error('run-timeout', `A run has not stopped after its runtimeout of ${timeout} seconds, and is ended`),
      )
      this.endRun()
    }
    const timer = timeout > 0 ? setTimeout(endLate, limit) : undefined
    return new Promise((resolve) => {
      const end = (fault: string | null): void => {
        clearTimeout(timer)
        this.child = undefined
        if (fault && !this.stopping) this.log.report(error('run-died', `A run ended early: ${fault}`))
        resolve()
      }
      child.once('error', ({ message }) => end(message))
      child.once('exit', (_, signal) => end(signal))
    })
  }
}
