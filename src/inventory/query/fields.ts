// A node, flattened as Chef flattens it. The store's index holds the result, so a change here needs a migration.
import { Hash } from '../../values/hash.ts'
import { toText } from '../../values/print.ts'
import { flatten, isArray, Sensitive, type Value } from '../../values/value.ts'
import { searchable } from './query.ts'

/** Each level repeats the keys above it, so without this a node could grow a thousandfold when it is flattened. */
export const maxKeyCharacters = 512

/** How many entries and array items of what a node reports are taken. */
export interface FieldLimits {
  /** Apart, so that a host's thousands of mounts do not crowd out its `os`. */
  readonly ofOneFact: number
  readonly inAll: number
}

const noLimits: FieldLimits = { ofOneFact: Infinity, inAll: Infinity }

export interface Flattened {
  readonly fields: readonly Field[]
  /** The keys, such as `facts_mountpoints`, at and below which the limits have left something out. */
  readonly cuts: readonly string[]
}

/** One entry of a hash: `c` of `{a: {b: {c: [1, 2]}}}` is found by `a_b_c:1`, `c:1`, `a_b:c` and `b:c`. */
export interface Field {
  /** Its own key in the hash. */
  readonly name: string
  /** The keys under which `values` are found. */
  readonly keys: readonly string[]
  readonly values: readonly string[]
  /** The keys under which `name` is found. */
  readonly parentKeys: readonly string[]
  /** Whether the node said it of itself. */
  readonly isReported: boolean
}

const textOf = (value: Value): string => searchable(toText(value))

function isSecret(value: Value): boolean {
  return value instanceof Sensitive || (value instanceof Hash && value.get('__ptype') === 'Sensitive')
}

function texts(value: Value | undefined): string[] {
  return isArray(value) ? value.filter((item) => typeof item === 'string') : []
}

const withoutVersion = (recipe: string): string => recipe.replace(/@[^@]*$/, '')

function spellings(recipe: string): string[] {
  const cookbook = withoutVersion(recipe).replace(/::default$/, '')
  return cookbook.includes('::') ? [recipe, cookbook] : [recipe, cookbook, `${cookbook}::default`]
}

/** These take the place of attributes with the same names. */
function ownEntries(node: Hash): Hash {
  const runList = texts(node.get('run_list')).map((item) => (/^(role|recipe)\[/.test(item) ? item : `recipe[${item}]`))
  const listed = (kind: string): string[] =>
    runList.filter((item) => item.startsWith(`${kind}[`)).map((item) => item.slice(kind.length + 1, -1))
  return Hash.of({
    name: node.get('name') ?? [],
    chef_type: 'node',
    chef_environment: node.get('environment') ?? [],
    run_list: runList,
    role: listed('role'),
    recipe: listed('recipe').flatMap((recipe) => [recipe, withoutVersion(recipe)]),
    roles: node.get('roles') ?? [],
    recipes: texts(node.get('recipes')).flatMap(spellings),
    policy_name: node.get('policy_name') ?? undefined,
    policy_group: node.get('policy_group') ?? undefined,
  })
}

/** `node` is the hash that the functions and commands show, of either view. */
export function flattenNode(node: Hash, limits = noLimits): Flattened {
  const fields: Field[] = []
  const cuts = new Set<string>()
  let room = limits.inAll
  let [root, fact, roomOfFact] = ['', '', Infinity]

  function takeRoom(): boolean {
    if (roomOfFact-- > 0 && room-- > 0) return true
    cuts.add(room < 0 ? root : fact)
    return false
  }

  function add(name: string, value: Value, parentKeys: readonly string[], isReported: boolean): void {
    const path = parentKeys.length === 0 ? name : `${parentKeys[0]}_${name}`
    if (parentKeys.length === 0) root = path
    if (parentKeys.length === 0 || parentKeys[0] === root) [fact, roomOfFact] = [path, limits.ofOneFact]
    if (path.length > maxKeyCharacters || (isReported && !takeRoom())) return
    // By its last key alone, a fact could pass for a role or a name.
    const keys = isReported || parentKeys.length === 0 ? [path] : [path, name]
    // Most are such, and an array that is pushed to takes room for many items.
    if (typeof value !== 'object')
      return void fields.push({ name, keys, values: [textOf(value)], parentKeys, isReported })
    const values: string[] = []
    fields.push({ name, keys, values, parentKeys, isReported })
    for (const item of flatten(value)) {
      if (isSecret(item)) continue
      if (item instanceof Hash) for (const [key, inner] of item) add(textOf(key), inner, keys, isReported)
      else if (!isReported || values.length === 0 || takeRoom()) values.push(textOf(item))
    }
  }

  const own = ownEntries(node)
  for (const [name, value] of own) add(name as string, value, [], false)
  const attributes = node.get('attributes')
  if (attributes instanceof Hash)
    for (const [name, value] of attributes) if (!own.has(name)) add(textOf(name), value, [], false)
  for (const name of ['inventory', 'facts']) add(name, node.get(name) ?? [], [], true)
  return { fields, cuts: [...cuts] }
}
