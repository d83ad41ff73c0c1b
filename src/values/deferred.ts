import { Hash } from './hash.ts'
import { inspect } from './print.ts'
import { identityOf, RichValue, type Value } from './value.ts'

/** A call of a function, put off until the catalog is applied. */
export class Deferred extends RichValue {
  readonly kind = 'Deferred'

  constructor(
    readonly name: string,
    readonly args: readonly Value[] = [],
  ) {
    super()
  }

  attributes(): Hash {
    return Hash.of({ name: this.name, arguments: this.args.length > 0 ? this.args : undefined })
  }

  override member(name: string): Value | undefined {
    return name === 'name' ? this.name : name === 'arguments' ? this.args : undefined
  }

  identity(): string {
    return identityOf([this.name, this.args])
  }

  toString(): string {
    return `Deferred(${inspect(this.attributes())})`
  }
}
