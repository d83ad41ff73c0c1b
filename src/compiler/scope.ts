import type { Unresolved } from '../catalog/catalog.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import type { Place } from '../diagnostics/source.ts'
import type { ContainerDefinition, NodeDefinition, Parameter } from '../syntax/tree.ts'
import { remembering } from '../values/text.ts'
import type { Value } from '../values/value.ts'
import type { Compiler } from './compiler.ts'
import type { DraftResource, Setting } from './resource.ts'

/** Whose code is running. The site manifest's own code has no definition. */
export type Author = ContainerDefinition | NodeDefinition | undefined

export type Matches = readonly (string | null)[]

/** One evaluation of the body of a class, defined type or node, or of the site manifest. Its lambdas share it. */
export interface Body {
  readonly resource: DraftResource
  readonly author: Author
  /** Where resource defaults come from next: the base class, or else whatever declared this. */
  readonly parent: Body | undefined
  readonly moduleName: string
  /** By capitalised type, then by attribute. */
  defaults: Map<string, Map<string, Setting>> | undefined
}

/** What a template has rendered so far. */
export type Output = Value[]

const isReserved = (name: string): boolean => name === 'facts' || name === 'trusted' || name === 'server_facts'

const partsOf = remembering((name) => {
  const split = name.lastIndexOf('::')
  const owner = split === 0 ? undefined : name.slice(name.startsWith('::') ? 2 : 0, split)
  return { owner, leaf: name.slice(split + 2) }
})

/** The variables that one body, lambda, function call or template has set. */
export class Scope {
  readonly variables = new Map<string, Value>()
  /** `$0`, `$1`...; where it is unset, those of the scopes around it show through. */
  matches: Matches | undefined
  output: Output | undefined
  /** While defaults are evaluated: the parameters, so that one that has no value yet does not fall through. */
  binding: readonly Parameter[] | undefined
  /** For each variable that was computed from unresolved values, those values. */
  marks: Map<string, readonly Unresolved[]> | undefined
  /** In top or node scope, the lambda or function that is running. As in Puppet, a class included from it sees its variables. */
  running: Scope | undefined
  /** The body whose `on_unresolved` applies here. None does inside a function. */
  watcher: Body | undefined

  constructor(
    readonly compiler: Compiler,
    readonly body: Body,
    /** Where lookups go on: the code around a lambda, a base class, the node, or top scope. */
    readonly outer: Scope | undefined,
    readonly kind: 'top' | 'node' | 'class' | 'define' | 'local',
  ) {
    this.watcher = body
  }

  /** A scope for a lambda or a template, which sees this one's variables. */
  local(): Scope {
    const scope = new Scope(this.compiler, this.body, this, 'local')
    scope.output = this.output
    scope.watcher = this.watcher
    return scope
  }

  /** The node's scope if this code was reached from a node definition, and else top scope. */
  global(): Scope {
    return this.kind === 'top' || this.kind === 'node' ? this : this.outer!.global()
  }

  /** `x`, `::x`, `a::b::x` or a number. Undefined where it is not set. */
  lookup(name: string): Value | undefined {
    if (!name.includes('::')) return name.charCodeAt(0) <= 0x39 ? this.match(Number(name)) : this.visible(name)
    const { owner, leaf } = partsOf(name)
    if (owner === undefined) return this.compiler.top.visible(leaf)
    if (owner === 'settings')
      return leaf === 'all_local' ? this.compiler.settings.all : this.compiler.settings.all.get(leaf)
    for (let scope = this.compiler.classScopes.get(owner); scope?.kind === 'class'; scope = scope.outer) {
      const value = scope.own(leaf)
      if (value !== undefined) return value
    }
    return undefined
  }

  assign(name: string, value: Value, at?: Place): void {
    if (isReserved(name)) throw problem('reserved-variable', `$${name} is reserved, and cannot be assigned`, at)
    if (this.variables.has(name)) {
      const help = 'A variable is set once in each scope. Use another name.'
      throw problem('reassignment', `$${name} is already set in this scope`, at, { help })
    }
    if (this.kind === 'top' && this.compiler.nodeVariable(name) !== undefined) {
      throw problem('reassignment', `$${name} is already set at top scope, as a fact or by the node's classifier`, at)
    }
    this.variables.set(name, value)
    this.compiler.tracer?.bound(this, name, value, at)
  }

  /** The names set in this scope and those around it, the innermost first. Facts are not among them. */
  names(): string[] {
    return [...this.variables.keys(), ...(this.outer?.names() ?? [])]
  }

  private own(name: string): Value | undefined {
    const value = this.variables.get(name)
    if (value !== undefined) this.compiler.tracer?.read(this, name, value)
    if (this.marks) this.compiler.unresolved?.push(...(this.marks.get(name) ?? []))
    return value
  }

  private visible(name: string): Value | undefined {
    const value = this.own(name)
    if (value !== undefined) return value
    if (this.binding?.some((parameter) => parameter.name === name)) {
      throw problem('unset-parameter', `This default uses $${name}, which has no value yet`, undefined, {
        help: 'A default may use only the parameters written before it.',
      })
    }
    if (this.outer) return ((this.kind === 'class' && this.outer.running) || this.outer).visible(name)
    const given = this.compiler.nodeVariable(name)
    this.compiler.tracer?.read(undefined, name, given)
    return given
  }

  private match(group: number): Value | undefined {
    if (!this.matches) return this.outer?.match(group)
    this.compiler.tracer?.readMatch(this, this.matches, group)
    return this.matches.length > 0 && !Number.isNaN(group) ? (this.matches[group] ?? null) : undefined
  }
}
