import { isPassedReference, passedReference } from '../catalog/passed-reference.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import { construct } from '../values/construct.ts'
import { Hash, LazyHash } from '../values/hash.ts'
import { Regexp } from '../values/regexp.ts'
import { Timespan } from '../values/time/timespan.ts'
import { AliasType } from '../values/types/alias.ts'
import { ClassType, ResourceType } from '../values/types/catalog-entries.ts'
import { Type } from '../values/types/type.ts'
import { Binary, DEFAULT, Sensitive, type RichValue, type Value } from '../values/value.ts'
import { firstNumber, MarshalReader } from './marshal-reader.ts'
import { writeMarshal, type Describer } from './marshal-writer.ts'
import { NamedHash, RawString, SymbolKeyedHash } from './ruby-values.ts'
import { typeFromText } from './type-text.ts'

/** What only a compile knows. */
export interface Language {
  /** Reads a type that Ruby code names. */
  parseType(text: string): Type
  /** Whether a collection that occurs twice in one message is one object in Ruby, rather than two equal ones. */
  isShared(value: Value): boolean
}

export const noLanguage: Language = { parseType: typeFromText, isShared: () => false }

/** Values to and from the bytes that the shim's `Bunraku::Wire` reads and writes. */
export class Wire implements Describer {
  language = noLanguage
  /** Values that stay on this side. Ruby has a stand-in for each, which knows its number. */
  private held = new Map<Value, Value>()
  private numbers = new Map<Value, number>()
  private lastNumber = 0
  /** How often a value has been sent by its number. */
  loans = 0

  encode(value: Value): string {
    return writeMarshal(value, this)
  }

  decode(body: string): Value {
    return new MarshalReader(body, this.build).value()
  }

  /** A message's first element, which can be read even where the rest cannot. */
  kindOf(body: string): number {
    return firstNumber(body)
  }

  forget(): void {
    // A Map that is cleared leaves its entries where V8's quick collections still take them to be in use.
    this.held = new Map()
    this.numbers = new Map()
  }

  isShared(value: Value): boolean {
    return this.language.isShared(value)
  }

  describe(value: RichValue | LazyHash | SymbolKeyedHash): readonly Value[] {
    if (value instanceof SymbolKeyedHash) return ['SymbolKeyed', new Hash(value), value.symbols]
    if (value instanceof NamedHash) {
      this.held.set(value.name, value)
      return ['LazyHash', value.name, value.ahead]
    }
    if (value instanceof LazyHash) return ['LazyHash', this.hold(value)]
    if (value === DEFAULT) return ['Default']
    if (value instanceof Sensitive) return ['Sensitive', value.value]
    if (value instanceof Binary) return [value instanceof RawString ? 'Raw' : 'Binary', value.toString()]
    if (value instanceof Regexp) return ['Regexp', value.source]
    if (isPassedReference(value)) return ['Reference', value.toString()]
    if (value instanceof ResourceType) return ['Type', this.hold(value), 'Resource', value.name, value.title ?? null]
    if (value instanceof ClassType) return ['Type', this.hold(value), 'Class', value.name, value.className ?? null]
    if (value instanceof Type) {
      return ['Type', this.hold(value), value instanceof AliasType ? 'TypeAlias' : value.name, value.name, null]
    }
    return ['Held', this.hold(value), value.kind, value instanceof Timespan ? value.exactText() : value.toString()]
  }

  private hold(value: Value): number {
    this.loans++
    let number = this.numbers.get(value)
    if (number === undefined) {
      this.numbers.set(value, (number = ++this.lastNumber))
      this.held.set(number, value)
    }
    return number
  }

  private readonly build = (tag: string, [first = null, second = null]: readonly Value[]): Value => {
    switch (tag) {
      case 'Default':
        return DEFAULT
      case 'Sensitive':
        return new Sensitive(first)
      case 'Binary':
        return new Binary(Buffer.from(first as string, 'base64'))
      case 'Raw':
        return new RawString(Buffer.from(first as string, 'base64'))
      case 'SymbolKeyed':
        return new SymbolKeyedHash(first as Hash, second as readonly Value[])
      case 'Regexp':
        return new Regexp(first as string)
      case 'Reference':
        return passedReference({ type: first as string, title: second as string })
      case 'New':
        return construct(this.language.parseType(first as string), [second])
      default: {
        const value = this.held.get(first) ?? (typeof second === 'string' ? this.language.parseType(second) : undefined)
        if (value === undefined) throw problem('ruby-error', 'Ruby code kept a value from an earlier compile')
        return value
      }
    }
  }
}
