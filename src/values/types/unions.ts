import type { Value } from '../value.ts'
import { anyType, StringType, undefType } from './scalars.ts'
import { Type } from './type.ts'

export class VariantType extends Type {
  readonly name = 'Variant'

  constructor(readonly types: readonly Type[] = []) {
    super()
  }

  /** Without repeats; a single type stands for itself. */
  static of(types: readonly Type[]): Type {
    const members = types.flatMap((type) => (type instanceof VariantType ? type.types : type))
    const distinct = [...new Map(members.map((type) => [type.identity(), type])).values()]
    return distinct.length === 1 ? distinct[0]! : new VariantType(distinct)
  }

  has(value: Value): boolean {
    for (const type of this.types) if (type.has(value)) return true
    return false
  }

  override identity(): string {
    return `Variant[${this.types
      .map((type) => type.identity())
      .sort()
      .join()}]`
  }

  override fitsIn(target: Type): boolean {
    return this.types.every((type) => target.accepts(type))
  }

  admits(other: Type): boolean {
    return this.types.some((type) => type.accepts(other))
  }

  protected override specialize(args: readonly Value[]): Type {
    if (args.length === 0 || !args.every((arg) => arg instanceof Type)) throw this.refuse('one or more types')
    return VariantType.of(args)
  }

  override parameters(): readonly Value[] {
    return this.types
  }

  override generalized(): Type {
    return this.types.length === 0 ? this : VariantType.of(this.types.map((type) => type.generalized()))
  }
}

/** A type with one other type as its parameter. */
export abstract class WrapperType extends Type {
  constructor(readonly type?: Type) {
    super()
  }

  protected abstract around(type: Type): Type

  protected override specialize([type, ...rest]: readonly Value[]): Type {
    if (!(type instanceof Type) || rest.length > 0) throw this.refuse('one type')
    return this.around(type)
  }

  override parameters(): readonly Value[] {
    return this.type ? [this.type] : []
  }

  override generalized(): Type {
    return this.type ? this.around(this.type.generalized()) : this
  }
}

/** Optional and NotUndef also take a string, which stands for the type of just that string. */
abstract class PresenceType extends WrapperType {
  protected override specialize(args: readonly Value[]): Type {
    return super.specialize(args.map((arg) => (typeof arg === 'string' ? new StringType(undefined, arg) : arg)))
  }

  override parameters(): readonly Value[] {
    return this.type instanceof StringType && this.type.value !== undefined ? [this.type.value] : super.parameters()
  }
}

export class OptionalType extends PresenceType {
  readonly name = 'Optional'

  has(value: Value): boolean {
    return value === null || (this.type?.has(value) ?? false)
  }

  override fitsIn(target: Type): boolean {
    return target.accepts(undefType) && (!this.type || target.accepts(this.type))
  }

  admits(other: Type): boolean {
    return other === undefType || (this.type?.accepts(other) ?? true)
  }

  protected around(type: Type): Type {
    return new OptionalType(type)
  }
}

export class NotUndefType extends PresenceType {
  readonly name = 'NotUndef'

  has(value: Value): boolean {
    return value !== null && (this.type?.has(value) ?? true)
  }

  override fitsIn(target: Type): boolean {
    return this.type && !this.type.accepts(undefType) ? target.accepts(this.type) : target.admits(this)
  }

  admits(other: Type): boolean {
    if (other instanceof NotUndefType) return this.type?.accepts(other.type ?? anyType) ?? true
    return !other.accepts(undefType) && (this.type?.accepts(other) ?? true)
  }

  protected around(type: Type): Type {
    return new NotUndefType(type === anyType ? undefined : type)
  }
}
