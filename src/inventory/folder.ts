// Which file of a chef-repo holds each name.
import type { Files } from '../code/files.ts'
import { error, Problem, warning, type Diagnostic } from '../diagnostics/diagnostic.ts'
import { compareText } from '../values/text.ts'

export const inventoryFolders = ['environments', 'roles', 'nodes', 'data_bags'] as const

export type Kind = 'environment' | 'role' | 'node' | 'data bag item'

/** Only roles may be sorted into folders, as Chef allows. The limit ends a loop of links. */
const maxFolderDepth = 8

/** Editors' locks and macOS's `._NAME.json` are hidden. */
export const isHidden = (name: string): boolean => name.startsWith('.')

function otherForm(kind: Kind, name: string, file: string, isExported: boolean): Diagnostic {
  if (isExported) return warning('ignored-file', `This file is ignored: ${name}.json is read in its place`, { file })
  if (/\.json$/i.test(file))
    return error('bad-inventory', 'The name of this file must end in .json, in lower case', { file })
  const [noun, bag] = kind === 'data bag item' ? ['data bag', 'BAG '] : [kind, '']
  const load = `knife ${noun} from file ${bag}${name}.rb`
  const help = `Export it as JSON: ${load} && knife ${noun} show ${bag}${name} --format json > ${name}.json`
  return error('ruby-inventory', `This ${kind} is in Chef's Ruby form, and only JSON is read`, { file }, { help })
}

/** One folder of JSON files. It is listed once, when that is first needed. */
export class Folder {
  private listing: { paths: Map<string, string>; faults: Map<string, Diagnostic[]> } | undefined

  constructor(
    private readonly files: Files,
    readonly path: string,
    private readonly kind: Kind,
  ) {}

  /** Of the JSON files, sorted. */
  names(): string[] {
    return [...this.listed().paths.keys()].sort(compareText)
  }

  /** Each name with its file. */
  entries(): Iterable<readonly [string, string]> {
    return this.listed().paths
  }

  /** As `names`, but it throws where a file that cannot be read would be missing from them. */
  allNames(): string[] {
    const errors = this.faults().filter(({ severity }) => severity === 'error')
    if (errors.length > 0) throw new Problem(errors)
    return this.names()
  }

  /** Files that look as if they were meant to be read, and are not. */
  faults(): Diagnostic[] {
    return [...this.listed().faults.values()].flat()
  }

  /** Undefined where nothing has that name. It throws where something has, but cannot be read. */
  pathOf(name: string): string | undefined {
    if (this.kind === 'node' && !this.listing && /^\w[\w.:-]*$/.test(name)) {
      // There may be thousands, so a node is found without a listing.
      const [json, ...others] = ['json', 'rb', 'JSON'].map((ending) => `${this.path}/${name}.${ending}`)
      if (this.files.kind(json!)) return json
      if (!others.some((file) => this.files.kind(file))) return undefined
    }
    const { paths, faults } = this.listed()
    const errors = faults.get(name)?.filter(({ severity }) => severity === 'error') ?? []
    if (errors.length > 0) throw new Problem(errors)
    return paths.get(name)
  }

  private listed(): NonNullable<Folder['listing']> {
    if (this.listing) return this.listing
    const paths = new Map<string, string>()
    const faults = new Map<string, Diagnostic[]>()
    const note = (name: string, fault: Diagnostic): unknown => faults.set(name, [...(faults.get(name) ?? []), fault])
    const others: [name: string, file: string][] = []
    const walk = (folder: string, depth: number): void => {
      for (const entry of this.files.list(folder).filter((each) => !isHidden(each))) {
        const file = `${folder}/${entry}`
        // macOS spells accents in the names of files in another way than editors do.
        const [, name = '', ending] = /^(.+)\.(json|rb|ya?ml)$/is.exec(entry.normalize()) ?? []
        if (ending === 'json' && paths.has(name)) {
          const notes = [{ message: 'the other is here', at: { file: paths.get(name)! } }]
          note(name, error('bad-inventory', `Two files hold the ${this.kind} ${name}`, { file }, { notes }))
        } else if (ending === 'json') paths.set(name, file)
        else if (ending && /^y/i.test(ending))
          note(name, warning('ignored-file', 'This file is ignored: only JSON is read', { file }))
        else if (ending) others.push([name, file])
        else if (this.files.kind(file) !== 'directory') continue
        else if (this.kind === 'role' && depth < maxFolderDepth) walk(file, depth + 1)
        else if (this.files.list(file).some((inner) => inner.endsWith('.json')))
          note(entry, warning('ignored-file', `This folder is ignored: ${this.kind}s are not read from it`, { file }))
      }
    }
    if (this.files.kind(this.path) !== 'file') walk(this.path, 0)
    else note('', error('bad-inventory', 'This is a file, where a folder is expected', { file: this.path }))
    for (const [name, file] of others) note(name, otherForm(this.kind, name, file, paths.has(name)))
    return (this.listing = { paths, faults })
  }
}
