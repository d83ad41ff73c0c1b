import type { Traced } from '../data/traced.ts'
import { Problem, problem } from '../diagnostics/diagnostic.ts'
import type { Place } from '../diagnostics/source.ts'
import { Hash } from '../values/hash.ts'
import { toText } from '../values/print.ts'
import { isArray, type Value } from '../values/value.ts'
import { Dependencies, withCallingClass, type Caller } from './caller.ts'
import type { DataSource } from './data-source.ts'
import { Explanation } from './explanation.ts'
import { dig, moduleOfKey, parseKey, type Key } from './key.ts'
import type { Layer, Resolved } from './layer.ts'
import { Layers } from './layers.ts'
import { checkModuleOptions, LookupOptions, type KeyOptions } from './lookup-options.ts'
import { Merge, mergeHashes, originOf, unfit } from './merge.ts'
import { Search, type StandIns } from './search.ts'
import { Session, type HieraOptions } from './session.ts'
import { firstFound, type Strategy } from './strategy.ts'
import { withoutSymbols } from './symbols.ts'

export type { HieraOptions }

export interface LookupRequest extends StandIns {
  /** Outweighs the merge that `lookup_options` name. */
  readonly strategy?: Strategy | undefined
  /** For the `hiera*` functions. `topLevel` is their third argument. */
  readonly classic?: { readonly topLevel?: string | undefined } | undefined
}

export interface Found {
  readonly value: Value
  /** The line of its key, in the highest file that has it. */
  readonly at?: Place | undefined
  /** Whether it holds decrypted text, which no message may show. */
  readonly secret: boolean
  /** Written as `:undef`, which unlike a null outweighs the default of a class's parameter. */
  readonly isUndef?: boolean
}

interface CachedOptions {
  readonly layers: readonly Resolved[]
  readonly dependencies: Dependencies
  readonly options: LookupOptions
}

const optionsKey: Key = { text: 'lookup_options', root: 'lookup_options', segments: ['lookup_options'] }
const hashMerge: Strategy = { name: 'hash' }
const noRequest: LookupRequest = {}

/** Hiera for one compile. */
export class Hiera {
  readonly session: Session
  /** Where a key is in here, each lookup of it by the code is explained into its list. */
  readonly watched = new Map<string, Explanation[]>()
  /** Turns our two lookup fixes off for this compile, to tell whether a difference from Puppet comes from them. */
  readonly asPuppet = { knockouts: false, options: false }
  private readonly layers: Layers
  /** By the lowest layer that they come from. */
  private readonly cachedOptions = new Map<unknown, CachedOptions>()

  constructor(options: HieraOptions) {
    this.session = new Session(options)
    this.layers = new Layers(this.session)
  }

  /** The value of a key in the data. Overrides and defaults count only inside interpolations. */
  lookup(key: string, caller: Caller, request = noRequest): Found | undefined {
    const watchers = this.watched.get(key)
    const explanation = watchers && new Explanation(key)
    try {
      const found = this.find(key, caller, request, explanation)
      if (explanation) watchers.push(explanation)
      return found
    } catch (thrown) {
      const unnamed = thrown instanceof Problem && !thrown.message.includes(`'${key}'`)
      throw unnamed ? thrown.addNote(`while looking up '${key}'`) : thrown
    }
  }

  explain(key: string, caller: Caller, request = noRequest): Explanation {
    const explanation = new Explanation(key)
    this.find(key, caller, request, explanation)
    return explanation
  }

  /** How the `lookup_options` that hold for a key were put together; without a key, those of the site. */
  explainOptions(key: string | undefined, caller: Caller): Explanation {
    const explanation = new Explanation(optionsKey.text)
    const root = key === undefined ? undefined : parseKey(key).root
    const layers = this.resolve(root, caller, noRequest)
    const options = this.readOptions(layers, caller, explanation)
    explanation.strategy = hashMerge
    explanation.merged = options.merged
    explanation.value = options.merged?.value
    explanation.mergeOptions = root === undefined ? undefined : options.for(root)
    return explanation
  }

