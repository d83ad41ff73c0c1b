import { availableParallelism } from 'node:os'
import type { Settings } from '../../code/settings/settings.ts'
import type { Log } from '../../diagnostics/log.ts'
import type { CompileJob, CompileOutcome } from './job.ts'
import { WorkerProcess } from './worker-process.ts'

export class Overloaded extends Error {
  /** In seconds. */
  constructor(readonly retryAfter: number) {
    super('Too many catalogs are waiting to be compiled')
  }
}

export interface PoolOptions {
  readonly settings: Settings
  readonly log: Log
  /** The `bunraku` program, where it is not the one that is running. */
  readonly program?: string | undefined
}

const maxDefaultWorkers = 8

/** Hands each compile to a worker, in the order of arrival. */
export class CompilePool {
  private readonly size: number
  private readonly workers = new Set<WorkerProcess>()
  /** The last is the one used most recently, and so the warmest. */
  private readonly idle: WorkerProcess[] = []
  private readonly queue: (() => void)[] = []
  private running = 0
  private usualSeconds = 1
  private closed = false

  constructor(private readonly options: PoolOptions) {
    this.size = options.settings.get('compile_workers') || Math.min(availableParallelism(), maxDefaultWorkers)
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
  async compile(job: CompileJob): Promise<CompileOutcome> {
    await this.turn()
    try {
      if (this.closed) throw this.overloaded()
      const worker = this.takeWorker()
      const outcome = await worker.compile(job)
      this.usualSeconds += (outcome.seconds - this.usualSeconds) / 10
      this.idle.push(worker)
      return outcome
    } finally {
      const next = this.queue.shift()
      if (next) next()
      else this.running--
    }
  }

  async close(): Promise<void> {
    this.closed = true
    await Promise.all([...this.workers].map((worker) => worker.end()))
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

  private takeWorker(): WorkerProcess {
    for (let worker = this.idle.pop(); worker; worker = this.idle.pop()) {
      if (worker.isUsable) return worker
      void worker.end().then(() => this.workers.delete(worker))
    }
    return this.startWorker()
  }

  private startWorker(): WorkerProcess {
    const worker = new WorkerProcess(this.options)
    this.workers.add(worker)
    return worker
  }
}
