import type { Unresolved } from '../catalog/catalog.ts'
import { problem, Problem, warning, type Diagnostic } from '../diagnostics/diagnostic.ts'
import type { Place } from '../diagnostics/source.ts'
import { nearest } from '../diagnostics/suggest.ts'
import type { Assignment, Expression, Variable } from '../syntax/tree.ts'
import { Hash } from '../values/hash.ts'
import { ClassType } from '../values/types/catalog-entries.ts'
import { isArray, type Value } from '../values/value.ts'
import { evaluate } from './evaluate.ts'
import { placed } from './faults.ts'
import type { Scope } from './scope.ts'
import { evaluateMarking, markUnresolved, newMarks } from './unresolved.ts'

export function evaluateVariable(variable: Variable, scope: Scope): Value {
  const { name } = variable
  let value: Value | undefined
  try {
    value = scope.lookup(name)
  } catch (thrown) {
    throw placed(thrown, variable)
  }
  if (value !== undefined) return value
  if (!/^\d/.test(name) && !markUnresolved(`$${name}`, variable, scope)) reportUnknown(name, variable, scope)
  return null
}

function adviceOn(name: string, scope: Scope): string | undefined {
  const split = name.lastIndexOf('::')
  const owner = name.slice(0, Math.max(split, 0)).replace(/^::/, '')
  const ownerScope = owner ? scope.compiler.classScopes.get(owner) : scope
  if (!ownerScope) return `The class ${owner} has not been evaluated. Include it first.`
  const prefix = split < 0 ? '' : name.slice(0, split + 2)
  const near = nearest(name.slice(prefix.length), ownerScope.names())
  return near && `Did you mean $${prefix}${near}?`
}

/** A warning, or an error under `strict_variables`. */
export function reportUnknown(name: string, at: Place | undefined, scope: Scope): void {
  const { compiler } = scope
  const describe = (): Diagnostic =>
    warning('unknown-variable', `Unknown variable $${name}`, at, { help: adviceOn(name, scope) })
  if (compiler.settings.strictVariables) throw new Problem([{ ...describe(), severity: 'error' }])
  if (compiler.settings.strict === 'off' || compiler.unknownVariables.has(name)) return
  compiler.unknownVariables.add(name)
  compiler.frown(describe())
}

export function evaluateAssignment({ target, value: expression }: Assignment, scope: Scope): Value {
  const marks = newMarks(scope)
  const value = marks ? evaluateMarking(expression, scope, marks) : evaluate(expression, scope)
  assign(target, value, marks, scope)
  return value
}

function assign(target: Expression, value: Value, marks: readonly Unresolved[] | undefined, scope: Scope): void {
  if (target.kind === 'variable') {
    scope.assign(target.name, value, target)
    if (marks?.length) (scope.marks ??= new Map()).set(target.name, marks)
  } else if (target.kind === 'array') {
    const values = spread(target.elements, value, target, scope)
    for (const [index, element] of target.elements.entries()) assign(element, values[index]!, marks, scope)
  }
}

/** The values for `[$a, $b] = value`: by position from an array, and by name from a hash or a class. */
function spread(targets: readonly Expression[], value: Value, at: Place, scope: Scope): readonly Value[] {
  if (value instanceof Hash || value instanceof ClassType) {
    return targets.map((target) => {
      const name = target.kind === 'variable' ? target.name : ''
      const found = value instanceof Hash ? value.get(name) : scope.lookup(`${value.className}::${name}`)
      if (found === undefined) throw problem('bad-assignment', `There is no value for $${name} here`, target)
      return found
    })
  }
  const values = isArray(value) ? value : [value]
  if (values.length === targets.length) return values
  throw problem('bad-assignment', `${targets.length} variables cannot take ${values.length} values`, at)
}
