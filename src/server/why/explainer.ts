// Answers `why` by traced compiles. They have one process, apart from the pool, so no operator can take a worker from
// the agents. It is started for a question, keeps its last trace for the next, and ends when nobody asks.
import type { FleetQuestion } from '../../compiler/fleet.ts'
import { error, Problem, type Diagnostic } from '../../diagnostics/diagnostic.ts'
import { formatPlace } from '../../diagnostics/source.ts'
import { compileFailure, WorkerProcess } from '../../host/worker-process.ts'
import type { CompileJob } from '../compile/job.ts'
import type { PoolOptions } from '../compile/pool.ts'
import { Busy } from '../refusal.ts'
import type { WhyJob, WhyOutcome, WhyQuestion } from './job.ts'

export interface Subject {
  /** The same for two compiles that would be alike. */
  readonly key: string
  /** Is not called where the last trace will do. */
  job(): Promise<CompileJob>
}

const mostQuestions = 8
const idleMilliseconds = 120_000
const retrySeconds = 2

function notCompiled(faults: readonly Diagnostic[]): Problem {
  return new Problem(
    faults.map(({ message, at }) =>
      error('not-traced', `The catalog could not be compiled again: ${message}${at ? ` (${formatPlace(at)})` : ''}`),
    ),
  )
}

export class Explainer {
  private worker: WorkerProcess<WhyJob, WhyOutcome, FleetQuestion> | undefined
  /** The key of the compile whose trace the worker has. */
  private traced: string | undefined
  private line: Promise<unknown> = Promise.resolve()
  private questions = 0
  private idle: NodeJS.Timeout | undefined
  private isRetired = false
  private isClosed = false

  constructor(private readonly options: PoolOptions) {}

  /** The JSON of a `ResourceAnswer`. A compile that fails is a Problem with the code `not-traced`. */
  async explain(subject: Subject, question: WhyQuestion): Promise<string> {
    if (this.questions >= mostQuestions) throw new Busy('too many questions are waiting for a compile', retrySeconds)
    this.questions++
    clearTimeout(this.idle)
    const answer = this.line.then(() => this.answer(subject, question))
    this.line = answer.catch(() => {})
    try {
      return await answer
    } finally {
      if (--this.questions === 0) this.idle = setTimeout(() => void this.worker?.end(), idleMilliseconds).unref()
    }
  }

  /** Has the next question traced by a new process, since what this one has loaded may be wrong. */
  renew(): void {
    this.isRetired = true
  }

  async close(): Promise<void> {
    this.isClosed = true
    await this.worker?.end()
  }

  private async answer({ key, job }: Subject, question: WhyQuestion): Promise<string> {
    const { settings, log, program, answer } = this.options
    const isTraced = this.worker?.isUsable && !this.isRetired && this.traced === key
    const compile = isTraced ? undefined : await job()
    // Making the job is what may find the damage.
    if (compile && this.isRetired) {
      this.isRetired = false
      await this.worker?.end()
    }
    if (this.isClosed) throw new Busy('the server is stopping', retrySeconds)
    if (!this.worker?.isUsable)
      this.worker = new WorkerProcess({
        program,
        argument: '--why-worker',
        memoryLimit: settings.get('compile_memory'),
        setup: settings.export(),
        answer,
        onDeath: (how) => log.say('warning', `The process that traces compiles ended (${how})`),
      })
    const limit = settings.get('compile_timeout')
    const ending = await this.worker.run({ ...question, compile }, limit)
    const outcome = 'result' in ending ? ending.result : { faults: [compileFailure(ending, limit)], isTraced: false }
    this.traced = 'answer' in outcome || outcome.isTraced ? key : undefined
    if ('answer' in outcome) return outcome.answer
    throw outcome.isTraced ? new Problem(outcome.faults) : notCompiled(outcome.faults)
  }
}
