// Finds the `puppet:` sources that a catalog names, and brings them into the cache before the run.
import type { Catalog, Resource } from '../catalog/catalog.ts'
import { coreTypeDeclaration } from '../catalog/types/index.ts'
import { reveal } from '../catalog/types/kinds.ts'
import { warning } from '../diagnostics/diagnostic.ts'
import type { SourceQuestion } from '../resources/file/served.ts'
import { moduleLocation, servedLocation } from '../resources/file/sources.ts'
import { isArray, type Value } from '../values/value.ts'
import type { ContentCache } from './content-cache.ts'
import type { Context } from './context.ts'
import { locationOf, type FileServer } from './file-server.ts'
import type { CatalogSet } from './last-good.ts'
import { hasSha256, readEntries, type Listing } from './listings.ts'
import { moduleView } from './served-files.ts'

/** The fields that a static catalog adds, by the title of a file. */
export interface Inlined {
  readonly metadata?: Readonly<Record<string, { readonly source?: unknown } | undefined>>
  readonly recursive_metadata?: Readonly<Record<string, Readonly<Record<string, unknown>> | undefined>>
}

function textsOf(value: Value | undefined): string[] {
  const plain = reveal(value ?? null)
  if (isArray(plain)) return plain.flatMap(textsOf)
  return ['string', 'number', 'boolean'].includes(typeof plain) ? [String(plain)] : []
}

const locationsIn = (value: Value | undefined): string[] => textsOf(value).flatMap((text) => servedLocation(text) ?? [])

/** The catalog is not validated yet, so a value that makes no sense counts as the default here. */
function questionsOf({ parameters }: Resource): SourceQuestion[] {
  const word = (name: string): string => textsOf(parameters.get(name))[0] ?? ''
  const limit = /^\d+$/.test(word('recurselimit')) ? Number(word('recurselimit')) : undefined
  return locationsIn(parameters.get('source')).map((location) => ({
    location,
    links: word('links') === 'follow' ? 'follow' : 'manage',
    source_permissions: word('source_permissions').startsWith('use') ? 'use' : 'ignore',
    tree: /^(true|remote)$/.test(word('recurse')) ? { limit, ignore: textsOf(parameters.get('ignore')) } : undefined,
  }))
}

/** What the catalog itself says of each source of a file. It leaves out those before the first that exists. */
function inlinedFor(title: string, questions: readonly SourceQuestion[], inlined: Inlined): (Listing | undefined)[] {
  const single = inlined.metadata?.[title]
  const written = questions[0]?.tree
    ? inlined.recursive_metadata?.[title]
    : single && { [String(single.source)]: single }
  const given = new Map(Object.entries(written ?? {}).map(([source, data]) => [servedLocation(source), data]))
  const last = questions.findLastIndex(({ location }) => given.has(location))
  return questions.map((question, index) => {
    const data =
      given.get(question.location) ??
      (index < last && question.location.startsWith('puppet:///modules/') ? [] : undefined)
    return data && [data].flat().every(hasSha256) ? { ...question, entries: readEntries(data) } : undefined
  })
}

const keyOf = ({ location, links, source_permissions, tree }: SourceQuestion): string =>
  JSON.stringify([location, links, source_permissions, tree])

export class NamedSources {
  private readonly listings = new Map<string, Listing>()
  /** A release never changes, so what it said in the last run still holds. */
  private readonly remembered: ReadonlyMap<string, Listing>

  constructor(
    private readonly files: FileServer,
    private readonly cache: ContentCache,
    private readonly context: Context,
    private readonly previous: CatalogSet | undefined,
  ) {
    const same = files.connection.isBunraku && files.codeId !== null && previous?.codeId === files.codeId
    const stable = ({ location, refusal }: Listing): boolean => location.startsWith('puppet:///modules/') && !refusal
    this.remembered = new Map(same ? previous!.sources.filter(stable).map((one) => [keyOf(one), one]) : [])
  }

  async fetch(catalog: Catalog, inlined: Inlined): Promise<Pick<CatalogSet, 'sources' | 'omitted'>> {
    for (const resource of catalog.resources) {
      if (resource.type === 'File') await this.listFile(resource, inlined)
      else if (resource.kind === 'compilable_type' || resource.kind === 'unknown') await this.listForModule(resource)
    }
    const sources = [...this.listings.values()]
    return { sources, omitted: await this.fetchContent(sources) }
  }

  private async listFile(resource: Resource, inlined: Inlined): Promise<void> {
    const questions = questionsOf(resource)
    const answers = inlinedFor(resource.title, questions, inlined)
    const merges = textsOf(resource.parameters.get('sourceselect'))[0] === 'all'
    for (const [index, question] of questions.entries()) {
      const { entries } = await this.list(question, answers[index])
      if (entries.length > 0 && !(merges && question.tree)) return
    }
  }

  /** Any attribute of a module's type may name a source, as concat's fragments do. */
  private async listForModule({ type, parameters }: Resource): Promise<void> {
    if (type === 'Class' || coreTypeDeclaration(type.toLowerCase())) return
    for (const location of [...parameters.values()].flatMap(textsOf).map(moduleLocation)) {
      if (!location || location.includes('\n')) continue
      const question = { ...moduleView, location }
      this.listings.set(keyOf(question), { ...(await this.list(question)), forModule: true })
    }
  }

  private async list(question: SourceQuestion, inlined?: Listing): Promise<Listing> {
    const key = keyOf(question)
    let listing = this.listings.get(key) ?? inlined ?? this.remembered.get(key)
    try {
      listing ??= await this.files.list(question)
    } catch (thrown) {
      if (!this.files.isFaultOf(question.location, thrown)) throw thrown
      listing = { ...question, entries: [], refusal: thrown.message }
    }
    this.listings.set(key, listing)
    return listing
  }

  private async fetchContent(sources: readonly Listing[]): Promise<CatalogSet['omitted']> {
    const { cache, files, previous } = this
    const { settings, log } = this.context
    const limit = settings.get('cache_max_size')
    // Finding out that a file is too large takes a download of that size, so it is found out once.
    const tooLarge = new Set(previous?.omitted.limit === limit ? previous.omitted.content : [])
    const [kept, omitted] = [new Set<string>(), new Set<string>()]
    let room = limit * 1024 * 1024
    for (const { location: source, entries, forModule } of sources) {
      for (const entry of entries) {
        const { sha256 } = entry
        if (!sha256 || kept.has(sha256)) continue
        const location = locationOf(source, entry)
        const bytes = (): AsyncIterable<Buffer> => files.bytes(location, entry)
        try {
          if (!cache.find(sha256) && forModule) await cache.keep(sha256, bytes)
          if (!cache.find(sha256) && !tooLarge.has(sha256)) await cache.keepIfRoom(sha256, bytes, room)
        } catch (thrown) {
          if (!files.isFaultOf(location, thrown)) throw thrown
          log.report(warning('source-not-kept', thrown.message))
          continue
        }
        const size = cache.find(sha256)?.size ?? Infinity
        if (size > room && !forModule) omitted.add(sha256)
        else {
          room -= size
          kept.add(sha256)
        }
      }
    }
    const content = [...omitted].filter((sha256) => !kept.has(sha256))
    if (cache.writable && content.some((sha256) => !tooLarge.has(sha256))) {
      const message = `The last good set leaves out ${content.length} of its files, for want of room in its ${limit} MB`
      log.report(warning('cache-too-small', message, undefined, { help: 'Raise cache_max_size to keep them.' }))
    }
    return { limit, content }
  }
}
