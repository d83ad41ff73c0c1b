// Nodes that report more than the index holds. A term that could match in the rest is put to the node itself.
import { matches } from '../../inventory/query/match.ts'
import { termsOf, type KeyPattern, type Query, type Term } from '../../inventory/query/query.ts'
import type { Queries } from '../database.ts'
import { hashIn } from '../views/hash-in.ts'
import { cutsNumber, startOf, unpack } from './entries.ts'
import type { View } from './tables.ts'

/** Whether a key that fits could begin with `cut`. */
function mayReach(key: KeyPattern, cut: string): boolean {
  if (key.kind === 'exact') return key.text.startsWith(cut)
  const [start] = key.kind === 'wildcard' ? key.parts : []
  return typeof start !== 'string' || start.startsWith(cut) || cut.startsWith(start)
}

export class Overflow {
  private cuts: { node: number; value: string }[] | undefined
  /** By node, the terms that it answers. Reading a node is the cost, so all are tried at once. */
  private readonly answered = new Map<number, ReadonlySet<Term>>()

  constructor(
    private readonly queries: Queries,
    private readonly view: View,
    private readonly query: Query,
    private readonly pause: () => Promise<void>,
  ) {}

  /** Those of these nodes that answer a term, of the ones that `isOpen`. */
  async find(term: Term, isOpen: (node: number) => boolean): Promise<number[]> {
    if (this.view !== 'converged' || !['facts', 'inventory'].some((root) => mayReach(term.key, root))) return []
    this.cuts ??= await this.queries
      .selectFrom('search_values')
      .select(['node', 'value'])
      .where('field', '=', cutsNumber(this.view))
      .execute()
    const found: number[] = []
    for (const { node, value } of this.cuts) {
      if (!isOpen(node) || !mayReach(term.key, startOf(value))) continue
      if (!this.answered.has(node)) this.answered.set(node, await this.answeredBy(node))
      if (this.answered.get(node)!.has(term)) found.push(node)
    }
    return found
  }

  private async answeredBy(id: number): Promise<Set<Term>> {
    const { body } = await this.queries
      .selectFrom('search_documents')
      .select('body')
      .where('node', '=', id)
      .executeTakeFirstOrThrow()
    const node = hashIn(unpack(body))
    const answered = new Set<Term>()
    for (const term of termsOf(this.query)) {
      await this.pause()
      if (matches(term, node)) answered.add(term)
    }
    return answered
  }
}
