// The facts of this machine, each from the strongest source that has it, and computed only when it is read.
import { warning } from '../diagnostics/diagnostic.ts'
import type { Log } from '../diagnostics/log.ts'
import type { Callbacks, RubyBridge } from '../ruby/bridge.ts'
import { Hash, LazyHash, type HashSource } from '../values/hash.ts'
import { toText } from '../values/print.ts'
import { isArray, type Value } from '../values/value.ts'
import { hostName } from './core/host-name.ts'
import { CoreFacts, coreGroups } from './core/index.ts'
import { augeasFacts, rubyFacts } from './core/ruby.ts'
import { lacksCloudFact } from './core/virtual.ts'
import { CustomFacts } from './custom.ts'
import { externalFacts, systemFactFolders, variableFacts } from './external.ts'
import { Machine } from './machine.ts'

export interface FactOptions {
  readonly bridge: RubyBridge
  readonly log: Log
  /** Each module's `lib/facter`. The folders of FACTERLIB are added. Folders need not exist. */
  readonly customDirs?: readonly string[] | undefined
  /** Each module's `facts.d`. */
  readonly externalDirs?: readonly string[] | undefined
  /** The machine's own folders of external facts, which are Facter's unless given. */
  readonly systemDirs?: readonly string[] | undefined
  /** True unless given. Ruby's `Facter.value` sees the legacy facts either way. */
  readonly includeLegacy?: boolean | undefined
  /** Facts that nothing may override, such as `clientcert`. */
  readonly fixed?: Readonly<Record<string, Value>> | undefined
  readonly machine?: Machine | undefined
  readonly environment?: NodeJS.ProcessEnv | undefined
}

/** A custom fact overrides an external one only by weighing more than this, and a core one by weighing anything. */
const externalWeight = 10_000

/** As in Puppet, a manifest sees an empty string for a part of a fact that is nil, and every key as a string. */
function forManifests(value: Value): Value {
  if (isArray(value)) return value.map(forManifests)
  return value instanceof Hash
    ? new Hash([...value].map(([key, part]) => [toText(key), forManifests(part)]))
    : (value ?? '')
}

class MachineFacts implements HashSource {
  /** What the shim's `Facter` asks of us. */
  readonly callbacks: Callbacks = {
    'facts.value': (name: string) => this.value(name),
    'facts.names': () => this.names(),
  }
  private readonly machine: Machine
  private readonly missed = new Set<string>()
  private readonly core: CoreFacts
  private readonly custom: CustomFacts
  private readonly given: ReadonlyMap<string, Value>
  private readonly known = new Map<string, Value | undefined>()
  private readonly shown = new Map<string, Value>()
  private readonly resolving = new Set<string>()
  private external: ReadonlyMap<string, Value> | undefined

  constructor(private readonly options: FactOptions) {
    const { bridge, log, environment = process.env } = options
    const machine = (this.machine = options.machine ?? new Machine())
    this.core = new CoreFacts(machine, [...coreGroups, rubyFacts(bridge), augeasFacts(bridge)], (name, thrown) => {
      log.report(warning('fact-failed', `The fact '${name}' could not be read: ${(thrown as Error).message}`))
    })
    const folders = [...(options.customDirs ?? []), ...(environment['FACTERLIB']?.split(':').filter(Boolean) ?? [])]
    this.custom = new CustomFacts(bridge, folders, log, this.callbacks)
    this.given = new Map([...variableFacts(environment), ...Object.entries(options.fixed ?? {})])
  }

  get(name: string): Value | undefined {
    const hidden = this.options.includeLegacy === false && this.isLegacy(name)
    const value = hidden ? undefined : this.value(name)
    if (value === undefined) this.explainAbsence(name)
    if (typeof value !== 'object' || value === null) return value
    if (!this.shown.has(name)) this.shown.set(name, forManifests(value))
    return this.shown.get(name)
  }

  *all(): Iterable<readonly [Value, Value]> {
    for (const name of this.names()) {
      const value = this.get(name)
      if (value !== undefined) yield [name, value]
    }
  }

  /** Any fact, legacy or not. */
  value(name: string): Value | undefined {
    if (this.known.has(name)) return this.known.get(name)
    if (this.given.has(name)) return this.given.get(name)
    // A custom fact that reads its own name means the fact that it overrides.
    if (!this.custom.defines(name) || this.resolving.has(name)) return this.externals().get(name) ?? this.core.get(name)
    this.resolving.add(name)
    try {
      const value = this.contest(name)
      if (!this.custom.loading) this.known.set(name, value)
      return value
    } finally {
      this.resolving.delete(name)
    }
  }

  /** Code that counts on a cloud's facts would otherwise take the other branch in silence. */
  private explainAbsence(name: string): void {
    if (this.missed.has(name) || !lacksCloudFact(this.machine, name)) return
    this.missed.add(name)
    const message = `The fact '${name}' has no value: bunraku asks no cloud's metadata service`
    this.options.log.report(warning('cloud-fact', message, undefined, { help: 'An external fact can provide it.' }))
  }

  private contest(name: string): Value | undefined {
    const external = this.externals().get(name)
    if (external !== undefined) return this.custom.resolve(name, externalWeight + 1) ?? external
    const core = this.core.get(name)
    return core === undefined ? this.custom.resolve(name, null) : (this.custom.resolve(name, 1) ?? core)
  }

  private names(): string[] {
    return [
      ...new Set([...this.core.names(), ...this.custom.names(), ...this.externals().keys(), ...this.given.keys()]),
    ].sort()
  }

  private isLegacy(name: string): boolean {
    const overridden = this.given.has(name) || this.externals().has(name)
    return !overridden && this.core.isLegacy(name) && this.value(name) === this.core.get(name)
  }

  private externals(): ReadonlyMap<string, Value> {
    const { externalDirs = [], systemDirs = systemFactFolders(), log } = this.options
    return (this.external ??= externalFacts([...systemDirs, ...externalDirs], log))
  }
}

/** The facts as `$facts`. The bridge's `Facter.value` sees them from now on. */
export function machineFacts(options: FactOptions): Hash {
  const facts = new MachineFacts(options)
  for (const [name, callback] of Object.entries(facts.callbacks)) options.bridge.serve(name, callback)
  return new LazyHash(facts)
}

/** The default certname. It needs no other fact, and no fact can override it. */
export function machineName(): string {
  return hostName(new Machine()).fqdn.toLowerCase()
}
