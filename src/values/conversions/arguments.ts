import { problem } from '../../diagnostics/diagnostic.ts'
import { didYouMean } from '../../diagnostics/suggest.ts'
import { Hash } from '../hash.ts'
import { inspect, toText } from '../print.ts'
import { parameter } from '../signature.ts'
import { DEFAULT, kindOf, withArticle, type RichValue, type Value } from '../value.ts'

export const defaultArgument = parameter<RichValue>('default', (value) => value === DEFAULT)

/** Most constructors also take their arguments as one Hash. This puts those in order, filling gaps from `defaults`. */
export function positional(
  args: readonly Value[],
  names: readonly string[],
  defaults: Readonly<Record<string, Value>> = {},
): readonly Value[] {
  const [named] = args
  if (args.length !== 1 || !(named instanceof Hash)) return args
  checkKeys(named, names)
  const count = names.findLastIndex((name) => named.has(name)) + 1
  return names.slice(0, count).map((name) => named.get(name) ?? defaults[name] ?? null)
}

export function checkKeys(hash: Hash, names: readonly string[]): void {
  for (const key of hash.keys()) {
    if (typeof key === 'string' && names.includes(key)) continue
    const help = didYouMean(toText(key), names) ?? `The keys are ${names.join(', ')}.`
    throw problem('wrong-argument', `${inspect(key)} is not a key that is understood here`, undefined, { help })
  }
}

export function cannotBe(type: string, value: Value): never {
  const shown = typeof value === 'object' ? withArticle(kindOf(value)) : inspect(value)
  throw problem('bad-conversion', `${shown} cannot be ${withArticle(type)}`)
}
