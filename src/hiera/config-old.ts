import * as path from 'node:path'
import { Hash } from '../values/hash.ts'
import { isArray } from '../values/value.ts'
import type { Section } from './config-reader.ts'
import type { Backend, Config, Level, Template } from './config.ts'
import { parseStrategy } from './strategy.ts'

const backends = new Map<string, { backend: Backend; extension: string }>([
  ['yaml', { backend: { kind: 'data_hash', name: 'yaml_data' }, extension: '.yaml' }],
  ['json', { backend: { kind: 'data_hash', name: 'json_data' }, extension: '.json' }],
  ['hocon', { backend: { kind: 'data_hash', name: 'hocon_data' }, extension: '.conf' }],
  ['eyaml', { backend: { kind: 'lookup_key', name: 'eyaml_lookup_key' }, extension: '.eyaml' }],
])

/** Stands for the `codedir` setting at the start of a datadir. */
export const codeDirMark = '\0codedir'

const defaultDatadir = `${codeDirMark}/environments/%{::environment}/hieradata`

/** Version 3 goes through the whole hierarchy once for each backend, so each backend is one level. */
export function readVersion3(top: Section): Pick<Config, 'hierarchy' | 'hashMerge'> {
  const list = (key: string, fallback: readonly string[]): Template[] => {
    const value = top.hash.get(key) ?? null
    if (isArray(value) && value.length === 0) return []
    const texts = value === null ? fallback : isArray(value) ? top.texts(key)! : [top.text(key)!]
    return texts.map((text, index) => ({ text, at: top.at(key, index) }))
  }
  const named = list('backends', ['yaml']).map(({ text }) => text)
  const templates = list('hierarchy', ['nodes/%{::trusted.certname}', 'common'])
  const hierarchy = named.map((name, index): Level => {
    if (named.indexOf(name) < index) throw top.fault(`The backend '${name}' is listed twice`, 'backends')
    const own = top.hash.get(name) ? top.section(name) : undefined
    // The hiera.yaml that came with Puppet 3 and 4 leaves `:datadir:` empty.
    const datadir = (own?.hash.get('datadir') && own.text('datadir')) || defaultDatadir
    const known = backends.get(name)
    if (!known) {
      const settings = new Hash(top.hash).set(name, new Hash(own?.hash).set('datadir', datadir))
      return {
        name,
        at: top.at('backends', index),
        backend: { kind: 'hiera3', name },
        options: settings,
        datadir,
        templates,
      }
    }
    const extension = own?.text('extension')
    return {
      name,
      at: top.at('backends'),
      backend: known.backend,
      options: new Hash(name === 'eyaml' ? own?.hash : undefined),
      datadir,
      form: 'path',
      templates,
      extension: extension === undefined ? known.extension : `.${extension}`,
    }
  })
  // Puppet lets the settings of a backend that is not in use stay.
  const settings = [...top.hash].filter(([, value]) => value instanceof Hash).map(([key]) => String(key))
  top.allowOnly([
    'version',
    'backends',
    'hierarchy',
    'logger',
    'merge_behavior',
    'deep_merge_options',
    ...named,
    ...settings,
  ])
  const behaviour = top.hash.get('merge_behavior') ?? 'native'
  if (behaviour === 'native') return { hierarchy }
  if (behaviour !== 'deep' && behaviour !== 'deeper') {
    throw top.fault("'merge_behavior' must be native, deep or deeper", 'merge_behavior')
  }
  const options = top.hash.get('deep_merge_options') ? top.section('deep_merge_options')!.hash : undefined
  const merge = new Hash(options).set('strategy', 'unconstrained_deep')
  // What version 3 calls `deep` lets the lower level win.
  return { hierarchy, hashMerge: { ...parseStrategy(merge), name: behaviour === 'deep' ? 'reverse_deep' : 'deep' } }
}

/** A level of version 5 that names a `hiera3_backend`. Such a backend adds its own extension to each path. */
export function withOldBackend(level: Level, root: string): Level {
  const { name } = level.backend
  const known = backends.get(name)
  if (known) return { ...level, ...known }
  const templates = level.templates.map(({ text, at }) => ({
    text: text.endsWith(`.${name}`) ? text.slice(0, -name.length - 1) : text,
    at,
  }))
  const own = new Hash(level.options).set('datadir', path.resolve(root, level.datadir))
  return { ...level, form: undefined, templates, options: new Hash().set(name, own) }
}

export function readVersion4(top: Section): Level[] {
  top.allowOnly(['version', 'datadir', 'hierarchy'])
  const datadir = top.text('datadir') ?? 'data'
  const common = { options: new Hash(), datadir, form: 'path' } as const
  const levels = top.levels('hierarchy')?.map(({ name, level }): Level => {
    level.allowOnly(['name', 'backend', 'datadir', 'path', 'paths'])
    const backend = level.text('backend') ?? ''
    const known = backend === 'eyaml' ? undefined : backends.get(backend)
    if (!known) throw level.fault(`The backend of ${level.title} must be yaml, json or hocon`, 'backend')
    const at = level.at()
    const templates = (level.texts('paths') ?? [level.text('path') ?? name]).map((text) => ({ text, at }))
    return { ...common, ...known, name, at, templates, datadir: level.text('datadir') ?? datadir }
  })
  const at = top.at()
  return levels ?? [{ ...common, ...backends.get('yaml')!, name: 'common', at, templates: [{ text: 'common', at }] }]
}
