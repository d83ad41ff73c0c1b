import type { Store } from '../store/store.ts'

/** For a compile whose request brings none. A node that has never sent any is compiled with none. */
export async function storedFacts({ nodes }: Store, certname: string): Promise<string> {
  return (await nodes.facts(certname)) ?? JSON.stringify({ name: certname, values: {} })
}
