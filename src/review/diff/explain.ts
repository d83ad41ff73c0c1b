// Gives a node's changes their causes, and takes the secrets out. Both need traced compiles, which cost more.
import type { Trace } from '../../compiler/trace/trace.ts'
import { sha256Of } from '../../values/sha256.ts'
import { identityOf } from '../../values/value.ts'
import type { Build } from './build.ts'
import { Causes, maxCauses } from './causes.ts'
import type { Change, SideName } from './change.ts'
import type { Comparison, Difference } from './compare.ts'
import { Describer } from './describe.ts'
import { Masks } from './discretion.ts'
import type { Edits } from './edits.ts'
import type { NodeChanges } from './node-changes.ts'

const maxRemembered = 5000

/** Equal for the same difference on another node. */
function keyOf({ from, to, attributes, pieces, purgedBy }: Difference, comparison: Comparison): string {
  const valuesOf = (side: SideName, managed: Difference['from']): unknown => [
    managed?.reference,
    ...[...attributes, 'show_diff'].map((name) => identityOf(managed?.attributes.get(name) ?? null)),
    managed?.assembly && comparison[side].code.payloads.keyOfAssembly(managed.assembly),
  ]
  const contents = pieces.map((piece) => [piece.name, piece.from?.digest, piece.to?.digest])
  return sha256Of(JSON.stringify([attributes, valuesOf('from', from), valuesOf('to', to), contents, purgedBy]))
}

/** One for each worker. Nodes with the same classes, changed data and change share one explanation. */
export class Explainer {
  /** Whether the last node needed its traces, in which case the next probably will. */
  expectsToTrace = false
  private readonly remembered = new Map<string, Change>()

  constructor(private readonly edits: Edits) {}

  async explain(found: NodeChanges, traced: (side: SideName) => Build): Promise<Change[]> {
    const { comparison, differences, order, refreshes, graph } = found
    let known: Record<SideName, Trace> | undefined
    let made: Masks | undefined
    const traceOf = (side: SideName): Trace => comparison[side].trace ?? traced(side).trace!
    const traces = (): Record<SideName, Trace> => (known ??= { from: traceOf('from'), to: traceOf('to') })
    const masks = (): Masks => (made ??= new Masks([comparison.from, comparison.to], traces()))
    const causes = new Causes(this.edits, comparison, traces)
    const changes: Change[] = []
    const context = sha256Of(JSON.stringify([comparison.to.effects.catalog.classes, causes.changedData()]))
    const once = async (key: string, explain: () => Change | Promise<Change>): Promise<void> => {
      if (this.remembered.size > maxRemembered) this.remembered.clear()
      if (!this.remembered.has(context + key)) this.remembered.set(context + key, await explain())
      changes.push(this.remembered.get(context + key)!)
    }

    for (const difference of differences) {
      await once(keyOf(difference, comparison), () => {
        const lines = causes.ofDifference(difference)
        return new Describer(difference, comparison, masks()).describe(lines.length > 0 ? lines : causes.guess())
      })
    }
    for (const change of order) {
      await once(JSON.stringify(change), () => {
        const lines = causes.ofOrder(change, { from: graph('from'), to: graph('to') })
        return { ...masks().order(change), causes: masks().quoted(lines, true) }
      })
    }
    // A move is often the side effect of a new relationship, or of a resource that came or went.
    const reshaping = changes.filter(({ kind }) => kind !== 'changed').flatMap((change) => change.causes)
    const likely = [...new Map(reshaping.map((cause) => [JSON.stringify(cause), cause])).values()]
    for (const [index, change] of changes.entries()) {
      if (change.kind !== 'moved' || change.causes.length > 0) continue
      changes[index] = {
        ...change,
        causes: likely.slice(0, maxCauses).map((cause) => ({ ...cause, text: undefined, isGuess: true })),
      }
    }
    for (const refresh of refreshes) await once(JSON.stringify(refresh), () => masks().order(refresh))
    this.expectsToTrace = known !== undefined
    return changes
  }
}
