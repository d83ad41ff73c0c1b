// Functions that speak, stop, or call others.
import { problem } from '../../diagnostics/diagnostic.ts'
import { logLevels } from '../../diagnostics/log.ts'
import { Deferred } from '../../values/deferred.ts'
import { Hash } from '../../values/hash.ts'
import { toText } from '../../values/print.ts'
import { isArray, type Value } from '../../values/value.ts'
import { Jump } from '../closures.ts'
import type { CompilerCall, CompilerFunction } from './compiler-function.ts'
import type { FunctionFamily } from './function.ts'
import { arg, allowsBlock, either, ofKind, optional, rest, takes } from './signature.ts'

const sentence = (words: readonly Value[]): string => words.map((word) => toText(word)).join(' ')

const logFunctions = logLevels.map((level): [string, CompilerFunction] => [
  level,
  (words, { log, scope }) => {
    log.say(level, sentence(words), `Scope(${scope.body.resource.reference})`)
    return null
  },
])

const jump = (kind: Jump['kind']): CompilerFunction =>
  takes([optional(arg.any)], ([value], call) => {
    throw new Jump(kind, value ?? null, call.at)
  })

/** Makes the deferred calls in a value now, the innermost first. A name with a `$` digs into a variable. */
function resolveNow(value: Value, call: CompilerCall): Value {
  if (isArray(value)) return value.map((element) => resolveNow(element, call))
  if (value instanceof Hash) return new Hash([...value].map(([key, element]) => [key, resolveNow(element, call)]))
  if (!(value instanceof Deferred)) return value
  const args = value.args.map((argument) => resolveNow(argument, call))
  if (!value.name.startsWith('$')) return call.callFunction(value.name, args)
  const variable = call.variable(value.name.slice(1)) ?? null
  return args.length === 0 ? variable : call.callFunction('dig', [variable, ...args])
}

export const flowFunctions: FunctionFamily<CompilerCall> = {
  ...Object.fromEntries(logFunctions),
  fail(words) {
    throw problem('failed', sentence(words) || 'fail() was called')
  },
  next: jump('next'),
  return: jump('return'),
  call: takes(
    [either(arg.string, ofKind<Deferred>('Deferred')), rest(arg.any)],
    ([callee, ...args], call) =>
      typeof callee === 'string' ? call.callFunction(callee, args, call.block) : resolveNow(callee, call),
    allowsBlock(),
  ),
}
