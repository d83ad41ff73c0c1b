import { problem } from '../diagnostics/diagnostic.ts'
import { Source } from '../diagnostics/source.ts'
import { parseLoneExpression } from '../syntax/parse.ts'
import type { Expression } from '../syntax/tree.ts'
import { negate } from '../values/arithmetic.ts'
import { Hash } from '../values/hash.ts'
import { Regexp } from '../values/regexp.ts'
import { coreType } from '../values/types/registry.ts'
import { Type } from '../values/types/type.ts'
import { DEFAULT, Float, type Value } from '../values/value.ts'

/**
 * A type as Ruby code writes it. It needs no compile, since types and providers also name types during a run, and
 * a function's local aliases are known to no environment.
 */
export function typeFromText(text: string, named: (name: string) => Type | undefined = coreType): Type {
  const type = (expression: Expression): Type => {
    const found = value(expression)
    if (found instanceof Type) return found
    throw problem('not-a-type', `'${text}' is not a type`)
  }
  const value = (expression: Expression): Value => {
    switch (expression.kind) {
      case 'literal':
        return expression.value
      case 'float':
        return new Float(expression.value)
      case 'name':
        return expression.name
      case 'default':
        return DEFAULT
      case 'regexp':
        return new Regexp(expression.pattern)
      case 'negate':
        return negate(value(expression.operand))
      case 'array':
        return expression.elements.map(value)
      case 'hash':
        return new Hash(expression.entries.map(([key, element]) => [value(key), value(element)]))
      case 'access':
        return type(expression.target).withParameters(expression.keys.map(value))
      case 'typeName': {
        const found = named(expression.name)
        if (found) return found
        throw problem('unknown-type', `There is no type ${expression.name}`)
      }
      default:
        throw problem('not-a-type', `'${text}' is not a type`)
    }
  }
  return type(parseLoneExpression(new Source('type expression', text)))
}
