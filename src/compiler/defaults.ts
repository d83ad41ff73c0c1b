// Resource defaults. Unlike variables they follow the chain of declarations: a class has those of its first includer.
import { problem } from '../diagnostics/diagnostic.ts'
import { identical } from '../values/compare.ts'
import type { Value } from '../values/value.ts'
import type { DraftResource, Setting, Settings } from './resource.ts'
import type { Body, Scope } from './scope.ts'

export function setDefaults(type: string, settings: Settings, { body }: Scope): void {
  const defaults = body.defaults?.get(type) ?? new Map<string, Setting>()
  ;(body.defaults ??= new Map()).set(type, defaults)
  for (const [name, setting] of settings) {
    if (setting.appends) throw problem('bad-override', "A resource default cannot use '+>'", setting.at)
    const first = defaults.get(name)
    if (first) {
      const notes = [{ message: 'the first is here', at: first.at }]
      throw problem('repeated-default', `${type} already has a default for '${name}' in this scope`, setting.at, {
        notes,
      })
    }
    defaults.set(name, setting)
  }
}

/** The nearest come first. */
export function forEachDefault(type: string, scope: Scope, visit: (setting: Setting, name: string) => unknown): void {
  for (let body: Body | undefined = scope.body; body; body = body.parent) body.defaults?.get(type)?.forEach(visit)
}

/** `settings`, and the nearest default of each attribute that they leave out. */
export function withDefaults(settings: Settings, type: string, scope: Scope): Settings {
  const all = new Map(settings)
  forEachDefault(type, scope, (setting, name) => all.has(name) || all.set(name, setting))
  return all
}

/** Whether any default that reaches a resource, hidden by a nearer one or not, has this value. */
export function isDefault(resource: DraftResource, name: string, value: Value): boolean {
  for (let body = resource.scope?.body; body; body = body.parent) {
    const setting = body.defaults?.get(resource.type)?.get(name)
    if (setting && identical(setting.value, value)) return true
  }
  return false
}
