import { Site } from '../apply/site.ts'
import { toYaml } from '../data/yaml-writer.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import { Hash } from '../values/hash.ts'
import { isArray, type Value } from '../values/value.ts'
import { isOn, type Command } from './command.ts'
import { indentedJson } from './indented-json.ts'

/** A name with dots digs into a structured fact, unless a fact has that very name. */
function factAt(facts: Hash, query: string): Value | undefined {
  const step = (found: Value | undefined, key: string): Value | undefined =>
    found instanceof Hash ? found.get(key) : isArray(found) && /^\d+$/.test(key) ? found[Number(key)] : undefined
  const keys = [...query.matchAll(/"([^"]*)"|[^.]+/g)].map(([whole, quoted]) => quoted ?? whole)
  return facts.get(query) ?? (keys.length > 0 ? keys.reduce(step, facts) : undefined)
}

const renderers = new Map<string, (value: Value) => string>([
  ['json', indentedJson],
  ['yaml', toYaml],
])

export const factsCommand: Command = {
  usage: '[NAME...] [FLAGS]',
  description: `Prints this machine's facts as manifests see them, with those of the environment's modules.
Names pick facts, with dots for their parts. It exits 1 if one of them has no value.`,
  examples: [
    ['Save the facts, to compile for this node elsewhere', 'bunraku facts > web01.json'],
    ['Use one in a script', 'bunraku facts os.release.major --value-only'],
  ],
  flags: {
    'render-as': { placeholder: 'json|yaml', doc: 'The format. By default, json.' },
    'value-only': { doc: 'Print the value of one fact alone, and a string without quotes.' },
    'show-legacy': {
      doc: 'Accepted for scripts written for Puppet. Legacy facts are shown unless they are turned off.',
    },
  },
  settings: ['environment', 'environmentpath', 'modulepath', 'include_legacy_facts'],

  run({ flags, operands, settings, terminal }) {
    const names = operands[0] === 'show' ? operands.slice(1) : operands
    const render = renderers.get(flags.get('render-as') ?? 'json')
    const valueOnly = isOn(flags, 'value-only')
    if (!render) throw problem('usage', 'Facts can be rendered as json or yaml')
    if (valueOnly && names.length !== 1) throw problem('usage', '--value-only needs the name of one fact')
    const site = new Site({ settings, log: terminal })
    try {
      const { facts } = site.node
      const picked = names.map((name) => [name, factAt(facts, name) ?? null] as const)
      const value = valueOnly ? picked[0]![1] : new Hash(names.length > 0 ? picked : facts)
      terminal.print(valueOnly && (value === null || typeof value === 'string') ? (value ?? '') : render(value))
      return picked.some(([, found]) => found === null) ? 1 : 0
    } finally {
      site.close()
    }
  },
}
