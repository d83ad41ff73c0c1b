import { Hash } from '../hash.ts'
import { DEFAULT, isArray, isInteger, type Value } from '../value.ts'
import { anySize, Range } from './range.ts'
import { anyType, sizeFrom, StringType, stringsOf, undefType, unitType } from './scalars.ts'
import { Type } from './type.ts'
import { NotUndefType, OptionalType } from './unions.ts'

/** Collection itself, and the base of the four types that it holds. */
export class CollectionType extends Type {
  readonly name: string = 'Collection'

  /** `givenSize` is undefined where none was written, which prints differently from `0, default`. */
  constructor(readonly givenSize?: Range) {
    super()
  }

  get size(): Range {
    return this.givenSize ?? anySize
  }

  has(value: Value): boolean {
    return isArray(value) ? this.size.holds(value.length) : value instanceof Hash && this.size.holds(value.size)
  }

  admits(other: Type): boolean {
    return other instanceof CollectionType && this.size.covers(other.size)
  }

  protected override specialize(args: readonly Value[]): Type {
    return new CollectionType(sizeFrom(args, this))
  }

  override parameters(): readonly Value[] {
    return this.givenSize?.parameters() ?? []
  }

  override generalized(): Type {
    return new CollectionType()
  }

  /** The parameters of an Array or a Hash. */
  protected parametersWith(types: readonly Type[]): readonly Value[] {
    if (this.size.max === 0) return [0, 0]
    if (this.givenSize) return [...types, ...this.givenSize.parameters()]
    return types.every((type) => type === anyType) ? [] : types
  }
}

export class ArrayType extends CollectionType {
  override readonly name = 'Array'

  constructor(
    readonly element: Type = anyType,
    size?: Range,
  ) {
    super(size)
  }

  override has(value: Value): boolean {
    if (!isArray(value) || !this.size.holds(value.length)) return false
    return this.element === anyType || value.every((element) => this.element.has(element))
  }

  override admits(other: Type): boolean {
    if (!(other instanceof ArrayType || other instanceof TupleType) || !this.size.covers(other.size)) return false
    return other.size.max === 0 || elementTypes(other).every((type) => this.element.accepts(type))
  }

  protected override specialize(args: readonly Value[]): Type {
    const [first, ...size] = args
    if (first instanceof Type) return new ArrayType(first, size.length > 0 ? sizeFrom(size, this) : undefined)
    if (args.length !== 2) throw this.refuse('a type for its elements, and then perhaps a size')
    const range = sizeFrom(args, this)
    return new ArrayType(range.max === 0 ? unitType : anyType, range)
  }

  override parameters(): readonly Value[] {
    return this.parametersWith([this.element])
  }

  override generalized(): Type {
    return new ArrayType(this.element.generalized())
  }
}

export class TupleType extends CollectionType {
  override readonly name = 'Tuple'

  constructor(
    readonly types: readonly Type[] = [],
    size?: Range,
  ) {
    super(size)
  }

  override get size(): Range {
    return this.givenSize ?? (this.types.length === 0 ? anySize : Range.exactly(this.types.length))
  }

  /** The last type repeats. */
  typeAt(index: number): Type {
    return this.types[index] ?? this.types.at(-1) ?? anyType
  }

  override has(value: Value): boolean {
    return isArray(value) && this.size.holds(value.length) && value.every((element, at) => this.typeAt(at).has(element))
  }

  override admits(other: Type): boolean {
    if (!(other instanceof ArrayType || other instanceof TupleType) || !this.size.covers(other.size)) return false
    const theirs = elementTypes(other)
    const count = Math.min(Math.max(this.types.length, theirs.length), Number(other.size.max))
    for (let at = 0; at < count; at++) if (!this.typeAt(at).accepts(theirs[at] ?? theirs.at(-1)!)) return false
    return true
  }

  protected override specialize(args: readonly Value[]): Type {
    const [types, size] = typesThenSize(args, this)
    if (types.length === 0) throw this.refuse('one or more types, and then perhaps a size')
    return new TupleType(types, size)
  }

  override parameters(): readonly Value[] {
    return [...this.types, ...super.parameters()]
  }

  override generalized(): Type {
    return new TupleType(
      this.types.map((type) => type.generalized()),
      this.givenSize,
    )
  }
}

export function typesThenSize(args: readonly Value[], owner: Type): [Type[], Range | undefined] {
  const types = args.slice(0, args.findLastIndex((arg) => !isInteger(arg) && arg !== DEFAULT) + 1)
  if (!types.every((type) => type instanceof Type)) return [[], sizeFrom(args, owner)]
  return [types, types.length < args.length ? sizeFrom(args.slice(types.length), owner) : undefined]
}

