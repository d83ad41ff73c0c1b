// Reads a command line as Puppet does: every setting is a flag, `-` and `_` are alike, and `--no-X` turns X off.
import { parseArgs, type ParseArgsConfig } from 'node:util'
import { puppetSettingKind } from '../code/settings/puppet-names.ts'
import { isSettingName, settingDefinitions, settingNames, type SettingName } from '../code/settings/settings.ts'
import { problem, type Problem } from '../diagnostics/diagnostic.ts'
import { nearest } from '../diagnostics/suggest.ts'
import type { Command, Flag } from './command.ts'

export interface Arguments {
  readonly flags: Map<string, string>
  readonly settings: Map<SettingName, string>
  readonly operands: string[]
  /** Settings of Puppet's that were given and that we do not act on. */
  readonly ignored: string[]
}

export const commonFlags: Command['flags'] = {
  verbose: { short: 'v', doc: 'Say more.' },
  debug: { short: 'd', doc: 'Say everything.' },
  trace: { doc: "Show the stack of a fault in bunraku's own code." },
  help: { short: 'h', doc: 'Show this text.' },
}

interface Meaning {
  readonly kind: 'flag' | 'setting' | 'ignored'
  readonly name: string
  readonly takesValue: boolean
  readonly negated?: boolean
}

type FlagTable = Readonly<Record<string, Flag>>

export function meaningOf(written: string, flags: FlagTable): Meaning | undefined {
  const [dashed, name] = [written.replaceAll('_', '-'), written.replaceAll('-', '_')]
  const flag = Object.entries(flags).find(([own, { short }]) => own === dashed || own === name || short === written)
  if (flag) return { kind: 'flag', name: flag[0], takesValue: flag[1].placeholder !== undefined }
  if (isSettingName(name))
    return { kind: 'setting', name, takesValue: settingDefinitions[name].placeholder !== undefined }
  const puppets = puppetSettingKind(name)
  if (puppets) return { kind: 'ignored', name, takesValue: puppets === 'valued' }
  const positive = name.startsWith('no_') ? meaningOf(name.slice(3), flags) : undefined
  return positive && (!positive.takesValue || positive.name === 'color')
    ? { ...positive, takesValue: false, negated: true }
    : undefined
}

function isFlag(word: string, flags: FlagTable): boolean {
  const written = /^--?([\w-]+)(?:=|$)/.exec(word)?.[1]
  return written !== undefined && meaningOf(written, flags) !== undefined
}

function unknownFlag(written: string, flags: FlagTable): Problem {
  const near = nearest(written.replace(/^-+/, ''), [...Object.keys(flags), ...settingNames])
  return problem('usage', `There is no flag ${written}`, undefined, {
    help: near ? `Did you mean --${near}?` : 'Try --help.',
  })
}

export function readArguments(args: readonly string[], command: Command): Arguments {
  const flags = { ...commonFlags, ...command.flags }
  // Only the flags that are there are declared, since each of several hundred has four spellings.
  const options: NonNullable<ParseArgsConfig['options']> = {}
  for (const arg of args) {
    const written = /^--([\w-]+)/.exec(arg)?.[1]
    if (written && meaningOf(written, flags)?.takesValue) options[written] = { type: 'string' }
  }
  for (const [name, { short, placeholder }] of Object.entries(flags)) {
    if (short) options[name] = { type: placeholder === undefined ? 'boolean' : 'string', short }
  }

  const read: Arguments = { flags: new Map(), settings: new Map(), operands: [], ignored: [] }
  for (const token of parseArgs({ args: [...args], options, strict: false, tokens: true }).tokens) {
    if (token.kind === 'positional') read.operands.push(token.value)
    if (token.kind !== 'option') continue
    const meaning = meaningOf(token.name, flags)
    if (!meaning) throw unknownFlag(token.rawName, flags)
    const { kind, name, takesValue, negated } = meaning
    // With `--tags $UNSET --noop`, to take the next flag for the value would turn a dry run into a real one.
    const tookFlag = kind !== 'flag' && token.inlineValue === false && isFlag(token.value, flags)
    if (takesValue && (token.value === undefined || tookFlag)) throw problem('usage', `${token.rawName} needs a value`)
    if (!takesValue && token.value !== undefined && (negated || !/^(true|false)$/.test(token.value))) {
      throw problem('usage', `${token.rawName} takes no value`)
    }
    const value = token.value ?? String(!negated)
    const earlier = flags[name]?.isRepeatable ? read.flags.get(name) : undefined
    if (kind === 'flag') read.flags.set(name, earlier === undefined ? value : `${earlier}\0${value}`)
    else if (kind === 'setting') read.settings.set(name as SettingName, value)
    else read.ignored.push(name)
  }
  return read
}
