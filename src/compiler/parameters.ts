// Giving the parameters of a class or defined type their values: from the call, from Hiera, or from their defaults.
import { metaparameterNames } from '../catalog/types/metaparameters.ts'
import { error, Problem, type Diagnostic } from '../diagnostics/diagnostic.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import { describeSafely } from '../hiera/secrets.ts'
import type { ContainerDefinition, Parameter } from '../syntax/tree.ts'
import type { Value } from '../values/value.ts'
import { Invocation } from './calls.ts'
import { evaluateDefault } from './closures.ts'
import { reachedFrom } from './faults.ts'
import type { DraftResource, Setting } from './resource.ts'
import type { Scope } from './scope.ts'
import { isLater, marking } from './unresolved.ts'

export function unknownParameter(resource: DraftResource, name: string, { at }: Setting): Diagnostic | undefined {
  const { definition } = resource.of
  if (!definition || name === 'name' || metaparameterNames.has(name) || resource.declares(name)) return undefined
  resource.scope?.compiler.tracer?.refuse(resource, name)
  const help = didYouMean(name, [...definition.parameters.map((own) => own.name), ...metaparameterNames])
  const notes = [{ message: 'its parameters are listed here', at: definition }]
  return error('unknown-parameter', `${resource.reference} has no parameter '${name}'`, at, { help, notes })
}

export function unknownParameters(resource: DraftResource): Diagnostic[] {
  const faults: Diagnostic[] = []
  resource.settings.forEach((setting, name) => {
    const fault = unknownParameter(resource, name, setting)
    if (fault) faults.push(fault)
  })
  return faults
}

/** Gives the parameters that the data sets to `:undef`. */
function lookUpParameters(resource: DraftResource, definition: ContainerDefinition, scope: Scope): Set<Parameter> {
  const undefs = new Set<Parameter>()
  const { hiera, tracer } = scope.compiler
  const caller = new Invocation('lookup', definition, scope)
  for (const parameter of definition.parameters) {
    if ((resource.get(parameter.name) ?? null) !== null) continue
    const key = `${definition.name}::${parameter.name}`
    try {
      const found = (tracer ?? hiera).lookup(key, caller)
      // A null in data satisfies a required parameter, but gives way to a default.
      if (found?.isUndef) undefs.add(parameter)
      if (found && (found.value !== null || found.isUndef || !parameter.default)) {
        resource.set(parameter.name, { value: found.value, at: found.at, author: definition, from: tracer?.latest })
      }
    } catch (thrown) {
      throw reachedFrom(thrown, `while looking up ${key}`, parameter)
    }
  }
  return undefs
}

function missingParameter(resource: DraftResource, definition: ContainerDefinition, parameter: Parameter): Diagnostic {
  const help =
    definition.kind === 'class' ? `Pass it, or set ${definition.name}::${parameter.name} in Hiera.` : undefined
  const notes = [{ message: 'the parameter has no default', at: parameter }]
  return error('missing-parameter', `${resource.reference} needs a value for '${parameter.name}'`, resource.at, {
    help,
    notes,
  })
}

function wrongType(resource: DraftResource, parameter: Parameter, scope: Scope): Diagnostic | undefined {
  const { value, at, unresolved } = resource.settings.get(parameter.name)!
  const type = parameter.type && scope.compiler.types.of(parameter.type, scope)
  if (!type || type.has(value) || isLater(value, scope) || unresolved?.length) return undefined
  scope.compiler.tracer?.refuse(resource, parameter.name)
  const secret = scope.compiler.hiera.session.secrets.within(value)
  const message = `${resource.reference}: parameter '${parameter.name}' ${describeSafely(type, { value, secret })}`
  const notes = at === parameter ? [] : [{ message: 'the parameter is defined here', at: parameter }]
  return error('wrong-type', message, at ?? resource.at, { notes })
}

function passMarks(settings: DraftResource['settings'], scope: Scope): void {
  scope.marks = new Map([...settings].map(([name, { unresolved = [] }]) => [name, unresolved]))
}

/** In a trial, a default is marked if it reads a marked parameter, or stands in for one. */
function evaluateMarkedDefault(parameter: Parameter, all: readonly Parameter[], scope: Scope): Value {
  const marks = [...(scope.marks!.get(parameter.name) ?? [])]
  const value = marking(scope, marks, () => evaluateDefault(parameter, all, scope))
  scope.marks!.set(parameter.name, marks)
  return value
}

function bindDefault(parameter: Parameter, resource: DraftResource, author: ContainerDefinition, scope: Scope): void {
  const { name } = parameter
  const { isTrial, tracer } = scope.compiler
  const value = (isTrial ? evaluateMarkedDefault : evaluateDefault)(parameter, author.parameters, scope)
  scope.assign(name, value, parameter)
  const setting = { value, at: parameter, author, from: tracer?.latest }
  resource.set(name, isTrial ? { ...setting, unresolved: scope.marks!.get(name) } : setting)
}

export function bindParameters(resource: DraftResource, definition: ContainerDefinition, scope: Scope): void {
  const { parameters } = definition
  const { settings } = resource
  const faults = unknownParameters(resource)
  const note = (fault: Diagnostic | undefined): unknown => fault && faults.push(fault)
  const undefs = definition.kind === 'class' ? lookUpParameters(resource, definition, scope) : undefined
  // Only now, since in Puppet the data of a class's parameters does not see the class's own `%{title}`.
  const title = definition.kind === 'class' ? definition.name : resource.givenTitle
  scope.variables.set('title', title).set('name', resource.get('name') ?? title)
  if (scope.compiler.isTrial) passMarks(settings, scope)
  const defaulted: Parameter[] = []
  for (const parameter of parameters) {
    const given = settings.get(parameter.name)
    if (!parameter.default) note(given ? undefined : missingParameter(resource, definition, parameter))
    else if (!given || (given.value === null && !undefs?.has(parameter))) {
      defaulted.push(parameter)
      if (given) settings.delete(parameter.name)
    }
  }
  if (faults.length > 0) throw new Problem(faults)

  settings.forEach(({ value, at }, name) => name !== 'name' && scope.assign(name, value, at))
  for (const parameter of defaulted) bindDefault(parameter, resource, definition, scope)
  for (const parameter of parameters) if (parameter.type) note(wrongType(resource, parameter, scope))
  if (faults.length > 0) throw new Problem(faults)
}
