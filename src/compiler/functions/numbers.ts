import { cannotBe } from '../../values/conversions/arguments.ts'
import { absolute } from '../../values/conversions/numbers.ts'
import { readDigits, readRubyFloat, toNumber, truncate, type Numeric } from '../../values/numbers.ts'
import { Float, isInteger } from '../../values/value.ts'
import type { FunctionFamily, PuppetFunction } from './function.ts'
import { arg, either, takes } from './signature.ts'

const numberOrText = either(arg.numeric, arg.string)

function rounding(round: (value: number) => number): PuppetFunction {
  return takes([numberOrText], ([value]) => {
    if (isInteger(value)) return value
    return truncate(round(typeof value === 'string' ? (readRubyFloat(value) ?? cannotBe('Float', value)) : value.value))
  })
}

function decimal(text: string): Numeric {
  if (/^-?\d+\.\d+$/.test(text)) return new Float(Number(text))
  return readDigits(text.replace(/^-/, ''), 10, false) ?? cannotBe('Numeric', text)
}

export const numberFunctions: FunctionFamily = {
  abs: takes([numberOrText], ([value]) => absolute(typeof value === 'string' ? decimal(value) : value)),
  ceiling: rounding(Math.ceil),
  floor: rounding(Math.floor),
  // Halves go away from zero, where JavaScript's go up.
  round: takes([arg.numeric], ([value]) => {
    return isInteger(value) ? value : truncate(Math.sign(toNumber(value)) * Math.round(Math.abs(toNumber(value))))
  }),
}
