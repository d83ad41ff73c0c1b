// The flags by which `validate` and `diff` choose their nodes.
import picomatch from 'picomatch'
import { hasStore, isStoreOnCommandLine, namesServer } from '../apply/fleet-link.ts'
import type { SettingName } from '../code/settings/settings.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import { counted } from '../diagnostics/wording.ts'
import { nodesInFolder, nodesInSource, type Fleet, type FleetNode } from '../review/fleet/nodes.ts'
import type { FleetTally } from '../review/fleet/runner.ts'
import type { FleetSource } from '../store/views/fleet.ts'
import { isOn, type Command, type Invocation } from './command.ts'
import { fleetSettingNames, openStoreFleet } from './fleet-source.ts'
import { ServerFleet } from './fleet/server-fleet.ts'

export const fleetFlags = {
  'facts-dir': { placeholder: 'DIR', doc: 'Take the nodes from this folder: CERTNAME.json or CERTNAME.yaml for each.' },
  fleet: { doc: "Take the nodes from puppet.conf's store or server. --vardir, --database and --server imply it." },
  node: { placeholder: 'NAME', doc: "Only these nodes: names or patterns such as 'web*', with commas between." },
  'nodes-of': {
    placeholder: 'ENVIRONMENT',
    doc: "Take the nodes of this environment, or of all with '*'. By default, those of the one under review.",
  },
} satisfies Command['flags']

export const reviewSettingNames: readonly SettingName[] = [
  ...fleetSettingNames,
  'compile_workers',
  'compile_timeout',
  'compile_memory',
]

/** A vardir is also just a place for a command to keep apart in, so it counts only where it holds a store. */
function namesSource({ flags, settings }: Invocation): boolean {
  if (isOn(flags, 'fleet') || settings.isOnCommandLine('server')) return true
  return isStoreOnCommandLine(settings) && hasStore(settings)
}

export function namesFleet(invocation: Invocation): boolean {
  return invocation.flags.has('facts-dir') || namesSource(invocation)
}

export const agentFlag = {
  agent: {
    placeholder: 'bunraku|puppet',
    doc: "The nodes' agent. With puppet, the default for --facts-dir, what only bunraku's lacks is a warning.",
  },
} satisfies Command['flags']

export function agentOf({ flags }: Invocation): 'bunraku' | 'puppet' {
  const agent = flags.get('agent') ?? (flags.has('facts-dir') ? 'puppet' : 'bunraku')
  if (agent === 'bunraku' || agent === 'puppet') return agent
  throw problem('usage', `--agent must be bunraku or puppet, not '${agent}'`)
}

/** For `runFleet`. */
export function nodesOf({ flags, settings }: Invocation): string | undefined {
  const wanted = flags.get('nodes-of') ?? settings.get('environment')
  return wanted === '*' ? undefined : wanted
}

/** What to say of the nodes that a run left out. To have left out all is an error, as it would pass unseen in CI. */
export function leftOut({ done, elsewhere }: FleetTally): string | undefined {
  if (elsewhere.size === 0) return undefined
  const names = [...elsewhere.keys()].sort()
  const where = names.map((name) => `${counted(elsewhere.get(name)!, 'node')} of ${name}`).join(', ')
  if (done > 0) return `Left out ${where}`
  const help = `To try this code on them, add --nodes-of ${names.length === 1 ? names[0] : "'*'"}.`
  throw problem('no-nodes', `No node is in this environment: there are only ${where}`, undefined, { help })
}

function chosen(nodes: readonly FleetNode[], patterns: string | undefined): readonly FleetNode[] {
  if (patterns === undefined) return nodes
  const taken = new Set<FleetNode>()
  for (const pattern of patterns.split(',').map((each) => each.trim())) {
    const matches = pattern ? picomatch(pattern, { nocase: true }) : () => false
    const found = nodes.filter(({ name }) => matches(name))
    if (found.length === 0) {
      const names = nodes.map(({ name }) => name)
      throw problem('unknown-node', `No node with facts matches '${pattern}'`, undefined, {
        help: didYouMean(pattern, names),
      })
    }
    for (const node of found) taken.add(node)
  }
  return nodes.filter((node) => taken.has(node))
}

async function openSource({ settings, terminal }: Invocation): Promise<FleetSource> {
  if (namesServer(settings)) return new ServerFleet(settings, terminal)
  if (hasStore(settings) || isStoreOnCommandLine(settings)) return openStoreFleet(settings)
  const help =
    'Name a folder of facts with --facts-dir, a store with --vardir or --database, or a server with --server.'
  throw problem('no-nodes', 'No nodes are named, and this machine has no store', undefined, { help })
}

/** With both a folder and a store or server, the nodes are the folder's and their questions go to the other. */
export async function openFleet(invocation: Invocation): Promise<Fleet> {
  const { flags } = invocation
  const folder = flags.get('facts-dir')
  const source = folder === undefined || namesSource(invocation) ? await openSource(invocation) : undefined
  const close = async (): Promise<void> => source?.close()
  try {
    const nodes = folder === undefined ? await nodesInSource(source!) : nodesInFolder(folder)
    if (nodes.length === 0) {
      const help = 'Until nodes have run, give their facts with --facts-dir.'
      throw problem('no-nodes', 'No active node has sent its facts', undefined, { help })
    }
    return { nodes: chosen(nodes, flags.get('node')), answer: source?.answer.bind(source), close }
  } catch (thrown) {
    await close()
    throw thrown
  }
}