export function elementTypes(type: ArrayType | TupleType): readonly Type[] {
  if (type instanceof ArrayType) return [type.element]
  return type.types.length > 0 ? type.types : [anyType]
}

export class HashType extends CollectionType {
  override readonly name = 'Hash'

  constructor(
    readonly key: Type = anyType,
    readonly value: Type = anyType,
    size?: Range,
  ) {
    super(size)
  }

  override has(value: Value): boolean {
    if (!(value instanceof Hash) || (this.givenSize && !this.givenSize.holds(value.size))) return false
    if (this.key === anyType && this.value === anyType) return true
    for (const [key, element] of value) if (!this.key.has(key) || !this.value.has(element)) return false
    return true
  }

  override admits(other: Type): boolean {
    if (!(other instanceof HashType || other instanceof StructType) || !this.size.covers(other.size)) return false
    if (other instanceof StructType) {
      return [...other.members].every(([key, { type }]) => this.key.has(key) && this.value.accepts(type))
    }
    return other.size.max === 0 || (this.key.accepts(other.key) && this.value.accepts(other.value))
  }

  protected override specialize(args: readonly Value[]): Type {
    const [key, value, ...size] = args
    if (key instanceof Type && value instanceof Type) {
      return new HashType(key, value, size.length > 0 ? sizeFrom(size, this) : undefined)
    }
    if (args.length !== 2 || key instanceof Type)
      throw this.refuse('a key type and a value type, and then perhaps a size')
    const range = sizeFrom(args, this)
    return range.max === 0 ? new HashType(unitType, unitType, range) : new HashType(anyType, anyType, range)
  }

  override parameters(): readonly Value[] {
    return this.parametersWith([this.key, this.value])
  }

  override generalized(): Type {
    return this.size.max === 0 ? this : new HashType(this.key.generalized(), this.value.generalized())
  }
}

export interface StructMember {
  readonly type: Type
  /** Undefined where the key was written plainly: it may then be missing if its type allows `undef`. */
  readonly required?: boolean | undefined
}

export const isRequired = ({ type, required }: StructMember): boolean => required ?? !type.accepts(undefType)

export class StructType extends CollectionType {
  override readonly name = 'Struct'

  constructor(readonly members: ReadonlyMap<string, StructMember> = new Map()) {
    super()
  }

  override get size(): Range {
    return new Range([...this.members.values()].filter(isRequired).length, this.members.size)
  }

  override has(value: Value): boolean {
    if (!(value instanceof Hash)) return false
    let found = 0
    for (const [key, member] of this.members) {
      const element = value.get(key)
      if (element === undefined ? isRequired(member) : !member.type.has(element)) return false
      if (element !== undefined) found++
    }
    return found === value.size
  }

  override admits(other: Type): boolean {
    if (other instanceof HashType) {
      const required = [...this.members.values()].filter(isRequired)
      if (!this.size.covers(other.size) || !required.every(({ type }) => type.accepts(other.value))) return false
      return required.length === 0 || new StringType().accepts(other.key)
    }
    if (!(other instanceof StructType) || [...other.members.keys()].some((key) => !this.members.has(key))) return false
    return [...this.members].every(([key, ours]) => {
      const theirs = other.members.get(key)
      if (!theirs) return !isRequired(ours)
      return (isRequired(theirs) || !isRequired(ours)) && ours.type.accepts(theirs.type)
    })
  }

  protected override specialize([hash, ...rest]: readonly Value[]): Type {
    if (!(hash instanceof Hash) || rest.length > 0) throw this.refuse('one Hash, from keys to types')
    const members = new Map<string, StructMember>()
    for (const [key, type] of hash) {
      const marked = key instanceof OptionalType || key instanceof NotUndefType
      const inner = marked ? key.type : key
      const [name, other] = typeof inner === 'string' ? [inner] : (inner instanceof Type && stringsOf(inner)) || []
      if (!name || other !== undefined) throw this.refuse("keys such as 'name', Optional['name'] and NotUndef['name']")
      if (!(type instanceof Type)) throw this.refuse(`a type for its key '${name}'`)
      members.set(name, { type, required: typeof key === 'string' ? undefined : !(key instanceof OptionalType) })
    }
    return new StructType(members)
  }

  override parameters(): readonly Value[] {
    const entries = [...this.members].map(([name, member]): [Value, Value] => {
      if (member.required === undefined || member.required !== member.type.accepts(undefType))
        return [name, member.type]
      const key = new StringType(undefined, name)
      return [member.required ? new NotUndefType(key) : new OptionalType(key), member.type]
    })
    return entries.length === 0 ? [] : [new Hash(entries)]
  }

  override generalized(): Type {
    return new StructType(
      new Map([...this.members].map(([key, member]) => [key, { ...member, type: member.type.generalized() }])),
    )
  }
}
