// Chaining arrows. They are noted when met and written into the catalog at the end, when collectors know what they hold.
import { referenceTo } from '../catalog/catalog.ts'
import { error, problem, type Diagnostic } from '../diagnostics/diagnostic.ts'
import type { Place } from '../diagnostics/source.ts'
import { nearest } from '../diagnostics/suggest.ts'
import type { Expression, Relationship } from '../syntax/tree.ts'
import { inspect } from '../values/print.ts'
import { flatten, isArray, type Value } from '../values/value.ts'
import { evaluateCollection, QueryCollector } from './collectors.ts'
import type { Draft } from './draft.ts'
import { evaluate } from './evaluate.ts'
import { readReference, referenceValue, type Reference } from './references.ts'
import type { DraftResource } from './resource.ts'
import type { Scope } from './scope.ts'
import type { Event } from './trace/event.ts'

export const relationshipNames: readonly string[] = ['before', 'require', 'notify', 'subscribe']

type Operand = readonly Reference[] | QueryCollector

export interface PendingRelationship {
  /** The operands from left to right; `arrows[i]` stands between `operands[i]` and `operands[i + 1]`. */
  readonly operands: readonly Operand[]
  readonly arrows: readonly Relationship[]
  /** In a traced compile, the evaluation of the chain. */
  readonly from: Event | undefined
}

function evaluateOperand(expression: Expression, scope: Scope): Operand {
  if (expression.kind === 'collection') return evaluateCollection(expression, scope)
  if (expression.kind === 'parentheses' && expression.operand.kind === 'collection')
    return evaluateOperand(expression.operand, scope)
  const references = new Map<string, Reference>()
  for (const value of flatten(evaluate(expression, scope))) {
    // Only beside an arrow may a string have its title in quotes.
    const reference = readReference(
      typeof value === 'string' ? value.replace(/^([\w:]+)\[(['"])(.*)\2\]$/s, '$1[$3]') : value,
    )
    if (!reference)
      throw problem('bad-relationship', `${inspect(value)} is not a resource, so it cannot be chained`, expression)
    references.set(referenceTo(reference), reference)
  }
  return [...references.values()]
}

export function evaluateRelationship(last: Relationship, scope: Scope): Value {
  const arrows: Relationship[] = []
  for (let link: Expression = last; link.kind === 'relationship'; link = link.left) arrows.push(link)
  arrows.reverse()
  const operands = [arrows[0]!.left, ...arrows.map(({ right }) => right)].map((operand) =>
    evaluateOperand(operand, scope),
  )
  scope.compiler.relationships.push({ operands, arrows, from: scope.compiler.tracer?.current })
  const result = operands.findLast((operand) => operand instanceof QueryCollector || operand.length > 0)
  return !result || result instanceof QueryCollector ? [] : result.map(referenceValue)
}

export function notInCatalog(reference: Reference, use: string, at: Place | undefined, draft: Draft): Diagnostic {
  const { type, title } = reference
  const near = nearest(
    title,
    draft.ofType(type).map((resource) => resource.title),
  )
  const fallback = type === 'Class' ? `Include it: include ${title.toLowerCase()}` : undefined
  const help = near === undefined ? fallback : `Did you mean ${type}['${near}']?`
  return error('unknown-resource', `${referenceTo(reference)} is not in the catalog, but ${use}`, at, { help })
}

function addTo(resource: DraftResource, name: 'before' | 'notify', target: Reference, at: Place): void {
  const added = referenceTo(target)
  const current = resource.settings.get(name)
  // As in Puppet, resources that were given one array, by one body or one default, all gain what any of them gains.
  if (isArray(current?.value)) {
    ;(current.value as Value[]).push(added)
  } else {
    const kept = current && current.value !== null ? [current.value] : []
    resource.settings.set(name, { at, author: undefined, ...current, value: [...kept, added] })
  }
  ;(resource.arrows ??= new Map()).set(`${name} ${added}`, at)
}

/** Writes a chain into `before` and `notify`, and reports what it names that is not there. */
export function writeRelationship(
  { operands, arrows, from }: PendingRelationship,
  draft: Draft,
  faults: Diagnostic[],
): void {
  const members = operands.map((operand) => (operand instanceof QueryCollector ? [...operand.collected] : operand))
  let left = members[0]!
  for (const [index, link] of arrows.entries()) {
    const right = members[index + 1]!
    // A chain passes through what is empty.
    if (right.length === 0) continue
    const [sources, targets] = link.arrow[0] === '<' ? [right, left] : [left, right]
    const missing = left.length > 0 ? [...left, ...right].filter(({ type, title }) => !draft.find(type, title)) : []
    for (const reference of missing) faults.push(notInCatalog(reference, 'this arrow names it', link, draft))
    for (const { type, title } of missing.length > 0 ? [] : sources) {
      const source = draft.find(type, title)!
      const name = link.arrow.includes('~') ? 'notify' : 'before'
      for (const target of targets) addTo(source, name, target, link)
      if (targets.length > 0) source.scope?.compiler.tracer?.chained(source, name, link, from, targets)
    }
    left = right
  }
}
