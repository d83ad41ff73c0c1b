import type { Callbacks } from '../../ruby/bridge.ts'
import { NamedHash } from '../../ruby/ruby-values.ts'
import { maybe } from '../../ruby/value-callbacks.ts'
import { Hash, type HashSource } from '../../values/hash.ts'
import type { Value } from '../../values/value.ts'
import { canonicalName } from '../definitions.ts'
import type { Body, Scope } from '../scope.ts'
import { markUnresolved } from '../unresolved.ts'
import { reportUnknown } from '../variables.ts'
import { replaceVariable } from './identity.ts'
import type { RubyCode, ScopeName } from './index.ts'

/** As in Puppet, a template in a parameter's default sees none of the parameters, not even the earlier ones. */
export function isStillUnbound(name: string, scope: Scope | undefined): boolean {
  if (scope?.binding?.some((parameter) => parameter.name === name)) return true
  return scope !== undefined && !scope.variables.has(name) && isStillUnbound(name, scope.outer)
}

/** The variables of these names that are set and not undef. Ruby code sees no others. */
export function variablesNamed(scope: Scope, names: Iterable<string>): Hash {
  const variables = new Hash()
  for (const name of names) {
    const value = isStillUnbound(name, scope) ? null : (scope.lookup(name) ?? null)
    if (value !== null) variables.set(name, value)
  }
  return variables
}

/** The outermost first. This computes every fact. */
export function allVariables(scope: Scope): Hash {
  const { facts, parameters, serverFacts } = scope.compiler.node
  const names = [...facts.keys(), ...parameters.keys(), ...serverFacts.keys()].map(String)
  names.push('environment', 'trusted', 'server_facts', 'facts')
  const chain: Scope[] = []
  for (let inner: Scope | undefined = scope; inner; inner = inner.outer) chain.unshift(inner)
  return variablesNamed(scope, [...names, ...chain.flatMap(({ variables }) => [...variables.keys()])])
}

/** A lambda's scope and those around it, up to that of the class, defined type or node. */
function localNames(scope: Scope): string[] {
  const outer = scope.kind === 'local' && scope.outer ? localNames(scope.outer) : []
  return [...outer, ...scope.variables.keys()]
}

export const plainName = /^[a-z_]\w*$/i
const longestAhead = 200

/**
 * Templates read `scope.to_hash` in loops, and each question costs more than sending all of the scope's small values.
 * None is sent where it matters which were read: to a trace, to `on_unresolved`, or to an answer that may be reused.
 */
function variablesAhead({ variables, compiler }: Scope): Hash | null {
  if (compiler.tracer || compiler.watchesUnresolved || compiler.bridge.remembers) return null
  const ahead = new Hash()
  variables.forEach((value, name) => {
    const isSmall =
      typeof value === 'string' ? value.length <= longestAhead : value === null || typeof value !== 'object'
    if (isSmall && plainName.test(name)) ahead.set(name, value)
  })
  return ahead
}

function defaultsFor(type: string, body: Body | undefined): [Value, Value][] {
  if (!body) return []
  const own = [...(body.defaults?.get(type) ?? [])].map(([name, { value }]): [Value, Value] => [name, value])
  return [...defaultsFor(type, body.parent), ...own]
}

/** What the shim's `Puppet::Parser::Scope` asks. Each question starts with the name of the scope. */
export function scopeCallbacks(ruby: RubyCode): Callbacks {
  const nameOrUndef = (scope: Scope | undefined): Value => (scope ? ruby.nameOf(scope) : null)
  return {
    'scope.get': (scope: ScopeName, name: string) => maybe(ruby.scope(scope).lookup(name)),
    'scope.undefined': (named: ScopeName, name: string) => {
      const [scope, { at }] = [ruby.scope(named), ruby.visit.call]
      if (name === 'caller_module_name' || /^\d/.test(name) || markUnresolved(`$${name}`, at, scope)) return
      reportUnknown(name, at, scope)
    },
    'scope.bound': (scope: ScopeName, name: string) => localNames(ruby.scope(scope)).includes(name),
    'scope.set': (scope: ScopeName, name: string, value: Value) => ruby.scope(scope).assign(name, value),
    'scope.replace': (scope: ScopeName, name: string, value: Value) => replaceVariable(ruby.scope(scope), name, value),
    'scope.variables': (named: ScopeName, recursive: boolean) => {
      const scope = ruby.scope(named)
      if (!recursive && scope.outer) return variablesNamed(scope, localNames(scope))
      const source: HashSource = {
        get: (name) => (plainName.test(name) ? (scope.lookup(name) ?? undefined) : undefined),
        all: () => allVariables(scope),
      }
      return new NamedHash(ruby.newName(`variables of ${named}`), source, variablesAhead(scope))
    },
    'scope.parent': (named: ScopeName) => {
      let scope = ruby.scope(named)
      while (scope.kind === 'local' && scope.outer) scope = scope.outer
      return nameOrUndef(scope.outer)
    },
    'scope.of_class': (name: string) => nameOrUndef(ruby.compiler.classScopes.get(canonicalName(name))),
    'scope.resource': (scope: ScopeName) => {
      const { type, title } = ruby.scope(scope).body.resource
      return [type, title]
    },
    'scope.defaults': (scope: ScopeName, type: string) => new Hash(defaultsFor(type, ruby.scope(scope).body)),
  }
}
