// Compiles every class of a folder of modules with its defaults, under Puppet and under bunraku, and compares.
//
//   node --import tsx scripts/compare/classes.ts MODULES FACTS.json ANSWERS [PREFIX...]
//
// Puppet's catalogs are kept in the folder ANSWERS and asked for only once. PREFIX is a command to run Puppet under,
// such as one that makes a throwaway host.
import { spawnSync } from 'node:child_process'
import * as fs from 'node:fs'
import * as path from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { thisMachine } from '../../src/apply/machine.ts'
import { Site } from '../../src/apply/site.ts'
import { catalogToJson } from '../../src/catalog/json-writer.ts'
import { Settings } from '../../src/code/settings/settings.ts'
import { startCompile } from '../../src/compiler/compile.ts'
import { Problem } from '../../src/diagnostics/diagnostic.ts'
import { MemoryLog } from '../../src/diagnostics/log.ts'
import { formatPlace } from '../../src/diagnostics/source.ts'
import { Hash } from '../../src/values/hash.ts'

interface CatalogJson {
  classes: string[]
  edges: { source: string; target: string }[]
  resources: { type: string; title: string; tags: string[]; parameters?: object; sensitive_parameters?: string[] }[]
}

const [modules, facts, answers] = process.argv.slice(2, 5).map((each) => path.resolve(each)) as [string, string, string]
const flags = { modulepath: modules, vendormoduledir: '', environmentpath: '', hiera_config: '' }
const settings = new Settings(new Map(Object.entries(flags) as [keyof typeof flags, string][]), thisMachine())
const site = new Site({ settings, log: new MemoryLog(), facts })

/** Parses every manifest and EPP template, and gives the names of the classes. */
function parseAll(): string[] {
  const { environment } = site
  const roots = [...environment.modules.values()].map(({ root }) => root)
  const manifests = roots.flatMap((root) => environment.files.glob(root, '{manifests,functions,types}/**/*.pp'))
  const templates = roots.flatMap((root) => environment.files.glob(root, 'templates/**/*.epp'))
  for (const file of templates) environment.template(file)
  const definitions = manifests.flatMap((file) => environment.program(file)!.definitions)
  console.log(`Parsed ${manifests.length} manifests and ${templates.length} EPP templates`)
  return [...new Set(definitions.flatMap((definition) => (definition.kind === 'class' ? definition.name : [])))].sort()
}

function askPuppet(names: readonly string[]): void {
  fs.mkdirSync(answers, { recursive: true })
  const unasked = names.filter((name) => !['json', 'error'].some((kind) => fs.existsSync(`${answers}/${name}.${kind}`)))
  if (unasked.length === 0) return
  const script = path.join(import.meta.dirname, 'puppet_catalogs.rb')
  const [program, ...args] = [
    ...process.argv.slice(5),
    'ruby',
    '-E',
    'utf-8',
    script,
    modules,
    facts,
    answers,
    ...unasked,
  ]
  if (spawnSync(program!, args, { stdio: 'inherit' }).status !== 0) process.exit(1)
}

/** What must agree, in order, each part with a label. `1.0` is kept apart from `1`. */
function partsOf(json: string): [string, unknown][] {
  const exact = json.replace(/"(?:[^"\\]|\\.)*"|-?\d+\.\d+|-?\d{16,}/g, (token) =>
    token[0] === '"' ? token : `"#${token}"`,
  )
  const { classes, edges, resources } = JSON.parse(exact) as CatalogJson
  return [
    ...resources.flatMap(({ type, title, tags, parameters = {}, sensitive_parameters = [] }): [string, unknown][] => [
      [`${type}[${title}]`, [tags.sort(), sensitive_parameters.sort()]],
      ...Object.entries(parameters)
        .sort()
        .map(([name, value]): [string, unknown] => [`${type}[${title}] ${name}`, value]),
    ]),
    ['classes', classes.sort()],
    ['edges', edges.map(({ source, target }) => `${source} ${target}`).sort()],
  ]
}

const { inputs } = site.startCompile()

function compileClass(name: string): string | Problem {
  try {
    const node = { ...inputs.node, classes: new Map([[name, new Hash()]]) }
    return catalogToJson(site.compile(startCompile({ ...inputs, node })))
  } catch (thrown) {
    if (thrown instanceof Problem) return thrown
    throw thrown
  }
}

function difference(name: string, theirs: string | undefined): string | undefined {
  const ours = compileClass(name)
  if (ours instanceof Problem) {
    const at = ours.diagnostics[0]!.at
    return theirs === undefined ? undefined : `fails: ${ours.message} (${at ? formatPlace(at) : 'no place'})`
  }
  if (theirs === undefined)
    return `compiles, but Puppet says: ${fs.readFileSync(`${answers}/${name}.error`, 'utf8').slice(0, 400)}`
  const [expected, actual] = [partsOf(theirs), partsOf(ours)]
  const index = expected.findIndex((part, at) => !isDeepStrictEqual(part, actual[at]))
  const show = (part: unknown): string => JSON.stringify(part ?? null).slice(0, 400)
  return index < 0 ? undefined : `differs:\n  Puppet  ${show(expected[index])}\n  bunraku ${show(actual[index])}`
}

const names = parseAll()
askPuppet(names)
const tally = { compiled: [0, 0], refused: [0, 0] }
for (const name of names) {
  const file = `${answers}/${name}.json`
  const theirs = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : undefined
  const found = difference(name, theirs)
  if (found) console.log(`${name} ${found}`)
  tally[theirs === undefined ? 'refused' : 'compiled'][found ? 1 : 0]!++
}
site.close()
for (const [outcome, [same, different]] of Object.entries(tally)) {
  console.log(`Of ${same! + different!} classes that Puppet ${outcome}, bunraku agrees on ${same}`)
}
