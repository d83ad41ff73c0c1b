// The catalog as the engine holds it: an entry for each resource, and steps joined by links.
import { referenceTo, type Resource } from '../catalog/catalog.ts'
import type { Diagnostic } from '../diagnostics/diagnostic.ts'
import type { LogLevel } from '../diagnostics/log.ts'
import type { Place } from '../diagnostics/source.ts'
import type { ManagedResource, RelationKind, ResourceTypeDriver } from '../resources/contract.ts'

export interface Link {
  readonly to: Step
  /** Whether a change before it asks for a refresh after it. */
  readonly refreshes: boolean
  readonly reason: RelationKind | 'contains' | 'automatic' | 'generates' | 'probe'
  readonly at?: Place | undefined
}

/**
 * A node of the graph. A container is two gates with its members between them, so that a relationship between two
 * classes is one link however much they hold.
 */
export class Step {
  links: Link[] = []
  /** How many links still lead here. */
  waiting = 0
  /** With `order`, its place in the queue. Resources added during the run share their parent's order. */
  rank = 0
  order = 0
  suborder = 0

  constructor(
    readonly entry: Entry,
    readonly role: 'resource' | 'start' | 'end',
  ) {}

  link(link: Link): void {
    this.links.push(link)
    link.to.waiting++
  }
}

/** The metaparameters that say whether and how loudly a resource runs. */
export interface Conduct {
  readonly noop?: boolean | undefined
  readonly loglevel?: LogLevel | undefined
  /** Whether its schedule lets it run, given when it last had a turn. */
  readonly schedule?: ((now: Date, last: Date | undefined) => boolean) | undefined
}

const usualConduct: Conduct = {}
const noEntries: readonly Entry[] = []
const noFaults: readonly Diagnostic[] = []

export class Entry {
  readonly reference: string
  /** A generated resource has its parent's too. */
  readonly tags: readonly string[]
  readonly at: Place | undefined
  readonly start: Step
  readonly end: Step
  readonly containers: Entry[] = []
  readonly members: Entry[] = []
  /** What it added to the catalog before the run. */
  readonly generated: Entry[] = []
  conduct = usualConduct
  driver: ResourceTypeDriver | undefined
  managed: ManagedResource | undefined
  /** Its parameters have changed since `managed` was made. */
  stale = false
  /** It holds values that are resolved only at its turn. */
  late = false
  /** The probes that it waits for. */
  probes: readonly Entry[] = noEntries
  /** What it generates could not be known before the run, and is yet to be taken in. */
  generatesLate = false
  /** It stands for what a marked resource would have declared or generated. It is no step of the graph. */
  isHypothetical = false
  /** Faults that were found too late to stop the run, and so fail this resource alone. */
  faults = noFaults

  constructor(
    public resource: Resource,
    readonly isContainer: boolean,
    /** The resource that generated it. */
    readonly parent?: Entry,
  ) {
    this.reference = referenceTo(resource)
    const { type, tags, at } = resource
    this.tags = parent ? [...new Set([type.toLowerCase(), ...tags, ...parent.tags])] : tags
    this.at = at ?? parent?.at
    this.start = new Step(this, isContainer ? 'start' : 'resource')
    this.end = isContainer ? new Step(this, 'end') : this.start
  }

  /** It mentions something that had no value, so what it says may be nonsense. It is never applied. */
  get isMarked(): boolean {
    return Boolean(this.resource.unresolved?.length)
  }

  /** Some of its values are not known, so a driver can judge only the rest. */
  get isIncomplete(): boolean {
    return this.late || this.isMarked
  }

  placeOf(parameter: string): Place | undefined {
    return this.resource.places?.get(parameter) ?? this.at
  }

  /** An arrow has a place of its own, apart from the attribute that it adds to. */
  placeOfRelation(kind: string, reference: string): Place | undefined {
    return this.resource.places?.get(`${kind} ${reference}`) ?? this.placeOf(kind)
  }

  enter(container: Entry): void {
    this.containers.push(container)
    container.members.push(this)
  }
}

export function stepsOf(entries: readonly Entry[]): Step[] {
  const steps: Step[] = []
  for (const { start, end } of entries) {
    steps.push(start)
    if (end !== start) steps.push(end)
  }
  return steps
}
