// All that differs between two builds of one node, before any of it is explained.
import { referenceTo } from '../../catalog/catalog.ts'
import { error, type Diagnostic } from '../../diagnostics/diagnostic.ts'
import { locate } from '../../diagnostics/source.ts'
import { sha256Of } from '../../values/sha256.ts'
import { flatten, identityOf } from '../../values/value.ts'
import type { Build } from './build.ts'
import type { Move, Refresh, RelationshipChange, SideName } from './change.ts'
import { Comparison, referenceOf, type Difference } from './compare.ts'
import { RunGraph, shapeOf } from './graph.ts'
import { isAbsentFile } from './managed.ts'
import { moves, relationshipChanges } from './order.ts'
import { refreshesOf } from './refreshes.ts'

export interface NodeChanges {
  readonly comparison: Comparison
  readonly differences: readonly Difference[]
  readonly order: readonly (Move | RelationshipChange)[]
  readonly refreshes: readonly Refresh[]
  /** For which the node would refuse the new catalog, or fail a resource, and would not have with the old. */
  readonly faults: readonly Diagnostic[]
  graph(side: SideName): RunGraph
}

const maxRemembered = 200
/** A user or a group may be named by its number. */
const idAttributes = new Set(['owner', 'group', 'user', 'uid', 'gid'])

function missingSources({ effects, code }: Build): Diagnostic[] {
  const wanted = [...effects.managed.values()].filter((managed) => !isAbsentFile(managed) && !managed.resource.exported)
  const resources = wanted.flatMap(
    ({ resource, assembly }) => assembly?.fragments ?? (resource.type === 'File' ? resource : []),
  )
  return resources
    .filter((resource) => resource.parameters.has('source') && code.payloads.lacksSource(resource))
    .map((resource) => {
      const at = resource.places?.get('source') ?? resource.at
      return error('missing-source', `${referenceTo(resource)}: no module has its source`, at && locate(at))
    })
}

function newFaults(after: readonly Diagnostic[], before: () => readonly Diagnostic[]): Diagnostic[] {
  const known = new Set(after.length > 0 ? before().map(({ message }) => message) : [])
  return after.filter(({ message }) => !known.has(message))
}

type Consequences = Pick<NodeChanges, 'order' | 'refreshes' | 'faults'>

function consequences(
  { comparison, differences, graph }: Omit<NodeChanges, keyof Consequences>,
  isReshaped: boolean,
): Consequences {
  const faults = newFaults(graph('to').faults, () => graph('from').faults)
  const common = new Set(comparison.common.values())
  const hasCycle = (side: SideName): boolean => graph(side).faults.some(({ code }) => code === 'dependency-cycle')
  const order =
    isReshaped && !hasCycle('from') && !hasCycle('to')
      ? [...relationshipChanges(graph('from'), graph('to'), common), ...moves(graph('from'), graph('to'), common)]
      : []
  return { order, refreshes: refreshesOf(graph('to'), differences), faults }
}

/** All that can bear on a graph, besides its shape. Content and numbers, which often differ by node, name no resource. */
function bearings({ effects }: Build): string {
  let text = ''
  for (const { attributes } of effects.managed.values()) {
    for (const [name, value] of attributes) {
      if (name === 'content') continue
      for (const part of flatten(value))
        if (typeof part !== 'number' || idAttributes.has(name))
          text += `\0${name}\0${typeof part === 'string' ? part : identityOf(part)}`
    }
  }
  return text
}

function keyOf({ to, from, attributes, pieces, purgedBy }: Difference): unknown {
  const values = attributes.map((name) => identityOf(to?.attributes.get(name) ?? null))
  return [from?.reference, to?.reference, attributes, values, pieces.length > 0, purgedBy]
}

/** Drawing a graph takes half as long as a compile, and most nodes of a role have the same one. */
export class Comparer {
  private readonly remembered = new Map<string, Consequences>()

  async changesBetween(from: Build, to: Build, leftOut?: ReadonlySet<string>): Promise<NodeChanges> {
    const comparison = new Comparison(from, to)
    const differences = (await comparison.differences()).filter((each) => !leftOut?.has(referenceOf(each)))
    const graphs: Partial<Record<SideName, RunGraph>> = {}
    const graph = (side: SideName): RunGraph =>
      (graphs[side] ??= side === 'to' ? new RunGraph(to) : new RunGraph(from, comparison.common))
    const found = { comparison, differences, graph }
    const faults = newFaults(missingSources(to), () => missingSources(from))
    const [before, after] = [shapeOf(from.effects.catalog), shapeOf(to.effects.catalog)]
    if (before === after && differences.length === 0) return { ...found, order: [], refreshes: [], faults }

    const key = sha256Of([before, after, bearings(to), JSON.stringify(differences.map(keyOf))].join('\n\0'))
    const known = this.remembered.get(key) ?? consequences(found, before !== after)
    if (this.remembered.size >= maxRemembered) this.remembered.clear()
    // A fault may quote what only this node has.
    if (known.faults.length === 0) this.remembered.set(key, known)
    return { ...found, ...known, faults: [...faults, ...known.faults] }
  }
}
