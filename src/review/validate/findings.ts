// Faults, each told once, with the nodes that have it.
import type { Diagnostic } from '../../diagnostics/diagnostic.ts'
import { formatPlace, locate } from '../../diagnostics/source.ts'
import { byText, withoutName } from '../fleet/names.ts'
import { publishable, publishableText } from '../fleet/publishable.ts'

export interface Finding extends Diagnostic {
  /** Sorted. None where the fault was found in the files alone. */
  readonly nodes: readonly string[]
  /** The other resources that have the same fault from the same line. */
  readonly alike: readonly string[]
}

interface Group {
  fault: Diagnostic
  /** Whose wording `fault` has. */
  node: string | undefined
  readonly nodes: Set<string>
  readonly subjects: Set<string>
}

const leadingResource = /^(?!Class\[)[A-Z][\w:]*\[.*?\](?=:? )/
const subjectOf = ({ message }: Diagnostic): string | undefined => leadingResource.exec(message)?.[0]
const placeKey = ({ code, at }: Diagnostic): string => `${code}\0${at ? formatPlace(at) : ''}`

/** The same for all the resources of a loop. */
function keyOf(fault: Diagnostic): string {
  const rest = fault.message.replace(leadingResource, (resource) => resource.slice(0, resource.indexOf('[')))
  return `${placeKey(fault)}\0${rest}`
}

/** Joins the faults of single nodes that differ only in naming their node. */
function joined(groups: Iterable<Group>): Group[] {
  const byKey = new Map<string | Group, Group>()
  for (const group of [...groups].sort((a, b) => byText(a.node ?? '', b.node ?? ''))) {
    const { fault, node, nodes } = group
    const isAlone = node !== undefined && nodes.size === 1
    const key = isAlone ? keyOf({ ...fault, message: withoutName(fault.message, node) }) : group
    const first = byKey.get(key)
    if (first) first.nodes.add(node!)
    else byKey.set(key, { ...group, nodes: new Set(nodes) })
  }
  return [...byKey.values()]
}

function inOrder(a: Finding, b: Finding): number {
  const [first, second] = [a.at && locate(a.at), b.at && locate(b.at)]
  return (
    byText(a.severity, b.severity) ||
    byText(first?.file ?? '', second?.file ?? '') ||
    (first?.line ?? 0) - (second?.line ?? 0) ||
    byText(a.message, b.message)
  )
}

export class Findings {
  private readonly groups = new Map<string, Group>()
  /** A compile words some of the files' faults in its own way, and only warns of others. */
  private readonly inFiles = new Map<string, Group>()

  /** Add the faults of the files before those of nodes. */
  add(fault: Diagnostic, node?: string): void {
    const key = node === undefined ? `${placeKey(fault)}\0${fault.message}` : keyOf(fault)
    let group = this.groups.get(key) ?? (node !== undefined && fault.at ? this.inFiles.get(placeKey(fault)) : undefined)
    if (!group) this.groups.set(key, (group = { fault, node, nodes: new Set(), subjects: new Set() }))
    if (node === undefined) return void this.inFiles.set(placeKey(fault), group)
    group.nodes.add(node)
    // Nodes finish in any order, and the report must not depend on it.
    if (group.node !== undefined && node < group.node) {
      Object.assign(group, { fault, node })
      group.subjects.clear()
    }
    if (node === group.node) group.subjects.add(subjectOf(fault) ?? '')
  }

  /** Errors first, then by place. */
  list(): Finding[] {
    const findings = joined(this.groups.values()).map(({ fault, nodes, subjects }) => ({
      ...publishable(fault),
      nodes: [...nodes].sort(),
      alike: [...subjects].filter((subject) => subject !== '' && subject !== subjectOf(fault)).map(publishableText),
    }))
    return findings.sort(inOrder)
  }
}
