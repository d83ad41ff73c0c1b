import { siteDrivers } from '../apply/drivers.ts'
import { Site } from '../apply/site.ts'
import { coreTypeDeclaration, coreTypeNames, coreTypes } from '../catalog/types/index.ts'
import { metaparameterSection, referencePage, summaryOf } from '../catalog/types/reference.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import type { ResourceTypeDriver } from '../resources/contract.ts'
import { isOn, type Command } from './command.ts'
import type { Paint } from './style.ts'

const width = 100

export function driverNamed(name: string, site: Site): ResourceTypeDriver {
  const driver = siteDrivers(site)(name)
  if (driver) return driver
  const help = didYouMean(name, [...coreTypeNames, ...site.environment.rubyTypes().keys()])
  throw problem('unknown-type', `There is no resource type named '${name}'`, undefined, {
    help: help ?? "'bunraku describe' lists the types.",
  })
}

function wrap(text: string, indent: string): string {
  const lines = text.match(new RegExp(`\\S.{0,${width - indent.length - 1}}(?=\\s|$)|\\S+`, 'g')) ?? ['']
  return lines.map((line) => indent + line).join('\n')
}

/** Lays out the little Markdown that the reference pages use. */
function forTerminal(page: string, paint: Paint): string {
  const prose = (line: string): string => {
    const [, name, text] = /^- \*\*(.+?)\*\*: (.*)/.exec(line) ?? []
    if (name) return `  ${paint('cyan', name)}\n${wrap(text!, '      ')}`
    return line.startsWith('#') ? paint('bold', line.replace(/^#+ /, '')) : wrap(line, '')
  }
  const parts = page.replace(/\[([^\]]+)\]\(\.\.\/([^)]+)\)/g, 'docs/$2').split(/^```.*\n/m)
  return parts.map((part, n) => (n % 2 ? part.replace(/^(?=.)/gm, '    ') : part.replace(/^.+$/gm, prose))).join('')
}

function moduleTypeText(driver: ResourceTypeDriver, file: string | undefined, paint: Paint): string {
  const { name, keys, attributes } = driver.naming
  const docs = driver.describe?.()
  const entry = (attribute: string): string => {
    const doc = docs?.attributes
      .get(attribute)
      ?.trim()
      .replace(/^(?=.)/gm, '      ')
    return `  ${paint('cyan', attribute)}${keys.includes(attribute) ? ' (namevar)' : ''}${doc ? `\n${doc}` : ''}`
  }
  const blocks = [paint('bold', name), docs?.doc.trim(), `Defined in ${file}.`, paint('bold', 'Attributes')]
  return [...blocks, attributes.map(entry).join('\n')].filter(Boolean).join('\n\n')
}

function typeList(site: Site): string {
  const fromModules = [...site.environment.rubyTypes().keys()].filter((name) => !coreTypeNames.includes(name)).sort()
  const builtIn = coreTypes()
    .map((type) => `  ${type.name.padEnd(12)}${summaryOf(type)}`)
    .join('\n')
  return `Built in:\n${builtIn}${fromModules.length > 0 ? `\n\nFrom modules:\n${wrap(fromModules.join(', '), '  ')}` : ''}`
}

export const describeCommand: Command = {
  usage: '[TYPE] [FLAGS]',
  description:
    "Prints the attributes and providers of a resource type, a module's too. With no type, it lists them all.",
  examples: [
    ['Look up an attribute of file', 'bunraku describe file'],
    ["List an environment's types", 'bunraku describe --environment staging'],
  ],
  flags: {
    meta: { short: 'm', doc: 'Show the metaparameters too.' },
    list: { short: 'l', doc: 'List the types.' },
  },
  settings: ['environment', 'environmentpath', 'modulepath'],

  run({ flags, operands, settings, terminal }) {
    if (operands.length > 1) throw problem('usage', 'describe takes one type')
    const name = isOn(flags, 'list') ? undefined : operands[0]?.toLowerCase()
    const paint = terminal.paint('stdout')
    const core = name === undefined ? undefined : coreTypeDeclaration(name)
    const site = core ? undefined : new Site({ settings, log: terminal })
    try {
      if (core) terminal.print(forTerminal(referencePage(core), paint))
      else if (name === undefined) terminal.print(typeList(site!))
      else terminal.print(moduleTypeText(driverNamed(name, site!), site!.environment.rubyTypes().get(name), paint))
    } finally {
      site?.close()
    }
    if (isOn(flags, 'meta')) terminal.print(forTerminal(`\n${metaparameterSection().join('\n\n')}`, paint))
    return 0
  },
}
