import type { Gathered } from '../deploy/gather.ts'
import { hasErrors } from '../deploy/inspect.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import { counted } from '../diagnostics/wording.ts'
import { validateCode } from '../review/validate/code.ts'
import { validateNode } from '../review/validate/node.ts'
import { Validation } from '../review/validate/validation.ts'
import { siteSettingNames, type Command, type Invocation } from './command.ts'
import {
  agentFlag,
  agentOf,
  fleetFlags,
  reviewSettingNames,
  leftOut,
  namesFleet,
  nodesOf,
  openFleet,
} from './review-fleet.ts'
import { Progress } from './review-output/progress.ts'
import { asSarif } from './review-output/sarif.ts'
import { asJson, asMarkdown, summary, withNodes, type Report } from './review-output/verdict.ts'

interface Outcome extends Omit<Report, 'cwd'> {
  readonly gathered: Gathered | undefined
}

/** A file that stands for the whole environment. It need not exist. */
function anchorOf({ gathered, cwd }: Report & Outcome): string {
  const { root = cwd, manifest } = gathered?.layout ?? {}
  const [first] = gathered && manifest ? gathered.snapshot.filesIn(manifest) : []
  return first ?? `${root}/environment.conf`
}

const renderers: Readonly<Record<string, (report: Report & Outcome) => string>> = {
  s: summary,
  text: summary,
  json: asJson,
  markdown: asMarkdown,
  sarif: (report) => asSarif(report, anchorOf(report)),
}

/** The files, and the one node that the flags may name. */
async function validateAlone(invocation: Invocation): Promise<Outcome> {
  const { flags, operands, settings, terminal } = invocation
  const [path] = operands
  const options = { settings, log: terminal, path, node: flags.get('node'), facts: flags.get('facts') }
  // The node comes first, since its classifier may choose the environment.
  const node = flags.has('node') || flags.has('facts') ? await validateNode(options) : undefined
  const environment = node?.environment ?? settings.get('environment')
  const { gathered, faults, files } = await validateCode(options, environment)
  const validation = new Validation(gathered, faults, node?.usage)
  validation.agent = agentOf(invocation)
  if (node) validation.addNode(node.node, node)
  return { ...validation.finish(false), gathered, environment, files, isSingle: !!node, elsewhere: new Map() }
}

async function validateFleet(invocation: Invocation): Promise<Outcome> {
  const { flags, operands, settings, terminal } = invocation
  const setup = { environment: settings.get('environment'), path: operands[0] }
  const fleet = await openFleet(invocation)
  const progress = new Progress(terminal, 'Checking', fleet.nodes.length)
  try {
    const { gathered, faults, files } = await validateCode({ settings, path: setup.path }, setup.environment)
    const validation = new Validation(gathered, faults)
    validation.agent = agentOf(invocation)
    const run = { setup, fleet, settings, nodesOf: nodesOf(invocation), onStep: () => progress.step() }
    const tally = gathered ? await validation.addFleet(run) : { done: 0, elsewhere: new Map<string, number>() }
    progress.end()
    const others = leftOut(tally)
    if (others) terminal.say('notice', others)
    const verdict = validation.finish(!flags.has('node'))
    return { ...verdict, gathered, environment: setup.environment, files, isSingle: false, elsewhere: tally.elsewhere }
  } finally {
    progress.end()
    await fleet.close()
  }
}

function tell({ findings, inInstalled, nodes, isSingle }: Outcome, { terminal }: Invocation): void {
  const isVerbose = terminal.shows('info')
  for (const finding of isVerbose ? [...findings, ...inInstalled] : findings)
    terminal.report(withNodes(finding, isSingle ? 0 : nodes.length, isVerbose ? Infinity : undefined))
  if (inInstalled.length > 0 && !isVerbose)
    terminal.say('notice', `--verbose shows ${counted(inInstalled.length, 'warning')} about installed modules`)
}

export const validateCommand: Command = {
  usage: '[CONTROL-REPO | MANIFEST] [FLAGS]',
  description: `Checks that every manifest, template and data file parses, and that no key is written twice.
Given nodes, it compiles each one's catalog, checks it as the agent would before a run, and finds the data that none reads.
The nodes are those of --facts-dir, of a store or of a server; or one, given by --node or --facts alone.
Nothing on the machine changes. It exits 1 if it found an error.`,
  examples: [
    ['Check a control repo', 'bunraku validate .'],
    [
      'Check it for every node of a puppetserver',
      'bunraku validate . --facts-dir /opt/puppetlabs/server/data/puppetserver/yaml/facts',
    ],
    [
      "Comment on a pull request, with a server's nodes",
      'bunraku validate . --server puppet.example.com --render-as markdown',
    ],
    ["Check one node's catalog", 'bunraku validate . --node web01.example.com --facts web01.json'],
  ],
  flags: {
    ...fleetFlags,
    ...agentFlag,
    node: { placeholder: 'NAME', doc: `${fleetFlags.node.doc} Without a fleet: one node, with this machine's facts.` },
    facts: { placeholder: 'FILE', doc: 'Check the catalog of the one node with these facts, as JSON or YAML.' },
    'render-as': { placeholder: 's|json|markdown|sarif', doc: 'The format of the result.' },
  },
  settings: [...siteSettingNames, 'strict', 'strict_variables', ...reviewSettingNames],
  section: 'server',

  async run(invocation) {
    const { flags, operands, terminal } = invocation
    if (operands.length > 1) throw problem('usage', 'validate takes one path at most')
    const format = flags.get('render-as') ?? 's'
    if (!Object.hasOwn(renderers, format))
      throw problem('usage', `--render-as must be s, json, markdown or sarif, not '${format}'`)
    if (flags.has('facts') && flags.has('facts-dir')) throw problem('usage', 'Give --facts or --facts-dir, not both')
    const isFleet = !flags.has('facts') && namesFleet(invocation)
    const outcome = await (isFleet ? validateFleet : validateAlone)(invocation)
    // A CI job that sends the result to a file still wants the faults in its log.
    tell(outcome, invocation)
    terminal.print(renderers[format]!({ ...outcome, cwd: process.cwd() }))
    return hasErrors(outcome.findings) ? 1 : 0
  },
}
