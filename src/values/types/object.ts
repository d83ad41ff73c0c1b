import { problem } from '../../diagnostics/diagnostic.ts'
import { identical } from '../compare.ts'
import { checkKeys } from '../conversions/arguments.ts'
import { Hash } from '../hash.ts'
import { inspect, toText } from '../print.ts'
import { flatten, identityOf, RichValue, type Value } from '../value.ts'
import { describeMismatch } from './mismatch.ts'
import { anyType } from './scalars.ts'
import { Type } from './type.ts'
import { OptionalType } from './unions.ts'

export interface Attribute {
  readonly type: Type
  /** The default; an attribute with none must be given. */
  readonly value?: Value | undefined
  readonly constant?: boolean
}

/** A value of an Object type. */
export class ObjectValue extends RichValue {
  readonly kind: string

  constructor(
    readonly type: ObjectType,
    private readonly values: ReadonlyMap<string, Value>,
  ) {
    super()
    this.kind = type.name
  }

  /** Those that differ from their defaults: what it takes to make the object again. */
  attributes(): Hash {
    const isDefault = ([name, value]: [string, Value]): boolean => {
      const usual = this.type.attributes.get(name)!.value
      return usual !== undefined && identical(usual, value)
    }
    return new Hash([...this.values].filter((entry) => !isDefault(entry)))
  }

  override member(name: string): Value | undefined {
    return this.values.get(this.kind === 'Error' && name === 'message' ? 'msg' : name)
  }

  identity(): string {
    return identityOf((this.type.equality ?? [...this.values.keys()]).map((name) => this.values.get(name) ?? null))
  }

  toString(): string {
    return `${this.kind}(${inspect(this.attributes())})`
  }
}

interface Definition {
  readonly name?: string | undefined
  readonly parent?: ObjectType | undefined
  readonly attributes?: ReadonlyMap<string, Attribute>
  readonly equality?: readonly string[] | undefined
}

/** `Object`, which holds all objects, or one type of them, with named attributes. */
export class ObjectType extends Type {
  readonly name: string
  /** With those that it inherits. */
  readonly attributes: ReadonlyMap<string, Attribute>

  constructor(private readonly definition: Definition = {}) {
    super()
    this.name = definition.name ?? 'Object'
    this.attributes = new Map([...(definition.parent?.attributes ?? []), ...(definition.attributes ?? [])])
  }

  /** The type as `type Name = Object[...]` defines it. */
  named(name: string): ObjectType {
    return this.definition.attributes && !this.definition.name ? new ObjectType({ ...this.definition, name }) : this
  }

  /** The attributes that `==` looks at, where that is not all of them. */
  get equality(): readonly string[] | undefined {
    const { parent, equality } = this.definition
    return equality && [...(parent?.equality ?? parent?.attributes.keys() ?? []), ...equality]
  }

  /** From the attributes in order, or from one Hash of them. */
  create(args: readonly Value[]): ObjectValue {
    const settable = [...this.attributes].filter(([, { constant }]) => !constant)
    // Those that must be given come first, whatever the order in which they were declared.
    const names = settable
      .toSorted(([, a], [, b]) => Number(a.value !== undefined) - Number(b.value !== undefined))
      .map(([name]) => name)
    const [first] = args
    const takesHash = first instanceof Hash && this.attributes.get(names[0] ?? '')?.type.has(first)
    const byName =
      args.length === 1 &&
      first instanceof Hash &&
      (!takesHash || [...first.keys()].every((key) => names.includes(key as string)))
    if (!byName && args.length > names.length) {
      throw problem(
        'wrong-argument-count',
        `${this.name}.new takes at most ${names.length} arguments, got ${args.length}`,
      )
    }
    const given = byName ? first : new Hash(args.map((value, at) => [names[at]!, value]))
    checkKeys(given, names)
    const values = new Map<string, Value>()
    for (const [name, { type, value: usual }] of this.attributes) {
      const value = given.has(name) ? given.get(name) : usual
      if (value === undefined) throw problem('wrong-argument', `${this.name}.new needs a value for '${name}'`)
      if (!type.has(value))
        throw problem('wrong-argument', `${this.name}.new: '${name}' ${describeMismatch(type, value)}`)
      values.set(name, value)
    }
    return new ObjectValue(this, values)
  }

