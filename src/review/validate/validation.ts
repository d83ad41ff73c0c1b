// One validation: the faults of the files, of each node, and of the data that no node used.
import type { Gathered } from '../../deploy/gather.ts'
import type { Diagnostic } from '../../diagnostics/diagnostic.ts'
import { locate } from '../../diagnostics/source.ts'
import { byName } from '../fleet/names.ts'
import { quotable } from '../fleet/portable.ts'
import { runFleet, type FleetRun, type FleetTally } from '../fleet/runner.ts'
import { dataKeyFaults } from './data-keys.ts'
import { Findings, type Finding } from './findings.ts'
import type { NodeResult, ValidateSetup } from './job.ts'
import type { NodeCheck } from './node.ts'
import { installedFiles } from './ownership.ts'
import { Usage } from './usage.ts'

export interface CheckedNode {
  readonly name: string
  /** Undefined where it did not compile. */
  readonly resources: number | undefined
  readonly hasErrors: boolean
}

export interface Verdict {
  readonly findings: readonly Finding[]
  /** Warnings about the code of installed modules, which the site cannot mend. */
  readonly inInstalled: readonly Finding[]
  /** Sorted by name. */
  readonly nodes: readonly CheckedNode[]
}

const beyondOurAgent = new Set(['unsupported-provider', 'unsupported-attribute', 'unsupported-value'])

/** What only bunraku's agent refuses is no fault of a node that runs Puppet's. */
function underPuppet(fault: Diagnostic): Diagnostic {
  if (!beyondOurAgent.has(fault.code)) return fault
  const notes = [...(fault.notes ?? []), { message: "this is an error only under bunraku's agent" }]
  return { ...fault, severity: 'warning', notes }
}

export class Validation {
  /** Which agent the nodes run. */
  agent: 'bunraku' | 'puppet' = 'bunraku'
  private readonly findings = new Findings()
  private readonly nodes: CheckedNode[] = []

  constructor(
    private readonly gathered: Gathered | undefined,
    faultsOfFiles: readonly Diagnostic[],
    private readonly usage = new Usage(),
  ) {
    for (const fault of faultsOfFiles) this.findings.add(fault)
  }

  addNode(name: string, { resources, faults: found }: NodeCheck): void {
    const faults = this.agent === 'puppet' ? found.map(underPuppet) : found
    for (const fault of faults) this.findings.add(fault, name)
    this.nodes.push({ name, resources, hasErrors: faults.some(({ severity }) => severity === 'error') })
  }

  addFleet(run: Omit<FleetRun<ValidateSetup, NodeResult>, 'job' | 'onResult' | 'compiles'>): Promise<FleetTally> {
    return runFleet<ValidateSetup, NodeResult>({
      ...run,
      job: 'validate',
      // A node with a fault is compiled again, to trace it.
      compiles: 2,
      onResult: ({ name }, outcome) => {
        if ('result' in outcome) this.usage.add(outcome.result.news)
        this.addNode(name, 'result' in outcome ? outcome.result : { resources: undefined, faults: outcome.faults })
      },
    })
  }

  /** `isWholeFleet` says that there are no other nodes, which could look up what these did not. */
  finish(isWholeFleet: boolean): Verdict {
    const { gathered, nodes } = this
    const isInstalled = gathered ? installedFiles(gathered) : () => false
    const compiled = nodes.every(({ resources }) => resources !== undefined) ? 'all' : 'all, but not all compiled'
    const coverage = isWholeFleet && nodes.length > 0 ? compiled : 'some'
    for (const fault of gathered ? dataKeyFaults(gathered, this.usage, coverage, isInstalled) : [])
      this.findings.add(fault)
    const all = this.findings.list().map((finding) => ({ ...finding, ...quotable(finding) }))
    // A slip there has a value that the site gave, or at least one that it will suffer from.
    const isTheirs = ({ severity, code, at, nodes }: Finding): boolean =>
      severity === 'warning' &&
      nodes.length > 0 &&
      !['likely-slip', 'missing-source'].includes(code) &&
      at !== undefined &&
      isInstalled(locate(at).file)
    return {
      findings: all.filter((finding) => !isTheirs(finding)),
      inInstalled: all.filter(isTheirs),
      nodes: nodes.sort(byName),
    }
  }
}
