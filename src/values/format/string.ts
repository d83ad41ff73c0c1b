// String.new: formats chosen by type, and the layout of arrays and hashes.

import { problem } from '../../diagnostics/diagnostic.ts'
import { Hash } from '../hash.ts'
import { elementsOf, ValueIterator } from '../iterator.ts'
import { inspect } from '../print.ts'
import { textLength } from '../text.ts'
import { Type } from '../types/type.ts'
import { Binary, Float, isArray, kindOf, type Value } from '../value.ts'
import { checkedWidth, type Directive } from './directive.ts'
import { formatScalar, refuseLetter } from './scalars.ts'

interface Format extends Directive {
  readonly separator?: string | undefined
  /** Between a key and its value. */
  readonly pairSeparator?: string | undefined
  /** For the elements that are not themselves arrays or hashes. */
  readonly elements?: Formats | undefined
}

type Formats = readonly (readonly [Type, Format])[]

const plain = (letter: string): Format => ({ flags: '', width: undefined, precision: undefined, letter })

/** `format` is one directive, or a Hash from types to directives. */
export function formatValue(value: Value, format?: string | Hash): string {
  if (format === '%p') return inspect(value)
  if (typeof format !== 'string') return new Printer(format ? readFormats(format) : []).print(value, 0)
  // One directive also serves for the collections of the same kind inside.
  return new Printer([], [kindOf(value), readDirective(format)]).print(value, 0)
}

function readDirective(text: string): Format {
  const match = /^%([ +\-#0[{(<|]*)([1-9]\d*)?(?:\.(\d+))?([a-zA-Z])$/.exec(text)
  const [, flags = '', width, precision, letter = ''] = match ?? []
  if (!match || new Set(flags).size < flags.length || /[[{(<|].*[[{(<|]/.test(flags)) {
    const help = 'A format is %<flags><width>.<precision><letter>, with each flag once at most.'
    throw problem('bad-format', `'${text}' is not a format`, undefined, { help })
  }
  const size = (digits: string | undefined): number | undefined => (digits ? checkedWidth(Number(digits)) : undefined)
  return { flags, width: size(width), precision: size(precision), letter }
}

function readFormats(formats: Hash): Formats {
  return Array.from(formats, ([type, format]) => {
    if (!(type instanceof Type)) throw problem('bad-format', `formats are keyed by types, got ${kindOf(type)}`)
    return [type, format instanceof Hash ? readContainerFormat(format) : readDirective(textOption(format) ?? '')]
  })
}

function readContainerFormat(options: Hash): Format {
  const elements = options.get('string_formats') ?? new Hash()
  if (!(elements instanceof Hash)) throw problem('bad-format', `string_formats is a Hash, got ${kindOf(elements)}`)
  return {
    ...readDirective(textOption(options.get('format')) ?? ''),
    separator: textOption(options.get('separator')),
    pairSeparator: textOption(options.get('separator2')),
    elements: readFormats(elements),
  }
}

function textOption(value: Value | undefined): string | undefined {
  if (value === undefined || typeof value === 'string') return value
  throw problem('bad-format', `a format or a separator is a String, got ${kindOf(value)}`)
}

/** The format of the narrowest type that holds a value. */
function choose(formats: Formats, value: Value): Format | undefined {
  let best: Formats[number] | undefined
  for (const entry of formats) if (entry[0].has(value) && (!best || best[0].accepts(entry[0]))) best = entry
  return best?.[1]
}

const isContainer = (value: Value): boolean => isArray(value) || value instanceof Hash
const lineBreak = (depth: number): string => `\n${'  '.repeat(depth)}`

function delimiters({ flags }: Format, usual: string): string {
  return ['[]', '{}', '()', '<>', '||'].find(([open]) => flags.includes(open!)) ?? (flags.includes(' ') ? '' : usual)
}

class Printer {
  constructor(
    private readonly formats: Formats,
    private readonly forKind?: readonly [kind: string, Format],
  ) {}

  print(value: Value, depth: number): string {
    if (value instanceof ValueIterator) return inspect(elementsOf(value.sequence))
    const format = this.formatFor(value)
    if (isArray(value))
      return 'asp'.includes(format.letter) ? this.array(value, format, depth) : refuseLetter(value, format.letter)
    if (!(value instanceof Hash)) return formatScalar(value, format)
    if (format.letter === 'a') return this.print([...value], depth)
    return 'hsp'.includes(format.letter) ? this.hash(value, format, depth) : refuseLetter(value, format.letter)
  }

  private formatFor(value: Value): Format {
    const chosen = this.forKind?.[0] === kindOf(value) ? this.forKind[1] : choose(this.formats, value)
    return chosen ?? plain(value instanceof Float ? 'f' : value instanceof Binary ? 'B' : 's')
  }

  private element(value: Value, { elements = [] }: Format, depth: number): string {
    return isContainer(value) ? this.print(value, depth) : formatScalar(value, choose(elements, value) ?? plain('p'))
  }

  private array(elements: readonly Value[], format: Format, depth: number): string {
    const [open = '', close = ''] = delimiters(format, '[]')
    const separator = format.separator ?? ', '
    const texts = elements.map((element) => this.element(element, format, depth + 1))
    const indents = format.flags.includes('#')
    let run = 0
    const tooWide = texts.some((text, at) => {
      run = isContainer(elements[at]!) ? 0 : run + textLength(text)
      return indents && run > (format.width ?? Infinity)
    })
    const laidOut = texts.map((text, at) => {
      const element = elements[at]!
      const nested = isContainer(element) && (indents || this.formatFor(element).flags.includes('#'))
      if (at === 0) return (nested ? lineBreak(depth + 1) : tooWide ? ' ' : '') + text
      const breaks = tooWide || nested || (indents && isContainer(elements[at - 1]!))
      return (breaks ? separator.trimEnd() + lineBreak(depth + 1) : separator) + text
    })
    return open + laidOut.join('') + close
  }

  private hash(hash: Hash, format: Format, depth: number): string {
    const [open = '', close = ''] = delimiters(format, '{}')
    const separator = format.separator ?? ', '
    const entries = Array.from(hash, (entry) =>
      entry.map((part) => this.element(part, format, depth + 1)).join(format.pairSeparator ?? ' => '),
    )
    if (!format.flags.includes('#')) return open + entries.join(separator) + close
    const lines = entries.map((entry) => '  '.repeat(depth + 1) + entry).join(`${separator.trimEnd()}\n`)
    return `${open}\n${lines}${lineBreak(depth)}${close}`
  }
}
