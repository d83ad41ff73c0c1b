// A resource that leaves the catalog stays on the node, unless another one purges what is not managed.
import { posix } from 'node:path'
import { nameMatcher } from '../../resources/name-patterns.ts'
import { isAbsentFile, meaningOf, type Effects, type Managed } from './managed.ts'

const option = ({ resource, attributes }: Managed, name: string): unknown =>
  meaningOf(resource.type, name, attributes.get(name))

export class Purges {
  private files: Map<unknown, Managed> | undefined

  constructor(private readonly effects: Effects) {}

  /** The reference of the resource that will remove this one, which the catalog no longer has. */
  async of(gone: Managed): Promise<string | undefined> {
    const { type, exported } = gone.resource
    if (exported || isAbsentFile(gone) || gone.attributes.get('ensure') === 'absent') return undefined
    const purger =
      type === 'File' ? await this.folderAbove(gone) : this.effects.managed.get(`Resources[${type.toLowerCase()}]`)
    return purger && option(purger, 'purge') === true ? purger.reference : undefined
  }

  /** A recursion stops at whatever else is managed, so only the nearest folder counts. */
  private async folderAbove(gone: Managed): Promise<Managed | undefined> {
    this.files ??= new Map(
      [...this.effects.managed.values()]
        .filter(({ reference }) => reference.startsWith('File['))
        .map((file) => [option(file, 'path'), file]),
    )
    const path = option(gone, 'path')
    const names: string[] = []
    for (let rest = typeof path === 'string' ? path : '/'; rest !== '/';) {
      names.push(posix.basename(rest))
      const folder = this.files.get((rest = posix.dirname(rest)))
      if (!folder) continue
      const ignored = await nameMatcher([option(folder, 'ignore') ?? []].flat().map(String), false)
      const isReached = names.length <= Number(option(folder, 'recurselimit') ?? Infinity) && !names.some(ignored)
      const isKept = option(gone, 'ensure') === 'directory' && option(folder, 'force') !== true
      return option(folder, 'recurse') === 'true' && isReached && !isKept ? folder : undefined
    }
    return undefined
  }
}
