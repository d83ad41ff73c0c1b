// The tracing process. Its first message is the server's settings, and each later one is a job.
import * as os from 'node:os'
import { thisMachine } from '../../apply/machine.ts'
import { Settings, type ExportedSettings } from '../../code/settings/settings.ts'
import { startTrace, type CompileTrace } from '../../compiler/trace/index.ts'
import { faultsOf } from '../../diagnostics/diagnostic.ts'
import { MemoryLog } from '../../diagnostics/log.ts'
import { serveJobs } from '../../host/worker-process.ts'
import { portable } from '../../review/fleet/portable.ts'
import type { ResourceAnswer } from '../../review/why/answer.ts'
import { explainResource } from '../../review/why/index.ts'
import type { CompileJob, CompileQuestion } from '../compile/job.ts'
import { asDeployed, Worker } from '../compile/worker.ts'
import type { WhyJob, WhyOutcome } from './job.ts'

/** The inventory names its files as they were deployed, so `why` has not taken them for the environment's. */
function answerJson(answer: ResourceAnswer, { folder, layout }: CompileJob['release']): string {
  const root = `/${layout.root}/`
  return JSON.stringify(answer, (key, value: unknown) => {
    if (typeof value !== 'string') return value
    return key === 'file' && value.startsWith(root) ? value.slice(root.length) : asDeployed(value, folder)
  })
}

class Tracing {
  private trace: CompileTrace | undefined
  private release!: CompileJob['release']

  constructor(private readonly worker: Worker) {}

  run({ compile, resource, attribute, longestValue }: WhyJob): WhyOutcome {
    try {
      if (compile) this.compile(compile)
      return { answer: answerJson(explainResource(this.trace!, resource, attribute, longestValue), this.release) }
    } catch (thrown) {
      const faults = faultsOf(thrown).map((fault) =>
        portable(fault, (text) => asDeployed(text, this.release.folder), { quoted: false }),
      )
      return { faults, isTraced: this.trace !== undefined }
    }
  }

  /** Half a compile is of no use: what it had not reached may be what makes a value secret. */
  private compile(job: CompileJob): void {
    this.trace = undefined
    this.release = job.release
    const { code, compiler } = this.worker.begin(job, new MemoryLog())
    const trace = startTrace(compiler)
    code.compile(compiler, { version: job.release.configVersion, codeId: job.release.id })
    this.trace = trace
  }
}

export function serveWhy(): void {
  // Agents' compiles get the processor first. Only root may raise a priority, so one that is lower already stays.
  os.setPriority(Math.max(os.getPriority(), os.constants.priority.PRIORITY_BELOW_NORMAL))
  serveJobs<ExportedSettings, WhyJob, CompileQuestion>((exported, ask) => {
    const tracing = new Tracing(new Worker(Settings.import(exported, thisMachine()), ask))
    return (job) => tracing.run(job)
  })
}
