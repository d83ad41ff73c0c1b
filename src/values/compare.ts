import { problem } from '../diagnostics/diagnostic.ts'
import { Hash } from './hash.ts'
import { isNumeric, magnitude } from './numbers.ts'
import { compareText, foldCase } from './text.ts'
import { identityOf, isArray, kindOf, RichValue, withArticle, type Value } from './value.ts'

/** Puppet's `==`: it ignores the case of ASCII letters, and `1 == 1.0`. */
export function equals(left: Value, right: Value): boolean {
  if (typeof left === 'string') {
    return (
      typeof right === 'string' &&
      left.length === right.length &&
      (left === right || foldCase(left) === foldCase(right))
    )
  }
  if (left instanceof RichValue && left.equals) return left.equals(right)
  return equalBy(left, right, equals)
}

/** Ruby's `==`, which array subtraction and `index` use: case counts, but `1 == 1.0`. */
export function exactlyEquals(left: Value, right: Value): boolean {
  return equalBy(left, right, exactlyEquals)
}

function equalBy(left: Value, right: Value, same: (left: Value, right: Value) => boolean): boolean {
  if (typeof left !== 'object' && typeof right !== 'object') return left === right
  if (isArray(left)) {
    return isArray(right) && left.length === right.length && left.every((element, at) => same(element, right[at]!))
  }
  if (left instanceof Hash) {
    if (!(right instanceof Hash) || left.size !== right.size) return false
    for (const [key, element] of left) {
      const other = right.get(key)
      if (other === undefined || !same(element, other)) return false
    }
    return true
  }
  if (isNumeric(left) || (left instanceof RichValue && left.compareTo)) return order(left, right) === 0
  return identical(left, right)
}

/** Whether two values are the same hash key. */
export function identical(left: Value, right: Value): boolean {
  if (left === right) return true
  if (typeof left !== 'object' || typeof right !== 'object' || left === null || right === null) return false
  return kindOf(left) === kindOf(right) && identityOf(left) === identityOf(right)
}

/** The order of numbers, times and versions: negative, zero or positive. Undefined where two have none. */
export function order(left: Value, right: Value): number | undefined {
  if (left instanceof RichValue) return left.compareTo?.(right)
  if (!isNumeric(left)) return undefined
  if (right instanceof RichValue) {
    const reversed = right.compareTo?.(left)
    return reversed && -reversed
  }
  if (!isNumeric(right)) return undefined
  const a = magnitude(left)
  const b = magnitude(right)
  return a < b ? -1 : a > b ? 1 : a >= b ? 0 : undefined
}

/** The order that `<` and its kin go by. Strings compare without regard to ASCII case. */
export function compare(left: Value, right: Value): number {
  if (typeof left === 'string' && typeof right === 'string') return compareText(foldCase(left), foldCase(right))
  return order(left, right) ?? refuseToCompare(left, right)
}

export function refuseToCompare(left: Value, right: Value): never {
  throw problem('not-comparable', `${withArticle(kindOf(left))} cannot be compared with ${withArticle(kindOf(right))}`)
}
