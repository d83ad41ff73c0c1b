import type { SettingName, Settings } from '../code/settings/settings.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import type { Terminal } from './terminal.ts'

/** A flag that is not a setting. */
export interface Flag {
  readonly doc: string
  /** What `--help` shows after the flag. A switch has none. */
  readonly placeholder?: string
  readonly short?: string
  /** All its values are kept, joined by NUL, which no argument can hold. */
  readonly isRepeatable?: boolean
}

/** The flags that were given, with the last value of each. A switch is 'true', or 'false' as `--no-NAME`. */
export type Flags = ReadonlyMap<string, string>

export const isOn = (flags: Flags, name: string): boolean => flags.get(name) === 'true'

export interface Invocation {
  readonly flags: Flags
  readonly operands: readonly string[]
  readonly settings: Settings
  readonly terminal: Terminal
}

export interface Command {
  /** What follows `bunraku NAME` in the usage line. */
  readonly usage: string
  readonly description: string
  readonly examples: readonly (readonly [purpose: string, command: string])[]
  readonly flags: Readonly<Record<string, Flag>>
  /** The settings that `--help` lists. Every command accepts them all. */
  readonly settings: readonly SettingName[]
  /** The section of puppet.conf that outweighs `[main]`; by default, `user`. */
  readonly section?: 'user' | 'server' | 'agent'
  /** Gives the exit code. A `Problem` that it throws is printed, and exits 1. */
  run(invocation: Invocation): number | Promise<number>
}

export function wantsJson({ flags }: Invocation): boolean {
  const format = flags.get('render-as') ?? 's'
  if (format !== 's' && format !== 'json') throw problem('usage', `--render-as must be s or json, not '${format}'`)
  return format === 'json'
}

export const nodeFlags = {
  node: { placeholder: 'NAME', doc: "The node's certname. By default, this machine's." },
  facts: { placeholder: 'FILE', doc: "The node's facts, as JSON or YAML. By default, this machine's." },
} satisfies Command['flags']

export const siteSettingNames: readonly SettingName[] = [
  'environment',
  'environmentpath',
  'modulepath',
  'hiera_config',
  'inventory',
  'node_terminus',
  'external_nodes',
]
