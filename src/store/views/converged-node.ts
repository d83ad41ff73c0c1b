// The hash of a node in the converged view: its intent, and what it has said of itself.
import { Hash } from '../../values/hash.ts'
import { sharedFacts } from '../shared-facts.ts'
import { hashIn } from './hash-in.ts'

export interface Convergence {
  readonly certname: string
  /** The catalog's. */
  readonly environment: string
  /** The JSON of the intended node, or null if the inventory lacked it. */
  readonly intended: string | null
  /** JSON with `name` and `values`. */
  readonly facts: string
  readonly inventory: ReadonlyMap<string, readonly string[]>
  /** When the run began, in ISO 8601. */
  readonly at: string
}

function factsOf({ certname, facts: json }: Convergence): Hash {
  const facts = sharedFacts(hashIn(json).get('values')!)
  if (!(facts instanceof Hash)) return Hash.of({ clientcert: certname })
  // As in its own compile, a node says what it likes in its facts, but not who it is.
  facts.delete('trusted')
  return facts.set('clientcert', certname)
}

export function convergedNode(convergence: Convergence): Hash {
  const { certname: name, environment, intended, inventory, at } = convergence
  const intent =
    intended === null
      ? Hash.of({ name, environment, run_list: [], roles: [], recipes: [], attributes: new Hash() })
      : hashIn(intended)
  return intent.set('facts', factsOf(convergence)).set('inventory', new Hash(inventory)).set('at', at)
}
