import * as path from 'node:path'
import type { DataFile } from '../data/data-file.ts'
import type { Span } from '../diagnostics/source.ts'
import { Hash } from '../values/hash.ts'
import { toText } from '../values/print.ts'
import { Section } from './config-reader.ts'
import { readVersion3, readVersion4, withOldBackend } from './config-old.ts'
import type { Strategy } from './strategy.ts'

export type LayerName = 'global' | 'environment' | 'module'

const backendKinds = ['data_hash', 'lookup_key', 'data_dig'] as const

export interface Backend {
  /** `data_function` is the `MODULE::data()` that a metadata.json may still ask for. `hiera3` is a Ruby class written for Hiera 3. */
  readonly kind: (typeof backendKinds)[number] | 'data_function' | 'hiera3'
  readonly name: string
}

export interface Template {
  readonly text: string
  readonly at: Span
}

export interface Level {
  readonly name: string
  readonly at: Span
  readonly backend: Backend
  readonly options: Hash
  readonly datadir: string
  /** Absent where the backend needs no location. */
  readonly form?: 'path' | 'glob' | 'uri' | undefined
  readonly templates: readonly Template[]
  /** For `mapped_paths`: the variable that holds the collection, and the one that each element is given as. */
  readonly mapping?: readonly [collection: string, element: string] | undefined
  /** One more path, above the others: the third argument of `hiera()`. */
  readonly onTop?: string | undefined
  /** What versions 3 and 4 add to a path that lacks it. */
  readonly extension?: string | undefined
}

/** A hiera.yaml of any version, in the terms of version 5. */
export interface Config {
  readonly path: string
  readonly version: 3 | 4 | 5
  /** What a relative `datadir` starts from. */
  readonly root: string
  readonly hierarchy: readonly Level[]
  readonly defaultHierarchy?: readonly Level[] | undefined
  /** What version 3's `merge_behavior` makes of `hiera_hash`. */
  readonly hashMerge?: Strategy | undefined
}

export function readConfig(file: DataFile, layer: LayerName): Config {
  const top = new Section(file, file.value instanceof Hash ? file.value : new Hash(), 'hiera.yaml')
  const version = top.hash.get('version') ?? 3
  const where = { path: file.source.path, root: path.dirname(file.source.path) }
  if (version === 5) return { ...where, version, ...readVersion5(top, layer, where.root) }
  if (version === 4) {
    if (layer === 'global') throw top.fault('The global hiera.yaml cannot be of version 4', 'version')
    return { ...where, version, hierarchy: readVersion4(top) }
  }
  if (version !== 3) throw top.fault('The version of hiera.yaml must be the number 5, 4 or 3', 'version')
  return { ...where, root: '.', version, ...(layer === 'global' ? readVersion3(top) : { hierarchy: [] }) }
}

const locationKeys = ['path', 'paths', 'glob', 'globs', 'uri', 'uris', 'mapped_paths'] as const
const defaultKeys = [...backendKinds, 'datadir', 'options']

function readVersion5(top: Section, layer: LayerName, root: string): Pick<Config, 'hierarchy' | 'defaultHierarchy'> {
  top.allowOnly(['version', 'defaults', 'hierarchy', 'default_hierarchy', 'plan_hierarchy'])
  const defaults = top.hash.get('defaults') ? top.section('defaults') : undefined
  defaults?.allowOnly(defaultKeys)
  const inherited = {
    backend: defaults ? backendOf(defaults) : ({ kind: 'data_hash', name: 'yaml_data' } as const),
    datadir: defaults?.text('datadir') ?? 'data',
    options: (defaults && optionsOf(defaults)) ?? new Hash(),
  }
  const levelWith = (name: string, section: Section, own?: Section): Level => {
    const backend = (own && backendOf(own)) ?? inherited.backend
    if (!backend) {
      const help = "Add 'data_hash: yaml_data' to it, or to 'defaults'."
      throw section.fault(`The level '${name}' names no backend`, undefined, help)
    }
    const at = section.at()
    const datadir = own?.text('datadir') ?? inherited.datadir
    const options = (own && optionsOf(own)) ?? inherited.options
    const locations = own ? locationsOf(own) : ({ form: 'path', templates: [{ text: 'common.yaml', at }] } as const)
    return { name, at, backend, datadir, options, ...locations }
  }
  const levels = (key: string): Level[] | undefined =>
    top.levels(key)?.map(({ name, level }) => {
      level.allowOnly(['name', 'hiera3_backend', ...defaultKeys, ...locationKeys])
      if (!level.hash.has('hiera3_backend')) return levelWith(name, level, level)
      if (layer !== 'global')
        throw level.fault("Only the global hiera.yaml may have a 'hiera3_backend'", 'hiera3_backend')
      return withOldBackend(levelWith(name, level, level), root)
    })
  const defaultHierarchy = levels('default_hierarchy')
  if (defaultHierarchy && layer !== 'module') {
    throw top.fault("Only a module's hiera.yaml may have a 'default_hierarchy'", 'default_hierarchy')
  }
  return { hierarchy: levels('hierarchy') ?? [levelWith('Common', top)], defaultHierarchy }
}

function backendOf(section: Section): Backend | undefined {
  const key = section.oneOf([...backendKinds, 'hiera3_backend'])
  return key && { kind: key === 'hiera3_backend' ? 'hiera3' : key, name: section.text(key)! }
}

function optionsOf(section: Section): Hash | undefined {
  const options = section.section('options')
  for (const key of options?.hash.keys() ?? []) {
    if (key === 'path' || key === 'uri')
      throw options!.fault(`The option '${key}' of ${section.title} is reserved`, key)
    if (typeof key !== 'string' || !/^[a-z](?:[\w:-]*[a-z\d])?$/i.test(key)) {
      throw options!.fault(`'${toText(key)}' cannot be the name of an option`, key)
    }
  }
  return options?.hash
}

function locationsOf(level: Section): Pick<Level, 'form' | 'templates' | 'mapping'> {
  const key = level.oneOf(locationKeys)
  if (!key) return { templates: [] }
  if (key === 'path' || key === 'glob' || key === 'uri') {
    return { form: key, templates: [{ text: level.text(key)!, at: level.at(key) }] }
  }
  const texts = level.texts(key)!
  const templates = texts.map((text, index) => ({ text, at: level.at(key, index) }))
  if (key !== 'mapped_paths') return { form: key.slice(0, -1) as Level['form'], templates }
  if (texts.length !== 3) {
    const help = 'For example: [facts.services, service, "services/%{service}.yaml"]'
    throw level.fault("'mapped_paths' takes a variable, a name for each of its elements, and a path", key, help)
  }
  return { form: 'path', templates: templates.slice(2), mapping: [texts[0]!, texts[1]!] }
}
