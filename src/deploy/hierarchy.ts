// Which files a hiera.yaml could lead any node to, worked out without a node.
import * as path from 'node:path'
import picomatch from 'picomatch'
import type { DataFormat } from '../hiera/cache.ts'
import { codeDirMark } from '../hiera/config-old.ts'
import type { Config, Level } from '../hiera/config.ts'
import { builtInFormats } from '../hiera/data-source.ts'

/** A set of files, all at or below `base`. */
export interface Reach {
  readonly base: string
  has(file: string): boolean
}

export interface DataReach extends Reach {
  readonly level: Level
  /** Undefined where a function reads the files. */
  readonly format: DataFormat | undefined
}

/** The value of a variable that is the same for every node. */
export type KnownVariables = (name: string) => string | undefined

/** Stands for what differs between nodes. No path holds it. */
const anything = '\0'

function fill(text: string, known: KnownVariables): string {
  return text
    .replace(codeDirMark, '%{settings::codedir}')
    .replace(/%\{\s*(?:::)?([^}]*?)\s*\}/g, (_, name: string) => (name === '' ? '' : (known(name) ?? anything)))
}

const escaped = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')

/** The folder that holds the first part of a path that matches `wild`. */
function baseOf(pattern: string, wild: RegExp): string {
  const first = pattern.search(wild)
  return first < 0 ? pattern : pattern.slice(0, pattern.lastIndexOf('/', first)) || '/'
}

function pathReach(pattern: string, withContents: boolean): Reach {
  // A variable may hold slashes. It is not taken to name hidden files, which editors leave beside the real ones.
  const source = pattern
    .split(anything)
    .map(escaped)
    .join(String.raw`(?:[^.]|(?<!/)\.)*`)
  const matcher = new RegExp(`^${source}${withContents ? '(?:/|$)' : '$'}`)
  return { base: baseOf(pattern, /\0/), has: (file) => matcher.test(file) }
}

function globReach(folder: string, pattern: string): Reach {
  const whole = path.resolve(folder.replace(/[*?[\]{}\\]/g, '\\$&'), pattern)
  const matches = picomatch(whole.replace(/[()|+@]/g, '\\$&').replaceAll(anything, '*'), { posix: true })
  const isBelow = !path.isAbsolute(pattern) && !pattern.startsWith('..') && !folder.includes(anything)
  const wild = /[\0*?[{\\]/
  const base = isBelow ? path.resolve(folder, `.${baseOf(`/${pattern}`, wild)}`) : baseOf(whole, wild)
  return { base, has: (file) => matches(file) }
}

const levelsOf = ({ hierarchy, defaultHierarchy = [] }: Config): Level[] => [...hierarchy, ...defaultHierarchy]

export function dataReaches(config: Config, known: KnownVariables): DataReach[] {
  return levelsOf(config).flatMap((level) => {
    if (level.form !== 'path' && level.form !== 'glob') return []
    const { name } = level.backend
    const format = name === 'eyaml_lookup_key' ? 'yaml' : builtInFormats.get(name)
    const folder = path.resolve(config.root, fill(level.datadir, known))
    const { extension = '' } = level
    return level.templates.map(({ text }) => {
      const filled = fill(text, known)
      const file = path.resolve(folder, filled.endsWith(extension) ? filled : filled + extension)
      return { ...(level.form === 'glob' ? globReach(folder, filled) : pathReach(file, !format)), level, format }
    })
  })
}

/** Whether a level's datadir starts with a variable, and so could be anywhere. */
export function unboundLevels(config: Config, known: KnownVariables): Level[] {
  return levelsOf(config).filter(({ form, datadir }) => form && fill(datadir, known).startsWith(anything))
}

/** Where eyaml's private keys may be. A relative path is read from the current folder, and is often meant for the repo's. */
export function keyReaches(config: Config, known: KnownVariables): Reach[] {
  return levelsOf(config).flatMap(({ options }) =>
    ['pkcs7_private_key', 'gpg_gnupghome'].flatMap((option) => {
      const written = options.get(option)
      if (typeof written !== 'string' || written === '') return []
      const file = fill(written, known)
      return [path.resolve(file), path.resolve(config.root, file)].map((each) => pathReach(each, true))
    }),
  )
}
