// Collectors and `realize`. Both wait for resources that are declared later, so they are run again and again.
import { problem, warning } from '../diagnostics/diagnostic.ts'
import type { Place } from '../diagnostics/source.ts'
import type { Collection, Expression } from '../syntax/tree.ts'
import { equals } from '../values/compare.ts'
import { toText } from '../values/print.ts'
import { isArray, type Value } from '../values/value.ts'
import type { Compiler } from './compiler.ts'
import { evaluateAttributes } from './declare.ts'
import { withDefaults } from './defaults.ts'
import { canonicalName } from './definitions.ts'
import { evaluate } from './evaluate.ts'
import { overwrite } from './overrides.ts'
import type { Reference } from './references.ts'
import type { DraftResource, Settings } from './resource.ts'
import type { Scope } from './scope.ts'

export interface Collector {
  /** Realizes what has come to match since the last time, and says whether there was any. */
  collect(): boolean
}

type Query = (resource: DraftResource) => boolean

function queryOperand(operand: Expression, scope: Scope): Value {
  if (operand.kind === 'typeName') return operand.name
  if (['literal', 'float', 'name', 'variable', 'interpolation', 'heredoc'].includes(operand.kind))
    return evaluate(operand, scope)
  throw problem('bad-query', "A collector's query takes only literal values and variables", operand, {
    help: 'Assign this to a variable first.',
  })
}

function compileQuery(query: Expression, scope: Scope): Query {
  if (query.kind !== 'binary') return query.kind === 'parentheses' ? compileQuery(query.operand, scope) : () => true
  const { operator } = query
  if (operator === 'and' || operator === 'or') {
    const [left, right] = [compileQuery(query.left, scope), compileQuery(query.right, scope)]
    return operator === 'and'
      ? (resource) => left(resource) && right(resource)
      : (resource) => left(resource) || right(resource)
  }
  const name = toText(queryOperand(query.left, scope))
  const wanted = queryOperand(query.right, scope)
  const valueOf = (resource: DraftResource): Value => (name === 'title' ? resource.title : (resource.get(name) ?? null))
  // Only `==` looks inside arrays and at inherited tags.
  if (operator === '!=') return (resource) => !equals(valueOf(resource), wanted)
  if (name === 'tag') {
    const tag = toText(wanted).toLowerCase()
    return (resource) => resource.isTagged(tag)
  }
  return (resource) => {
    const value = valueOf(resource)
    return isArray(value) ? value.some((element) => equals(element, wanted)) : equals(value, wanted)
  }
}

export class QueryCollector implements Collector {
  readonly collected = new Set<DraftResource>()

  constructor(
    private readonly scope: Scope,
    private readonly type: string,
    private readonly query: Query,
    private readonly settings: Settings,
    private readonly at: Place,
  ) {}

  collect(): boolean {
    const { compiler } = this.scope
    // `Stage[main]`, which no code declared, is not collected.
    const found = compiler.draft
      .ofType(this.type)
      .filter((resource) => resource.scope && !this.collected.has(resource) && this.query(resource))
    for (const resource of found) {
      resource.virtual = false
      this.collected.add(resource)
      // A collector that sets attributes also hands on the resource defaults of its own scope.
      if (this.settings.size > 0)
        overwrite(resource, withDefaults(this.settings, this.type, this.scope), this.at, compiler)
    }
    return found.length > 0
  }
}

export function evaluateCollection(collection: Collection, scope: Scope): QueryCollector {
  const { compiler } = scope
  const name = canonicalName(collection.type.name)
  if (name === 'class') throw problem('bad-query', 'Classes cannot be collected', collection)
  if (!compiler.definitions.isResourceType(name)) throw compiler.definitions.unknownResourceType(name, collection.type)
  const query = collection.query ? compileQuery(collection.query, scope) : () => true
  const settings = evaluateAttributes(collection.attributes, scope)
  const collector = new QueryCollector(
    scope,
    compiler.types.require(name, collection).name,
    query,
    settings,
    collection,
  )
  if (collection.exported) {
    compiler.warn(warning('no-store', 'This collects nothing, as there is no store of exported resources', collection))
  } else {
    compiler.collectors.push(collector)
  }
  return collector
}

/** One call of `realize`. What is still missing at the end is a fault. */
export class Realization implements Collector {
  constructor(
    private readonly compiler: Compiler,
    public missing: readonly Reference[],
    readonly at: Place,
  ) {}

  collect(): boolean {
    const before = this.missing.length
    this.missing = this.missing.filter(({ type, title }) => {
      const resource = this.compiler.draft.find(type, title)
      if (resource) resource.virtual = false
      return !resource
    })
    return this.missing.length < before
  }
}
