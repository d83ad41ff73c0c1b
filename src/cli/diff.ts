import { problem } from '../diagnostics/diagnostic.ts'
import { counted } from '../diagnostics/wording.ts'
import { catalogFiles } from '../review/diff/catalog-files.ts'
import type { DiffSetup } from '../review/diff/change.ts'
import { diffFleet, type FleetDiff } from '../review/diff/diff.ts'
import { Sides } from '../review/diff/sides.ts'
import { isOn, type Command, type Invocation } from './command.ts'
import { diffJson } from './diff-output/json.ts'
import { diffMarkdown } from './diff-output/markdown.ts'
import { diffText } from './diff-output/text.ts'
import type { Shown } from './diff-output/wording.ts'
import { fleetFlags, reviewSettingNames, leftOut, nodesOf, openFleet } from './review-fleet.ts'
import { Progress } from './review-output/progress.ts'

const formats = ['text', 'json', 'markdown']

function setupOf({ flags, operands, settings }: Invocation, sides: Sides): DiffSetup {
  const [revision, catalogs] = [flags.get('from'), flags.get('from-catalogs')]
  const from = revision === undefined ? catalogFiles(catalogs!) : sides.open(revision)
  const to = sides.open(flags.get('to') ?? operands[0] ?? '.')
  const old = 'root' in from ? from : undefined
  if (old) sides.lendModules(old, to)
  sides.lendModules(to, old)
  return {
    from,
    to,
    environment: old || settings.isOnCommandLine('environment') ? settings.get('environment') : undefined,
  }
}

async function compare(invocation: Invocation, setup: DiffSetup): Promise<FleetDiff> {
  const { flags, settings, terminal } = invocation
  const catalogs = 'root' in setup.from ? undefined : setup.from
  const fleet = await openFleet(invocation)
  const nodes = fleet.nodes.filter(({ name }) => catalogs?.has(name) ?? true)
  const names = new Set(nodes.map(({ name }) => name))
  const unknown = flags.has('node') ? [] : [...(catalogs?.keys() ?? [])].filter((name) => !names.has(name))
  const progress = new Progress(terminal, 'Comparing', nodes.length)
  let found: FleetDiff
  try {
    if (nodes.length === 0) throw problem('no-nodes', 'No node has both facts and a catalog')
    const [chosen, onStep] = [{ nodes, answer: fleet.answer }, (): void => progress.step()]
    found = await diffFleet({ settings, setup, fleet: chosen, unknown, nodesOf: nodesOf(invocation), onStep })
  } finally {
    progress.end()
    await fleet.close()
  }
  const without = fleet.nodes.length - nodes.length
  if (without > 0) terminal.say('notice', `Left out ${counted(without, 'node')} with no catalog`)
  const others = leftOut(found.tally)
  if (others) terminal.say('notice', others)
  return found
}

export const diffCommand: Command = {
  usage: '[CHECKOUT] (--from A | --from-catalogs DIR) [--to B] [FLAGS]',
  description: `Compiles every node with two versions of an environment, and shows what the change will do to the nodes: resources,
files' content, order, refreshes, and the changed lines behind them. A and B are folders, or revisions of git.
Nothing on the machine changes. It exits 0 for no difference, 2 for some, and 1 for an error.`,
  examples: [
    ['What your uncommitted work will do', 'bunraku diff --from HEAD --facts-dir facts'],
    [
      'A comment for a pull request',
      'bunraku diff --from origin/main --to HEAD --facts-dir facts --render-as markdown',
    ],
    ['Whether bunraku compiles what Puppet did', 'bunraku diff --from-catalogs catalogs --facts-dir facts'],
  ],
  flags: {
    from: { placeholder: 'A', doc: "The old code: one environment's folder, or a revision of the checkout." },
    'from-catalogs': { placeholder: 'DIR', doc: 'In place of old code, catalogs that Puppet compiled: CERTNAME.json.' },
    to: { placeholder: 'B', doc: 'The new code. By default, the checkout as it is, which by default is this folder.' },
    ...fleetFlags,
    'render-as': { placeholder: formats.join('|'), doc: "The format. Markdown fits a pull request's comment." },
    full: { doc: 'Cut no diff and no list short. JSON never does.' },
  },
  settings: ['environment', 'basemodulepath', 'hiera_config', 'node_terminus', 'external_nodes', ...reviewSettingNames],
  section: 'server',

  async run(invocation) {
    const { flags, operands, settings, terminal } = invocation
    const format = flags.get('render-as') ?? 'text'
    if (!formats.includes(format)) throw problem('usage', `--render-as takes one of ${formats.join(', ')}`)
    if (operands.length > 1)
      throw problem('usage', 'diff takes one path at most', undefined, {
        help: 'Name the two sides with --from and --to.',
      })
    if (flags.has('from') === flags.has('from-catalogs'))
      throw problem('usage', 'diff needs either --from or --from-catalogs')
    const sides = new Sides(
      settings,
      operands[0] ?? '.',
      ['from', 'to'].flatMap((name) => flags.get(name) ?? []),
    )
    try {
      const setup = setupOf(invocation, sides)
      const found = await compare(invocation, setup)
      const shown: Shown = {
        ...found,
        setup,
        catalogs: flags.get('from-catalogs'),
        isFull: isOn(flags, 'full'),
      }
      if (format === 'text') diffText(shown, terminal)
      else terminal.print(format === 'json' ? diffJson(shown) : diffMarkdown(shown))
      return found.nodes.failed.length > 0 ? 1 : found.nodes.changed.length > 0 ? 2 : 0
    } finally {
      sides.close()
    }
  },
}
