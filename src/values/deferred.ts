import { Hash } from './hash.ts'
import { inspect } from './print.ts'
import { identityOf, RichValue, type Value } from './value.ts'

/** A call of a function, put off until the catalog is applied. */
export class Deferred extends RichValue {
  readonly kind = 'Deferred'

  readonly args: readonly Value[]

  /** An empty list of arguments is printed and stored, where a missing one is not. */
  constructor(
    readonly name: string,
    private readonly given?: readonly Value[],
  ) {
    super()
    this.args = given ?? []
  }

  attributes(): Hash {
    return Hash.of({ name: this.name, arguments: this.given })
  }

  override member(name: string): Value | undefined {
    return name === 'name' ? this.name : name === 'arguments' ? (this.given ?? null) : undefined
  }

  identity(): string {
    return identityOf(this.attributes())
  }

  toString(): string {
    return `Deferred(${inspect(this.attributes())})`
  }
}
