// In Puppet a value is a Ruby object, and Ruby code can tell: it can change one in place, and see that two are one.
// Our values are shared between compiles, so Ruby gets copies, and a variable is given the copy that was changed.
import type { Value } from '../../values/value.ts'
import type { Scope } from '../scope.ts'

function rebind(scope: Scope, name: string, value: Value): void {
  const before = scope.variables.get(name)
  scope.variables.set(name, value)
  const { settings } = scope.body.resource
  const setting = scope.kind === 'local' ? undefined : settings.get(name)
  if (setting && setting.value === before) settings.set(name, { ...setting, value })
}

/** Facts and settings belong to no scope, and stay as they are. */
export function replaceVariable(from: Scope, name: string, value: Value): void {
  const { top, classScopes } = from.compiler
  const split = name.lastIndexOf('::')
  const leaf = split < 0 ? name : name.slice(split + 2)
  let scope = split < 0 ? from : split === 0 ? top : classScopes.get(name.slice(0, split).replace(/^::/, ''))
  while (scope && !scope.variables.has(leaf)) scope = scope.outer
  if (scope) rebind(scope, leaf, value)
}

/** For an argument, whose variable is not known. Equal strings cannot be told apart, so only collections count. */
export function replaceValue(from: Scope, before: Value, value: Value): void {
  if (typeof before !== 'object') return
  for (let scope: Scope | undefined = from; scope; scope = scope.outer) {
    for (const [name, held] of scope.variables) if (held === before) rebind(scope, name, value)
  }
}

/**
 * YAML writes an object that it meets twice as an alias. In Puppet that comes of using one variable twice: Hiera and
 * resource parameters copy their values, where we share them.
 */
export function isShared(value: Value, from: Scope): boolean {
  let holders = 0
  let parameters = 0
  for (let scope: Scope | undefined = from; scope; scope = scope.outer) {
    for (const [name, held] of scope.variables) {
      if (held !== value) continue
      holders++
      if (scope.body.resource.settings.has(name)) parameters++
    }
  }
  return holders > 0 && parameters < 2
}
