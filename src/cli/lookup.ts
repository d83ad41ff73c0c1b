import * as path from 'node:path'
import { readFactsFile } from '../apply/node-data.ts'
import { Site } from '../apply/site.ts'
import { diskFiles } from '../code/files.ts'
import { outsideCaller, startCompile } from '../compiler/compile.ts'
import type { Compiler } from '../compiler/compiler.ts'
import type { CompilerCall } from '../compiler/functions/compiler-function.ts'
import { answer, type Question } from '../compiler/functions/lookup.ts'
import { problem, warning } from '../diagnostics/diagnostic.ts'
import type { Log } from '../diagnostics/log.ts'
import type { Explanation } from '../hiera/explanation.ts'
import { parseStrategy, type Strategy } from '../hiera/strategy.ts'
import { Hash, LazyHash } from '../values/hash.ts'
import { inspect } from '../values/print.ts'
import { isOn, nodeFlags, siteSettingNames, type Command, type Flags } from './command.ts'
import { accountOf } from './explanation/account.ts'
import { formatOf, render, repoFlag, suggestRepo, type Format } from './explanation/output.ts'
import { explanationText, optionsText } from './explanation/text.ts'

function strategyOf(flags: Flags): Strategy | undefined {
  const name = flags.get('merge')
  const option = ['knock-out-prefix', 'sort-merged-arrays', 'merge-hash-arrays'].find((flag) => flags.has(flag))
  if (option && name !== 'deep') throw problem('usage', `--${option} needs --merge deep`)
  if (name === undefined) return undefined
  if (!/^(first|unique|hash|deep)$/.test(name))
    throw problem('usage', `--merge takes first, unique, hash or deep, not '${name}'`)
  return {
    ...parseStrategy(name),
    knockoutPrefix: flags.get('knock-out-prefix'),
    sortMergedArrays: isOn(flags, 'sort-merged-arrays'),
    mergeHashArrays: isOn(flags, 'merge-hash-arrays'),
  }
}

/** A facts file that names no node, given without `--node`, changes a few of this machine's facts. */
function partialFacts(flags: Flags): Hash | undefined {
  const file = flags.get('facts')
  if (file === undefined || flags.has('node')) return undefined
  const { facts, name } = readFactsFile(diskFiles, path.resolve(file))
  return name === undefined ? facts : undefined
}

function withFacts({ inputs }: Compiler, changed: Hash): Compiler {
  const own = inputs.node.facts
  const facts = new LazyHash({
    get: (name) => (changed.has(name) ? changed : own).get(name),
    all: () => [...own, ...changed],
  })
  return startCompile({ ...inputs, node: { ...inputs.node, facts } })
}

/** Without a compile, an unset variable is no fault of the site's, and `warnOfUnsetVariables` says what it means. */
function withoutUnsetVariables(log: Log): Log {
  return {
    say: (level, message, source) => log.say(level, message, source),
    report: (diagnostic) => (diagnostic.code === 'hiera-unset-variable' ? undefined : log.report(diagnostic)),
  }
}

function warnOfUnsetVariables({ hiera }: Compiler, log: Log): void {
  for (const [name, at] of hiera.session.unsetVariables) {
    const message = `The variable '${name}' is not set without a compile, so a run may see another value`
    const help = "Add --compile for what the site manifest sets at top scope, or use 'bunraku why KEY'."
    log.report(warning('variable-needs-compile', message, at, { help }))
  }
}

function warnOfUnaskedClassifier(log: Log): void {
  const message = 'The classifier is not asked without a compile, so a run may see another value'
  const help = "Add --compile for the environment and the variables that it gives, or use 'bunraku why KEY'."
  log.report(warning('classifier-needs-compile', message, undefined, { help }))
}

function explainOptions(key: string | undefined, caller: CompilerCall, format: Format): string {
  const explanation = caller.hiera.explainOptions(key, caller)
  const account = accountOf(explanation, caller.hiera.session.secrets)
  return format === 's' ? optionsText(account, key, explanation.mergeOptions?.name) : render(account, format)
}