  private find(text: string, caller: Caller, request: LookupRequest, explanation?: Explanation): Found | undefined {
    if (text === optionsKey.text || text.startsWith('lookup_options.')) return undefined
    const key = parseKey(text)
    this.session.asked?.add(key.root)
    const layers = this.resolve(key.root, caller, request)
    const options = this.optionsOf(layers, caller).for(key.root)
    if (explanation) Object.assign(explanation, { root: key.root, convertOptions: options })
    // Most lookups are of class parameters that no file has. One with options goes on, as they may be faulty.
    if (!explanation && !options && !mayHave(layers, key.root) && !this.defaultsBelow(layers)) return undefined
    const merged = this.session.guard(text, () => this.searchLayers(key, layers, options, caller, request, explanation))
    if (!merged) return undefined
    const secret = this.session.secrets.within(merged.value)
    const plain = this.session.hasSymbols ? withoutSymbols(merged.value) : merged.value
    const value = options?.conversion ? this.convert(text, plain, options, caller, secret) : plain
    if (typeof value === 'object' && value !== null && value === merged.value) this.session.aliased.set(value, merged)
    if (explanation) Object.assign(explanation, { merged, value })
    return { value, at: originOf(merged), secret, isUndef: value === null && merged.value !== null }
  }

  private searchLayers(
    key: Key,
    layers: readonly Resolved[],
    options: KeyOptions | undefined,
    caller: Caller,
    request: LookupRequest,
    explanation: Explanation | undefined,
  ): Traced | undefined {
    const behaviour = request.classic && request.strategy?.name === 'hash' && this.layers.global?.config.hashMerge
    const strategy = request.strategy ?? options?.strategy ?? firstFound
    if (explanation) {
      const chosenBy = behaviour ? 'merge_behavior' : request.strategy ? 'caller' : chooserOf(options)
      Object.assign(explanation, { strategy: behaviour || strategy, chosenBy, mergeOptions: options })
    }
    let found: Traced | undefined
    if (behaviour) {
      // The behaviour of version 3 holds within its own layer.
      const above = this.search(key, layers.slice(0, 1), behaviour, caller, request, explanation)
      if (above && !(above.value instanceof Hash)) throw unfit('hash', 'hashes', above)
      const below = this.search(key, layers.slice(1), strategy, caller, request, explanation)
      found = above && below ? mergeHashes(above, below) : (above ?? below)
    } else found = this.search(key, layers, strategy, caller, request, explanation)
    found = dig(found, key)

    const defaults = this.defaultsBelow(layers)
    if (found || !defaults) return found
    // A default_hierarchy merges by its own options alone.
    const last = [defaults.resolve(caller)]
    const own = this.optionsOf(last, caller).for(key.root)
    found = dig(this.search(key, last, own?.strategy ?? firstFound, caller, request, explanation), key)
    if (explanation && found) {
      Object.assign(explanation, { strategy: own?.strategy ?? firstFound, chosenBy: chooserOf(own), mergeOptions: own })
    }
    return found
  }

  private defaultsBelow(layers: readonly Resolved[]): Layer | undefined {
    const module = layers.at(-1)?.layer.module
    return module === undefined ? undefined : this.layers.module(module)!.defaults
  }

  /** The layers that may hold a key, highest first. */
  private resolve(root: string | undefined, caller: Caller, request: LookupRequest): Resolved[] {
    const { global, inventory, environment } = this.layers
    const layers: Resolved[] = []
    if (global) {
      const old = global.config.version === 3
      const [asker, top] = old ? [withCallingClass(caller), request.classic?.topLevel] : [caller]
      layers.push(top === undefined ? global.resolve(asker) : global.resolveUnder(top, asker))
    }
    if (inventory) layers.push(inventory.resolve(caller))
    if (this.isGlobalOnly(request)) return layers
    if (environment) layers.push(environment.resolve(caller))
    const name = root === undefined ? undefined : moduleOfKey(root)
    const module = name === undefined ? undefined : this.layers.module(name)
    if (module) layers.push(module.main.resolve(caller))
    return layers
  }

  private isGlobalOnly(request: LookupRequest): boolean {
    return request.classic !== undefined && this.layers.environment?.config.version !== 5
  }

