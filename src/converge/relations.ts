// Draws the links of the graph: containment, written relationships, and those that nobody wrote.
import { parseReference } from '../catalog/catalog.ts'
import { probedKeys, splitProbedKey } from '../catalog/probed.ts'
import type { Place } from '../diagnostics/source.ts'
import { nearest } from '../diagnostics/suggest.ts'
import type { RelationKind } from '../resources/contract.ts'
import { inspect, toText } from '../values/print.ts'
import { flatten, type Value } from '../values/value.ts'
import type { CatalogIndex } from './catalog-index.ts'
import { diagnosticsOf, faultOf, type ReportFault } from './faults.ts'
import type { Entry, Link } from './graph.ts'
import { discreetly } from './secrets.ts'

const relationKinds: readonly RelationKind[] = ['require', 'subscribe', 'before', 'notify']

/** A suggestion costs a pass over the catalog, and nobody reads more than a screenful. */
const maxSuggestions = 20

export class Relations {
  private readonly followers = new Map<Entry, Set<Entry>>()
  private suggestions = 0

  constructor(
    private readonly index: CatalogIndex,
    private readonly report: ReportFault,
  ) {}

  /** A refresh passes into a container and out of it, but not through an empty one. */
  linkContainment(container: Entry): void {
    const { start, end, members } = container
    if (members.length === 0) start.link({ to: end, refreshes: false, reason: 'contains' })
    for (const member of members) {
      start.link({ to: member.start, refreshes: true, reason: 'contains' })
      member.end.link({ to: end, refreshes: true, reason: 'contains' })
    }
  }

  linkWritten(entry: Entry): void {
    for (const kind of relationKinds) {
      const value = entry.resource.parameters.get(kind)
      if (value === undefined) continue
      for (const reference of flatten(value)) {
        const other = reference === null ? undefined : this.resolve(entry, kind, reference)
        if (other) this.relate(entry, kind, other, kind, entry.placeOfRelation(kind, toText(reference)))
      }
    }
  }

  linkGenerated(entry: Entry): void {
    for (const child of entry.generated) this.suggest(entry, 'before', child, 'generates')
  }

  linkAutomatic(entry: Entry): void {
    try {
      for (const { kind, target } of entry.managed?.autoRelations?.(this.index) ?? []) {
        const other = this.index.entryOf(target)
        if (other) this.suggest(entry, kind, other, 'automatic')
      }
    } catch (thrown) {
      for (const { code, message } of diagnosticsOf(thrown)) this.report(faultOf(entry, code, message))
    }
  }

  /** A reader waits for the probe whose title is the context, or else for every probe written before it. */
  linkProbes(entries: readonly Entry[]): void {
    const earlier: Entry[] = []
    for (const entry of entries) {
      const { type, parameters, applyIf = null } = entry.resource
      for (const key of probedKeys(entry.late ? [applyIf, ...parameters.values()] : applyIf)) {
        try {
          const named = this.index.entry('Probe', String(splitProbedKey(key)[0]))
          entry.probes = [...new Set([...entry.probes, ...(named ? [named] : earlier)])]
          if (named) this.relate(entry, 'require', named, 'probe', entry.resource.at)
          else for (const probe of earlier) this.suggest(entry, 'require', probe, 'probe')
        } catch (thrown) {
          for (const { code, message } of diagnosticsOf(thrown)) this.report(faultOf(entry, code, message))
        }
      }
      if (type === 'Probe') earlier.push(entry)
    }
  }

  /** A link that gives way to any other between the same two resources. */
  private suggest(entry: Entry, kind: RelationKind, other: Entry, reason: Link['reason']): void {
    if (entry === other || this.followers.get(entry)?.has(other) || this.followers.get(other)?.has(entry)) return
    this.relate(entry, kind, other, reason, entry.resource.at)
  }

  private relate(entry: Entry, kind: RelationKind, other: Entry, reason: Link['reason'], at?: Place): void {
    if (other.isHypothetical) return
    const [first, second] = kind === 'before' || kind === 'notify' ? [entry, other] : [other, entry]
    first.end.link({ to: second.start, refreshes: kind === 'notify' || kind === 'subscribe', reason, at })
    const followers = this.followers.get(first)
    if (followers) followers.add(second)
    else this.followers.set(first, new Set([second]))
  }

  private resolve(entry: Entry, kind: RelationKind, reference: Value): Entry | undefined {
    const parsed = typeof reference === 'string' ? parseReference(reference) : undefined
    if (entry.isMarked) return parsed && this.index.entry(parsed.type, parsed.title)
    if (!parsed) {
      const message = `'${kind}' expects references such as File['/etc/motd'], got ${inspect(reference)}`
      this.report(faultOf(entry, 'invalid-value', message, kind))
      return undefined
    }
    const found = this.index.entry(parsed.type, parsed.title)
    if (found) return found
    const candidates = this.suggestions++ < maxSuggestions ? this.index.ofType(parsed.type) : []
    const title = nearest(
      parsed.title,
      candidates.map((resource) => resource.title),
    )
    const near = title === undefined ? undefined : this.index.entry(parsed.type, title)
    const message = `'${kind}' names ${toText(reference)}, which is not in the catalog`
    this.report(
      faultOf(entry, 'missing-dependency', message, kind, {
        help: near && `Did you mean ${near.reference}?`,
        notes: near?.resource.at && [
          { message: 'it is declared here', at: discreetly(near.resource, near.resource.at) },
        ],
      }),
    )
    return undefined
  }
}
