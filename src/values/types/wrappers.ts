import { isArray, Sensitive, type Value } from '../value.ts'
import { TupleType, typesThenSize } from './collections.ts'
import { Range } from './range.ts'
import { anyType } from './scalars.ts'
import { Type } from './type.ts'
import { OptionalType, WrapperType } from './unions.ts'

/** `Type[T]`: the types that `T` accepts. */
export class TypeType extends WrapperType {
  readonly name = 'Type'

  has(value: Value): boolean {
    return value instanceof Type && (this.type?.accepts(value) ?? true)
  }

  admits(other: Type): boolean {
    return other instanceof TypeType && (this.type?.accepts(other.type ?? anyType) ?? true)
  }

  protected around(type: Type): Type {
    return new TypeType(type)
  }
}

export class SensitiveType extends WrapperType {
  readonly name = 'Sensitive'

  has(value: Value): boolean {
    return value instanceof Sensitive && (this.type?.has(value.value) ?? true)
  }

  admits(other: Type): boolean {
    return other instanceof SensitiveType && (this.type?.accepts(other.type ?? anyType) ?? true)
  }

  /** Generalised, since a range or a size would tell something of the secret. */
  protected around(type: Type): Type {
    return new SensitiveType(type === anyType ? undefined : type.generalized())
  }
}

/** The type of a block. Blocks are never values, so it serves only to be printed and compared. */
export class CallableType extends Type {
  readonly name = 'Callable'

  constructor(
    readonly takes?: TupleType,
    readonly block?: Type,
    readonly returns?: Type,
  ) {
    super()
  }

  has(): boolean {
    return false
  }

  admits(other: Type): boolean {
    if (!(other instanceof CallableType)) return false
    if (this.returns && !this.returns.accepts(other.returns ?? anyType)) return false
    if (!this.takes) return true
    if (!other.takes?.accepts(this.takes)) return false
    return this.block && other.block ? other.block.accepts(this.block) : this.block === other.block
  }

  override withParameters(args: readonly Value[]): Type {
    const [first, returns] = args
    if (!isArray(first) || args.length !== 2) return super.withParameters(args)
    if (!(returns instanceof Type)) throw this.refuse('a type as its return type')
    const { takes, block } = this.specialize(first)
    return new CallableType(takes, block, returns)
  }

  protected override specialize(args: readonly Value[]): CallableType {
    const last = args.at(-1)
    const endsInBlock = (last instanceof OptionalType ? last.type : last) instanceof CallableType
    const [types, size] = typesThenSize(endsInBlock ? args.slice(0, -1) : args, this)
    const takes = new TupleType(types, size ?? (types.length === 0 ? Range.exactly(0) : undefined))
    return new CallableType(takes, endsInBlock ? (last as Type) : undefined)
  }

  override parameters(): readonly Value[] {
    const own = [...(this.takes?.parameters() ?? []), ...(this.block ? [this.block] : [])]
    return this.returns && this.returns !== anyType ? [own, this.returns] : own
  }
}
