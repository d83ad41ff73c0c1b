// The kinds of value that attributes take. Each reads a catalog value into the form that providers want.
import { didYouMean } from '../../diagnostics/suggest.ts'
import { floatText } from '../../values/print.ts'
import { Float, Sensitive, flatten, isArray, isInteger, type Value } from '../../values/value.ts'

/** What a kind answers to a value that is not one of its own. */
export class Refusal {
  constructor(readonly help?: string | undefined) {}
}

export interface Kind<T> {
  /** Completes both "expects ..." in a fault and "Takes ..." in the reference. */
  readonly expects: string
  read(value: Value): T | Refusal
}

export const refused = new Refusal()

export function reveal(value: Value): Value {
  return value instanceof Sensitive ? reveal(value.value) : value
}

/** A kind of single value. Hiera's merges often leave one in a list of its own, which Puppet lets pass. */
export function scalar<T>(expects: string, read: (value: Value) => T | Refusal): Kind<T> {
  return { expects, read: (value) => read(isArray(value) && value.length === 1 ? reveal(value[0]!) : value) }
}

/** A string, number or boolean as the word that it would be on a command line. */
export function wordOf(value: Value): string | undefined {
  if (typeof value === 'string') return value
  if (isInteger(value) || typeof value === 'boolean') return String(value)
  if (value instanceof Float) return floatText(value.value)
  return undefined
}

export const anything: Kind<Value> = { expects: 'any value', read: (value) => value }

export const text: Kind<string> = scalar('a string', (value) => wordOf(value) ?? refused)

export function matching(expects: string, pattern: RegExp): Kind<string> {
  return scalar(expects, (value) => {
    const word = wordOf(value)
    return word !== undefined && pattern.test(word) ? word : refused
  })
}

export const absolutePath: Kind<string> = matching('an absolute path', /^\/[^\0]*$/)

/** A name that is handed to a program, which must not take it for an option. */
export const plainName: Kind<string> = matching('a name that does not start with a dash', /^[^-\0][^\0]*$/)

export function listWords(words: readonly string[]): string {
  return words.length < 2 ? words.join('') : `${words.slice(0, -1).join(', ')} or ${words.at(-1)}`
}

export function oneOf<const Word extends string>(
  words: readonly Word[],
  synonyms: Readonly<Record<string, NoInfer<Word>>> = {},
): Kind<Word> {
  return scalar(listWords([...words, ...Object.keys(synonyms)].map((word) => `\`${word}\``)), (value) => {
    const word = wordOf(value)
    if (word === undefined) return refused
    if (words.includes(word as Word)) return word as Word
    return Object.hasOwn(synonyms, word) ? synonyms[word]! : new Refusal(didYouMean(word, words))
  })
}

export const flag: Kind<boolean> = scalar('`true` or `false`', (value) => {
  const word = wordOf(value)?.toLowerCase()
  if (word === 'true' || word === 'yes') return true
  return word === 'false' || word === 'no' ? false : refused
})

export function wholeNumber(min: number): Kind<number> {
  return scalar(`a whole number from ${min} up`, (value) => {
    const word = wordOf(value) ?? ''
    return /^-?\d+$/.test(word) && Number(word) >= min ? Number(word) : refused
  })
}

export const seconds: Kind<number> = scalar('a number of seconds', (value) => {
  const word = wordOf(value) ?? ''
  return /^-?(\d+\.?\d*|\.\d+)$/.test(word) ? Math.max(0, Number(word)) : refused
})

export function listOf<T>(element: Kind<T>): Kind<readonly T[]> {
  return {
    expects: `${element.expects}, or a list of them`,
    read(value) {
      const list: T[] = []
      for (const item of flatten(value)) {
        if (item === null) continue
        const read = element.read(reveal(item))
        if (read instanceof Refusal) return read
        list.push(read)
      }
      return list
    },
  }
}

export function either<A, B>(first: Kind<A>, second: Kind<B>, expects?: string): Kind<A | B> {
  return {
    expects: expects ?? `${first.expects}, or ${second.expects}`,
    read(value) {
      const read = first.read(value)
      return read instanceof Refusal ? second.read(value) : read
    },
  }
}

export function mapped<A, B>(kind: Kind<A>, convert: (read: A) => B | Refusal, expects = kind.expects): Kind<B> {
  return {
    expects,
    read(value) {
      const read = kind.read(value)
      return read instanceof Refusal ? read : convert(read)
    },
  }
}

export const searchPath: Kind<readonly string[]> = mapped(
  listOf(text),
  (parts) => parts.flatMap((part) => part.split(':')),
  'folders, as a list or joined by colons',
)

/** A user or group. One that is written in digits is read as its number. */
export const account: Kind<string | number> = scalar('a name or a number', (value) => {
  const word = typeof value === 'boolean' ? undefined : wordOf(value)
  if (!word) return refused
  return /^\d+$/.test(word) ? Number(word) : word
})
