import { Apply } from '../apply/apply.ts'
import { siteDrivers } from '../apply/drivers.ts'
import { Site } from '../apply/site.ts'
import type { Resource } from '../catalog/catalog.ts'
import { exitCodeOf } from '../catalog/report.ts'
import { toYaml } from '../data/yaml-writer.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import { redacted } from '../diagnostics/wording.ts'
import { undeclared } from '../resources/declared-driver.ts'
import { allOnMachine, oneOnMachine } from '../resources/inspect.ts'
import { Hash } from '../values/hash.ts'
import { inspect } from '../values/print.ts'
import { Sensitive, type Value } from '../values/value.ts'
import { isOn, type Command } from './command.ts'
import { driverNamed } from './describe.ts'
import { interruptibly } from './run-output/interruption.ts'
import { RunOutput } from './run-output/run-output.ts'

/** These say where to look, and so change nothing when they stand alone. */
const selectors = new Set(['provider', 'command'])

function parseAttribute(word: string): [string, Value] {
  const [, name, value] = /^(\w+)=(.*)$/s.exec(word) ?? []
  if (name === undefined) throw problem('usage', `'${word}' is not of the form attribute=value`)
  return [name, value!]
}

/** `ensure` first, and the rest by name. */
function shownAttributes({ parameters }: Resource): [string, Value][] {
  const names = [...parameters.keys()].sort((a, b) => (a === 'ensure' || (b !== 'ensure' && a < b) ? -1 : 1))
  return names.map((name) => [name, parameters.get(name) instanceof Sensitive ? redacted : parameters.get(name)!])
}

function asManifest(resource: Resource): string {
  const attributes = shownAttributes(resource)
  const width = Math.max(0, ...attributes.map(([name]) => name.length))
  const lines = attributes.map(([name, value]) => `  ${name.padEnd(width)} => ${inspect(value)},\n`)
  return `${resource.type.toLowerCase()} { ${inspect(resource.title)}:\n${lines.join('')}}\n`
}

async function change(resource: Resource, site: Site, log: RunOutput): Promise<number> {
  const identity = { name: site.node.name, environment: site.environment.layout.name, version: 0, codeId: null }
  const catalog = { ...identity, uuid: crypto.randomUUID(), tags: [], classes: [], resources: [resource], edges: [] }
  // One change by hand is not a run of the site: it has no hooks, and monitoring must not take it for one.
  const aside = {
    lastRunFile: undefined,
    lastRunReport: undefined,
    prerunCommand: undefined,
    postrunCommand: undefined,
  }
  const report = await interruptibly(log, (signal) => new Apply(site).run(catalog, { ...aside, signal }))
  log.clear()
  return [0, 2].includes(exitCodeOf(report, { detailed: true, failOnDrift: false })) ? 0 : 1
}

export const resourceCommand: Command = {
  usage: 'TYPE [NAME] [ATTRIBUTE=VALUE...] [FLAGS]',
  description: `Prints what this machine has of a type, or of one name, as Puppet code. Password hashes are left out.
With attributes it first makes the resource so, and exits 1 if that fails. provider= alone only says where to look.`,
  examples: [
    ['List the users', 'bunraku resource user'],
    ['See which version of a gem is installed', 'bunraku resource package rake provider=gem'],
    ['Stop a service', 'bunraku resource service nginx ensure=stopped'],
  ],
  flags: { to_yaml: { short: 'y', doc: 'Print YAML, for Hiera and create_resources.' } },
  settings: ['noop', 'environment', 'environmentpath', 'modulepath'],

  async run({ flags, operands: [written, title, ...words], settings, terminal }) {
    if (written === undefined)
      throw problem('usage', 'resource needs a type', undefined, { help: "'bunraku describe' lists them." })
    const type = written.toLowerCase()
    const attributes = words.map(parseAttribute)
    const where = attributes.filter(([name]) => selectors.has(name) && (type === 'package' || name === 'provider'))
    const log = new RunOutput(terminal)
    const site = new Site({ settings, log })
    try {
      const known = driverNamed(type, site)
      const changes = where.length < attributes.length
      const status = changes ? await change(undeclared(type, title!, new Map(attributes)), site, log) : 0
      if (status !== 0 || (changes && !known.instances && type !== 'file')) return status
      const driver = siteDrivers(site)(type)!
      const found =
        title === undefined
          ? await allOnMachine(driver)
          : [await oneOnMachine(driver, undeclared(type, title, new Map(where)))]
      const byTitle = new Hash(found.map((resource) => [resource.title, new Hash(shownAttributes(resource))]))
      terminal.write(
        'stdout',
        isOn(flags, 'to_yaml') ? toYaml(Hash.of({ [type]: byTitle })) : found.map(asManifest).join(''),
      )
      return 0
    } finally {
      site.close()
    }
  },
}
