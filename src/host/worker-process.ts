// A process that does jobs one at a time, and both ends of talking to it. Workers are processes and not threads, because
// a thread that is waiting for Ruby cannot be ended, and one that runs out of memory can take its parent with it.
import { fork, spawn, type ChildProcess } from 'node:child_process'
import * as fs from 'node:fs'
import type { Socket } from 'node:net'
import { availableParallelism } from 'node:os'
import * as path from 'node:path'
import { createInterface } from 'node:readline'
import { error, problem, Problem, type Diagnostic } from '../diagnostics/diagnostic.ts'
import { setDeadline } from './deadline.ts'
import { timerMilliseconds } from './pause.ts'
import { killFamily } from './process-table.ts'

export interface WorkerOptions<Question> {
  /** The `bunraku` program, where it is not the one that is running. */
  readonly program?: string | undefined
  /** What makes that program a worker. */
  readonly argument: string
  /** Of its JavaScript heap, in MB. */
  readonly memoryLimit: number
  /** Its first message. */
  readonly setup: object
  /** Answers what a job asks while it waits. A Problem that this throws is thrown in the job. */
  readonly answer?: ((question: Question) => Promise<string>) | undefined
  /** Is told when it ends without having been asked to. */
  readonly onDeath?: ((how: string) => void) | undefined
}

type Failure = { readonly failure: 'timeout' } | { readonly failure: 'died'; readonly how: string }
export type JobEnding<Result> = { readonly result: Result } | Failure

export function compileFailure(ending: Failure, limit: number): Diagnostic {
  if (ending.failure === 'died') return error('worker-died', `The compile's worker ended (${ending.how})`)
  return error('compile-timeout', `The compile took longer than compile_timeout, ${limit} seconds`)
}

type Reply = { readonly answer: string } | { readonly faults: readonly Diagnostic[] }

const maxDefaultWorkers = 8

/** How many to run where `compile_workers` does not say. */
export const defaultWorkers = (): number => Math.min(availableParallelism(), maxDefaultWorkers)

/** Node's own channel cannot be read without returning to the event loop, which a compile never does. */
const questionsDescriptor = 4

/**
 * Nearly all that a job makes lives until its end, and no longer. V8 moves to the old generation what outlives two
 * collections, so the young one is kept large enough for a compile to need only one, and is emptied after each job.
 * The old generation then hardly grows, and needs little room to spare.
 */
const heapFlags = [
  '--min-semi-space-size=16',
  '--max-semi-space-size=16',
  '--no-allocation-site-pretenuring',
  '--expose-gc',
  '--heap-growing-percent=20',
  // After some idle seconds, V8 would drop its optimised code to save a few MB, and the next jobs take twice as long.
  '--no-memory-reducer',
  // Workers already fill the cores, and each further thread has a heap of its own in the C library.
  '--single-threaded-gc',
  '--v8-pool-size=1',
]

/** A worker stops its own Ruby at the deadline, and says where that was. It is given this long to do so. */
const graceSeconds = 1

/**
 * A worker in a runaway compile never notices that its parent has been killed. This shell waits for the end of a pipe
 * that only the parent holds, and then ends the worker's group. A thread in the worker would cost megabytes.
 */
function startGuard(worker: number): ChildProcess {
  const args = ['-c', 'read -r _; kill -s KILL -- "-$0"', String(worker)]
  return spawn('/bin/sh', args, { stdio: ['pipe', 'ignore', 'ignore'], detached: true }).on('error', () => {})
}

export class WorkerProcess<Job extends object, Result, Question = never> {
  /** How many it has been given. */
  jobs = 0
  private readonly child: ChildProcess
  private readonly guard: ChildProcess | undefined
  private ending: Promise<void> | undefined
  private settle: ((ending: JobEnding<Result>) => void) | undefined

