import { placeOf, type DataFile } from '../data/data-file.ts'
import { problem, type Problem } from '../diagnostics/diagnostic.ts'
import type { Span } from '../diagnostics/source.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import { Hash } from '../values/hash.ts'
import { toText } from '../values/print.ts'
import { isArray, type Value } from '../values/value.ts'

/** One mapping of a hiera.yaml. Each reader gives undefined for a key that is absent, and refuses a wrong type. */
export class Section {
  readonly hash: Hash

  /** `title` names it in messages, such as "the level 'Common'". */
  constructor(
    private readonly file: DataFile,
    value: Value,
    public title: string,
    private readonly path: readonly Value[] = [],
  ) {
    if (!(value instanceof Hash)) throw this.fault(`In hiera.yaml, ${title} must be a mapping of keys to values`)
    this.hash = value
  }

  at(...path: readonly Value[]): Span {
    return placeOf(this.file, ...this.path, ...path)
  }

  fault(message: string, key?: Value, help?: string): Problem {
    return problem('hiera-bad-config', message, key === undefined ? this.at() : this.at(key), { help })
  }

  allowOnly(keys: readonly string[]): void {
    for (const key of this.hash.keys()) {
      if (keys.includes(key as string)) continue
      const help = didYouMean(toText(key), keys) ?? `The keys here are ${keys.join(', ')}.`
      throw this.fault(`Unknown key '${toText(key)}' in ${this.title}`, key, help)
    }
  }

  /** Which of these keys it has. It may have only one. */
  oneOf<K extends string>(keys: readonly K[]): K | undefined {
    const [first, second] = keys.filter((key) => this.hash.has(key))
    if (second) throw this.fault(`Only one of '${first}' and '${second}' may be set in ${this.title}`, second)
    return first
  }

  text(key: string): string | undefined {
    const value = this.hash.get(key)
    if (value === undefined || isText(value)) return value
    throw this.fault(`'${key}' of ${this.title} must be a string that is not empty`, key)
  }

  texts(key: string): readonly string[] | undefined {
    const value = this.hash.get(key)
    if (value === undefined || (isArray(value) && value.length > 0 && value.every(isText))) return value
    throw this.fault(`'${key}' of ${this.title} must be a list of one or more strings`, key)
  }

  section(key: string): Section | undefined {
    const value = this.hash.get(key)
    return value === undefined ? undefined : new Section(this.file, value, `'${key}'`, [...this.path, key])
  }

  /** The levels of a hierarchy, each with a name of its own. */
  levels(key: string): { name: string; level: Section }[] | undefined {
    const value = this.hash.get(key) ?? undefined
    if (value === undefined) return undefined
    if (!isArray(value)) throw this.fault(`'${key}' must be a list of levels`, key)
    const seen = new Map<string, Section>()
    return value.map((entry, index) => {
      const level = new Section(this.file, entry, `level ${index + 1} of '${key}'`, [...this.path, key, index])
      const name = level.text('name')
      if (name === undefined) throw level.fault(`A name is missing from ${level.title}`)
      const first = seen.get(name)
      if (first) throw level.fault(`Two levels are named '${name}'`, 'name').addNote('the first', first.at('name'))
      seen.set(name, level)
      level.title = `the level '${name}'`
      return { name, level }
    })
  }
}

const isText = (value: Value): value is string => typeof value === 'string' && value !== ''