  has(value: Value): boolean {
    if (value instanceof ObjectValue) return this.admits(value.type)
    return !this.definition.attributes && value instanceof RichValue && value.kind === 'Deferred'
  }

  admits(other: Type): boolean {
    if (!(other instanceof ObjectType)) return !this.definition.attributes && other.name === 'Deferred'
    if (!this.definition.attributes || other.definition === this.definition) return true
    return other.definition.parent !== undefined && this.admits(other.definition.parent)
  }

  protected override specialize([hash, ...rest]: readonly Value[]): Type {
    if (this.definition.attributes) throw this.refuse('no parameters')
    if (!(hash instanceof Hash) || rest.length > 0) throw this.refuse('one Hash, with its attributes')
    checkKeys(hash, [
      'name',
      'parent',
      'attributes',
      'constants',
      'equality',
      'equality_include_type',
      'functions',
      'annotations',
    ])
    const entriesOf = (key: string): [string, Value][] => {
      const entries = hash.get(key) ?? new Hash()
      if (!(entries instanceof Hash)) throw this.refuse(`a Hash as its ${key}`)
      return Array.from(entries, ([name, value]) => [toText(name), value])
    }
    const attributes = new Map([
      ...entriesOf('attributes').map(([name, declared]) => [name, this.readAttribute(name, declared)] as const),
      ...entriesOf('constants').map(([name, value]) => [name, { type: anyType, value, constant: true }] as const),
    ])
    const [name, written, equality] = [hash.get('name'), hash.get('parent'), hash.get('equality')]
    const parent = written instanceof Type ? written.resolved() : (written ?? undefined)
    if (parent !== undefined && !(parent instanceof ObjectType)) throw this.refuse('an Object type as its parent')
    return new ObjectType({
      name: name ? toText(name) : undefined,
      parent,
      attributes,
      equality: equality ? flatten(equality).map(toText) : undefined,
    })
  }

  private readAttribute(name: string, declared: Value): Attribute {
    const options = declared instanceof Hash ? declared : Hash.of({ type: declared })
    checkKeys(options, ['type', 'value', 'kind', 'override', 'final', 'annotations'])
    const [type, kind] = [options.get('type'), options.get('kind')]
    if (!(type instanceof Type)) throw this.refuse(`a type for its attribute '${name}'`)
    if (kind === 'derived')
      throw problem('unsupported', `the attribute '${name}' is derived, which only a Ruby class can do`)
    const value = options.has('value') ? options.get('value') : type instanceof OptionalType ? null : undefined
    return { type, value, constant: kind === 'constant' }
  }

  override text(): string {
    return this.definition.name ?? this.toString()
  }

  override toString(): string {
    const { name, parent, attributes = [], equality } = this.definition
    const section = (title: string, entries: string[]): string | false =>
      entries.length > 0 && `${title} => {${entries.join(', ')}}`
    const declared = ([key, { type, value }]: [string, Attribute]): string =>
      `${inspect(key)} => ${value === undefined ? type.text() : `{type => ${type.text()}, value => ${inspect(value)}}`}`
    const parts = [
      name && `name => ${inspect(name)}`,
      parent && `parent => ${parent.text()}`,
      section('attributes', [...attributes].filter(([, { constant }]) => !constant).map(declared)),
      section(
        'constants',
        [...attributes]
          .filter(([, { constant }]) => constant)
          .map(([key, { value }]) => `${inspect(key)} => ${inspect(value ?? null)}`),
      ),
      equality && `equality => ${inspect(equality)}`,
    ]
    return `Object[{${parts.filter(Boolean).join(', ')}}]`
  }
}
