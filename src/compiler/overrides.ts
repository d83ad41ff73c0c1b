// Changing the attributes of a resource from a distance.
import { problem, Problem, warning } from '../diagnostics/diagnostic.ts'
import type { Place } from '../diagnostics/source.ts'
import type { Amendment } from '../syntax/tree.ts'
import { inspect } from '../values/print.ts'
import { ResourceType } from '../values/types/catalog-entries.ts'
import { flatten, type Value } from '../values/value.ts'
import type { Compiler } from './compiler.ts'
import { evaluateAttributes } from './declare.ts'
import { isDefault, setDefaults } from './defaults.ts'
import { evaluate } from './evaluate.ts'
import { unknownParameter } from './parameters.ts'
import { referenceOf, type Reference } from './references.ts'
import type { DraftResource, Settings } from './resource.ts'
import type { Author, Scope } from './scope.ts'

export interface Override {
  readonly target: Reference
  readonly settings: Settings
  readonly author: Author
  readonly at: Place
}

function inherits(child: Author, ancestor: Author, compiler: Compiler): boolean {
  if (child?.kind !== 'class' || child.parent === undefined) return false
  const parent = compiler.definitions.container(child.parent)
  return parent === ancestor || inherits(parent, ancestor, compiler)
}

/** Sets attributes whatever they were, as a collector may. */
export function overwrite(resource: DraftResource, settings: Settings, at: Place, compiler: Compiler): void {
  if (resource.evaluated) {
    const message = `${resource.reference} has been evaluated already, so its body does not see these values`
    compiler.frown(warning('late-override', message, at))
  }
  for (const [name, setting] of settings) {
    const unknown = unknownParameter(resource, name, setting)
    if (unknown) throw new Problem([unknown])
    const current = resource.settings.get(name)
    // Puppet cannot tell such a value from the default itself, which must not replace what is set.
    if (current && isDefault(resource, name, setting.value)) continue
    resource.set(
      name,
      setting.appends && current ? { ...setting, value: flatten([current.value, setting.value]) } : setting,
    )
  }
}

export function applyOverride(resource: DraftResource, { settings, author, at }: Override, compiler: Compiler): void {
  const declared = [{ message: 'it is declared here', at: resource.at }]
  const help = 'A collector can change any resource: Type <| title == ... |> { ... }.'
  const declarer = resource.scope?.body.author
  if (author !== declarer && !inherits(author, declarer, compiler)) {
    const message = `Only the code that declared ${resource.reference}, or a subclass of it, may override it`
    throw problem('forbidden-override', message, at, { notes: declared, help })
  }
  for (const [name, setting] of settings) {
    const current = resource.settings.get(name)
    if (!current || inherits(author, current.author, compiler) || isDefault(resource, name, setting.value)) continue
    if (current.author === author && isDefault(resource, name, current.value)) continue
    const notes = [{ message: 'it is set here', at: current.at }]
    throw problem('forbidden-override', `'${name}' of ${resource.reference} is already set`, setting.at, {
      notes,
      help,
    })
  }
  overwrite(resource, settings, at, compiler)
}

export function evaluateAmendment(amendment: Amendment, scope: Scope): Value {
  const { compiler } = scope
  const targets = evaluate(amendment.target, scope)
  const settings = evaluateAttributes(amendment.attributes, scope)
  if (targets instanceof ResourceType && targets.typeName && targets.title === undefined) {
    setDefaults(targets.typeName, settings, scope)
    return targets
  }
  for (const value of flatten(targets)) {
    const target = referenceOf(value)
    if (!target || target.type === 'Class') {
      throw problem('bad-override', `${inspect(value)} cannot be given defaults or be overridden`, amendment)
    }
    const override = { target, settings, author: scope.body.author, at: amendment }
    const resource = compiler.draft.find(target.type, target.title)
    if (resource) applyOverride(resource, override, compiler)
    else compiler.overrides.push(override)
  }
  return targets
}
