// Which resources of a catalog name files of the server. A static catalog pins each of those to its content.
import type { Catalog } from '../../catalog/catalog.ts'
import { toText } from '../../values/print.ts'
import { flatten, isArray, type Value } from '../../values/value.ts'
import type { SourcedResource } from './job.ts'

const optionNames = [
  'ensure',
  'recurse',
  'recurselimit',
  'ignore',
  'links',
  'checksum',
  'sourceselect',
  'source_permissions',
]

const isServerUrl = (value: Value): value is string => typeof value === 'string' && value.startsWith('puppet:/')

export function sourcedResources({ resources }: Catalog): SourcedResource[] {
  const sourced: SourcedResource[] = []
  for (const { type, title, kind, parameters } of resources) {
    if (kind !== 'compilable_type') continue
    const values = flatten(type === 'File' ? (parameters.get('source') ?? null) : [...parameters.values()])
    if (!values.some(isServerUrl)) continue
    const options: Record<string, string | readonly string[]> = {}
    for (const name of optionNames) {
      const value = parameters.get(name)
      if (value !== undefined)
        options[name] = isArray(value) ? flatten(value).map((each) => toText(each)) : toText(value)
    }
    const sources = type === 'File' ? values.map((each) => toText(each)) : values.filter(isServerUrl)
    sourced.push({ type, title, sources, options })
  }
  return sourced
}
