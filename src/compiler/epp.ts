import { error, problem, Problem } from '../diagnostics/diagnostic.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import type { Parameter, Program } from '../syntax/tree.ts'
import type { Hash } from '../values/hash.ts'
import { inspect } from '../values/print.ts'
import { describeMismatch } from '../values/types/mismatch.ts'
import { Sensitive, type Value } from '../values/value.ts'
import { evaluateDefault, Jump } from './closures.ts'
import { evaluateBlock } from './evaluate.ts'
import type { Output, Scope } from './scope.ts'
import { joinText } from './text.ts'
import { isLater } from './unresolved.ts'

function bindDeclared(parameters: readonly Parameter[], given: ReadonlyMap<string, Value>, scope: Scope): void {
  const names = parameters.map(({ name }) => name)
  const faults = [...given.keys()]
    .filter((name) => !names.includes(name))
    .map((name) =>
      error('unknown-parameter', `The template has no parameter '${name}'`, undefined, {
        help: didYouMean(name, names),
      }),
    )
  for (const parameter of parameters) {
    const value = given.get(parameter.name)
    if (value === undefined && !parameter.default) {
      const notes = [{ message: 'the parameter has no default', at: parameter }]
      faults.push(
        error('missing-parameter', `The template needs a value for '${parameter.name}'`, undefined, { notes }),
      )
    } else if (value !== undefined && (value !== null || !parameter.default)) {
      scope.assign(parameter.name, value, parameter)
    }
  }
  if (faults.length > 0) throw new Problem(faults)
  for (const parameter of parameters) {
    const { name } = parameter
    if (!scope.variables.has(name)) scope.assign(name, evaluateDefault(parameter, parameters, scope), parameter)
    const value = scope.variables.get(name)!
    const type = parameter.type && scope.compiler.types.of(parameter.type, scope)
    if (!type || type.has(value) || isLater(value, scope)) continue
    const notes = [{ message: 'the parameter is defined here', at: parameter }]
    throw problem('wrong-type', `The template's parameter '${name}' ${describeMismatch(type, value)}`, undefined, {
      notes,
    })
  }
}

function readArguments(args: Hash | undefined): Map<string, Value> {
  const given = new Map<string, Value>()
  for (const [name, value] of args ?? []) {
    if (typeof name !== 'string' || !/^\w+$/.test(name)) {
      throw problem('wrong-argument', `${inspect(name)} cannot be the name of a template's variable`)
    }
    given.set(name, value)
  }
  return given
}

/** Renders a template in a scope of its own. One Sensitive value in the output makes all of it Sensitive. */
export function renderEpp(template: Program, args: Hash | undefined, scope: Scope): Value {
  const output: Output = []
  scope.output = output
  scope.compiler.definitions.firstUse(template)
  const given = readArguments(args)
  if (template.parameters) bindDeclared(template.parameters, given, scope)
  else for (const [name, value] of given) scope.assign(name, value)
  try {
    evaluateBlock(template.body, scope)
  } catch (thrown) {
    if (thrown instanceof Jump) return thrown.value
    throw thrown
  }
  const text = joinText(
    output.map((part) => (part instanceof Sensitive ? part.value : part)),
    scope,
  )
  return output.some((part) => part instanceof Sensitive) ? new Sensitive(text) : text
}
