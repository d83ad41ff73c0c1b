import { LazyHash, type Hash } from '../values/hash.ts'
import { Float, isArray, RichValue, type Value } from '../values/value.ts'
import { fourBytes, tags, toBytes, version } from './marshal-format.ts'
import { SymbolKeyedHash } from './ruby-values.ts'

export interface Describer {
  /** How a value that Ruby has no literal for travels: a tag, then what the shim needs to build it. */
  describe(value: RichValue | LazyHash | SymbolKeyedHash): readonly Value[]
  /** Whether a collection that occurs twice is one object in Ruby. */
  isShared(value: Value): boolean
}

const fixnumLimit = 2 ** 30
const stringOpening = tags.ivars + tags.string

function long(value: number): string {
  if (value >= 0 && value < 123) return String.fromCharCode(value === 0 ? 0 : value + 5)
  return (value < 0 ? '\xfc' : '\x04') + fourBytes(value)
}

const counted = (bytes: string): string => long(bytes.length) + bytes

function bignum(value: bigint): string {
  let digits = ''
  for (let rest = value < 0 ? -value : value; rest > 0n; rest >>= 16n)
    digits += fourBytes(Number(rest & 0xffffn)).slice(0, 2)
  return tags.bignum + (value < 0 ? '-' : '+') + long(digits.length / 2) + digits
}

const float = (value: number): string =>
  tags.float + counted(Object.is(value, -0) ? '-0' : String(value).replace('Infinity', 'inf').replace('NaN', 'nan'))

class Document {
  /** Marshal numbers every object of a document in order, so that a later occurrence can point to the first. */
  private objectCount = 0
  private collections: Map<Value, number> | undefined
  private symbolCount = 0
  /** What follows each string but the first, to say that it is UTF-8. */
  private laterEncoding = ''

  constructor(private readonly describer: Describer) {}

  write(value: Value): string {
    if (typeof value === 'string') {
      this.objectCount++
      return stringOpening + counted(toBytes(value)) + (this.laterEncoding || this.firstEncoding())
    }
    if (value === null) return tags.nil
    if (typeof value === 'boolean') return value ? tags.true : tags.false
    if (typeof value === 'number' && Math.abs(value) < fixnumLimit) return tags.fixnum + long(value)
    if (typeof value !== 'object') return this.numbered(bignum(BigInt(value)))
    if (isArray(value)) return this.link(value) ?? this.array(value)
    if (value instanceof Float) return this.numbered(float(value.value))
    if (value instanceof RichValue || value instanceof LazyHash || value instanceof SymbolKeyedHash) {
      // Ruby hands the inner document to `Bunraku::Wire._load`, which may return any object.
      const inner = writeMarshal(this.describer.describe(value), this.describer)
      return this.numbered(tags.user + this.newSymbol('Bunraku::Wire') + counted(inner))
    }
    return this.link(value) ?? this.hash(value)
  }

  private array(elements: readonly Value[]): string {
    let bytes = tags.array + long(elements.length)
    for (let index = 0; index < elements.length; index++) bytes += this.write(elements[index]!)
    return bytes
  }

  private hash(hash: Hash): string {
    let bytes = tags.hash + long(hash.size)
    hash.forEach((element, key) => (bytes += this.write(key) + this.write(element)))
    return bytes
  }

  /** Undefined for a collection that has to be written out, which is given its number here. */
  private link(collection: Value): string | undefined {
    const earlier = (this.collections ??= new Map()).get(collection)
    if (earlier !== undefined && this.describer.isShared(collection)) return tags.link + long(earlier)
    this.collections.set(collection, this.objectCount++)
    return undefined
  }

  private numbered(bytes: string): string {
    this.objectCount++
    return bytes
  }

  private newSymbol(name: string): string {
    this.symbolCount++
    return tags.symbol + counted(name)
  }

  private firstEncoding(): string {
    this.laterEncoding = [long(1), tags.symbolLink, long(this.symbolCount), tags.true].join('')
    return long(1) + this.newSymbol('E') + tags.true
  }
}

/** Ruby reads this format in C, with no library to load. */
export function writeMarshal(value: Value, describer: Describer): string {
  return version + new Document(describer).write(value)
}
