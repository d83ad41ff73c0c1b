// The rows of `inventory` and `facts`.
import { trustedData } from '../../compiler/trusted.ts'
import type { Field, Filter } from '../../compiler/pql/tree.ts'
import { Problem } from '../../diagnostics/diagnostic.ts'
import { Hash } from '../../values/hash.ts'
import { toJson } from '../../values/json.ts'
import type { Value } from '../../values/value.ts'
import type { Queries } from '../database.ts'
import { sharedFacts } from '../shared-facts.ts'
import { hashIn } from '../views/hash-in.ts'
import type { Extraction } from './extracts.ts'
import { dig, possibleTexts, type Row } from './filter.ts'
import type { FleetNode } from './nodes.ts'

type Path = readonly string[]

/** Which facts a query of `inventory` reads. An empty path is all of them. */
export function pathsIn(fields: readonly Field[]): Path[] {
  return fields.filter(({ root }) => root === 'facts').map(({ path }) => path)
}

/** Which facts a query of `facts` reads. */
export function pathsNamed(filter: Filter | undefined): Path[] {
  return possibleTexts(filter, 'name')?.map((name) => [name]) ?? [[]]
}

function pruned(value: Value, paths: readonly Path[]): Value {
  if (!(value instanceof Hash) || paths.some((path) => path.length === 0)) return value
  const below = new Map<Value, Path[]>()
  for (const [first, ...rest] of paths) {
    if (!below.has(first!)) below.set(first!, [])
    below.get(first!)!.push(rest)
  }
  return new Hash([...value].flatMap(([key, inner]) => (below.has(key) ? [[key, pruned(inner, below.get(key)!)]] : [])))
}

/** Facts that no compile could read, such as those nested too deeply, must not fail other nodes' queries. */
function someFacts(text: string, paths: readonly Path[]): string {
  try {
    const facts = sharedFacts(dig(hashIn(text), ['values']) ?? null)
    return facts instanceof Hash ? toJson(pruned(facts, paths)) : '{}'
  } catch (thrown) {
    if (thrown instanceof Problem) return '{}'
    throw thrown
  }
}

export function factsAt(queries: Queries, paths: readonly Path[]): Extraction {
  return {
    key: paths.some((path) => path.length === 0) ? undefined : `facts ${JSON.stringify(paths)}`,
    async read(certnames) {
      const rows = await queries
        .selectFrom('facts')
        .select(['certname', 'facts'])
        .where('certname', 'in', certnames)
        .execute()
      return new Map(rows.map(({ certname, facts }) => [certname, someFacts(facts, paths)]))
    },
  }
}

function trustedOf({ certname, extensions }: FleetNode): Hash {
  return trustedData(certname, 'remote', Hash.of(JSON.parse(extensions ?? '{}') as Record<string, string>))
}

/** A node says what it likes in its facts, but not who it is. */
function factsOf(node: FleetNode, text: string): Hash {
  const facts = hashIn(text)
  return facts.set('clientcert', node.certname).set('trusted', trustedOf(node))
}

export function inventoryRow(node: FleetNode, text: string, ofNode: Row): Row {
  let facts: Hash | undefined
  return (root) => {
    if (root === 'facts') return (facts ??= factsOf(node, text))
    return root === 'trusted' ? trustedOf(node) : ofNode(root)
  }
}

export function factRows(node: FleetNode, text: string, ofNode: Row): Row[] {
  return [...factsOf(node, text)].map(
    ([name, value]) =>
      (root) =>
        root === 'name' ? name : root === 'value' ? value : ofNode(root),
  )
}
