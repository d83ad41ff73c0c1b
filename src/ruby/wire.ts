import { problem } from '../diagnostics/diagnostic.ts'
import { LazyHash } from '../values/hash.ts'
import { Binary, DEFAULT, Sensitive, type RichValue, type Value } from '../values/value.ts'
import { MarshalReader } from './marshal-reader.ts'
import { MarshalWriter } from './marshal-writer.ts'

/** Values to and from the bytes that the shim's `Bunraku::Wire` reads and writes. */
export class Wire {
  private readonly writer = new MarshalWriter((value) => this.describe(value))
  /** Values that stay on this side. Ruby has a stand-in for each, which knows its number. */
  private readonly held = new Map<number, Value>()
  private readonly numbers = new Map<Value, number>()
  private lastNumber = 0

  encode(value: Value): Buffer {
    return this.writer.frame(value)
  }

  decode(body: Buffer): Value {
    return new MarshalReader(body, this.build).value()
  }

  /** A message's first element, which can be read even where the rest cannot. */
  kindOf(body: Buffer): number {
    return new MarshalReader(body, this.build).firstElement() as number
  }

  forget(): void {
    this.held.clear()
    this.numbers.clear()
  }

  private hold(value: Value): number {
    let number = this.numbers.get(value)
    if (number === undefined) {
      this.numbers.set(value, (number = ++this.lastNumber))
      this.held.set(number, value)
    }
    return number
  }

  private describe(value: RichValue | LazyHash): readonly Value[] {
    if (value instanceof LazyHash) return ['LazyHash', this.hold(value)]
    if (value === DEFAULT) return ['Default']
    if (value instanceof Sensitive) return ['Sensitive', value.value]
    if (value instanceof Binary) return ['Binary', value.toString()]
    return ['Held', this.hold(value), value.kind, value.toString()]
  }

  private readonly build = (tag: string, [first = null]: readonly Value[]): Value => {
    switch (tag) {
      case 'Default':
        return DEFAULT
      case 'Sensitive':
        return new Sensitive(first)
      case 'Binary':
        return new Binary(Buffer.from(first as string, 'base64'))
      default: {
        const value = this.held.get(first as number)
        if (value === undefined) throw problem('ruby-error', 'Ruby code kept a value from an earlier compile')
        return value
      }
    }
  }
}
