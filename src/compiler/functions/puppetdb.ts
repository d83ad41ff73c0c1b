// `puppetdb_query()`, which the store answers.
import { parseJson } from '../../data/json.ts'
import { warning } from '../../diagnostics/diagnostic.ts'
import { Source } from '../../diagnostics/source.ts'
import { Hash } from '../../values/hash.ts'
import { toJson } from '../../values/json.ts'
import { parsePql } from '../pql/parse.ts'
import type { CompilerCall } from './compiler-function.ts'
import type { FunctionFamily } from './function.ts'
import { arg, either, takes } from './signature.ts'

/** The store says which secret parameters it has left out of each row, and which the query went without. */
function withoutNotes(answer: readonly Hash[], { compiler, at }: CompilerCall): readonly Hash[] {
  const help = 'Look a secret up in Hiera, or export a resource that has it.'
  const warn = (message: string, names: readonly string[]): void =>
    compiler.warn(warning('redacted-parameters', `${message}: ${names.join(', ')}`, at, { help }))
  const missed = answer.at(-1)?.get('missed_parameters') as readonly string[] | undefined
  if (missed) warn('The query takes parameters that hold secrets as not set, so its rows may be wrong', missed)
  const rows = missed ? answer.slice(0, -1) : answer
  const lacking = new Set<string>()
  for (const row of rows) {
    for (const name of (row.get('redacted_parameters') ?? []) as readonly string[]) lacking.add(name)
    row.delete('redacted_parameters')
  }
  if (lacking.size > 0) warn('The answer lacks parameters that hold secrets', [...lacking])
  return rows
}

export const puppetdbFunctions: FunctionFamily<CompilerCall> = {
  puppetdb_query: takes([either(arg.string, arg.array)], ([given], call) => {
    const { compiler, at } = call
    const query = typeof given === 'string' ? given : toJson(given)
    // A bad query is as bad where there is nothing to find.
    const { groups, columns } = parsePql(query)
    const { askFleet } = compiler.inputs
    if (!askFleet) {
      compiler.warn(warning('no-store', 'puppetdb_query finds nothing, as there is no store to ask', at))
      return groups?.length === 0 ? [new Hash(columns.map(({ name }) => [name, 0]))] : []
    }
    const answer = askFleet({ kind: 'pql', query, notes: true })
    return withoutNotes(parseJson(new Source('the answer to puppetdb_query', answer)).value as readonly Hash[], call)
  }),
}
