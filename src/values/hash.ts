import { identityOf, type Value } from './value.ts'

/** Puppet's Hash: ordered, and keyed by any value. `set` and `delete` are for whoever is still building it. */
export class Hash {
  private readonly map = new Map<Value, Value>()
  /** A Map compares objects by address, so each composite key is stored as the first object seen for it. */
  private compositeKeys: Map<string, Value> | undefined

  constructor(entries?: Iterable<readonly [Value, Value]>) {
    if (entries) for (const [key, value] of entries) this.set(key, value)
  }

  /** From an object literal; fields that are `undefined` are left out. */
  static of(fields: Readonly<Record<string, Value | undefined>>): Hash {
    const hash = new Hash()
    for (const [key, value] of Object.entries(fields)) if (value !== undefined) hash.set(key, value)
    return hash
  }

  get size(): number {
    return this.whole().size
  }

  get(key: Value): Value | undefined {
    return this.map.get(this.stored(key))
  }

  has(key: Value): boolean {
    return this.get(key) !== undefined
  }

  set(key: Value, value: Value): this {
    if (typeof key === 'object' && key !== null) {
      const identity = identityOf(key)
      this.compositeKeys ??= new Map()
      if (!this.compositeKeys.has(identity)) this.compositeKeys.set(identity, key)
      this.map.set(this.compositeKeys.get(identity)!, value)
    } else {
      this.map.set(key, value)
    }
    return this
  }

  delete(key: Value): boolean {
    return this.map.delete(this.stored(key))
  }

  keys(): IterableIterator<Value> {
    return this.whole().keys()
  }

  values(): IterableIterator<Value> {
    return this.whole().values()
  }

  /** Quicker than a loop, which makes a pair of each entry. */
  forEach(visit: (value: Value, key: Value) => unknown): void {
    this.whole().forEach(visit)
  }

  [Symbol.iterator](): IterableIterator<[Value, Value]> {
    return this.whole().entries()
  }

  protected whole(): ReadonlyMap<Value, Value> {
    return this.map
  }

  private stored(key: Value): Value {
    return typeof key === 'object' && key !== null ? (this.compositeKeys?.get(identityOf(key)) ?? key) : key
  }
}

export interface HashSource {
  /** The value of one key, computing as little else as it can. It does its own caching. */
  get(key: string): Value | undefined
  all(): Iterable<readonly [Value, Value]>
}

/** A Hash whose values are computed as they are read. Anything but reading one key computes them all. */
export class LazyHash extends Hash {
  private filled = false

  constructor(private readonly source: HashSource) {
    super()
  }

  override get(key: Value): Value | undefined {
    if (this.filled) return super.get(key)
    return typeof key === 'string' ? this.source.get(key) : undefined
  }

  protected override whole(): ReadonlyMap<Value, Value> {
    if (!this.filled) {
      for (const [key, value] of this.source.all()) this.set(key, value)
      this.filled = true
    }
    return super.whole()
  }
}
