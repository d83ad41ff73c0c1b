// `diff` for a fleet: every node is compared in a worker, and what they have in common is put together.
import { diskFiles } from '../../code/files.ts'
import { findModules } from '../../code/module.ts'
import type { Settings } from '../../code/settings/settings.ts'
import { error, warning, type Diagnostic } from '../../diagnostics/diagnostic.ts'
import { formatPlace } from '../../diagnostics/source.ts'
import type { Fleet, FleetNode } from '../fleet/nodes.ts'
import { publishable } from '../fleet/publishable.ts'
import { runFleet, type FleetRun, type FleetTally } from '../fleet/runner.ts'
import type { Cause, Change, DiffSetup, NodeDiff, Side, SidedFault } from './change.ts'
import { Grouping, type Shared } from './grouping.ts'
import { changedPlugins } from './plugins.ts'
import { modulesOf, puppetfileChanges, type InstalledSide, type PuppetfileChange } from './puppetfile.ts'
import { layoutOf } from './sides.ts'

export interface ChangeGroup {
  readonly nodes: readonly string[]
  /** As the first node has them. With `variesByName`, each of the others has its own name in that one's place. */
  readonly changes: readonly (Change & Pick<Shared<Change>, 'variesByName'>)[]
}

export interface FleetDiff {
  /** How many were looked at, and the names of those with changes and of those with errors. */
  readonly nodes: { readonly total: number; readonly changed: readonly string[]; readonly failed: readonly string[] }
  readonly groups: readonly ChangeGroup[]
  /** One with no nodes is of the whole comparison. */
  readonly faults: readonly (SidedFault & { readonly nodes: readonly string[] })[]
  readonly puppetfile: readonly PuppetfileChange[]
  readonly plugins: readonly string[]
  readonly tally: FleetTally
}

export interface DiffOptions extends Pick<
  FleetRun<DiffSetup, NodeDiff>,
  'settings' | 'setup' | 'nodesOf' | 'program' | 'onStep'
> {
  readonly fleet: Pick<Fleet, 'nodes' | 'answer'>
  /** Nodes that have a catalog of Puppet's and no facts. */
  readonly unknown?: readonly string[] | undefined
}

/** Two sides, each traced or not, and the old once more; or ours, three times without a fix, and once traced. */
const mostCompiles = 5

/** The lines around a change, and where in its file it falls, may differ from node to node. */
function keyOfChange(change: Change): string {
  return JSON.stringify(change, (field, value: unknown) => {
    if (field === 'causes' || field === 'at') return undefined
    return field === 'diff' && typeof value === 'string' ? value.match(/^[-+\\].*/gm)?.join(' \n ') : value
  })
}

const keyOfCause = ({ side, file, line }: Cause): string =>
  `${side === 'to' ? 0 : 1} ${file} ${String(line).padStart(9)}`

function mergeChanges(first: Change, other: Change): Change {
  const all = [...other.causes, ...first.causes]
  const sure = all.filter(({ isGuess }) => !isGuess)
  const causes = new Map((sure.length > 0 ? sure : all).map((cause) => [keyOfCause(cause), cause]))
  if (JSON.stringify(first.causes) === JSON.stringify(other.causes)) return first
  return { ...first, causes: [...causes.keys()].sort().map((key) => causes.get(key)!) }
}

/** A line that one change may not quote, for the sake of a secret, is quoted for none. */
function groupsOf(all: readonly Shared<Change>[], withheld: ReadonlySet<string>): ChangeGroup[] {
  const groups = new Map<string, { nodes: readonly string[]; changes: ChangeGroup['changes'][number][] }>()
  for (const { item, nodes, variesByName } of all) {
    const key = nodes.join('\0')
    if (!groups.has(key)) groups.set(key, { nodes, changes: [] })
    const causes = item.causes.map((cause) => (withheld.has(keyOfCause(cause)) ? { ...cause, text: undefined } : cause))
    groups.get(key)!.changes.push({ ...item, causes, variesByName })
  }
  return [...groups.values()]
}

function installed(settings: Settings, side: Side): InstalledSide {
  return { side, modules: findModules(diskFiles, layoutOf(settings, settings.get('environment'), side).modulePath) }
}

/** The usual reason why nothing compiles in a fresh checkout. */
function missingModules({ side, modules }: InstalledSide): Diagnostic[] {
  const names = [...modulesOf(side)].flatMap(([name, { text }]) =>
    modules.has(name) || /install_path/.test(text) ? [] : name,
  )
  if (names.length === 0) return []
  const message = `The Puppetfile names modules that are not installed: ${names.join(', ')}`
  const help =
    "Install them in the checkout, as 'r10k puppetfile install' does, or give their folder as --basemodulepath."
  return [warning('missing-module', message, undefined, { help })]
}

export async function diffFleet({ unknown = [], ...run }: DiffOptions): Promise<FleetDiff> {
  const { settings, setup } = run
  const to = installed(settings, setup.to)
  const from = 'root' in setup.from ? installed(settings, setup.from) : undefined
  const changes = new Grouping(keyOfChange, mergeChanges)
  const faults = new Grouping<SidedFault>(
    ({ side, fault }) => `${side} ${fault.at && formatPlace(fault.at)} ${fault.message}`,
  )
  const [changed, failed, withheld] = [new Set<string>(), new Set<string>(), new Set<string>()]
  const take = ({ name }: Pick<FleetNode, 'name'>, found: NodeDiff): void => {
    changes.add(name, found.changes)
    faults.add(name, found.faults)
    for (const cause of found.changes.flatMap(({ causes }) => causes)) {
      if (cause.text === undefined && !cause.isGuess) withheld.add(keyOfCause(cause))
    }
    if (found.changes.length > 0) changed.add(name)
    if (found.faults.some(({ fault }) => fault.severity === 'error')) failed.add(name)
  }
  const tally = await runFleet<DiffSetup, NodeDiff>({
    ...run,
    job: 'diff',
    compiles: mostCompiles,
    onResult: (node, outcome) =>
      take(
        node,
        'result' in outcome ? outcome.result : { changes: [], faults: outcome.faults.map((fault) => ({ fault })) },
      ),
  })
  const factless = error('unknown-node', 'There is a catalog for the node, and there are no facts')
  for (const name of unknown) take({ name }, { changes: [], faults: [{ fault: factless }] })

  const general = (failed.size > 0 ? missingModules(to) : []).map((fault) => ({ fault, nodes: [] }))
  return {
    nodes: { total: tally.done + unknown.length, changed: [...changed].sort(), failed: [...failed].sort() },
    groups: groupsOf(changes.all(), withheld),
    faults: [
      ...faults.all().map(({ item, nodes }) => ({ ...item, fault: publishable(item.fault), nodes })),
      ...general,
    ],
    puppetfile: from ? puppetfileChanges(from, to) : [],
    plugins: from ? changedPlugins(from, to) : [],
    tally,
  }
}