/** Explains each key up to the first that has a value. With `withOptions`, its lookup_options come first. */
function explain(question: Question, caller: CompilerCall, format: Format, withOptions: boolean): string {
  const { hiera } = caller
  const explanations: Explanation[] = []
  for (const key of [question.names].flat()) hiera.watched.set(key, explanations)
  const value = answer(question, caller)
  const options = withOptions ? explanations.map(({ key }) => explainOptions(key, caller, format)) : []
  const accounts = explanations.map((explanation) => accountOf(explanation, hiera.session.secrets))
  if (format !== 's') return [...options, ...accounts.map((account) => render(account, format))].join('\n')
  const defaulted = value !== undefined && accounts.every((account) => account.value === undefined)
  return [
    ...options,
    ...accounts.map(explanationText),
    ...(defaulted ? [`The default is used: ${inspect(value)}`] : []),
  ].join('\n')
}

export const lookupCommand: Command = {
  usage: 'KEY... [FLAGS]',
  description: `Prints the value that Hiera has for the first of the keys that has one, and exits 1 if none has.
Without --compile no manifest and no classifier runs, so only facts and $trusted are set.`,
  examples: [
    ["Get another node's value", 'bunraku lookup ntp::servers --node web01.example.com --facts web01.json'],
    ['Merge the values of all levels', 'bunraku lookup classes --merge unique'],
    ['See each file that was tried', 'bunraku lookup ntp::servers --explain --compile'],
  ],
  flags: {
    ...nodeFlags,
    ...repoFlag,
    merge: { placeholder: 'first|unique|hash|deep', doc: 'How to merge, whatever lookup_options say.' },
    'knock-out-prefix': { placeholder: 'TEXT', doc: 'With --merge deep: what marks an element to remove.' },
    'sort-merged-arrays': { doc: 'With --merge deep: sort the arrays.' },
    'merge-hash-arrays': { doc: 'With --merge deep: merge the hashes in arrays by position.' },
    default: { placeholder: 'TEXT', doc: 'The value where no key has one.' },
    type: { placeholder: 'TYPE', doc: 'A type that the value must have.' },
    compile: { doc: "Compile the node's catalog first, for the top-scope variables that its code sets." },
    explain: { doc: 'Show each level tried, the merge, and the line of each part. Exits 0 for a missing key too.' },
    'explain-options': { doc: 'Show how lookup_options were put together, and which entry applies.' },
    'render-as': { placeholder: 'yaml|json|s', doc: 'The format: by default yaml, or text (s) for an explanation.' },
  },
  settings: [...siteSettingNames, 'knockout_reach', 'strict'],
  section: 'server',

  run({ flags, operands: keys, settings, terminal }) {
    const [compiles, explains, explainsOptions] = ['compile', 'explain', 'explain-options'].map((flag) =>
      isOn(flags, flag),
    )
    if (keys.length === 0 && (explains || !explainsOptions)) throw problem('usage', 'lookup needs a key')
    const format = formatOf(flags, explains || explainsOptions ? 's' : 'yaml')
    const strategy = strategyOf(flags)
    const changed = partialFacts(flags)
    const log = compiles ? terminal : withoutUnsetVariables(terminal)
    const site = new Site({
      settings,
      log,
      path: flags.get('repo'),
      node: flags.get('node'),
      facts: changed ? undefined : flags.get('facts'),
      classifierDecides: !compiles
        ? 'nothing'
        : settings.isOnCommandLine('environment')
          ? 'all-but-environment'
          : 'all',
    })
    try {
      suggestRepo(site, flags, terminal)
      const compiler = changed ? withFacts(site.startCompile(), changed) : site.startCompile()
      if (compiles) site.compile(compiler)
      const caller = outsideCaller(compiler, 'lookup')
      const type = flags.has('type') ? caller.parseType(flags.get('type')!) : undefined
      const question = { names: keys.length === 1 ? keys[0]! : keys, type, strategy, fallback: flags.get('default') }
      let output: string | undefined
      if (explains) output = explain(question, caller, format, explainsOptions!)
      else if (explainsOptions) output = explainOptions(keys[0], caller, format)
      else {
        const value = answer(question, caller)
        output = value === undefined ? undefined : render(value, format)
      }
      if (!compiles) warnOfUnsetVariables(compiler, terminal)
      if (!compiles && settings.get('node_terminus') === 'exec') warnOfUnaskedClassifier(terminal)
      if (output === undefined)
        terminal.say('notice', `Hiera has no value for ${keys.join(' or ')}. --explain shows where it looked.`)
      else terminal.print(output)
      return output === undefined ? 1 : 0
    } finally {
      site.close()
    }
  },
}
