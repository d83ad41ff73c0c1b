// Puts together what many nodes have in common.
import { byText, withoutName } from '../fleet/names.ts'

export interface Shared<T> {
  /** As the first of the nodes has it. */
  readonly item: T
  /** Its place among that node's items. */
  readonly position: number
  readonly nodes: string[]
  /** The other nodes have their own names where `item` has the first node's. */
  readonly variesByName?: true | undefined
}

/** The result does not depend on the order in which nodes are added. */
export class Grouping<T> {
  private readonly byKey = new Map<string, Shared<T>>()

  /** `merge` is given the first node's item, and then another's. */
  constructor(
    private readonly keyOf: (item: T) => string,
    private readonly merge: (first: T, other: T) => T = (first) => first,
  ) {}

  add(node: string, items: readonly T[]): void {
    for (const [position, item] of items.entries())
      this.put(this.byKey, this.keyOf(item), { item, position, nodes: [node] })
  }

  /** Those of the most nodes come first. */
  all(): Shared<T>[] {
    const named = new Map<string, Shared<T>>()
    const common: Shared<T>[] = []
    // Only what no other node has is tried without its node's name: a line about web01 may well go to every node.
    for (const [key, shared] of this.byKey) {
      if (shared.nodes.length > 1) common.push(shared)
      else this.put(named, withoutName(key, shared.nodes[0]!), { ...shared, nodes: [...shared.nodes] })
    }
    const own = [...named.values()].map((shared) =>
      shared.nodes.length > 1 ? { ...shared, variesByName: true as const } : shared,
    )
    const all = [...common, ...own].map((shared) => ({ ...shared, nodes: [...new Set(shared.nodes)].sort(byText) }))
    return all.sort(
      (a, b) => b.nodes.length - a.nodes.length || byText(a.nodes.join(), b.nodes.join()) || a.position - b.position,
    )
  }

  private put(into: Map<string, Shared<T>>, key: string, fresh: Shared<T>): void {
    const known = into.get(key)
    if (!known) return void into.set(key, fresh)
    const [node] = fresh.nodes as [string]
    const [first, other] = node < known.nodes[0]! ? [fresh, known] : [known, fresh]
    if (first === fresh) known.nodes.unshift(node)
    else known.nodes.push(node)
    into.set(key, { item: this.merge(first.item, other.item), position: first.position, nodes: known.nodes })
  }
}
