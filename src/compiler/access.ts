// `x[...]`: elements, slices, parameterised types, references, and the attributes of a declared resource.
import { metaparameterNames } from '../catalog/types/metaparameters.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import type { Access } from '../syntax/tree.ts'
import { Deferred } from '../values/deferred.ts'
import { Hash } from '../values/hash.ts'
import { inspect, toText } from '../values/print.ts'
import { Regexp } from '../values/regexp.ts'
import { sliceText, textLength } from '../values/text.ts'
import { ClassType, ResourceType } from '../values/types/catalog-entries.ts'
import { Type } from '../values/types/type.ts'
import { Binary, flatten, isArray, isInteger, kindOf, type Value } from '../values/value.ts'
import { canonicalName } from './definitions.ts'
import { evaluate } from './evaluate.ts'
import { placed } from './faults.ts'
import { toNumber } from './operators.ts'
import { referenceOf, type Reference } from './references.ts'
import type { Scope } from './scope.ts'
import { isProbed, known, markUnresolved } from './unresolved.ts'

export function evaluateAccess(access: Access, scope: Scope): Value {
  const target = evaluate(access.target, scope)
  // The patterns of a type are compiled when first tried: an alias for addresses has dozens, and few are needed.
  const keys = access.keys.map((key) =>
    key.kind === 'regexp' ? new Regexp(key.pattern) : known(evaluate(key, scope), key, scope),
  )
  try {
    if (target instanceof Hash) {
      if (keys.length > 1) return keys.map((key) => target.get(key) ?? null).filter((value) => value !== null)
      const value = target.get(keys[0]!)
      if (value === undefined && isOfFacts(access)) markUnresolved(spelling(access), access, scope)
      return value ?? null
    }
    if (target instanceof Type) return accessType(target, keys, scope)
    if (isArray(target) || typeof target === 'string' || target instanceof Binary) {
      return accessSequence(target, indexes(keys, access, scope))
    }
    if (target instanceof Deferred && isProbed(target, scope)) return new Deferred('dig', [target, ...keys])
    // Reading on from a missing fact is the same unresolved value, not a second fault.
    if (target === null && isOfFacts(access) && markUnresolved(spelling(access), access, scope)) return null
    const what = target === null ? `${spelling(access.target)} is undef, so it` : `A ${kindOf(target)}`
    const help = target === null ? 'dig() and get() pass over missing levels.' : undefined
    throw problem('bad-access', `${what} has no elements to read with []`, undefined, { help })
  } catch (thrown) {
    throw placed(thrown, access)
  }
}

const spelling = ({ source, start, end }: Access['target']): string =>
  source.text.slice(start, Math.min(end, start + 80))

function isOfFacts({ target }: Access): boolean {
  if (target.kind === 'access') return isOfFacts(target)
  return target.kind === 'variable' && (target.name === 'facts' || target.name === '::facts')
}

function indexes(keys: readonly Value[], access: Access, scope: Scope): number[] {
  const given = flatten(keys)
  if (given.length === 0 || given.length > 2) throw problem('bad-access', '[] takes an index, or a start and a count')
  return given.map((key) => {
    const index = typeof key === 'string' && !/^-?\d/.test(key) ? key : toNumber(key, access, scope)
    if (isInteger(index)) return Number(index)
    throw problem('bad-access', `An index is an Integer, not ${inspect(key)}`)
  })
}

/** A negative start counts from the end, and a negative count names the last element to take. */
function sliceBounds(start: number, count: number, length: number): [from: number, to: number] {
  const from = start < 0 ? length + start : start
  const to = count < 0 ? length + count + 1 : from + count
  return [Math.max(from, 0), Math.max(to, 0)]
}

function accessSequence(target: readonly Value[] | string | Binary, [start, count]: number[]): Value {
  if (isArray(target))
    return count === undefined
      ? (target.at(start!) ?? null)
      : target.slice(...sliceBounds(start!, count, target.length))
  if (target instanceof Binary)
    return new Binary(target.bytes.subarray(...sliceBounds(start!, count ?? 1, target.bytes.length)))
  return sliceText(target, ...sliceBounds(start!, count ?? 1, textLength(target)))
}

function accessType(type: Type, keys: readonly Value[], scope: Scope): Value {
  const reference = referenceOf(type)
  if (reference) return readAttributes(reference, flatten(keys), scope)
  if (type instanceof ClassType) return referencesTo('class', keys)
  if (!(type instanceof ResourceType)) return type.withParameters(keys)
  if (type.typeName) return referencesTo(type.typeName, keys)

  const [first, ...titles] = keys
  const written = first instanceof ResourceType ? first.typeName : first instanceof ClassType ? 'class' : first
  if (typeof written !== 'string') throw problem('bad-reference', "Resource[] starts with a type or a type's name")
  const name = canonicalName(written)
  if (titles.length > 0) return referencesTo(name, titles)
  return name === 'class' ? new ClassType() : new ResourceType(name)
}

/** One title gives a reference. Several, or an array of any length, give an array of them. */
function referencesTo(type: string, keys: readonly Value[]): Value {
  const first = keys[0]!
  if (keys.length === 1 && !isArray(first)) return first === null ? null : referenceTo(type, first)
  return flatten(keys)
    .filter((key) => key !== null)
    .map((key) => referenceTo(type, key))
}

function referenceTo(type: string, key: Value): Value {
  const title = type === 'class' && key instanceof ResourceType ? (key.title ?? key.typeName) : key
  if (typeof title !== 'string') throw problem('bad-reference', `A title is a String, not ${kindOf(key)}`)
  if (type !== 'class') return new ResourceType(type, title)
  if (/^(?:::)?[a-z]\w*(?:::[a-z]\w*)*$/i.test(title)) return new ClassType(title)
  throw problem('bad-reference', `'${title}' is not the name of a class`)
}

function readAttributes({ type, title }: Reference, names: readonly Value[], scope: Scope): Value {
  const resource = scope.compiler.draft.find(type, title)
  if (!resource)
    throw problem('unknown-resource', `${type}[${title}] has not been declared, so it has no attributes yet`)
  const values = names.map((key) => {
    const name = toText(key)
    if (name === 'name' || resource.declares(name) || metaparameterNames.has(name)) return resource.get(name) ?? null
    throw problem('unknown-attribute', `${resource.reference} has no attribute '${name}'`)
  })
  return values.length === 1 ? values[0]! : values
}
