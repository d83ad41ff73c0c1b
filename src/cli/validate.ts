import { problem, type Diagnostic } from '../diagnostics/diagnostic.ts'
import { hasErrors } from '../deploy/inspect.ts'
import { counted } from '../diagnostics/wording.ts'
import { distinct, validateCode, validateNode } from '../review/validate.ts'
import { siteSettingNames, type Command } from './command.ts'

function verdict(faults: readonly Diagnostic[]): string {
  const count = (wanted: string): number => faults.filter(({ severity }) => severity === wanted).length
  const parts = ['error', 'warning'].filter(count).map((severity) => counted(count(severity), severity))
  return parts.join(' and ') || 'no faults'
}

export const validateCommand: Command = {
  usage: '[CONTROL-REPO | MANIFEST] [FLAGS]',
  description: `Checks that every manifest, template and data file parses, and that no key is written twice.
With --node or --facts it also compiles that node's catalog, and checks it as the agent would before a run.
Nothing on the machine changes. It exits 1 if it found an error.`,
  examples: [
    ['Check a control repo', 'bunraku validate .'],
    ["Check one node's catalog too", 'bunraku validate . --node web01.example.com --facts web01.json'],
  ],
  flags: {
    node: { placeholder: 'NAME', doc: "Check this node's catalog. Without --facts it has this machine's facts." },
    facts: { placeholder: 'FILE', doc: 'Check the catalog of the node with these facts, as JSON or YAML.' },
  },
  settings: [...siteSettingNames, 'strict', 'strict_variables'],
  section: 'server',

  async run({ flags, operands, settings, terminal }) {
    if (operands.length > 1) throw problem('usage', 'validate takes one path at most')
    const options = { settings, log: terminal, path: operands[0], node: flags.get('node'), facts: flags.get('facts') }
    // The node comes first, since its classifier may choose the environment.
    const node = flags.has('node') || flags.has('facts') ? await validateNode(options) : undefined
    const code = await validateCode(options, node?.environment ?? settings.get('environment'))
    const faults = distinct([...code.faults, ...(node?.faults ?? [])])
    for (const fault of faults) terminal.report(fault)
    const size = node?.resources === undefined ? 'it does not compile' : counted(node.resources, 'resource')
    const catalog = node ? ` and the catalog of ${node.node} (${size})` : ''
    terminal.print(`Checked ${counted(code.files, 'file')}${catalog}: ${verdict(faults)}`)
    return hasErrors(faults) ? 1 : 0
  },
}
