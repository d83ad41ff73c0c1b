import { Hash } from '../values/hash.ts'
import { Float, integer, type Value } from '../values/value.ts'
import { fromBytes, tags, version } from './marshal-format.ts'

/** Builds the value that a tag and its parts stand for. */
export type Build = (tag: string, parts: readonly Value[]) => Value

/** Of a short array that starts with a small number: that number, after the version, two tags and the length. */
export const firstNumber = (bytes: string): number => Math.max(bytes.charCodeAt(5) - 5, 0)

/**
 * Reads what `Bunraku::Wire.dump` writes: Marshal data of plain values with UTF-8 strings, in which any other value
 * is an array that starts with a symbol.
 */
export class MarshalReader {
  private at = version.length
  private readonly symbols: string[] = []
  private readonly objects: Value[] = []

  constructor(
    private readonly bytes: string,
    private readonly build: Build,
  ) {}

  value(): Value {
    const tag = this.bytes[this.at++]
    switch (tag) {
      case tags.ivars:
        return this.withoutIvars()
      case tags.string:
        return this.remember(this.text())
      case tags.array:
        return this.array()
      case tags.hash:
        return this.hash()
      case tags.fixnum:
        return this.long()
      case tags.nil:
        return null
      case tags.true:
        return true
      case tags.false:
        return false
      case tags.symbolLink:
        return this.symbols[this.long()]!
      case tags.symbol:
        return this.symbols[this.symbols.push(this.text()) - 1]!
      case tags.link:
        return this.objects[this.long()]!
      case tags.float:
        return this.remember(new Float(Number(this.text().replace('inf', 'Infinity'))))
      case tags.bignum:
        return this.remember(this.bignum())
      default:
        throw new Error(`Unexpected type '${tag}' in a message from Ruby`)
    }
  }

  /** The only instance variable that is sent is a string's encoding. */
  private withoutIvars(): Value {
    const value = this.value()
    for (let count = this.long() * 2; count > 0; count--) this.value()
    return value
  }

  private array(): Value {
    const size = this.long()
    const elements = Array<Value>(size)
    const index = this.objects.push(elements) - 1
    const first = this.bytes[this.at]
    for (let at = 0; at < size; at++) elements[at] = this.value()
    if (size === 0 || (first !== tags.symbol && first !== tags.symbolLink)) return elements
    return (this.objects[index] = this.build(elements[0] as string, elements.slice(1)))
  }

  private hash(): Value {
    const hash = this.remember(new Hash())
    for (let count = this.long(); count > 0; count--) hash.set(this.value(), this.value())
    return hash
  }

  private bignum(): Value {
    const negative = this.bytes[this.at++] === '-'
    const size = this.long() * 2
    let magnitude = 0n
    for (let index = size - 1; index >= 0; index--)
      magnitude = (magnitude << 8n) | BigInt(this.bytes.charCodeAt(this.at + index))
    this.at += size
    return integer(negative ? -magnitude : magnitude)
  }

  private text(): string {
    const size = this.long()
    return fromBytes(this.bytes.slice(this.at, (this.at += size)))
  }

  private long(): number {
    const first = (this.bytes.charCodeAt(this.at++) << 24) >> 24
    if (first === 0) return 0
    if (first > 4) return first - 5
    if (first < -4) return first + 5
    const size = Math.abs(first)
    let low = 0
    for (let index = size - 1; index >= 0; index--) low = low * 256 + this.bytes.charCodeAt(this.at + index)
    this.at += size
    return first > 0 ? low : low - 2 ** (8 * size)
  }

  private remember<T extends Value>(value: T): T {
    this.objects.push(value)
    return value
  }
}
