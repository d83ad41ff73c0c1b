import { problem } from '../diagnostics/diagnostic.ts'
import type { ArithmeticOperator } from '../syntax/tree.ts'
import { exactlyEquals } from './compare.ts'
import { Hash } from './hash.ts'
import { checkedInteger, floorDivide, isNumeric, toNumber, truncate } from './numbers.ts'
import { onTimes } from './time/arithmetic.ts'
import { TimeValue } from './time/time-value.ts'
import { Timespan } from './time/timespan.ts'
import { Uri } from './uri.ts'
import { Binary, Float, integer, isArray, isInteger, kindOf, withArticle, type Integer, type Value } from './value.ts'

/** Applies an operator. The caller has already turned numeric strings into numbers. */
export function arithmetic(operator: ArithmeticOperator, left: Value, right: Value): Value {
  const result = calculate(operator, left, right)
  if (result !== undefined) return result
  const operands = `${withArticle(kindOf(left))} and ${withArticle(kindOf(right))}`
  throw problem('bad-operand', `'${operator}' cannot be applied to ${operands}`)
}

export function negate(value: Value): Value {
  if (typeof value === 'number') return 0 - value
  if (typeof value === 'bigint') return integer(-value)
  if (value instanceof Float) return new Float(-value.value)
  if (value instanceof Timespan) return new Timespan(-value.nanoseconds)
  throw problem('bad-operand', `'-' cannot be applied to ${withArticle(kindOf(value))}`)
}

function calculate(operator: ArithmeticOperator, left: Value, right: Value): Value | undefined {
  if (isInteger(left) && isInteger(right)) return onIntegers(operator, left, right)
  if (isInteger(left) && right instanceof Float && (operator === '<<' || operator === '>>')) {
    return onIntegers(operator, left, truncate(right.value))
  }
  if (isNumeric(left) && isNumeric(right)) return onFloats(operator, toNumber(left), toNumber(right))
  if (isArray(left)) return onArray(operator, left, right)
  if (left instanceof Hash) return onHash(operator, left, right)
  if (left instanceof TimeValue || right instanceof TimeValue) return onTimes(operator, left, right)
  if (operator === '+' && left instanceof Uri) {
    const reference = typeof right === 'string' ? Uri.parse(right) : right
    return reference instanceof Uri ? left.resolve(reference) : undefined
  }
  if (operator === '+' && left instanceof Binary && right instanceof Binary) {
    return new Binary(Buffer.concat([left.bytes, right.bytes]))
  }
  return undefined
}

function onIntegers(operator: ArithmeticOperator, left: Integer, right: Integer): Integer {
  if (typeof left === 'number' && typeof right === 'number') {
    const quick =
      operator === '+' ? left + right : operator === '-' ? left - right : operator === '*' ? left * right : NaN
    // Adding zero turns JavaScript's -0 into 0.
    if (Number.isSafeInteger(quick)) return quick + 0
  }
  return checkedInteger(onBigIntegers(operator, BigInt(left), BigInt(right)))
}

function onBigIntegers(operator: ArithmeticOperator, left: bigint, right: bigint): bigint {
  switch (operator) {
    case '+':
      return left + right
    case '-':
      return left - right
    case '*':
      return left * right
    case '/':
      return floorDivide(left, right)
    case '%':
      return left - floorDivide(left, right) * right
    case '<<':
      return shift(left, right)
    case '>>':
      return shift(left, -right)
  }
}

/** Any shift past 64 places overflows alike, so a huge count need not be carried out. */
function shift(value: bigint, places: bigint): bigint {
  return value << (places > 64n ? 64n : places)
}

function onFloats(operator: ArithmeticOperator, left: number, right: number): Float | undefined {
  let result: number
  if (operator === '+') result = left + right
  else if (operator === '-') result = left - right
  else if (operator === '*') result = left * right
  else if (operator === '/') result = left / right
  else return undefined
  if (Math.abs(result) !== Infinity) return new Float(result)
  if (operator === '/' && right === 0) throw problem('division-by-zero', 'division by zero')
  throw problem('float-overflow', 'the result is too large for a Float')
}

function onArray(operator: ArithmeticOperator, left: readonly Value[], right: Value): Value | undefined {
  if (operator === '<<') return [...left, right]
  const others = isArray(right) ? right : right instanceof Hash ? [...right] : [right]
  if (operator === '+') return left.concat(others)
  if (operator !== '-') return undefined
  const strings = new Set(others.filter((other) => typeof other === 'string'))
  const rest = others.filter((other) => typeof other !== 'string')
  return left.filter((element) =>
    typeof element === 'string' ? !strings.has(element) : !rest.some((other) => exactlyEquals(element, other)),
  )
}

function onHash(operator: ArithmeticOperator, left: Hash, right: Value): Value | undefined {
  if (operator === '+') {
    const added = isArray(right) ? hashFromArray(right) : right
    if (!(added instanceof Hash)) return undefined
    const merged = new Hash(left)
    for (const [key, value] of added) merged.set(key, value)
    return merged
  }
  if (operator !== '-') return undefined
  const remainder = new Hash(left)
  for (const key of isArray(right) ? right : right instanceof Hash ? right.keys() : [right]) remainder.delete(key)
  return remainder
}

/** From `[[key, value], ...]` or `[key, value, ...]`. */
export function hashFromArray(elements: readonly Value[]): Hash {
  const hash = new Hash()
  if (elements.every((pair): pair is readonly Value[] => isArray(pair) && pair.length === 2)) {
    for (const [key, value] of elements) hash.set(key!, value!)
    return hash
  }
  const flat: readonly Value[] = elements
  if (flat.length % 2 !== 0) throw problem('bad-conversion', 'an Array with an odd number of elements cannot be a Hash')
  for (let at = 0; at < flat.length; at += 2) hash.set(flat[at]!, flat[at + 1]!)
  return hash
}
