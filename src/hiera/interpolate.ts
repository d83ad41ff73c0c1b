import { problem, type Problem } from '../diagnostics/diagnostic.ts'
import type { Place } from '../diagnostics/source.ts'
import { rubyText } from '../values/format/ruby-text.ts'
import { Hash } from '../values/hash.ts'
import { isArray, type Value } from '../values/value.ts'
import { digOnce, splitKey } from './key.ts'
import type { Secrets } from './secrets.ts'

/** How many characters the interpolations of one string may add up to. */
const maxInterpolatedLength = 16 * 1024 * 1024

interface Placed {
  readonly value: Value
  readonly at?: Place | undefined
}

/** What `%{...}` can reach. */
export interface Interpolating {
  readonly secrets: Secrets
  /** A whole variable, without the dotted keys that follow its name. */
  variable(name: string): Value | undefined
  /** Absent in hiera.yaml, where functions are not allowed. */
  readonly lookup?: ((key: string) => Placed | undefined) | undefined
  /** Runs `work`, unless work of that name is already under way. */
  guard<T>(name: string, work: () => T): T
  /** Runs `work` on decrypted text: nothing of that text may be said. */
  concealing<T>(work: () => T): T
  /** Told of each expression and its value, for explanations. */
  note(expression: string, value: Value, at: Place | undefined): void
}

const empties = new Set(['', '::', '""', "''", '"::"', "'::'"])
const callPattern = /^(\w+)\((?:"([^"]+)"|'([^']+)')\)$/

/** A value with each `%{...}` in its strings and keys replaced. One that has none is given back as it is. */
export function interpolate(value: Value, context: Interpolating): Value {
  if (typeof value === 'string') {
    if (!value.includes('%{')) return value
    if (!context.secrets.within(value)) return interpolateText(value, context, false)
    return context.concealing(() => interpolateText(value, context, true))
  }
  if (isArray(value)) {
    const elements = value.map((element) => interpolate(element, context))
    return elements.every((element, index) => element === value[index]) ? value : elements
  }
  if (!(value instanceof Hash)) return value
  let changed = false
  const entries: [Value, Value][] = []
  for (const [key, element] of value) {
    const entry: [Value, Value] = [interpolate(key, context), interpolate(element, context)]
    changed ||= entry[0] !== key || entry[1] !== element
    entries.push(entry)
  }
  return changed ? new Hash(entries) : value
}

function interpolateText(text: string, context: Interpolating, secret: boolean): Value {
  let result = ''
  let done = 0
  for (let open; (open = text.indexOf('%{', done)) >= 0;) {
    const close = text.indexOf('}', open)
    if (close < 0) break
    result += text.slice(done, open)
    done = close + 1
    const expression = text.slice(open + 2, close).trim()
    if (empties.has(expression)) continue
    const call = callPattern.exec(expression)
    const [method, argument] = call ? [call[1]!, call[2] ?? call[3]!] : ['scope', expression]
    if (call && !context.lookup) throw fault(`%{${expression}} calls a function, which hiera.yaml may not do`)
    if (method === 'alias' && done - open < text.length) {
      throw fault(`%{${expression}} must be the whole string`, 'Use lookup() to put a value inside other text.')
    }
    const { value: found, at } = evaluate(method, argument, text, context)
    context.note(expression, found, at)
    if (method === 'alias') return found
    // What was found is interpolated in its turn, even where it came from a variable.
    const value = context.guard(method === 'scope' ? `$${argument}` : argument, () => interpolate(found, context))
    secret ||= context.secrets.within(value)
    result += value === null ? '' : rubyText(value)
    if (result.length > maxInterpolatedLength) {
      throw problem(
        'hiera-limit',
        `Interpolation makes a string longer than the limit of ${maxInterpolatedLength} characters`,
      )
    }
  }
  result += text.slice(done)
  return secret ? context.secrets.add(result) : result
}

function evaluate(method: string, argument: string, text: string, context: Interpolating): Placed {
  switch (method) {
    case 'scope':
      return { value: variableAt(argument, context, text) }
    case 'literal':
      return { value: argument }
    case 'alias':
    case 'lookup':
    case 'hiera':
      return context.lookup!(argument) ?? { value: '' }
    default:
      throw fault(
        `There is no interpolation function '${method}'`,
        'There are lookup, alias, literal, scope and hiera.',
      )
  }
}

/** A variable and the dotted keys after it; undef where any is missing. */
export function variableAt(path: string, context: Interpolating, text = path): Value {
  const [name, ...segments] = splitKey(path) ?? []
  if (name === undefined) {
    const help = "Write keys with dots, as in %{facts.os.family}. For a plain %{, write %{literal('%')}{."
    throw fault(`'${text.length > 200 ? `%{${path}}` : text}' cannot be read as an interpolation`, help)
  }
  let value = context.variable(String(name)) ?? null
  for (const segment of segments) value = digOnce(value, segment, path) ?? null
  return value
}

function fault(message: string, help?: string): Problem {
  return problem('hiera-bad-interpolation', message, undefined, { help })
}
