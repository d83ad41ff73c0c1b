import * as path from 'node:path'
import { problem, warning } from '../../diagnostics/diagnostic.ts'
import type { Log } from '../../diagnostics/log.ts'
import { formatPlace, type Place } from '../../diagnostics/source.ts'
import { didYouMean } from '../../diagnostics/suggest.ts'
import { readSource, type Files } from '../files.ts'
import { parseIni } from '../ini.ts'
import { agentSettings } from './agent.ts'
import { caSettings } from './ca.ts'
import type { Machine, SettingDefinition } from './definition.ts'
import { puppetSettingKind } from './puppet-names.ts'
import { deploySettings } from './deploy.ts'
import { exportSettings } from './exports.ts'
import { fleetSettings } from './fleet.ts'
import { poolSettings } from './pool.ts'
import { runSettings } from './run.ts'
import { serverSettings } from './server.ts'
import { siteSettings } from './site.ts'
import { storeSettings } from './store.ts'

const table = {
  ...siteSettings,
  ...agentSettings,
  ...caSettings,
  ...storeSettings,
  ...runSettings,
  ...poolSettings,
  ...deploySettings,
  ...serverSettings,
  ...fleetSettings,
  ...exportSettings,
}

export type SettingName = keyof typeof table
export type SettingValue<Name extends SettingName> = (typeof table)[Name] extends SettingDefinition<infer T> ? T : never

export const settingDefinitions: Readonly<Record<SettingName, SettingDefinition<unknown>>> = table
export const settingNames = Object.keys(table) as readonly SettingName[]

export function isSettingName(name: string): name is SettingName {
  return Object.hasOwn(table, name)
}

export interface ExportedSettings {
  readonly given: readonly (readonly [SettingName, string])[]
  readonly others: readonly (readonly [string, string])[]
}

/** The settings of one command: its flags, then puppet.conf, then the defaults. */
export class Settings {
  private readonly given = new Map<SettingName, { text: string; at?: Place }>()
  /** What puppet.conf says of the settings that we do not act on. Code can still read them. */
  readonly others = new Map<string, string>()
  private readonly configured = new Map<SettingName, string>()
  private readonly resolving = new Set<SettingName>()

  constructor(
    private readonly flags: ReadonlyMap<SettingName, string>,
    private readonly machine: Machine,
  ) {
    for (const [name, text] of flags) this.given.set(name, { text })
    // As in Puppet, naming a vardir gives a run a place of its own.
    if (flags.has('vardir') && !flags.has('statedir')) this.given.set('statedir', { text: '$vardir/bunraku' })
  }

  /** Reads puppet.conf. `section` is the one that outweighs `[main]` for this command. */
  readConfig(files: Files, section: 'user' | 'server' | 'agent', log: Log): void {
    const file = this.get('config')
    const source = readSource(files, file)
    if (!source && this.isGiven('config')) throw problem('bad-setting', `The settings file ${file} does not exist`)
    const written = source ? parseIni(source) : []
    const sections = section === 'server' ? ['server', 'master', 'main'] : [section, 'main']
    const ignored = []
    for (const { name, value, at } of sections.flatMap((name) =>
      written.filter((each) => each.section === name).reverse(),
    )) {
      if (isSettingName(name) && !table[name].isState) {
        if (!this.configured.has(name)) this.configured.set(name, value)
        if (!this.given.has(name)) this.given.set(name, { text: value, at })
      } else if (isSettingName(name) || puppetSettingKind(name)) {
        ignored.push({ name, at })
        if (!this.others.has(name)) this.others.set(name, value)
      } else {
        const help = didYouMean(name, settingNames)
        log.report(warning('ignored-setting', `There is no setting ${name}, so it is ignored`, at, { help }))
      }
    }
    if (ignored.length === 0) return
    const names = ignored
      .sort((a, b) => a.at.line! - b.at.line!)
      .map(({ name, at }) => `${name} (${formatPlace({ ...at, file: path.basename(file) })})`)
    log.report(warning('ignored-setting', `These settings of Puppet's are ignored: ${names.join(', ')}`, { file }))
  }

  /** Refuses a bad value now, and not half way through a run. */
  check(): void {
    for (const name of this.given.keys()) this.get(name)
  }

  /** What was given, as plain data from which another process can make the same settings. */
  export(): ExportedSettings {
    return { given: [...this.given].map(([name, { text }]) => [name, text]), others: [...this.others] }
  }

  static import({ given, others }: ExportedSettings, machine: Machine): Settings {
    const settings = new Settings(new Map(given), machine)
    for (const [name, text] of others) settings.others.set(name, text)
    return settings
  }

  isGiven(name: SettingName): boolean {
    return this.given.has(name)
  }

  isOnCommandLine(name: SettingName): boolean {
    return this.flags.has(name)
  }

  /** What puppet.conf says, whether or not a flag outweighs it. */
  inConfig(name: SettingName): string | undefined {
    return this.configured.get(name)
  }

  /** Sets what a flag such as `--test` stands for. That outweighs puppet.conf, but not another flag. */
  imply(implied: Partial<Record<SettingName, string>>): void {
    for (const [name, text] of Object.entries(implied) as [SettingName, string][])
      if (!this.flags.has(name)) this.given.set(name, { text })
  }

  /** As they were before puppet.conf was read. */
  withFlagsOnly(): Settings {
    return new Settings(this.flags, this.machine)
  }

  get<Name extends SettingName>(name: Name): SettingValue<Name> {
    const { read, expects } = settingDefinitions[name]
    const text = this.text(name)
    const value = read(text)
    if (value === undefined)
      throw problem('bad-setting', `${name} must be ${expects}, not '${text}'`, this.given.get(name)?.at)
    return value as SettingValue<Name>
  }

  /** A setting as it would be written, with the settings that it names filled in. */
  text(name: SettingName): string {
    const { default: fallback, holdsPaths, isSecret } = settingDefinitions[name]
    const given = this.given.get(name)
    if (this.resolving.has(name)) throw problem('bad-setting', `${name} is defined in terms of itself`, given?.at)
    this.resolving.add(name)
    try {
      const written = given?.text ?? (typeof fallback === 'string' ? fallback : fallback(this.machine))
      if (isSecret) return written
      const text = written.replace(/\$(?:(\w+)|\{(\w+)\})/g, (whole, bare?: string, braced?: string) => {
        const used = (bare ?? braced)!
        if (isSettingName(used) && !table[used].isSecret) return this.text(used)
        if (!holdsPaths) return whole
        throw problem('bad-setting', `${name} uses ${whole}, which is not a setting`, given?.at)
      })
      const absolute = (each: string): string =>
        each && path.resolve(each.replace(/^~(?=\/|$)/, () => this.machine.home))
      return holdsPaths ? text.split(':').map(absolute).join(':') : text
    } finally {
      this.resolving.delete(name)
    }
  }
}
