import type { Settings } from '../../code/settings/settings.ts'
import type { FleetQuestion } from '../../compiler/fleet.ts'
import type { Log } from '../../diagnostics/log.ts'
import { secondsSince } from '../../host/pause.ts'
import { compileFailure, defaultWorkers, WorkerProcess } from '../../host/worker-process.ts'
import type { CompileJob, CompileOutcome, CompileQuestion, SourcedResource } from './job.ts'

/** Gives the fields that make a catalog static. */
export type DescribeFiles = (sourced: readonly SourcedResource[]) => Promise<string>

interface Worker {
  readonly process: WorkerProcess<CompileJob, CompileOutcome, CompileQuestion>
  /** It finishes the compile that it has, and is given no other. */
  isRetired: boolean
  /** That of the compile that it has. */
  describeFiles?: DescribeFiles | undefined
}

export class Overloaded extends Error {
  /** In seconds. */
  constructor(readonly retryAfter: number) {
    super('Too many catalogs are waiting to be compiled')
  }
}

export interface PoolOptions {
  readonly settings: Settings
  readonly log: Log
  /** Asks the store what a compile wants to know of other nodes. */
  readonly answer: (question: FleetQuestion) => Promise<string>
  /** The `bunraku` program, where it is not the one that is running. */
  readonly program?: string | undefined
}

/** Module code may leak, so no worker lives for ever. */
const maxCompiles = 10_000

/** Hands each compile to a worker, in the order of arrival. */
export class CompilePool {
  private readonly size: number
  private readonly workers = new Set<Worker>()
  /** The last is the one used most recently, and so the warmest. */
  private readonly idle: Worker[] = []
  private readonly queue: (() => void)[] = []
  private running = 0
  private usualSeconds = 1
  private closed = false

  constructor(private readonly options: PoolOptions) {
    this.size = options.settings.get('compile_workers') || defaultWorkers()
    // One worker boots while the server does. The others wait until there is work for them.
    this.idle.push(this.startWorker())
  }

  get busy(): number {
    return this.running
  }

  get waiting(): number {
    return this.queue.length
  }

  /** A compile that fails, passes its deadline or kills its worker is an outcome with an error. */
  async compile(job: CompileJob, describeFiles: DescribeFiles): Promise<CompileOutcome> {
    await this.turn()
    try {
      if (this.closed) throw this.overloaded()
      const worker = this.takeWorker()
      worker.describeFiles = describeFiles
      const outcome = await this.compileOn(worker, job)
      worker.describeFiles = undefined
      if (worker.process.jobs >= maxCompiles) worker.isRetired = true
      this.usualSeconds += (outcome.seconds - this.usualSeconds) / 10
      this.idle.push(worker)
      return outcome
    } finally {
      const next = this.queue.shift()
      if (next) next()
      else this.running--
    }
  }

  /** Has each worker replaced before its next compile, since what it has loaded may be wrong. */
  renew(): void {
    for (const worker of this.workers) worker.isRetired = true
  }

  async close(): Promise<void> {
    this.closed = true
    await Promise.all([...this.workers].map((worker) => worker.process.end()))
  }

  private async compileOn(worker: Worker, job: CompileJob): Promise<CompileOutcome> {
    const limit = this.options.settings.get('compile_timeout')
    const began = performance.now()
    const ending = await worker.process.run(job, limit)
    if ('result' in ending) return ending.result
    const seconds = secondsSince(began)
    const diagnostics = [compileFailure(ending, limit)]
    return { catalog: undefined, diagnostics, messages: [], seconds }
  }

  private async turn(): Promise<void> {
    if (this.running < this.size) {
      this.running++
    } else {
      if (this.queue.length >= this.options.settings.get('compile_queue')) throw this.overloaded()
      await new Promise<void>((resolve) => this.queue.push(resolve))
    }
  }

  /** Those who are turned away come back spread over the time that the queue takes, and not all at once. */
  private overloaded(): Overloaded {
    const drain = ((this.queue.length + 1) * this.usualSeconds) / this.size
    return new Overloaded(Math.ceil(drain * (1 + Math.random())))
  }

  private takeWorker(): Worker {
    for (let worker = this.idle.pop(); worker; worker = this.idle.pop()) {
      if (worker.process.isUsable && !worker.isRetired) return worker
      void worker.process.end().then(() => this.workers.delete(worker))
    }
    return this.startWorker()
  }

  private startWorker(): Worker {
    const { settings, log, program, answer } = this.options
    const process: Worker['process'] = new WorkerProcess({
      program,
      argument: '--compile-worker',
      memoryLimit: settings.get('compile_memory'),
      setup: settings.export(),
      answer: (question) => (question.kind === 'metadata' ? worker.describeFiles!(question.sourced) : answer(question)),
      onDeath: (how) => log.say('warning', `A compile worker ended (${how}), and will be replaced`),
    })
    const worker: Worker = { process, isRetired: false }
    this.workers.add(worker)
    return worker
  }
}
