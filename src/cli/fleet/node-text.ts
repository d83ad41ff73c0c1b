// A node, and a list of nodes, as people read them.
import type { Run, RunError } from '../../store/run.ts'
import type { NodeState, NodeSummary } from '../../store/views/fleet.ts'
import { Hash } from '../../values/hash.ts'
import { toJson } from '../../values/json.ts'
import type { Value } from '../../values/value.ts'
import { harmless, shortTime } from '../plain-text.ts'
import { alignedRows } from '../table.ts'

type Row = readonly [label: string, value: string | null | undefined]

const states: Readonly<Record<NodeState, string>> = {
  converged: 'converged',
  behind: 'behind: its intent has changed since it converged',
  unconverged: 'not in the converged view: it needs a whole, successful run of a fresh catalog',
  silent: 'silent for longer than node_ttl',
  deactivated: 'deactivated, until it next asks for a catalog',
}

const lines = (rows: readonly Row[]): string[] =>
  rows.filter(([, value]) => value).map(([label, value]) => `  ${label.padEnd(11)}  ${harmless(value!)}`)

const problems = new Map([
  ['compile_failed', 'the server could not compile a catalog'],
  ['invalid', 'the new catalog was not valid'],
  ['unreachable', 'no server could be reached'],
])

function errorLine({ message, file, line }: RunError): string {
  return file === null ? message : `${file}${line === null ? '' : `:${line}`}: ${message}`
}

function runRows({ status, time, noop, environment, configuration_version, catalog, resources, errors }: Run): Row[] {
  const age = catalog.source === 'cached' && catalog.age_seconds !== null ? `, ${catalog.age_seconds} s old` : ''
  const cause = catalog.problem === null ? '' : `: ${problems.get(catalog.problem) ?? catalog.problem}`
  const counts = ['total', 'changed', 'failed', 'skipped']
    .filter((name) => resources[name])
    .map((name) => `${resources[name]} ${name}`)
  return [
    ['last run', `${status}${noop ? ' (noop)' : ''}, at ${shortTime(time)}`],
    ['environment', environment],
    ['catalog', `${catalog.source}${age}${cause}`],
    ['release', catalog.code_id?.slice(0, 12)],
    ['version', configuration_version],
    ['resources', counts.join(', ')],
    ...errors.map((error): Row => ['error', errorLine(error)]),
  ]
}

/** As `lookup` takes a key. */
const pathText = (path: readonly Value[]): string =>
  path.map((key) => (/^[\w:-]+$/.test(key as string) ? key : toJson(key))).join('.')

function leaves(value: Value, path: readonly Value[] = []): string[] {
  if (value instanceof Hash && (value.size > 0 || path.length === 0))
    return [...value].flatMap(([key, element]) => leaves(element, [...path, key]))
  return [`${pathText(path)} = ${toJson(value)}`]
}

const labelled = (label: string, values: readonly string[]): Row[] =>
  values.map((value, index) => [index === 0 ? label : '', value])

function intentRows(node: Hash): Row[] {
  const joined = (key: string): string => (node.get(key) as readonly string[]).join(', ')
  return [
    ['environment', node.get('environment') as string],
    ['run list', joined('run_list') || 'empty'],
    ['roles', joined('roles')],
    ['recipes', joined('recipes')],
    ...labelled('attributes', leaves(node.get('attributes')!)),
  ]
}

function differenceLines(difference: Hash): string[] {
  const side = (view: string): string =>
    `    ${view.padEnd(9)}  ${difference.has(view) ? toJson(difference.get(view)!) : 'not set'}`
  return [`  ${pathText(difference.get('path') as readonly Value[])}`, side('intended'), side('converged')].map(
    harmless,
  )
}

function convergedLines(node: Hash, shown: Hash): string[] {
  const differences = shown.get('differences') as readonly Hash[]
  const isListed = shown.get('intended') !== null
  const rows: Row[] = [
    ['intent', isListed && differences.length === 0 ? 'the same' : undefined],
    ...(isListed ? [] : intentRows(node)),
    ...labelled('inventory', leaves(node.get('inventory')!)),
  ]
  return [
    '',
    `Converged, at ${shortTime(node.get('at') as string)}`,
    ...lines(rows),
    ...(differences.length > 0 ? ['', 'Where they differ', ...differences.flatMap(differenceLines)] : []),
  ]
}

/** `shown` is what a fleet source's `show` gave. */
export function nodeText(shown: Hash): string {
  const [state, run] = [shown.get('state') as NodeState | null, shown.get('last_run')!]
  const [intended, converged] = [shown.get('intended'), shown.get('converged')]
  const noRun =
    state === null ? '  Only the inventory was read, so its runs are not known.' : '  It has not reported a run.'
  return [
    harmless(shown.get('name') as string),
    ...lines([['state', state && states[state]]]),
    ...(run === null ? [noRun] : lines(runRows(JSON.parse(toJson(run)) as Run))),
    ...(intended instanceof Hash ? ['', 'Intended', ...lines(intentRows(intended))] : []),
    ...(converged instanceof Hash ? convergedLines(converged, shown) : []),
  ].join('\n')
}

export function listText(nodes: readonly NodeSummary[]): string {
  const rows = nodes.map(({ name, environment, in_inventory, state, status, catalog_source, last_run_at }) => [
    name,
    environment ?? '-',
    in_inventory ? 'yes' : 'no',
    state ?? '-',
    status === null ? '-' : `${status}${catalog_source === 'cached' ? ' (cached)' : ''}`,
    last_run_at === null ? '-' : shortTime(last_run_at),
  ])
  return alignedRows([['NODE', 'ENVIRONMENT', 'IN INVENTORY', 'STATE', 'LAST RUN', 'AT'], ...rows])
}
