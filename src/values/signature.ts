import { problem } from '../diagnostics/diagnostic.ts'
import { argumentCount } from '../diagnostics/wording.ts'
import { Hash } from './hash.ts'
import { isNumeric, type Numeric } from './numbers.ts'
import { inspect } from './print.ts'
import { describeMismatch } from './types/mismatch.ts'
import type { Type } from './types/type.ts'
import { isArray, isInteger, kindOf, withArticle, type Integer, type Value } from './value.ts'

/** One parameter of a function or a constructor. `T` is what the body gets. */
export interface Parameter<T> {
  /** With its article: `a String`. */
  readonly expects: string
  readonly test: (value: Value) => boolean
  /** Says what is wrong where that takes more than naming the value's type. */
  readonly explain?: (value: Value) => string
  readonly presence?: 'optional' | 'rest'
  /** Never set: it only carries `T`. */
  readonly gives?: [T]
}

type Given<P> = P extends Parameter<infer T> ? T : never
type Each<P extends readonly unknown[]> = { -readonly [K in keyof P]: Given<P[K]> }

export type Arguments<P extends readonly unknown[]> = P extends readonly [
  ...infer Head,
  infer Last extends { presence: 'rest' },
]
  ? [...Each<Head>, ...Given<Last>[]]
  : Each<P>

export function parameter<T extends Value>(expects: string, test: (value: Value) => boolean): Parameter<T> {
  return { expects, test }
}

export const arg = {
  any: parameter<Value>('any value', () => true),
  undef: parameter<null>('undef', (value) => value === null),
  string: parameter<string>('a String', (value) => typeof value === 'string'),
  boolean: parameter<boolean>('a Boolean', (value) => typeof value === 'boolean'),
  integer: parameter<Integer>('an Integer', isInteger),
  numeric: parameter<Numeric>('a Numeric', isNumeric),
  array: parameter<readonly Value[]>('an Array', isArray),
  hash: parameter<Hash>('a Hash', (value) => value instanceof Hash),
  type: parameter<Type>('a Type', (value) => kindOf(value) === 'Type'),
}

/** A rich value by the name of its type, as in `ofKind<Regexp>('Regexp')`. */
export function ofKind<T extends Value>(kind: string): Parameter<T> {
  return parameter(withArticle(kind), (value) => kindOf(value) === kind)
}

export function ofType<T extends Value>(type: Type): Parameter<T> {
  return {
    get expects() {
      return withArticle(type.text())
    },
    test: (value) => type.has(value),
    explain: (value) => describeMismatch(type, value),
  }
}

export function oneOf<const T extends readonly (string | number)[]>(...choices: T): Parameter<T[number]> {
  const expects = `one of ${choices.map(inspect).join(', ')}`
  return {
    expects,
    test: (value) => choices.includes(value as string),
    explain: (value) =>
      `expects ${expects}, got ${typeof value === typeof choices[0] ? inspect(value) : kindOf(value)}`,
  }
}

export function either<const P extends readonly Parameter<unknown>[]>(...choices: P): Parameter<Given<P[number]>> {
  return {
    get expects() {
      return choices.map(({ expects }) => expects).join(' or ')
    },
    test: (value) => choices.some(({ test }) => test(value)),
  }
}

export function arrayOf<T extends Value>(element: Parameter<T>): Parameter<readonly T[]> {
  return {
    expects: 'an Array',
    test: (value) => isArray(value) && value.every((each) => element.test(each)),
    explain(value) {
      if (!isArray(value)) return `expects an Array, got ${kindOf(value)}`
      const at = value.findIndex((each) => !element.test(each))
      return `index ${at} ${fault(element, value[at]!)}`
    },
  }
}

/** It may be left out. To allow `undef` as well, say `optional(either(x, arg.undef))`. */
export function optional<T>(inner: Parameter<T>): Parameter<T | undefined> {
  return Object.create(inner, { presence: { value: 'optional' } })
}

/** Any number of further arguments. It comes last. */
export function rest<T>(inner: Parameter<T>): Parameter<T> & { presence: 'rest' } {
  return Object.create(inner, { presence: { value: 'rest' } })
}

function fault({ expects, explain }: Parameter<unknown>, value: Value): string {
  return explain?.(value) ?? `expects ${expects}, got ${kindOf(value)}`
}

/** Gives the arguments back typed, or throws a Problem that starts with `name`. */
export function checkArguments<const P extends readonly Parameter<unknown>[]>(
  name: string,
  parameters: P,
  args: readonly Value[],
): Arguments<P> {
  const last = parameters.at(-1)
  const missing = parameters[args.length]
  if ((missing && !missing.presence) || (args.length > parameters.length && last?.presence !== 'rest')) {
    throw problem('wrong-argument-count', `${name} takes ${countText(parameters)}, got ${args.length}`)
  }
  for (let at = 0; at < args.length; at++) {
    const expected = parameters[at] ?? last!
    if (!expected.test(args[at]!)) {
      throw problem('wrong-argument', `${name}: argument ${at + 1} ${fault(expected, args[at]!)}`)
    }
  }
  return args as Arguments<P>
}

function countText(parameters: readonly Parameter<unknown>[]): string {
  const least = parameters.filter(({ presence }) => !presence).length
  return argumentCount(least, parameters.at(-1)?.presence === 'rest' ? Infinity : parameters.length)
}
