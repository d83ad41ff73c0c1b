// The server's end of one compile worker. Workers are processes and not threads, because a thread that is waiting for
// Ruby cannot be ended, and because a worker that runs out of memory must not take the server with it.
import { fork, type ChildProcess } from 'node:child_process'
import * as path from 'node:path'
import { error } from '../../diagnostics/diagnostic.ts'
import { timerMilliseconds } from '../../host/pause.ts'
import { killFamily } from '../../host/process.ts'
import type { CompileJob, CompileOutcome } from './job.ts'
import type { PoolOptions } from './pool.ts'

/** Module code may leak, so no worker lives for ever. */
const maxCompiles = 10_000

export class WorkerProcess {
  private readonly child: ChildProcess
  private compiles = 0
  private ending: Promise<void> | undefined
  private settle: ((outcome: CompileOutcome | { code: string; message: string }) => void) | undefined

  constructor(private readonly options: PoolOptions) {
    const { settings, program = path.join(import.meta.dirname, 'bunraku.cjs') } = options
    this.child = fork(program, ['--compile-worker'], {
      // Half the usual young generation saves 20 MB a worker, for a few percent of its time.
      execArgv: [`--max-old-space-size=${settings.get('compile_memory')}`, '--max-semi-space-size=8'],
      serialization: 'advanced',
      stdio: ['ignore', 2, 2, 'ipc'],
      // In a session of its own, it is spared the Ctrl-C that starts a drain, and can be ended with its Ruby.
      detached: true,
    })
    this.child.on('message', (outcome: CompileOutcome) => this.settle?.(outcome))
    this.child.on('error', ({ message }) => this.died(message))
    this.child.on('exit', (status, signal) => this.died(signal ?? `exit code ${status}`))
    this.child.send(settings.export())
  }

  get isUsable(): boolean {
    return !this.ending && this.compiles < maxCompiles
  }

  compile(job: CompileJob): Promise<CompileOutcome> {
    const limit = this.options.settings.get('compile_timeout')
    const began = performance.now()
    this.compiles++
    return new Promise((resolve) => {
      const timer = setTimeout(
        () => {
          this.settle?.({
            code: 'compile-timeout',
            message: `The compile took longer than compile_timeout, ${limit} seconds`,
          })
          void this.end()
        },
        timerMilliseconds(limit || Infinity),
      )
      this.settle = (result) => {
        clearTimeout(timer)
        this.settle = undefined
        if (!('code' in result)) return resolve(result)
        const diagnostics = [error(result.code, result.message)]
        resolve({
          catalog: undefined,
          uuid: '',
          sourced: [],
          diagnostics,
          messages: [],
          seconds: (performance.now() - began) / 1000,
        })
      }
      this.child.send(job)
    })
  }

  /** Ends it and all that it has started. */
  end(): Promise<void> {
    return (this.ending ??= this.child.pid === undefined ? Promise.resolve() : killFamily(this.child.pid))
  }

  private died(how: string): void {
    const cause = how === 'SIGABRT' ? 'it probably needed more than compile_memory' : how
    if (!this.ending) this.options.log.say('warning', `A compile worker ended (${cause}), and will be replaced`)
    this.settle?.({ code: 'worker-died', message: `The compile's worker ended (${cause})` })
    void this.end()
  }
}
