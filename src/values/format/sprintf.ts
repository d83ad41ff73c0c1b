import { problem, type Problem } from '../../diagnostics/diagnostic.ts'
import { Hash } from '../hash.ts'
import { isNumeric, magnitude, readRubyFloat, readRubyInteger, toNumber, truncate } from '../numbers.ts'
import { inspect } from '../print.ts'
import { textLength } from '../text.ts'
import { Float, isInteger, kindOf, withArticle, type Value } from '../value.ts'
import { checkedWidth, fit, pad, type Directive } from './directive.ts'
import { formatFloat, formatInteger } from './numbers.ts'
import { rubyInspect, rubyText } from './ruby-text.ts'

const badFormat = (message: string): Problem => problem('bad-format', message)

const directives = /%((?:[-+ 0#*.$\d]|<[^>]*>)*)(\{[^}]*\}|.?)/gs
const modifiers = /<([^>]*)>|([1-9]\d*)\$|(\.?)\*(?:([1-9]\d*)\$)?|\.(\d*)|([1-9]\d*)|./gs

/** Ruby's `sprintf`. */
export function sprintf(format: string, args: readonly Value[]): string {
  const supply = new Supply(args)
  return format.replace(directives, (whole, written: string, letter: string) => {
    if (letter === '%' && written === '') return '%'
    let flags = ''
    let width: number | undefined
    let precision: number | undefined
    let value: Value | undefined
    for (const [token, name, position, starDot, starPosition, places, columns] of written.matchAll(modifiers)) {
      if (name !== undefined) value = supply.named(name)
      else if (position) value = supply.numbered(position)
      else if (places !== undefined) precision = checkedWidth(Number(places))
      else if (starDot !== undefined) {
        const count = starPosition ? supply.numbered(starPosition) : supply.next()
        if (!isNumeric(count)) throw badFormat(`the * in '${whole}' needs an Integer, got ${kindOf(count)}`)
        const size = checkedWidth(Math.trunc(toNumber(count)))
        if (starDot) precision = size < 0 ? undefined : size
        else [width, flags] = [Math.abs(size), size < 0 ? `${flags}-` : flags]
      } else if (token === '$' || width !== undefined || precision !== undefined) throw notADirective(whole)
      else if (columns) width = checkedWidth(Number(columns))
      else flags += token
    }
    const directive = { flags, width, precision, letter }
    if (letter.length > 1) return fit(rubyText(supply.named(letter.slice(1, -1))), directive)
    if (!/[diuoxXbBfeEgGaAcsp]/.test(letter)) throw notADirective(whole)
    return convert(value === undefined ? supply.next() : value, directive)
  })
}

function notADirective(text: string): Problem {
  return problem('bad-format', `'${text}' is not a format directive`, undefined, {
    help: 'Write %% for a percent sign.',
  })
}

/** Hands out the arguments, in one of three ways that a format may not mix. */
class Supply {
  private used = 0
  private way: string | undefined

  constructor(private readonly args: readonly Value[]) {}

  next(): Value {
    return this.at(this.used++, 'in order')
  }

  numbered(position: string): Value {
    return this.at(Number(position) - 1, 'by number')
  }

  named(name: string): Value {
    const hash = this.at(0, 'by name')
    if (!(hash instanceof Hash) || this.args.length > 1) throw badFormat('a format with names takes one Hash')
    const value = hash.get(name)
    if (value === undefined) throw badFormat(`the format names '${name}', which is not a key of its Hash`)
    return value
  }

  private at(index: number, way: string): Value {
    if ((this.way ??= way) !== way) throw badFormat(`a format cannot take arguments both ${this.way} and ${way}`)
    const value = this.args[index]
    if (value === undefined) throw badFormat(`the format needs more than the ${this.args.length} values given`)
    return value
  }
}

export function convert(value: Value, directive: Directive): string {
  const { letter } = directive
  if (letter === 's') return fit(rubyText(value), directive)
  if (letter === 'p') return fit(rubyInspect(value), directive)
  const refuse = (): never => {
    const shown = typeof value === 'object' ? withArticle(kindOf(value)) : inspect(value)
    throw badFormat(`%${letter} cannot format ${shown}`)
  }
  if (letter === 'c') return pad(character(value) ?? refuse(), directive)
  if ('diuoxXbB'.includes(letter)) {
    const whole =
      typeof value === 'string' ? readRubyInteger(value) : value instanceof Float ? truncate(value.value) : value
    return isInteger(whole) ? formatInteger(BigInt(whole), directive) : refuse()
  }
  if (isInteger(value)) return formatFloat(BigInt(value), directive)
  const number = typeof value === 'string' ? readRubyFloat(value) : isNumeric(value) ? magnitude(value) : undefined
  return formatFloat(number ?? refuse(), directive)
}

export function character(value: Value): string | undefined {
  if (typeof value === 'string') return textLength(value) === 1 ? value : undefined
  const code = isNumeric(value) ? Math.trunc(toNumber(value)) : -1
  return code >= 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? String.fromCodePoint(code) : undefined
}
