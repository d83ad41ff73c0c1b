// From what `source` says to a place: a path on this machine or, on an agent, a location on its server.
import * as fs from 'node:fs'
import { unescape } from 'node:querystring'
import { cleanPath, type WantedFile } from '../../catalog/types/file.ts'
import { problem } from '../../diagnostics/diagnostic.ts'
import { readOptional } from '../../host/read-optional.ts'
import { statOf } from '../../host/pinned-path.ts'
import type { Machine } from '../machine.ts'
import type { Served } from './served.ts'
import { shownUrl, WebContent } from './web-content.ts'

export const isWeb = (location: string): boolean => /^https?:/i.test(location)

/** The one spelling of a `puppet:` source. Undefined for any other. */
export function servedLocation(source: string): string | undefined {
  const [whole, host = '', path = '/'] = /^puppet:(?=\/)(?:\/\/([^/]*))?(\/.*)?$/is.exec(source) ?? []
  return whole && `puppet://${host}${cleanPath(path)}`
}

/** Modules' code takes a source for a URL, with escapes, where `file` takes it as it is written. */
export const moduleLocation = (source: string): string | undefined =>
  /^puppet:/i.test(source) ? servedLocation(unescape(source)) : undefined

const isServed = (place: string): boolean => !place.startsWith('/')

/** The `path` of each section of a `fileserver.conf`. */
export function parseMounts(text: string): Map<string, string> {
  const mounts = new Map<string, string>()
  let section: string | undefined
  for (const line of text.split(/\r\n?|\n/).map((untrimmed) => untrimmed.trim())) {
    section = /^\[([-\w]+)\]/.exec(line)?.[1] ?? section
    const path = /^path\s+(.+?)(\s*#.*)?$/.exec(line)?.[1]
    if (section && path) mounts.set(section, path)
  }
  return mounts
}

export class Sources {
  private mounts: Map<string, string> | undefined

  constructor(private readonly machine: Machine) {}

  /** Must be waited for before a source is looked at. */
  learn(source: string, file: WantedFile, whole = false): Promise<void> | undefined {
    const { served } = this.machine.options
    const location = served && servedLocation(source)
    const { links, source_permissions, recurselimit: limit, ignore } = file
    return location
      ? served.learn({ location, links, source_permissions, tree: whole ? { limit, ignore } : undefined })
      : undefined
  }

  onWeb(location: string, file: WantedFile): Promise<WebContent | undefined> {
    return WebContent.find(location, file, this.machine.options.proxyFor)
  }

  /** What a server has at a place, or what this machine has. */
  find(place: string, file: WantedFile): Served | fs.Stats | undefined {
    return isServed(place) ? this.machine.options.served!.find(place, file) : statOf(place, file.links === 'follow')
  }

  isFolder(place: string, file: WantedFile): boolean {
    const found = this.find(place, file)
    return found !== undefined && ('kind' in found ? found.kind === 'directory' : found.isDirectory())
  }

  list(place: string, file: WantedFile): readonly string[] {
    return isServed(place) ? this.machine.options.served!.list(place, file) : fs.readdirSync(place)
  }

  /** The same for all the ways that links give to one folder. A server has followed its links already. */
  identity(place: string): string {
    return isServed(place) ? place : fs.realpathSync(place)
  }

  /** Undefined where its module or mount does not exist. */
  pathOf(location: string): string | undefined {
    if (location.startsWith('/')) return cleanPath(location)
    if (this.machine.options.served && servedLocation(location)) return servedLocation(location)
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
