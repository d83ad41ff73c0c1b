// The bytes that a resource brings to its node: a file's content, the modules' files that it names, concat's result.
import * as fs from 'node:fs'
import type { Resource } from '../../catalog/catalog.ts'
import { reveal } from '../../catalog/types/kinds.ts'
import type { Environment } from '../../code/environment.ts'
import { diskFiles } from '../../code/files.ts'
import { chunksOf, digestOf } from '../../resources/file/bytes.ts'
import { moduleLocation, servedLocation } from '../../resources/file/sources.ts'
import { nameMatcher } from '../../resources/name-patterns.ts'
import { toText } from '../../values/print.ts'
import { sha256Of } from '../../values/sha256.ts'
import { Binary, flatten, identityOf, type Value } from '../../values/value.ts'
import type { Build } from './build.ts'
import { assemble, type Assembly } from './concat.ts'
import type { Managed } from './managed.ts'

export interface Piece {
  readonly digest: string
  /** A value of the catalog, which may be Sensitive. Without it, the bytes are in the file at `path`. */
  readonly value?: Value | undefined
  readonly path?: string | undefined
}

export interface Payload {
  /** By the path below the resource. A single file has the name ''. */
  readonly pieces: ReadonlyMap<string, Piece>
  /** False where the node may find an earlier source of the list, on its own disk or elsewhere. */
  readonly isCertain: boolean
}

const maxRememberedCharacters = 32 * 2 ** 20

export function bytesIn(value: Value): string | Buffer | undefined {
  const plain = reveal(flatten(reveal(value))[0] ?? null)
  return plain instanceof Binary ? plain.bytes : typeof plain === 'string' ? plain : undefined
}

function single(value: Value): Payload | undefined {
  const bytes = bytesIn(value)
  return bytes === undefined
    ? undefined
    : { pieces: new Map([['', { digest: sha256Of(bytes), value }]]), isCertain: true }
}

const listed = (value: Value | undefined): string[] => flatten(reveal(value ?? [])).map((each) => toText(reveal(each)))

export const namesModuleFile = (value: Value): boolean =>
  typeof value === 'string' ? value.startsWith('puppet:/') : Array.isArray(value) && value.some(namesModuleFile)

/** What it reads of one side's modules is kept for all the nodes. */
export class Payloads {
  private readonly files = new Map<string, Piece>()
  private readonly trees = new Map<string, Map<string, Piece>>()
  private readonly assembled = new Map<string, Value | undefined>()
  private assembledSize = 0

  constructor(private readonly environment: Environment) {}

  /** Undefined where only the node can know it. */
  async ofFile({ resource, assembly }: Managed, build: Build): Promise<Payload | undefined> {
    if (assembly) return single((await this.assemble(assembly, build)) ?? null)
    const content = resource.parameters.get('content')
    return content === undefined ? this.ofSources(resource, 'source') : single(content)
  }

  async ofSources(resource: Resource, attribute: string): Promise<Payload | undefined> {
    const option = (name: string): string[] => (resource.type === 'File' ? listed(resource.parameters.get(name)) : [])
    const isRecursive = resource.type !== 'File' || ['true', 'remote'].includes(option('recurse')[0] ?? '')
    const ignored = await nameMatcher(option('ignore'), false)
    const depth = Number(option('recurselimit')[0] ?? Infinity)
    let found: Map<string, Piece> | undefined
    let isCertain = true
    for (const path of this.candidates(resource, attribute)) {
      if (path === undefined) isCertain = false
      if (!path) continue
      if (diskFiles.kind(path) === 'file') return { pieces: found ?? new Map([['', this.file(path)]]), isCertain }
      found ??= new Map()
      for (const [name, piece] of isRecursive ? this.tree(path, option('links')[0] === 'follow') : []) {
        const parts = name.split('/')
        if (!found.has(name) && parts.length <= depth && !parts.some(ignored)) found.set(name, piece)
      }
      if (option('sourceselect')[0] !== 'all') break
    }
    return found && { pieces: found, isCertain }
  }

  /** Whether all that its `source` names is in modules, and none of it exists. */
  lacksSource(resource: Resource): boolean {
    const candidates = this.candidates(resource, 'source')
    return candidates.length > 0 && candidates.every((path) => path === null)
  }

