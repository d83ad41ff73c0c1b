// Facts that are not Ruby: data files, programs, and FACTER_ variables.
import { extname } from 'node:path'
import { diskFiles, readSource } from '../code/files.ts'
import { parseJson } from '../data/json.ts'
import { parseYaml } from '../data/yaml.ts'
import { Problem, problem, warning } from '../diagnostics/diagnostic.ts'
import type { Log } from '../diagnostics/log.ts'
import { locate, Source } from '../diagnostics/source.ts'
import { query } from '../host/process.ts'
import { isExecutable } from '../host/programs.ts'
import { describeEnding } from '../host/tools.ts'
import { Hash } from '../values/hash.ts'
import { toText } from '../values/print.ts'
import type { Value } from '../values/value.ts'

/** A program that hangs would otherwise stop this machine from ever being managed again. */
const externalFactSeconds = 300

/** Where Facter looks, from the strongest to the weakest. */
export function systemFactFolders(): string[] {
  const home = process.env['HOME']
  if (process.geteuid?.() !== 0)
    return home ? [`${home}/.facter/facts.d`, `${home}/.puppetlabs/opt/facter/facts.d`] : []
  return ['/etc/puppetlabs/facter/facts.d', '/etc/facter/facts.d', '/opt/puppetlabs/facter/facts.d']
}

function pairs(text: string): Hash {
  const lines = text.split(/\r\n?|\n/).map((line) => /^([^#=][^=]*)=(.+)$/.exec(line))
  return new Hash(lines.flatMap((match) => (match ? [[match[1]!.trim(), match[2]!]] : [])))
}

function mapping(value: Value): Hash {
  if (value instanceof Hash || value === null) return value ?? new Hash()
  throw problem('not-a-mapping', 'it does not hold a mapping of names to values')
}

function programOutput(path: string, log: Log): Hash {
  const result = query([path], {
    timeout: externalFactSeconds,
    env: { LC_ALL: process.env['LC_ALL'], LANG: process.env['LANG'] },
  })
  const complaint = result.stderr.trim()
  if (result.status !== 0 || complaint) {
    const what = result.status === 0 ? 'complained' : describeEnding(result)
    log.report(warning('fact-failed', `The external fact ${what}${complaint && `: ${complaint}`}`, { file: path }))
  }
  // Half of what a program meant to say is worse than nothing.
  if (result.status === undefined) return new Hash()
  const text = result.stdout.replace(/^\uFEFF/, '')
  // `a=b: c` is valid YAML too, but was hardly meant as that.
  if (/^[^\s:{"']*=/.test(text.trimStart())) return pairs(text)
  try {
    return mapping(parseYaml(new Source(path, text), { dates: 'text' }).value)
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown
    return pairs(text)
  }
}

const parsers: Readonly<Record<string, (source: Source) => Hash>> = {
  '.txt': ({ text }) => pairs(text),
  '.yaml': (source) => mapping(parseYaml(source, { dates: 'text' }).value),
  '.json': (source) => (source.text.trim() ? mapping(parseJson(source).value) : new Hash()),
}

function factsIn(path: string, log: Log): Hash {
  const parse = parsers[extname(path).toLowerCase()]
  try {
    const source = parse && readSource(diskFiles, path)
    if (source) return parse(source)
    if (isExecutable(path)) return programOutput(path, log)
    log.say('debug', `${path} gives no facts: it is not a program, nor named .txt, .yaml or .json`)
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown
    for (const { message, at } of thrown.diagnostics) {
      log.report(warning('fact-failed', `These external facts were skipped: ${message}`, locate(at ?? { file: path })))
    }
  }
  return new Hash()
}

function filesIn(folder: string, log: Log): readonly string[] {
  try {
    return diskFiles.list(folder).filter((name) => !name.startsWith('.'))
  } catch (thrown) {
    log.report(warning('fact-failed', (thrown as Error).message))
    return []
  }
}

/** The first folder to give a fact wins, and within a folder the last file. */
export function externalFacts(folders: readonly string[], log: Log): Map<string, Value> {
  const facts = new Map<string, Value>()
  for (const folder of [...new Set(folders)].reverse()) {
    for (const file of filesIn(folder, log)) {
      for (const [name, value] of factsIn(`${folder}/${file}`, log)) {
        if (value !== null) facts.set(toText(name).toLowerCase(), value)
      }
    }
  }
  return facts
}

export function variableFacts(environment: NodeJS.ProcessEnv): Map<string, Value> {
  const facts = new Map<string, Value>()
  for (const [variable, value = ''] of Object.entries(environment)) {
    const name = variable === 'FACTERLIB' ? undefined : /^facter_?(\w+)$/i.exec(variable)?.[1]
    if (name) facts.set(name.toLowerCase(), value)
  }
  return facts
}
