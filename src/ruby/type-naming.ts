import type { TypeNaming } from '../catalog/naming.ts'
import { Problem } from '../diagnostics/diagnostic.ts'
import { Regexp } from '../values/regexp.ts'
import type { RubyBridge } from './bridge.ts'

type Description = readonly [
  keys: readonly string[],
  attributes: readonly string[],
  patterns: readonly (readonly [source: string, captures: readonly string[]])[],
  uniqueKeys: boolean,
]

/** What a type has when it defines no pattern of its own. */
const wholeTitle = '(?m-ix:(.*))'

/** By file. A child loads each file once, so what it says of one stays true. */
const described = new WeakMap<RubyBridge, Map<string, TypeNaming>>()

/** Loads a module's type, without its providers, and says how it names its resources. */
export function describeRubyType(bridge: RubyBridge, name: string, file: string): TypeNaming {
  const known = described.get(bridge) ?? new Map<string, TypeNaming>()
  described.set(bridge, known)
  if (!known.has(file)) known.set(file, ask(bridge, name, file))
  return known.get(file)!
}

function ask(bridge: RubyBridge, name: string, file: string): TypeNaming {
  bridge.need(file)
  try {
    const [keys, attributes, patterns, uniqueKeys] = bridge.call('types.describe', [name, file]) as Description
    const plain = keys.length <= 1 && patterns.length === 1 && patterns[0]![0] === wholeTitle
    const titlePatterns = plain ? [] : patterns.map(([source, captures]) => ({ pattern: new Regexp(source), captures }))
    return { name, keys: keys.length > 0 ? keys : ['name'], attributes, titlePatterns, uniqueKeys }
  } catch (error) {
    throw error instanceof Problem ? error.placeAt({ file }) : error
  }
}
