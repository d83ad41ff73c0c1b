import { problem } from '../../diagnostics/diagnostic.ts'
import { splitKey } from '../../hiera/key.ts'
import { checkKeys } from '../../values/conversions/arguments.ts'
import { rubyInspect } from '../../values/format/ruby-text.ts'
import { Hash } from '../../values/hash.ts'
import { elementsOf, ValueIterator } from '../../values/iterator.ts'
import { checkArguments, type Parameter } from '../../values/signature.ts'
import { errorType } from '../../values/types/error.ts'
import { reducedTypeOf } from '../../values/types/infer.ts'
import { ObjectValue } from '../../values/types/object.ts'
import { anyType } from '../../values/types/scalars.ts'
import { isArray, isInteger, kindOf, type Value } from '../../values/value.ts'
import type { FunctionFamily, Lambda } from './function.ts'
import { untilBreak } from './iteration.ts'
import { allowsBlock, arg, canTake, either, oneOf, optional, parameter, rest, takes } from './signature.ts'

const collection = either(arg.array, arg.hash, arg.undef)

/** Follows a path. A step that cannot be taken goes to `rescue` as an Error, or else fails. */
function dig(root: Value, path: readonly Value[], rescue?: Lambda, fallback: Value = null): Value {
  let value = root
  for (const [depth, key] of path.entries()) {
    if (value === null || key === null) return fallback
    if (value instanceof Hash) value = value.get(key) ?? null
    else if (isArray(value) && isInteger(key)) value = value.at(Number(key)) ?? null
    else {
      const error = isArray(value) ? wrongIndex(path.slice(0, depth + 1), key) : wrongValue(path.slice(0, depth), value)
      if (rescue) return rescue.call([error])
      throw problem('bad-path', error.member('msg') as string)
    }
  }
  return value ?? fallback
}

function wrongIndex(walked: readonly Value[], key: Value): ObjectValue {
  const details = Hash.of({ walked_path: walked, index_type: reducedTypeOf(key).generalized() })
  const message = `the Array at ${rubyInspect(walked.slice(0, -1))} needs an Integer index, got ${kindOf(key)}`
  return errorType.create([message, 'SLICE_ERROR', details, 'EXPECTED_INTEGER_INDEX'])
}

function wrongValue(walked: readonly Value[], value: Value): ObjectValue {
  const details = Hash.of({ walked_path: walked, value_type: reducedTypeOf(value).generalized() })
  const message = `there is no Array or Hash to look into at ${rubyInspect(walked)}, got ${kindOf(value)}`
  return errorType.create([message, 'SLICE_ERROR', details, 'EXPECTED_COLLECTION'])
}

function get(root: Value, navigation: string, fallback: Value, rescue: Lambda | undefined): Value {
  if (navigation === '' || root === null) return root ?? fallback
  checkArguments('get', [collection], [root])
  // The splitter reads the first segment as a name, where here it may be an index too.
  const path = splitKey(`value.${navigation}`)?.slice(1)
  if (!path) throw problem('bad-path', `the dots and quotes of '${navigation}' do not make a path`)
  return dig(root, path, rescue, fallback)
}

function childrenOf(value: Value): Iterable<readonly [Value, Value]> | undefined {
  if (value instanceof ValueIterator) return elementsOf(value.sequence).entries()
  if (value instanceof ObjectValue)
    return Array.from(value.type.attributes.keys(), (name) => [name, value.member(name)!])
  return isArray(value) ? value.entries() : value instanceof Hash ? value : undefined
}

type Visit = readonly [path: readonly Value[], value: Value]

function visitsOf(tree: Value, options: Hash): Visit[] {
  checkKeys(options, [
    'container_type',
    'include_root',
    'include_containers',
    'include_values',
    'include_refs',
    'order',
  ])
  const option = <T>(name: string, kind: Parameter<T>): T | undefined => {
    const value = options.get(name) ?? null
    return value === null ? undefined : checkArguments(`tree_each's ${name}`, [kind], [value])[0]
  }
  const containerType = option('container_type', arg.type)
  const isBreadthFirst = option('order', oneOf('depth_first', 'breadth_first')) === 'breadth_first'
  const [root, containers, values] = ['root', 'containers', 'values'].map(
    (name) => option(`include_${name}`, arg.boolean) ?? true,
  )
  if (!containers && !values) throw problem('wrong-argument', 'tree_each must include containers, values or both')
  const visits: Visit[] = root && containers ? [[[], tree]] : []
  const queue: Visit[] = [[[], tree]]
  const enter = ([parent, container]: Visit): void => {
    for (const [key, value] of childrenOf(container)!) {
      const visit: Visit = [[...parent, key], value]
      const isContainer = childrenOf(value) !== undefined && (containerType?.has(value) ?? true)
      if (isContainer ? containers : values) visits.push(visit)
      if (isContainer && isBreadthFirst) queue.push(visit)
      else if (isContainer) enter(visit)
    }
  }
  for (const visit of queue) enter(visit)
  return visits
}

const tree = parameter<Value>('an Array, a Hash, an Iterator or an Object', (value) => childrenOf(value) !== undefined)

export const treeFunctions: FunctionFamily = {
  dig: takes([collection, rest(arg.any)], ([root, ...path]) => dig(root, path)),

  get: takes(
    [arg.any, arg.string, optional(arg.any)],
    ([root, navigation, fallback = null], { block }) => get(root, navigation, fallback, block),
    allowsBlock(1),
  ),

  getvar: takes(
    [arg.string, optional(arg.any)],
    ([text, fallback = null], call) => {
      const [, name, navigation = ''] = /^((?:::)?(?:[a-z]\w*::)*[a-z_]\w*)(?:\.(.*))?$/s.exec(text) ?? []
      if (!name) throw problem('wrong-argument', `getvar: '${text}' does not start with the name of a variable`)
      return get(call.variable(name) ?? null, navigation, fallback, call.block)
    },
    allowsBlock(1),
  ),

  tree_each: takes(
    [tree, optional(arg.hash)],
    ([root, options = new Hash()], { block }) => {
      const visits = visitsOf(root, options)
      if (!block) return new ValueIterator(visits, () => anyType)
      untilBreak(() => visits.forEach((visit) => block.call(canTake(block, 2) ? visit : [visit[1]])))
      return root
    },
    allowsBlock(1, 2),
  ),
}
