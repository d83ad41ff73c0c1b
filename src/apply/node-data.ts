// What the compiler is told of a node besides its classification: facts from a file, and the trusted data.
import * as path from 'node:path'
import { diskFiles, readSource, type Files } from '../code/files.ts'
import type { Settings } from '../code/settings/settings.ts'
import { parseJson } from '../data/json.ts'
import { parseYaml } from '../data/yaml.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import { Source } from '../diagnostics/source.ts'
import { Hash } from '../values/hash.ts'

export { trustedData } from '../compiler/trusted.ts'

/** For a compile that no server makes. Unless one is named, code sees a name that is reserved for examples. */
export function assumedServerName(settings: Settings): string {
  return settings.isGiven('server') ? settings.get('server').replace(/:\d+$/, '') : 'puppet.example.com'
}

export interface NamedFacts {
  readonly facts: Hash
  /** The node that they say they are of. */
  readonly name: string | undefined
}

/** Facts as `facter --json` and `--yaml` print them, or as `puppet facts` and puppetserver's cache wrap them. */
export function readFactsFile(files: Files, file: string): NamedFacts {
  const source = readSource(files, file)
  if (!source) throw problem('missing-file', `The facts file ${file} does not exist`)
  const { value } = /\.ya?ml$/.test(file) ? parseYaml(source, { dates: 'text', objects: 'plain' }) : parseJson(source)
  if (!(value instanceof Hash))
    throw problem('bad-facts', 'A facts file holds a hash of names and values', { file, line: 1 })
  const [wrapped, name] = [value.get('values'), value.get('name')]
  if (wrapped instanceof Hash && typeof name === 'string') return { facts: wrapped, name }
  return namedFacts(value)
}

/** Facts as an agent sends them: JSON with `name` and `values`. */
export function sentFacts(json: string, name: string): Hash {
  const { value } = parseJson(new Source(`the facts of ${name}`, json))
  const facts = value instanceof Hash ? value.get('values') : undefined
  if (!(facts instanceof Hash)) throw problem('bad-facts', "The facts lack a hash of 'values'")
  return facts
}

/** A node says what it likes in its facts, but not who it is. This changes the hash that it is given. */
export function asFactsOf(certname: string, facts: Hash): Hash {
  facts.delete('trusted')
  return facts.set('clientcert', certname)
}

function namedFacts(value: Hash): NamedFacts {
  const networking = value.get('networking')
  const own =
    value.get('clientcert') ?? (networking instanceof Hash ? networking.get('fqdn') : undefined) ?? value.get('fqdn')
  return { facts: value, name: typeof own === 'string' ? own : undefined }
}

export function givenFacts(facts: string | Hash): NamedFacts {
  return typeof facts === 'string' ? readFactsFile(diskFiles, path.resolve(facts)) : namedFacts(facts)
}
