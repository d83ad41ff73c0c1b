// Classes and defined resources: putting them in the catalog, and running their bodies.
import { classTitle } from '../catalog/catalog.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import type { Place } from '../diagnostics/source.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import type { Block, ContainerDefinition } from '../syntax/tree.ts'
import { toText } from '../values/print.ts'
import { Jump } from './closures.ts'
import { evaluateBlock } from './evaluate.ts'
import { reachedFrom } from './faults.ts'
import { bindParameters } from './parameters.ts'
import { DraftResource, type Settings } from './resource.ts'
import { Scope } from './scope.ts'
import { evaluationOf } from './unresolved.ts'

const noSettings: Settings = new Map()

function checkAncestry(definition: ContainerDefinition, scope: Scope): void {
  const line = [definition]
  for (let last = definition; last.parent !== undefined; line.push(last)) {
    last = scope.compiler.definitions.requireClass(last.parent, last)
    if (line.includes(last)) {
      const circle = [...line, last].map(({ name }) => name).join(' inherits ')
      throw problem('inheritance-cycle', `Classes inherit in a circle: ${circle}`, definition)
    }
  }
}

/** Adds a class to the catalog, after its base class, and does not run it. `name` is canonical. */
export function declareClass(name: string, settings: Settings, at: Place | undefined, scope: Scope): DraftResource {
  const { compiler } = scope
  const definition = compiler.definitions.requireClass(name, at)
  if (definition.parent !== undefined) {
    checkAncestry(definition, scope)
    ensureClass(definition.parent, at, scope)
  }
  const resource = new DraftResource({ type: 'Class', kind: 'class', definition }, classTitle(name), scope, at)
  for (const [attribute, setting] of settings) resource.set(attribute, setting)
  compiler.draft.add(resource)
  for (const tag of resource.tags) compiler.draft.tags.add(tag)
  compiler.unevaluated.push(resource)
  return resource
}

/** The class's resource, added to the catalog if it is not there yet. */
export function ensureClass(name: string, at: Place | undefined, scope: Scope): DraftResource {
  const known = scope.compiler.draft.find('Class', classTitle(name))
  if (known) scope.compiler.tracer?.declared(known, at)
  return known ?? declareClass(name, noSettings, at, scope)
}

/** All the classes are in the catalog before the first one runs. */
export function includeClasses(names: readonly string[], at: Place | undefined, scope: Scope): DraftResource[] {
  const resources = names.map((name) => ensureClass(name, at, scope))
  resources.forEach(evaluateContainer)
  return resources
}

function placeInStage(resource: DraftResource, declarer: Scope): void {
  const { draft } = declarer.compiler
  const own = resource.settings.get('stage')
  const setting = own?.value ? own : declarer.body.resource.settings.get('stage')
  const name = toText(setting?.value ?? 'main')
  const stage = draft.find('Stage', name)
  if (!stage) {
    const help =
      didYouMean(
        name,
        draft.ofType('Stage').map(({ title }) => title),
      ) ?? 'Declare the stage before the class.'
    throw problem('unknown-stage', `There is no stage '${name}' for ${resource.reference}`, setting?.at, { help })
  }
  if (name !== 'main') resource.set('stage', setting!)
  stage.contain(resource)
}

/** `return()` and `next()` both end the body of a class, defined type or node. */
export function runBody(body: Block, scope: Scope): void {
  const { compiler } = scope
  const around = compiler.unresolved
  compiler.unresolved = undefined
  try {
    evaluateBlock(body, scope)
  } catch (thrown) {
    if (!(thrown instanceof Jump)) throw thrown
  } finally {
    compiler.unresolved = around
  }
}

function scopeFor(resource: DraftResource, definition: ContainerDefinition, declarer: Scope): Scope {
  const { compiler } = declarer
  let base: Scope | undefined
  if (definition.parent !== undefined) {
    evaluateContainer(compiler.draft.find('Class', classTitle(definition.parent))!)
    base = compiler.classScopes.get(definition.parent)
  }
  const moduleName = compiler.definitions.moduleName(definition)
  const body = { resource, author: definition, parent: (base ?? declarer).body, moduleName, defaults: undefined }
  const scope = new Scope(compiler, body, base ?? declarer.global(), definition.kind)

  scope.variables.set('module_name', moduleName).set('caller_module_name', body.parent.moduleName)
  return scope
}

/** Runs the body of a class or a defined resource, unless that has begun already. */
export function evaluateContainer(resource: DraftResource): void {
  const { definition } = resource.of
  const declarer = resource.scope
  if (resource.evaluated || !definition || !declarer) return
  resource.evaluated = true
  const { compiler } = declarer
  try {
    resource.takeScopeTags()
    if (resource.isMarked() && !compiler.isTrial) {
      if (definition.kind === 'class') placeInStage(resource, declarer)
      return
    }
    if (evaluationOf(resource)?.onUnresolved) compiler.watchesUnresolved = true
    const run = (): void => {
      const scope = scopeFor(resource, definition, declarer)
      if (definition.kind === 'class') {
        compiler.classScopes.set(definition.name, scope)
        compiler.draft.classes.push(definition.name)
      }
      bindParameters(resource, definition, scope)
      // Only now, since a parameter named `stage` may take its value from Hiera or from its default.
      if (definition.kind === 'class') placeInStage(resource, declarer)
      runBody(definition.body, scope)
    }
    const { tracer } = compiler
    compiler.deeper(resource.at, tracer ? () => tracer.body(resource, run) : run)
  } catch (thrown) {
    throw reachedFrom(thrown, `in ${resource.reference}, declared here`, resource.at)
  }
}
