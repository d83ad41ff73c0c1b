import { Problem } from '../../diagnostics/diagnostic.ts'
import { isArray, type Value } from '../value.ts'
import { richDataType } from './families.ts'
import { Type } from './type.ts'

type Construct = (type: Type, args: readonly Value[]) => Value

/** `Init[T, extra...]`: the values from which `T.new` can make a `T`. */
export class InitType extends Type {
  readonly name = 'Init'

  constructor(
    private readonly construct: Construct,
    readonly type?: Type,
    private readonly extra: readonly Value[] = [],
  ) {
    super()
  }

  argumentsFor(args: readonly Value[]): readonly Value[] {
    return [...args, ...this.extra]
  }

  has(value: Value): boolean {
    if (!this.type) return richDataType.has(value)
    return this.converts([value]) || (isArray(value) && this.extra.length === 0 && this.converts(value))
  }

  private converts(args: readonly Value[]): boolean {
    try {
      this.construct(this.type!, this.argumentsFor(args))
      return true
    } catch (error) {
      if (error instanceof Problem) return false
      throw error
    }
  }

  admits(other: Type): boolean {
    if (!this.type) return other instanceof InitType || richDataType.accepts(other)
    return this.type.accepts(other instanceof InitType && other.type ? other.type : other)
  }

  override withParameters([type, ...extra]: readonly Value[]): Type {
    if (!(type instanceof Type)) throw this.refuse('a type, and then further arguments for its new')
    return new InitType(this.construct, type, extra)
  }

  override parameters(): readonly Value[] {
    return this.type ? [this.type, ...this.extra] : []
  }
}