  private search(
    key: Key,
    layers: readonly Resolved[],
    strategy: Strategy,
    caller: Caller,
    request: LookupRequest,
    explanation?: Explanation,
  ): Traced | undefined {
    const searchAs = (asker: Caller): Search => {
      // In Puppet, what version 3 data interpolates stays in that layer unless the environment has moved on.
      const confined = asker !== caller || request.classic
      const inner = { override: request.override, defaults: request.defaults, classic: confined ? {} : undefined }
      return new Search(this.session, asker, (name) => this.interpolated(name, asker, inner), request)
    }
    const oldLayer = layers[0]?.layer.config.version === 3 ? layers[0].layer : undefined
    const [usual, old] = [searchAs(caller), oldLayer && searchAs(withCallingClass(caller))]
    const merge = new Merge<DataSource>(strategy, (source) => {
      const search = old && oldLayer?.levels.includes(source.location.level) ? old : usual
      if (explanation) search.remarks = []
      search.strategy = strategy
      const found = source.find(key.root, key.segments, search)
      explanation?.answers.set(source, { found, remarks: search.remarks! })
      return found
    })
    // Absent layers count too: a `unique` merge among several places always gives an array.
    const places = layers.map(({ sources }) => sources)
    const alone = this.isGlobalOnly(request) || layers[0]?.layer.name === 'module defaults'
    const reach = this.asPuppet.knockouts ? 'adjacent' : this.session.options.knockoutReach
    const found = merge.run(alone ? places : [...places, []], reach)
    explanation?.layers.push(...layers)
    if (explanation) explanation.knockouts = [...explanation.knockouts, ...merge.knockouts]
    return found
  }

  private interpolated(key: string, caller: Caller, request: LookupRequest): Found | undefined {
    const forced = request.override?.get(key)
    if (forced !== undefined) return { value: forced, secret: false }
    const fallback = request.defaults?.get(key)
    return this.find(key, caller, request) ?? (fallback === undefined ? undefined : { value: fallback, secret: false })
  }

  /** The options are kept only while the hierarchies, and any variables that they interpolate, stay the same. */
  private optionsOf(layers: readonly Resolved[], caller: Caller): LookupOptions {
    const lowest = layers.at(-1)?.layer
    const cached = this.cachedOptions.get(lowest)
    if (cached && this.asPuppet.options) return cached.options
    if (cached?.layers.every((one, index) => one === layers[index]) && cached.dependencies.holdFor(caller)) {
      return cached.options
    }
    const dependencies = new Dependencies()
    const options = this.readOptions(layers, dependencies.watch(caller))
    this.cachedOptions.set(lowest, { layers, dependencies, options })
    return options
  }

  private readOptions(layers: readonly Resolved[], caller: Caller, explanation?: Explanation): LookupOptions {
    const read = (from: readonly Resolved[]): Traced | undefined =>
      this.session.guard(optionsKey.text, () => {
        try {
          return this.search(optionsKey, from, hashMerge, caller, noRequest, explanation)
        } catch (thrown) {
          const unmergeable = thrown instanceof Problem && thrown.diagnostics[0]!.code === 'hiera-cannot-merge'
          throw unmergeable ? thrown.addNote('the lookup_options of all levels are merged as hashes') : thrown
        }
      })
    const module = layers.at(-1)?.layer.module
    if (module === undefined) return new LookupOptions(read(layers), this.session)
    const above = layers.slice(0, -1)
    const site = explanation ? this.readOptions(above, caller, explanation) : this.optionsOf(above, caller)
    const own = read(layers.slice(-1))
    if (!own) return site
    checkModuleOptions(own, module)
    // Where a module leaves `lookup_options:` empty, Puppet applies none to its keys, not even the site's.
    const both = site.merged?.value && own.value !== null ? mergeHashes(site.merged, own) : own
    return new LookupOptions(both, this.session)
  }

  private convert(key: string, value: Value, options: KeyOptions, caller: Caller, secret: boolean): Value {
    const [type = null, ...args] = options.conversion!
    try {
      const converted = caller.callFunction('new', [
        typeof type === 'string' ? caller.parseType(type) : type,
        value,
        ...args,
      ])
      return secret ? this.markSecret(converted) : converted
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown
      const reason = secret ? '' : `: ${thrown.message}`
      const fault = problem(
        'hiera-cannot-convert',
        `Could not convert the value of '${key}' to ${toText(type)}${reason}`,
      )
      throw fault.addNote('convert_to asks for it here', originOf(options.convertTo!))
    }
  }

  private markSecret(value: Value): Value {
    if (isArray(value)) for (const element of value) this.markSecret(element)
    return this.session.secrets.add(value)
  }
}

const chooserOf = (options: KeyOptions | undefined): Explanation['chosenBy'] =>
  options?.merge ? 'lookup_options' : 'default'

function mayHave(layers: readonly Resolved[], root: string): boolean {
  for (const { sources } of layers) {
    for (const level of sources) for (const source of level) if (!source.peek || source.peek(root)) return true
  }
  return false
}
