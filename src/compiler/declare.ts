// Resource expressions: from titles and attributes to resources in the catalog.
import { capitalizeName } from '../catalog/catalog.ts'
import { problem, warning } from '../diagnostics/diagnostic.ts'
import type { Place } from '../diagnostics/source.ts'
import type { Attribute, Expression, ResourceBody, ResourceExpression, ResourceForm } from '../syntax/tree.ts'
import { Hash } from '../values/hash.ts'
import { inspect, toText } from '../values/print.ts'
import { ClassType, ResourceType } from '../values/types/catalog-entries.ts'
import { DEFAULT, flatten, isArray, kindOf, type Value } from '../values/value.ts'
import { declareClass, evaluateContainer } from './containers.ts'
import { forEachDefault } from './defaults.ts'
import { canonicalName } from './definitions.ts'
import { evaluate } from './evaluate.ts'
import { placed, reachedFrom } from './faults.ts'
import { asAttributeValue, referenceValue } from './references.ts'
import { DraftResource, type Setting, type Settings } from './resource.ts'
import type { Scope } from './scope.ts'
import { evaluateMarking, known, newMarks } from './unresolved.ts'

/** Arrays are copied, since arrows add to `before` and `notify` in place. */
function settingOf(value: Value, at: Place | undefined, scope: Scope): Setting {
  const passed = asAttributeValue(value)
  const from = scope.compiler.tracer?.latest
  return { value: isArray(passed) ? passed.slice() : passed, at, author: scope.body.author, from }
}

export function settingsFromHash(hash: Hash, at: Place | undefined, scope: Scope): Map<string, Setting> {
  const settings = new Map<string, Setting>()
  for (const [name, value] of hash) {
    if (typeof name !== 'string')
      throw problem('bad-attribute', `An attribute's name is a String, not ${inspect(name)}`, at)
    settings.set(name, settingOf(value, at, scope))
  }
  return settings
}

function addSetting(settings: Map<string, Setting>, name: string, setting: Setting): void {
  const first = settings.get(name)
  if (first) {
    const notes = [{ message: 'it is first given here', at: first.at }]
    throw problem('repeated-name', `The attribute '${name}' is given twice`, setting.at, { notes })
  }
  settings.set(name, setting)
}

const asWritten = (setting: Setting, { appends }: Attribute, marks: Setting['unresolved']): Setting =>
  appends || marks?.length ? { ...setting, appends, unresolved: marks } : setting

export function evaluateAttributes(attributes: readonly Attribute[], scope: Scope): Settings {
  const settings = new Map<string, Setting>()
  for (const attribute of attributes) {
    const marks = newMarks(scope)
    const value = marks ? evaluateMarking(attribute.value, scope, marks) : evaluate(attribute.value, scope)
    if (attribute.name !== '*') {
      addSetting(settings, attribute.name, asWritten(settingOf(value, attribute, scope), attribute, marks))
    } else if (value instanceof Hash) {
      for (const [name, setting] of settingsFromHash(value, attribute, scope))
        addSetting(settings, name, asWritten(setting, attribute, marks))
    } else {
      throw problem('bad-attribute', `'* =>' takes a Hash of attributes, not ${kindOf(value)}`, attribute)
    }
  }
  return settings
}

/** Declares one resource or class, as a resource expression does. `type` is a canonical name. */
export function declare(
  type: string,
  title: Value,
  settings: Settings,
  form: ResourceForm,
  at: Place | undefined,
  scope: Scope,
): DraftResource {
  const { compiler } = scope
  if (type === 'class') {
    const declared = declareClass(canonicalName(toText(title)), settings, at, scope)
    evaluateContainer(declared)
    return declared
  }
  const kind = compiler.definitions.resourceKind(type)
  if (!kind) throw compiler.definitions.unknownResourceType(type, at)
  const resource = new DraftResource(kind, title, scope, at)
  settings.forEach((setting, name) => resource.set(name, setting))
  forEachDefault(kind.type, scope, (setting, name) => resource.settings.has(name) || resource.set(name, setting))
  if (resource.get('stage') && !resource.declares('stage')) {
    throw problem('bad-attribute', "Only a class can be given a 'stage'", resource.settings.get('stage')!.at, {
      notes: [{ message: `${resource.reference} is declared here`, at }],
    })
  }
  resource.virtual = form !== 'regular'
  resource.exported = form === 'exported'
  if (resource.exported && !compiler.inputs.askFleet) {
    compiler.warn(warning('no-store', 'Exported resources go nowhere, as there is no store to keep them in'))
  }
  compiler.draft.add(resource)
  if (resource.type !== 'Stage') scope.body.resource.contain(resource)
  if (kind.definition) compiler.unevaluated.push(resource)
  return resource
}

function typeNameOf(expression: Expression, scope: Scope): string {
  const type = evaluate(expression, scope)
  if (expression.kind === 'name') return canonicalName(expression.name)
  if (type instanceof ResourceType && type.typeName && type.title === undefined) return canonicalName(type.typeName)
  if (type instanceof ClassType && type.className === undefined) return 'class'
  const help = typeof type === 'string' ? 'To compute the type, write Resource[$type] { ... }.' : undefined
  throw problem('bad-resource-type', `${inspect(type)} is not a resource type`, expression, { help })
}

function checkTitle(title: Value, at: Place): void {
  if (typeof title === 'string' && title !== '') return
  const found = title === '' ? 'an empty one' : title === null ? 'undef' : kindOf(title)
  throw problem('bad-title', `A title is a String with at least one character, not ${found}`, at)
}

function evaluateTitles({ title }: ResourceBody, scope: Scope): Value[] {
  const marks = newMarks(scope)
  const titles = flatten(known(evaluateMarking(title, scope, marks), title, scope))
  if (marks?.length) throw problem('unresolved-title', `This title uses ${marks[0]!.name}, which has no value`, title)
  for (const each of titles) if (each !== DEFAULT) checkTitle(each, title)
  return titles
}

export function evaluateResource(expression: ResourceExpression, scope: Scope): Value {
  const type = typeNameOf(expression.type, scope)
  const bodies = expression.bodies.map((body) => ({
    body,
    titles: evaluateTitles(body, scope),
    settings: evaluateAttributes(body.attributes, scope),
  }))
  const [shared, second] = bodies.some(({ titles }) => titles.includes(DEFAULT))
    ? bodies.flatMap((body) => body.titles.filter((title) => title === DEFAULT).map(() => body))
    : []
  if (second) throw problem('bad-title', "Only one body may have the title 'default'", second.body)

  const references: Value[] = []
  try {
    for (const { body, titles, settings: own } of bodies) {
      const settings = shared ? new Map([...shared.settings, ...own]) : own
      for (const title of titles) {
        if (typeof title !== 'string') continue
        references.push(referenceValue(declare(type, title, settings, expression.form, body.title, scope)))
      }
    }
  } catch (thrown) {
    throw reachedFrom(
      placed(thrown, expression.type),
      `in this declaration of ${capitalizeName(type)}`,
      expression.type,
    )
  }
  return references
}
