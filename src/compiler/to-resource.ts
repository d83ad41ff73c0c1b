// A resource of the draft as the catalog holds it.
import type { Resource, Unresolved } from '../catalog/catalog.ts'
import { evaluationSettings } from '../catalog/evaluation.ts'
import type { Place } from '../diagnostics/source.ts'
import { flatten, isArray, type Value } from '../values/value.ts'
import { readTitle } from './draft.ts'
import { isReference, withReferencesAsText } from './references.ts'
import { relationshipNames } from './relationships.ts'
import type { DraftResource, Settings } from './resource.ts'
import { evaluationOf } from './unresolved.ts'

function catalogValue(name: string, value: Value): Value {
  if (typeof value !== 'object') return value
  if (!isArray(value)) return withReferencesAsText(value)
  const elements = flatten(value)
  if (relationshipNames.includes(name)) return withReferencesAsText(elements.filter((element) => element !== null))
  return withReferencesAsText(elements.some(isReference) ? elements : value)
}

/** Few places are ever asked for, so each is looked up only then. */
class Places {
  constructor(
    private readonly settings: Settings,
    private readonly arrows: DraftResource['arrows'],
    /** The attribute that `name` stands for. */
    private readonly key: string,
  ) {}

  get(name: string): Place | undefined {
    return this.arrows?.get(name) ?? this.ofSetting(name) ?? (name === this.key ? this.ofSetting('name') : undefined)
  }

  private ofSetting(name: string): Place | undefined {
    const setting = this.settings.get(name)
    return setting?.value === null ? undefined : setting?.at
  }
}

export function toResource(draft: DraftResource): Resource {
  const { of, type, title, tags, exported, at, settings } = draft
  const key = of.naming?.keys.length === 1 ? of.naming.keys[0]! : 'name'
  const parameters: Map<string, Value> = readTitle(of, title) ?? new Map()
  let unresolved: Unresolved[] | undefined
  let applyIf: Value | undefined
  let hasEvaluation = draft.evaluation !== undefined
  settings.forEach((setting, written) => {
    const name = written === 'name' ? key : written
    setting.unresolved?.forEach((mark) => (unresolved ??= []).push({ ...mark, attribute: name }))
    if (setting.value === null) return
    if ((written === 'apply_if' || evaluationSettings.has(written)) && !draft.declares(written)) {
      if (written === 'apply_if') applyIf = setting.value
      else hasEvaluation = true
      return
    }
    parameters.set(name, catalogValue(name, setting.value))
  })
  if (parameters.get(key) === draft.givenTitle) parameters.delete(key)
  const places = new Places(settings, draft.arrows, key)
  const evaluation = draft.scope && hasEvaluation ? evaluationOf(draft) : undefined
  return { type, title, kind: of.kind, tags, exported, parameters, at, places, evaluation, applyIf, unresolved }
}
