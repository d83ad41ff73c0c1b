import { Site } from '../apply/site.ts'
import { catalogToJson } from '../catalog/json-writer.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import { Source } from '../diagnostics/source.ts'
import { nodeFlags, siteSettingNames, type Command } from './command.ts'

export const compileCommand: Command = {
  usage: '[CONTROL-REPO | MANIFEST] [FLAGS]',
  description: `Compiles a node's catalog and prints it as Puppet's JSON. Nothing on the machine changes.
With no path, it compiles the environment's site manifest. The catalog holds secrets in the clear.`,
  examples: [
    ["Compile another node's catalog", 'bunraku compile /srv/control-repo --node web01.example.com --facts web01.json'],
    ['Try an expression', `bunraku compile -e 'notice([3, 1, 2].sort)' > /dev/null`],
  ],
  flags: {
    ...nodeFlags,
    execute: { short: 'e', placeholder: 'CODE', doc: 'Compile this code in place of the site manifest.' },
    'render-as': { placeholder: 'json', doc: 'The format of the catalog.' },
  },
  settings: [...siteSettingNames, 'strict', 'strict_variables'],
  section: 'server',

  run({ flags, operands, settings, terminal }) {
    if (operands.length > 1) throw problem('usage', 'compile takes one path at most')
    if ((flags.get('render-as') ?? 'json') !== 'json') throw problem('usage', 'A catalog can be rendered only as json')
    const text = flags.get('execute')
    const code = text === undefined ? undefined : new Source('-e', text)
    const site = new Site({
      settings,
      log: terminal,
      node: flags.get('node'),
      facts: flags.get('facts'),
      path: operands[0],
      code,
    })
    try {
      terminal.print(catalogToJson(site.compile()))
      return 0
    } finally {
      site.close()
    }
  },
}
