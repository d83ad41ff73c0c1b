// Ruby code can change a value in place, and in Puppet it then stays changed. Our values are shared between
// compiles, so the variable gets the changed copy instead.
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
