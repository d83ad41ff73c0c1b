// Loads every resource type and provider in a folder of modules and, where Puppet is installed, compares the two
// programs' descriptions of each: keys, attributes, title patterns, providers, features and suitability.
//
//   node --import tsx scripts/compare/module-types.mjs MODULES
import { spawnSync } from 'node:child_process'
import * as fs from 'node:fs'
import * as os from 'node:os'
import * as path from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { globSync } from 'tinyglobby'
import { MemoryLog } from '../../src/diagnostics/log.ts'
import { machineFacts } from '../../src/facts/index.ts'
import { RubyBridge } from '../../src/ruby/bridge.ts'
import { describeRubyType } from '../../src/ruby/type-naming.ts'

if (process.argv.length !== 3) {
  console.error('Usage: node --import tsx scripts/compare/module-types.mjs MODULES')
  process.exit(1)
}
const modules = path.resolve(process.argv[2])
const survey = path.join(import.meta.dirname, 'type_survey.rb')
const find = (pattern, options) => globSync(pattern, { cwd: modules, absolute: true, ...options }).sort()

const typeFiles = new Map(find('*/lib/puppet/type/*.rb').map((file) => [path.basename(file, '.rb'), file]))
const providerFiles = find('*/lib/puppet/provider/*/*.rb')
const extended = ['package', 'service', 'user', 'group'].filter((type) =>
  providerFiles.some((file) => path.basename(path.dirname(file)) === type),
)

function askShim() {
  const log = new MemoryLog()
  const folders = (name) =>
    find(`*/${name}`, { onlyDirectories: true, expandDirectories: false }).map((one) => path.resolve(one))
  const bridge = new RubyBridge({ libDirs: () => folders('lib'), log, settings: {} })
  machineFacts({ bridge, log, customDirs: folders('lib/facter') })
  bridge.serve('module.root', (name) => (fs.existsSync(path.join(modules, name)) ? path.join(modules, name) : null))
  const faults = []
  for (const [name, file] of typeFiles) {
    try {
      for (const { pattern } of describeRubyType(bridge, name, file).titlePatterns) pattern.test('title')
    } catch (error) {
      faults.push(`${file}: ${error.message}`)
    }
  }
  bridge.call('code.load', [survey])
  const types = JSON.parse(bridge.call('survey.json', [[...typeFiles.keys(), ...extended]]))
  bridge.close()
  for (const [name, { error }] of Object.entries(types)) if (error) faults.push(`${name}: ${error}`)
  for (const { message } of log.entries) if (message.startsWith('Could not load the provider')) faults.push(message)
  return { types, faults }
}

function askPuppet() {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'bunraku-types-'))
  const answer = path.join(scratch, 'answer.json')
  const template = `<% load '${survey}'; File.write('${answer}', TypeSurvey.json(%w[${[...typeFiles.keys()].join(' ')}])) %>`
  fs.writeFileSync(path.join(scratch, 'survey.erb'), template)
  const folders = ['confdir', 'vardir', 'codedir', 'publicdir'].flatMap((setting) => [`--${setting}`, scratch])
  const manifest = `$done = template('${scratch}/survey.erb')`
  const { error, stderr } = spawnSync('puppet', ['apply', ...folders, '--modulepath', modules, '-e', manifest])
  try {
    if (error) return undefined
    if (!fs.existsSync(answer)) throw new Error(`Puppet did not answer:\n${stderr}`)
    return JSON.parse(fs.readFileSync(answer, 'utf8'))
  } finally {
    fs.rmSync(scratch, { recursive: true })
  }
}

const { types, faults } = askShim()
for (const fault of faults) console.log(fault)
const loaded = Object.keys(types).filter((name) => typeFiles.has(name) && !types[name].error)
// A core type's list has the shim's own providers too.
const providers = Object.entries(types).flatMap(([type, { providers = {} }]) =>
  Object.keys(providers).filter(
    (name) => typeFiles.has(type) || providerFiles.some((file) => file.endsWith(`/${type}/${name}.rb`)),
  ),
)
console.log(`${loaded.length} of ${typeFiles.size} types load, with ${providers.length} providers.`)

const theirs = askPuppet()
let different = 0
for (const [name, description] of Object.entries(theirs ?? {})) {
  const aspects = Object.keys(description).filter((key) => !isDeepStrictEqual(description[key], types[name][key]))
  if (aspects.length > 0) different++
  for (const key of aspects) {
    console.log(
      `${name} ${key}\n  Puppet:  ${JSON.stringify(description[key])}\n  bunraku: ${JSON.stringify(types[name][key])}`,
    )
  }
}
console.log(
  theirs ? `${typeFiles.size - different} are described as Puppet describes them.` : 'Puppet is not installed.',
)
process.exitCode = faults.length + different > 0 ? 1 : 0