  constructor(private readonly options: WorkerOptions<Question>) {
    const { program = path.join(import.meta.dirname, 'bunraku.cjs'), argument, memoryLimit, setup } = options
    this.child = fork(program, [argument], {
      execArgv: [`--max-old-space-size=${memoryLimit}`, ...heapFlags],
      serialization: 'advanced',
      stdio: ['ignore', 2, 2, 'ipc', 'pipe'],
      // In a session of its own, it is spared the Ctrl-C that starts a drain, and can be ended with its Ruby.
      detached: true,
    })
    this.child.on('message', ({ result }: { result: Result }) => this.settle?.({ result }))
    this.child.on('error', ({ message }) => this.died(message))
    this.child.on('exit', (status, signal) => this.died(signal ?? `exit code ${status}`))
    if (this.child.pid === undefined) return
    this.guard = startGuard(this.child.pid)
    const questions = this.child.stdio[questionsDescriptor] as Socket
    // A worker that has gone is noticed by its exit.
    createInterface({ input: questions.on('error', () => {}) })
      .on('error', () => {})
      .on('line', (line) => void this.reply(line).then((reply) => questions.write(`${JSON.stringify(reply)}\n`)))
    this.child.send(setup)
  }

  get isUsable(): boolean {
    return !this.ending
  }

  /** After `seconds`, unless that is 0, the worker is ended. */
  run(job: Job, seconds: number): Promise<JobEnding<Result>> {
    this.jobs++
    return new Promise((resolve) => {
      const timer = setTimeout(
        () => {
          this.settle?.({ failure: 'timeout' })
          void this.end()
        },
        timerMilliseconds((seconds || Infinity) + graceSeconds),
      )
      this.settle = (ending) => {
        clearTimeout(timer)
        this.settle = undefined
        resolve(ending)
      }
      if (this.child.pid !== undefined) this.child.send({ job, seconds })
    })
  }

  /** Ends it and all that it has started. */
  end(): Promise<void> {
    const { pid } = this.child
    return (this.ending ??= pid === undefined ? Promise.resolve() : killFamily(pid).then(() => void this.guard?.kill()))
  }

  private async reply(line: string): Promise<Reply> {
    try {
      return { answer: await this.options.answer!(JSON.parse(line) as Question) }
    } catch (thrown) {
      return { faults: thrown instanceof Problem ? thrown.diagnostics.map(withoutSpans) : [unanswered(thrown)] }
    }
  }

  private died(cause: string): void {
    const how = cause === 'SIGABRT' ? 'it probably needed more than compile_memory' : cause
    if (!this.ending) this.options.onDeath?.(how)
    this.settle?.({ failure: 'died', how })
    void this.end()
  }
}

const unanswered = (thrown: unknown): Diagnostic =>
  error('store-unavailable', `The store could not be asked: ${thrown instanceof Error ? thrown.message : 'no reason'}`)

/** A place in a query means nothing to the reader, so the job places the fault at the call that asked. */
const withoutSpans = ({ code, severity, message, help }: Diagnostic): Diagnostic => ({ code, severity, message, help })

function askParent(question: unknown): string {
  fs.writeFileSync(questionsDescriptor, `${JSON.stringify(question)}\n`)
  const chunks: Buffer[] = []
  while (chunks.at(-1)?.at(-1) !== 0x0a) {
    const chunk = Buffer.allocUnsafe(1 << 16)
    const count = fs.readSync(questionsDescriptor, chunk)
    if (count === 0) throw problem('store-unavailable', 'The process that asks the store has gone')
    chunks.push(chunk.subarray(0, count))
  }
  const reply = JSON.parse(Buffer.concat(chunks).toString()) as Reply
  if ('faults' in reply) throw new Problem(reply.faults)
  return reply.answer
}

/** The worker's end. `start` is called once, and gives what does each job. `ask` waits for the parent's answer. */
export function serveJobs<Setup, Job, Question = never>(
  start: (setup: Setup, ask: (question: Question) => string) => (job: Job) => unknown,
): void {
  process.once('message', (setup: Setup) => {
    const work = start(setup, askParent)
    process.on('message', async ({ job, seconds }: { job: Job; seconds: number }) => {
      setDeadline(seconds, { setting: 'compile_timeout', code: 'compile-timeout' })
      process.send!({ result: await work(job) }, () => globalThis.gc?.({ type: 'minor' }))
    })
  })
}
