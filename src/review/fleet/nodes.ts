// The nodes that a review covers.
import * as path from 'node:path'
import type { Classification } from '../../apply/classifier.ts'
import { diskFiles } from '../../code/files.ts'
import type { FleetQuestion } from '../../compiler/fleet.ts'
import { problem } from '../../diagnostics/diagnostic.ts'
import type { FleetSource } from '../../store/views/fleet.ts'
import type { Hash } from '../../values/hash.ts'
import { byName } from './names.ts'

/** A file of facts, or JSON with `name` and `values` as agents send it. */
export type NodeFacts = { readonly file: string } | { readonly json: string }

export interface FleetNode {
  /** Its certname. */
  readonly name: string
  /** That of its latest catalog, where that is known. */
  readonly environment?: string | undefined
  /** Its certificate's, by short name. */
  readonly extensions?: Readonly<Record<string, string>> | undefined
  /** They are fetched at the node's turn, so that a large fleet's are never all in memory. */
  facts(): Promise<NodeFacts>
}

export interface Fleet {
  /** Sorted by name. */
  readonly nodes: readonly FleetNode[]
  /** Undefined where there is no store to ask. */
  readonly answer?: ((question: FleetQuestion) => Promise<string>) | undefined
  close(): Promise<void>
}

/** A node as a job gets it, in a worker. */
export interface NodeInput {
  readonly name: string
  readonly facts: Hash
  readonly extensions: Hash
  readonly classification: Classification
}

/** A node for each `CERTNAME.json`, `.yaml` or `.yml`. */
export function nodesInFolder(given: string): FleetNode[] {
  const folder = path.resolve(given)
  if (diskFiles.kind(folder) !== 'directory') throw problem('missing-file', `There is no folder of facts ${given}`)
  const files = new Map<string, string>()
  for (const entry of diskFiles.list(folder)) {
    const name = /^([^.].*)\.(?:json|ya?ml)$/.exec(entry)?.[1]
    if (name === undefined) continue
    const [file, first] = [path.join(folder, entry), files.get(name)]
    if (first) {
      const notes = [{ message: 'the other is here', at: { file: first } }]
      throw problem('bad-facts', `There are two files of facts for ${name}`, { file }, { notes, help: 'Remove one.' })
    }
    files.set(name, file)
  }
  if (files.size === 0) {
    const help = "It should hold a file for each node, named by the node's certname with .json or .yaml."
    throw problem('no-nodes', `There are no facts in ${given}`, undefined, { help })
  }
  return [...files].map(([name, file]) => ({ name, facts: () => Promise.resolve({ file }) })).sort(byName)
}

/** The active nodes of a store or a server. */
export async function nodesInSource(source: FleetSource): Promise<FleetNode[]> {
  const factsOf = async (name: string): Promise<NodeFacts> => {
    const json = await source.facts(name)
    if (json === undefined) throw problem('unknown-node', `${name} was forgotten while the fleet was being read`)
    return { json }
  }
  return (await source.compilable()).map((node) => ({ ...node, facts: () => factsOf(node.name) })).sort(byName)
}
