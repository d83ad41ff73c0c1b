// What `lookup` and `why` share: a flag, and the formats of their results.
import type { Site } from '../../apply/site.ts'
import { isControlRepo } from '../../code/site-layout.ts'
import { problem, warning } from '../../diagnostics/diagnostic.ts'
import type { Log } from '../../diagnostics/log.ts'
import { toYaml } from '../../data/yaml-writer.ts'
import { rubyText } from '../../values/format/ruby-text.ts'
import { Hash } from '../../values/hash.ts'
import { toJson } from '../../values/json.ts'
import { Float, isArray, RichValue, type Value } from '../../values/value.ts'
import type { Flags } from '../command.ts'

export const repoFlag = {
  repo: { placeholder: 'DIR', doc: 'A control repo to use in place of an environment of the environmentpath.' },
}

/** Unlike git, these commands do not go by the current folder, and would only say that they found nothing. */
export function suggestRepo(site: Site, flags: Flags, log: Log): void {
  if (flags.has('repo') || site.environment.root !== undefined || !isControlRepo('.')) return
  const message = `There is no environment '${site.environment.name}', and the control repo in this folder was not read`
  log.report(warning('unknown-environment', message, undefined, { help: 'To ask it, add --repo .' }))
}

export type Format = 'yaml' | 'json' | 's'

export function formatOf(flags: Flags, usual: Format): Format {
  const format = flags.get('render-as') ?? usual
  if (format === 'binary') return 's'
  if (format === 'yaml' || format === 'json' || format === 's') return format
  throw problem('usage', `--render-as takes yaml, json or s, not '${format}'`)
}

/** A value, or a record of values such as an `Account`. */
export function render(result: Value | object, format: Format): string {
  if (format === 's') return rubyText(result as Value)
  return format === 'json' ? toJson(plainData(result)) : toYaml(plainData(result))
}

function plainData(result: Value | object): Value {
  if (typeof result !== 'object' || result === null || result instanceof Float) return result
  if (result instanceof RichValue) return rubyText(result)
  if (isArray(result as Value)) return (result as Value[]).map(plainData)
  const entries: [Value, Value | undefined][] = result instanceof Hash ? [...result] : Object.entries(result)
  return new Hash(entries.flatMap(([key, value]) => (value === undefined ? [] : [[plainData(key), plainData(value)]])))
}
