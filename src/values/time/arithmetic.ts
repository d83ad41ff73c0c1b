import { problem } from '../../diagnostics/diagnostic.ts'
import { floorDivide, isNumeric, truncate } from '../numbers.ts'
import { Float, integer, isInteger, type Value } from '../value.ts'
import { nanosecondsIn, second, TimeValue } from './time-value.ts'
import { Timespan } from './timespan.ts'
import { Timestamp } from './timestamp.ts'

/** Arithmetic where either side is a time. Undefined where the operator does not apply. */
export function onTimes(operator: string, left: Value, right: Value): Value | undefined {
  const [a, b] = [left, right].map((side) => {
    return side instanceof TimeValue ? side.nanoseconds : isNumeric(side) ? nanosecondsIn(side) : undefined
  })
  if (a === undefined || b === undefined) return undefined
  const stamps = Number(left instanceof Timestamp) + Number(right instanceof Timestamp)
  if (operator === '+') return stamps === 2 ? undefined : stamps === 1 ? new Timestamp(a + b) : new Timespan(a + b)
  if (operator === '-')
    return stamps !== 1 ? new Timespan(a - b) : left instanceof Timestamp ? new Timestamp(a - b) : undefined
  if (stamps > 0) return undefined
  if (!(left instanceof Timespan)) return operator === '*' ? onTimes(operator, right, left) : undefined
  if (right instanceof Timespan) {
    if (operator !== '/') return undefined
    if (b === 0n) throw problem('division-by-zero', 'division by zero')
    return new Float(Number(a) / Number(b))
  }
  if (operator === '%' && isInteger(right))
    return integer(a / second - floorDivide(a / second, BigInt(right)) * BigInt(right))
  if (operator !== '*' && operator !== '/') return undefined
  if (isInteger(right)) return new Timespan(operator === '*' ? a * BigInt(right) : floorDivide(a, BigInt(right)))
  const { value } = right as Float
  return new Timespan(BigInt(truncate(operator === '*' ? Number(a) * value : Math.floor(Number(a) / value))))
}
