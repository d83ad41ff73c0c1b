// From what `source` says to a place on this machine.
import { cleanPath } from '../../catalog/types/file.ts'
import { problem } from '../../diagnostics/diagnostic.ts'
import { readOptional } from '../../host/accounts.ts'
import type { Machine } from '../machine.ts'
import { shownUrl } from './web-content.ts'

export const isWeb = (location: string): boolean => /^https?:/i.test(location)

/** The `path` of each section of a `fileserver.conf`. */
export function parseMounts(text: string): Map<string, string> {
  const mounts = new Map<string, string>()
  let section: string | undefined
  for (const line of text.split('\n').map((untrimmed) => untrimmed.trim())) {
    section = /^\[([-\w]+)\]/.exec(line)?.[1] ?? section
    const path = /^path\s+(.+?)(\s*#.*)?$/.exec(line)?.[1]
    if (section && path) mounts.set(section, path)
  }
  return mounts
}

export class Sources {
  private mounts: Map<string, string> | undefined

  constructor(private readonly machine: Machine) {}

  /** Undefined where its module or mount does not exist. */
  pathOf(location: string): string | undefined {
    if (location.startsWith('/')) return cleanPath(location)
    const [, scheme, written = '/'] = /^(\w+):(?:\/\/[^/]*)?(\/.*)?$/s.exec(location)!
    // Cleaning the whole path first keeps `..` from leading out of a module or mount.
    const path = cleanPath(written)
    if (scheme!.toLowerCase() === 'file') return path
    const [, mount = '', ...names] = path.split('/')
    if (mount === 'modules') {
      const found = names[0] && this.machine.options.moduleFile(names[0], names.slice(1).join('/'))
      return found ? cleanPath(found) : undefined
    }
    const folder = this.mountFolder(mount)
    return folder && cleanPath([folder, ...names].join('/'))
  }

  private mountFolder(mount: string): string | undefined {
    const { fileserverconfig } = this.machine.options
    this.mounts ??= parseMounts((fileserverconfig && readOptional(fileserverconfig)) ?? '')
    return this.mounts.get(mount)?.replace(/%([hHd])/g, (_, letter: string) => {
      const part = letter === 'h' ? 'hostname' : letter === 'H' ? 'fqdn' : 'domain'
      return this.machine.fact('networking', part) ?? ''
    })
  }
}

export function missingSource(locations: readonly string[], secret: boolean): Error {
  const shown = locations.map((location) => (isWeb(location) ? shownUrl(location) : location))
  const subject = locations.length === 1 ? 'The source does not exist' : 'None of the sources exists'
  return problem('missing-source', secret || shown.length === 0 ? subject : `${subject}: ${shown.join(', ')}`)
}
