import { inspect } from '../print.ts'
import type { Value } from '../value.ts'
import { HashType } from './collections.ts'
import { ObjectType, ObjectValue } from './object.ts'
import { Range } from './range.ts'
import { meets } from './rich.ts'
import { anyType, StringType } from './scalars.ts'
import type { Type } from './type.ts'
import { OptionalType } from './unions.ts'

const text = new StringType(new Range(1))
const definition = {
  name: 'Error',
  attributes: new Map([
    ['msg', { type: text }],
    ['kind', { type: new OptionalType(text), value: null }],
    ['details', { type: new OptionalType(new HashType(text, anyType)), value: null }],
    ['issue_code', { type: new OptionalType(text), value: null }],
  ]),
}

/** `Error[kind, issue_code]`. */
class ErrorType extends ObjectType {
  constructor(private readonly wanted: readonly Value[] = []) {
    super(definition)
  }

  override has(value: Value): boolean {
    if (!(value instanceof ObjectValue) || !super.admits(value.type)) return false
    return this.wanted.every((wanted, at) => meets(wanted, value.member(at === 0 ? 'kind' : 'issue_code')!))
  }

  override admits(other: Type): boolean {
    const theirs = other instanceof ErrorType ? other.wanted : []
    return super.admits(other) && this.wanted.every((wanted, at) => meets(wanted, theirs[at] ?? null))
  }

  protected override specialize(args: readonly Value[]): Type {
    if (args.length < 1 || args.length > 2) throw this.refuse('a kind, and then perhaps an issue code')
    return new ErrorType(args)
  }

  override text(): string {
    return this.wanted.length === 0 ? 'Error' : `Error${inspect(this.wanted)}`
  }

  override toString(): string {
    return this.text()
  }
}

export const errorType = new ErrorType()
