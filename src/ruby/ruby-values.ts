// Values that are special to Ruby. Each acts as the nearest value of the language, and goes back to Ruby as it came.
import { Hash, LazyHash, type HashSource } from '../values/hash.ts'
import { Binary, type Value } from '../values/value.ts'

/** A string that is not UTF-8, such as a decoded keytab. */
export class RawString extends Binary {}

/** A hash whose keys, or some of them, are symbols in Ruby. */
export class SymbolKeyedHash extends Hash {
  constructor(
    entries: Hash,
    readonly symbols: readonly Value[],
  ) {
    super(entries)
  }
}

/** A hash that Ruby reads a key at a time, and knows by a name that the next compile will give it too. */
export class NamedHash extends LazyHash {
  constructor(
    readonly name: string,
    source: HashSource,
    /** Entries that are sent with it, so that Ruby need not ask for them. Null says that there is no such key. */
    readonly ahead: Hash | null = null,
  ) {
    super(source)
  }
}
