// Does a job for each node of a fleet, spread over worker processes, with a deadline for each node.
import type { Settings } from '../../code/settings/settings.ts'
import type { FleetQuestion } from '../../compiler/fleet.ts'
import { error, Problem } from '../../diagnostics/diagnostic.ts'
import { compileFailure, defaultWorkers, WorkerProcess } from '../../host/worker-process.ts'
import { workerArgument, type NodeOutcome, type NodeTurn, type TurnOutcome, type WorkerSetup } from './messages.ts'
import type { Fleet, FleetNode } from './nodes.ts'

export interface FleetRun<Setup, Result> {
  /** A name in `jobs`. */
  readonly job: string
  readonly setup: Setup
  readonly fleet: Pick<Fleet, 'nodes' | 'answer'>
  readonly settings: Settings
  /** Leaves out the nodes that are known to be in another environment than this one. */
  readonly nodesOf?: string | undefined
  /** How many times the job may compile one node. The deadline is `compile_timeout` for each. */
  readonly compiles?: number | undefined
  /** The `bunraku` program, where it is not the one that is running. */
  readonly program?: string | undefined
  /** Is called as each node is done, in no particular order. */
  onResult(node: FleetNode, outcome: NodeOutcome<Result>): void
  /** Is called after each node, left out or not. */
  readonly onStep?: (() => void) | undefined
}

export interface FleetTally {
  readonly done: number
  /** How many nodes were left out, by their environment. */
  readonly elsewhere: ReadonlyMap<string, number>
}

export class Interrupted extends Problem {
  constructor(readonly signal: NodeJS.Signals) {
    super([error('interrupted', `Stopped by ${signal}, before all nodes were done`)])
  }
}

type Worker<Result> = WorkerProcess<NodeTurn, TurnOutcome<Result>, FleetQuestion>

/** A worker takes as long to start and to read the code as several nodes then take. */
const leastNodesPerWorker = 4
const maxRememberedCharacters = 64 * 2 ** 20
/** Code that never ends would otherwise cost the whole deadline for each node of the fleet. */
const maxFailuresInARow = 10
const stopSignals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

/** Many nodes ask the same, and each gets the same answer even if the store changes meanwhile. */
function remembering(answer: NonNullable<Fleet['answer']>): NonNullable<Fleet['answer']> {
  const known = new Map<string, string>()
  let size = 0
  return async (question) => {
    const key = JSON.stringify(question)
    if (known.has(key)) return known.get(key)!
    const text = await answer(question)
    // Another worker may have asked meanwhile.
    if (known.has(key)) return known.get(key)!
    known.set(key, text)
    size += text.length
    for (const [oldest, { length }] of known) {
      if (size <= maxRememberedCharacters) break
      known.delete(oldest)
      size -= length
    }
    return text
  }
}

function workersFor(settings: Settings, nodes: number): number {
  const usual = Math.min(defaultWorkers(), Math.ceil(nodes / leastNodesPerWorker))
  return Math.min(settings.get('compile_workers') || usual, nodes)
}

export async function runFleet<Setup, Result>(run: FleetRun<Setup, Result>): Promise<FleetTally> {
  const { job, fleet, settings, nodesOf, compiles = 1, program } = run
  const answer = fleet.answer && remembering(fleet.answer)
  const setup: WorkerSetup = { job, setup: run.setup, settings: settings.export(), canAsk: !!answer, nodesOf }
  const limit = settings.get('compile_timeout')
  const workers: Worker<Result>[] = []
  const waiting = fleet.nodes.values()
  const elsewhere = new Map<string, number>()
  let done = 0
  let failuresInARow = 0
  let isStopping = false

  const startWorker = (): Worker<Result> => {
    const memoryLimit = settings.get('compile_memory')
    workers.push(new WorkerProcess({ program, argument: workerArgument, memoryLimit, setup, answer }))
    return workers.at(-1)!
  }
  const lane = async (): Promise<void> => {
    let worker = startWorker()
    for (const node of waiting) {
      const { name, environment, extensions } = node
      const turn = { name, environment, extensions, facts: await node.facts() }
      if (isStopping) return
      if (!worker.isUsable) worker = startWorker()
      const ending = await worker.run(turn, limit * compiles)
      const outcome = 'result' in ending ? ending.result : { faults: [compileFailure(ending, limit)] }
      if (isStopping) return
      failuresInARow = 'result' in ending ? 0 : failuresInARow + 1
      if ('failure' in ending && failuresInARow >= maxFailuresInARow)
        throw new Problem([compileFailure(ending, limit)]).addNote(
          `on ${failuresInARow} nodes in a row, up to ${name}, so the rest were not tried`,
        )
      if ('elsewhere' in outcome) elsewhere.set(outcome.elsewhere, (elsewhere.get(outcome.elsewhere) ?? 0) + 1)
      else {
        done++
        run.onResult(node, outcome)
      }
      run.onStep?.()
    }
  }
  const stop = (): Promise<unknown> => {
    isStopping = true
    return Promise.all(workers.map((worker) => worker.end()))
  }
  // Workers have sessions of their own, so no signal reaches them by itself, and one that loops would stay for ever.
  let interruption: Interrupted | undefined
  const interrupt = (signal: NodeJS.Signals): void => {
    interruption = new Interrupted(signal)
    void stop()
  }
  for (const signal of stopSignals) process.on(signal, interrupt)
  try {
    await Promise.all(Array.from({ length: workersFor(settings, fleet.nodes.length) }, lane))
  } finally {
    await stop()
    for (const signal of stopSignals) process.off(signal, interrupt)
  }
  if (interruption instanceof Interrupted) throw interruption
  return { done, elsewhere }
}
