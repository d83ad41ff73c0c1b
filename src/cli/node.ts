import { problem, type Problem } from '../diagnostics/diagnostic.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import type { Run, RunError } from '../store/run.ts'
import type { Store } from '../store/store.ts'
import type { Command, Invocation } from './command.ts'
import { actionOf, harmless, wantsJson, withStore } from './store-commands.ts'

const problems = new Map([
  ['compile_failed', 'the server could not compile a catalog'],
  ['invalid', 'the new catalog was not valid'],
  ['unreachable', 'no server could be reached'],
])

function errorLine({ message, file, line }: RunError): string {
  return file === null ? message : `${file}${line === null ? '' : `:${line}`}: ${message}`
}

function runLines({
  status,
  time,
  noop,
  environment,
  configuration_version,
  catalog,
  resources,
  errors,
}: Run): string[] {
  const age = catalog.source === 'cached' && catalog.age_seconds !== null ? `, ${catalog.age_seconds} s old` : ''
  const cause = catalog.problem === null ? '' : `: ${problems.get(catalog.problem) ?? catalog.problem}`
  const counts = ['total', 'changed', 'failed', 'skipped']
    .filter((name) => resources[name])
    .map((name) => `${resources[name]} ${name}`)
  const rows: [string, string | null | undefined][] = [
    ['last run', `${status}${noop ? ' (noop)' : ''}, at ${time.replace(/\.\d+/, '')}`],
    ['environment', environment],
    ['catalog', `${catalog.source}${age}${cause}`],
    ['release', catalog.code_id?.slice(0, 12)],
    ['version', configuration_version],
    ['resources', counts.join(', ')],
    ...errors.map((error): [string, string] => ['error', errorLine(error)]),
  ]
  return rows.filter(([, value]) => value).map(([label, value]) => `  ${label.padEnd(11)}  ${harmless(value!)}`)
}

async function unknownNode(store: Store, name: string): Promise<Problem> {
  return problem('unknown-node', `The store knows no node ${name}`, undefined, {
    help: didYouMean(name, await store.nodes.names()),
  })
}

async function show(store: Store, name: string, invocation: Invocation): Promise<string> {
  const isJson = wantsJson(invocation)
  const node = await store.nodes.get(name)
  if (!node && !(await store.certificates.current(name)) && !(await store.certificates.request(name)))
    throw await unknownNode(store, name)
  const run = node?.lastRun
  if (isJson) return JSON.stringify({ name, intended: null, converged: null, last_run: run ?? null }, undefined, 2)
  return [name, ...(run ? runLines(run) : ['  It has not reported a run.'])].join('\n')
}

async function forget(store: Store, name: string): Promise<string> {
  if (!(await store.nodes.forget(name))) throw await unknownNode(store, name)
  return `Forgot the facts, reports and backed-up files of ${name}`
}

export const nodeCommand: Command = {
  usage: 'show|forget NAME [FLAGS]',
  description: `show tells how a node's last run went: its status, where its catalog came from, and its errors.
forget removes a node's facts, reports and backed-up files, and lets its releases be pruned. Its certificate stays.
Run it as the server's user, with the server's --vardir or --statedir.`,
  examples: [
    ['See why a node is on its last good catalog', 'bunraku node show web01.example.com'],
    ['Retire a node', 'bunraku ca clean web01.example.com && bunraku node forget web01.example.com'],
  ],
  flags: { 'render-as': { placeholder: 's|json', doc: 'The format of show.' } },
  settings: ['statedir'],
  section: 'server',

  async run(invocation) {
    const action = actionOf<typeof show>({ show, forget }, invocation)
    const [verb, name, extra] = invocation.operands
    if (name === undefined || extra !== undefined) throw problem('usage', `node ${verb} takes the name of one node`)
    invocation.terminal.print(await withStore(invocation, (store) => action(store, name.toLowerCase(), invocation)))
    return 0
  },
}
