// What a compile may ask about the rest of the fleet. Questions and answers are plain data, as they cross processes.

export type FleetQuestion =
  /** A JSON array of the nodes' hashes, sorted by name. `query` is in Chef's search syntax. */
  | { readonly kind: 'nodes'; readonly view: 'intended' | 'converged'; readonly query: string }
  /**
   * A JSON array of the resources of one type that nodes other than `asker` export. Those whose JSON, in lower case,
   * lacks one of `mentions` may be left out.
   */
  | { readonly kind: 'exported'; readonly type: string; readonly asker: string; readonly mentions?: readonly string[] }
  /**
   * A JSON array of rows. `query` is PQL, or the JSON of a query in PuppetDB's AST language. With `notes`, a last item
   * may be no row: its `missed_parameters` are the secret ones that rows were tested, sorted or counted without.
   */
  | { readonly kind: 'pql'; readonly query: string; readonly notes?: boolean }

/**
 * Waits for the store, and gives its answer as JSON. A bad query, or a store that cannot be reached, is a Problem: an
 * empty answer always means that nothing matched.
 */
export type AskFleet = (question: FleetQuestion) => string