  /** The file of a module that a fragment takes its content from. */
  sourceOf(fragment: Resource): string | undefined {
    return this.candidates(fragment, 'source').find((path) => path && diskFiles.kind(path) === 'file') ?? undefined
  }

  /** Two resources with one key give the same text, so that most files of a node need not be put together. */
  keyOf({ type, title, parameters }: Resource, source = this.sourceOf({ type, parameters } as Resource)): string {
    let key = `${title}\0${source ? this.file(source).digest : ''}`
    for (const [name, value] of parameters) key += `\0${name}\0${typeof value === 'string' ? value : identityOf(value)}`
    return key
  }

  keyOfAssembly({ whole, fragments }: Assembly): string {
    const code = this.environment.rubyTypes().get('concat_file')
    return [this.keyOf(whole, code), ...fragments.map((fragment) => this.keyOf(fragment))].join('\n\0')
  }

  private async assemble(assembly: Assembly, build: Build): Promise<Value | undefined> {
    const key = this.keyOfAssembly(assembly)
    if (this.assembled.has(key)) return this.assembled.get(key)
    const fragments = assembly.fragments.map((fragment) => this.readable(fragment))
    const content = await assemble({ ...assembly, fragments }, build.effects.catalog, build.drivers())
    if ((this.assembledSize += key.length) > maxRememberedCharacters) {
      this.assembled.clear()
      this.assembledSize = key.length
    }
    this.assembled.set(key, content)
    return content
  }

  /** What only the node can read or work out gives way to a line that says so. This machine's files are not the node's. */
  private readable(fragment: Resource): Resource {
    const parameters = new Map(fragment.parameters)
    const [content, source] = [parameters.get('content'), parameters.get('source')]
    if (source !== undefined && content === undefined) {
      const path = this.sourceOf(fragment)
      parameters.delete('source')
      parameters.set('content', path ? diskFiles.bytes(path)!.toString() : `[the content of ${toText(source)}]\n`)
    } else if (content !== undefined && bytesIn(content) === undefined) {
      parameters.set('content', `[a value that the node works out, ${sha256Of(identityOf(content)).slice(0, 4)}]\n`)
    }
    return { ...fragment, parameters }
  }

  /** For each source: its path, null where its module lacks it, and undefined where it is not in a module. */
  private candidates({ type, parameters }: Resource, attribute: string): (string | null | undefined)[] {
    return listed(parameters.get(attribute)).map((source) => {
      const location = (type === 'File' ? servedLocation : moduleLocation)(source)
      const [, module, relative = ''] = /^puppet:\/\/[^/]*\/modules\/([^/]+)\/?(.*)/s.exec(location ?? '') ?? []
      return module === undefined ? undefined : (this.environment.moduleFile(module, 'files', relative) ?? null)
    })
  }

  private file(path: string): Piece {
    if (!this.files.has(path))
      this.files.set(path, {
        digest: fs.statSync(path).isFile() ? digestOf('sha256', chunksOf({ path, follow: true })) : '',
        path,
      })
    return this.files.get(path)!
  }

  /** Folders themselves are left out, as git keeps no empty one. */
  private tree(root: string, follow: boolean): Map<string, Piece> {
    const key = `${follow} ${root}`
    if (this.trees.has(key)) return this.trees.get(key)!
    const pieces = new Map<string, Piece>()
    const walk = (prefix: string, above: readonly string[]): void => {
      const folder = fs.realpathSync(`${root}/${prefix}`)
      if (above.includes(folder)) return
      for (const name of diskFiles.list(folder).map((each) => prefix + each)) {
        const [path, kind] = [`${root}/${name}`, follow ? diskFiles.kind(`${root}/${name}`) : undefined]
        const stats = kind ? fs.statSync(path) : fs.lstatSync(path)
        if (stats.isDirectory()) walk(`${name}/`, [...above, folder])
        else if (!stats.isSymbolicLink()) pieces.set(name, this.file(path))
        else pieces.set(name, single(`[a link to ${fs.readlinkSync(path)}]\n`)!.pieces.get('')!)
      }
    }
    walk('', [])
    this.trees.set(key, pieces)
    return pieces
  }
}
