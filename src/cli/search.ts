import { problem } from '../diagnostics/diagnostic.ts'
import type { Segment } from '../hiera/key.ts'
import { parseQuery } from '../inventory/query/parse.ts'
import { hashIn } from '../store/views/hash-in.ts'
import { readPath, valueAt } from '../store/views/node-paths.ts'
import { Hash } from '../values/hash.ts'
import { toJson } from '../values/json.ts'
import { isArray, type Value } from '../values/value.ts'
import { isOn, wantsJson, type Command, type Invocation } from './command.ts'
import { fleetSettingNames, withFleetSource } from './fleet-source.ts'
import { indentedJson } from './indented-json.ts'
import { alignedRows } from './table.ts'

interface Column {
  readonly heading: string
  readonly path: readonly Segment[]
}

const column = (heading: string, ...path: string[]): Column => ({ heading, path })
const nameColumn = column('name', 'name')
const intendedColumns = [column('NAME', 'name'), column('ENVIRONMENT', 'environment'), column('RUN LIST', 'run_list')]
const convergedColumns = intendedColumns.toSpliced(
  2,
  0,
  column('CONVERGED AT', 'at'),
  column('LAST RUN', 'last_run', 'status'),
)

function queryOf({ flags, operands }: Invocation): string {
  const words = [...operands, ...(flags.has('query') ? [flags.get('query')!] : [])]
  // As in `knife search node QUERY`.
  if (words.length === 2 && words[0] === 'node') words.shift()
  if (words.length === 1) return words[0]!
  const isOtherIndex = words.length === 2 && /^[\w-]+$/.test(words[0]!)
  throw problem('usage', 'search takes one query', undefined, {
    help: isOtherIndex
      ? 'Only nodes can be searched. A query with blanks in it needs quotes around it.'
      : "Put it in quotes, as in 'role:web AND tags:canary'. The query '*:*' finds every node.",
  })
}

function countOf({ flags }: Invocation, flag: string): number | undefined {
  const given = flags.get(flag)
  if (given === undefined || /^\d{1,9}$/.test(given)) return given === undefined ? undefined : Number(given)
  throw problem('usage', `--${flag} must be a whole number, not '${given}'`)
}

function chosenColumns({ flags }: Invocation): Column[] | undefined {
  const paths = flags.get('attribute')?.split('\0')
  return paths?.map((heading) => ({ heading, path: readPath(heading) }))
}

function cellOf(value: Value | undefined): string {
  if (value === undefined) return '-'
  if (isArray(value) && value.every((item) => typeof item === 'string')) return value.join(', ')
  return typeof value === 'string' ? value : toJson(value)
}

export const searchCommand: Command = {
  usage: 'QUERY [FLAGS]',
  description: `Finds nodes with a query in Chef's search syntax, by what the inventory says that they should be.
With --converged, it goes by what each became in its last whole run, with that run's facts (facts_os_family:Debian).
It reads a store (--vardir, --database), a server (--server), or the inventory's files alone (--inventory).`,
  examples: [
    ['List the members of a cluster', "bunraku search 'roles:galera AND galera_cluster_name:orders'"],
    ['See which may take traffic, and where', "bunraku search 'role:web' --converged -a facts.networking.ip"],
    ['Give a script the names alone', "bunraku search 'chef_environment:staging NOT tags:canary' -i"],
  ],
  flags: {
    converged: { doc: 'Search the converged view, and not the intended one.' },
    attribute: {
      short: 'a',
      placeholder: 'PATH',
      isRepeatable: true,
      doc: 'Show the name and this value, such as nginx.port or facts.os.family. It may be given many times.',
    },
    'id-only': { short: 'i', doc: 'Show only the names.' },
    query: { short: 'q', placeholder: 'QUERY', doc: 'The query, for one that begins with a dash.' },
    limit: { placeholder: 'N', doc: 'Show at most this many nodes.' },
    offset: { placeholder: 'N', doc: 'Leave out this many nodes at the start.' },
    'render-as': { placeholder: 's|json', doc: 'A table, or JSON.' },
  },
  settings: fleetSettingNames,
  section: 'server',

  async run(invocation) {
    const { flags, terminal } = invocation
    const [query, isJson, chosen] = [queryOf(invocation), wantsJson(invocation), chosenColumns(invocation)]
    const paging = { offset: countOf(invocation, 'offset'), limit: countOf(invocation, 'limit') }
    const view = isOn(flags, 'converged') ? 'converged' : 'intended'
    const wantsNames = isOn(flags, 'id-only')
    if (wantsNames && chosen) throw problem('usage', '--id-only and --attribute do not go together')
    // A fault in the query is reported even where there is nothing to search.
    parseQuery(query)
    const found = await withFleetSource(invocation, (source) => source.search(view, query, paging))
    const columns = chosen && [nameColumn, ...chosen.filter(({ heading }) => heading !== 'name')]
    // Each node is cut down as soon as it is read, as a fleet's facts take many times their size as hashes.
    const shown = <T>(cut: (node: Hash) => T): T[] => found.nodes.map((json) => cut(hashIn(json)))
    if (isJson) {
      const cut = (node: Hash): Value =>
        columns ? new Hash(columns.map(({ heading, path }) => [heading, valueAt(node, path) ?? null])) : node
      terminal.print(indentedJson(shown((node) => (wantsNames ? node.get('name')! : cut(node)))))
    } else if (found.nodes.length > 0) {
      const table = wantsNames ? [nameColumn] : (columns ?? (view === 'converged' ? convergedColumns : intendedColumns))
      const rows = shown((node) => table.map(({ path }) => cellOf(valueAt(node, path))))
      terminal.print(alignedRows(wantsNames ? rows : [table.map(({ heading }) => heading), ...rows]))
    }
    if (found.nodes.length < found.total) terminal.say('notice', `Shown: ${found.nodes.length} of ${found.total} nodes`)
    else if (found.total === 0 && !isJson) terminal.say('notice', `No node of the ${view} view matches`)
    return 0
  },
}
