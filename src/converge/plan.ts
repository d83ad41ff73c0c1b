// From a catalog to a graph that is known to be sound. Nothing here changes the machine.
import type { Catalog, Resource } from '../catalog/catalog.ts'
import { holdsProbed } from '../catalog/probed.ts'
import { coreTypeNames } from '../catalog/types/index.ts'
import { metaparameterNames } from '../catalog/types/metaparameters.ts'
import { Problem, type Diagnostic } from '../diagnostics/diagnostic.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import { ReadsUnknown, type DriverLookup, type ResourceTypeDriver } from '../resources/contract.ts'
import type { Value } from '../values/value.ts'
import { CatalogIndex } from './catalog-index.ts'
import { describeCycles, sortSteps } from './cycles.ts'
import { holdsDeferred, resolveDeferred, type CallFunction } from './deferred.ts'
import { diagnosticsOf, faultOf, type ReportFault } from './faults.ts'
import { Entry, stepsOf, type Step } from './graph.ts'
import { Inheritance } from './inheritance.ts'
import { readConduct } from './metaparameters.ts'
import { prepareAll } from './prepare.ts'
import { Relations } from './relations.ts'
import { withoutSecrets } from './secrets.ts'

export interface PlanOptions {
  readonly drivers: DriverLookup
  readonly callFunction?: CallFunction | undefined
  /** Whether deferred calls are made before the run, as by default, or each at its resource's turn. */
  readonly preprocessDeferred?: boolean | undefined
}

const containerTypes = new Set(['Class', 'Stage', 'Node'])

export class Plan {
  readonly index = new CatalogIndex()
  readonly inheritance: Inheritance
  readonly faults: Diagnostic[] = []
  /** Once linked, every step of the graph. */
  steps: readonly Step[] = []
  private readonly drivers = new Map<string, ResourceTypeDriver | Problem | undefined>()
  private readonly report: ReportFault = (fault) => this.faults.push(fault)

  /** Indexes the resources, and has each one validated. */
  constructor(
    readonly catalog: Catalog,
    readonly options: PlanOptions,
  ) {
    this.inheritance = new Inheritance(catalog.evaluation)
    const holders = new Set(catalog.edges.map(({ source }) => source))
    const entries = new Map<Resource, Entry>()
    for (const resource of catalog.resources) {
      const isContainer = containerTypes.has(resource.type) || resource.kind === 'defined_type' || holders.has(resource)
      const entry = new Entry(resource, isContainer)
      entries.set(resource, entry)
      this.settleDeferred(entry)
      this.admit(entry, this.report)
    }
    for (const { source, target } of catalog.edges) {
      const container = entries.get(source)
      if (container) entries.get(target)?.enter(container)
    }
    this.validate(this.index.entries, this.report)
    if (catalog.hypothetical) this.suppose(catalog.hypothetical.resources)
    if (catalog.hypothetical?.complete === false)
      this.index.unexplored = this.index.entries.find(({ isContainer, isMarked }) => isContainer && isMarked)?.resource
  }

  usedDrivers(): ResourceTypeDriver[] {
    return [...new Set(this.drivers.values())].flatMap((driver) => (!driver || driver instanceof Problem ? [] : driver))
  }

  /** Lets resources add others, as `tidy` does. This reads the machine. */
  async generate(): Promise<void> {
    // First, so that a purge spares what these would have generated.
    for (const entry of this.index.entries) if (entry.isMarked) await this.supposeGenerated(entry)
    for (const entry of this.index.hypothetical) await this.supposeGenerated(entry)
    // The list grows as it is read, so that what is generated may generate too.
    for (const entry of this.index.entries) {
      if (!entry.managed?.generate || entry.isIncomplete) continue
      try {
        for (const child of this.adopt(entry, await entry.managed.generate(this.index)).all) entry.generated.push(child)
      } catch (thrown) {
        if (thrown instanceof ReadsUnknown) entry.generatesLate = entry.stale = true
        else entry.faults = diagnosticsOf(thrown)
      }
    }
  }

  /** Takes in what a resource has generated, of which some may be there already. Any fault in it fails the parent. */
  adopt(parent: Entry, resources: readonly Resource[]): { all: Entry[]; added: Entry[] } {
    const faults: Diagnostic[] = []
    const report: ReportFault = (fault) => faults.push(fault)
    const added: Entry[] = []
    const all = new Set<Entry>()
    for (const resource of resources) {
      let entry = this.index.twinOf(resource)
      if (!entry) {
        entry = new Entry(resource, false, parent)
        for (const container of parent.containers) entry.enter(container)
        this.admit(entry, report)
        added.push(entry)
      }
      if (entry !== parent && !entry.isHypothetical) all.add(entry)
    }
    this.validate(added, report)
    if (faults.some(({ severity }) => severity === 'error')) parent.faults = faults
    return { all: [...all], added }
  }

  /** Draws the links, and looks for cycles. */
  link(): void {
    const entries = this.inOrder()
    entries.forEach(({ start, end }, order) => (start.order = end.order = order))
    const relations = new Relations(this.index, this.report)
    for (const entry of entries) {
      if (entry.isContainer) relations.linkContainment(entry)
      relations.linkWritten(entry)
    }
    for (const entry of entries) relations.linkGenerated(entry)
    if (this.index.ofType('Probe').length > 0) relations.linkProbes(entries)
    for (const entry of entries) relations.linkAutomatic(entry)

    this.steps = stepsOf(entries)
    const sorted = sortSteps(this.steps)
    if (sorted.length < this.steps.length) {
      const free = new Set(sorted)
      for (const fault of describeCycles(this.steps.filter((step) => !free.has(step)))) this.report(fault)
    } else if (entries.some(({ resource }) => resource.evaluation)) this.rank(sorted, entries)
  }

  /** Takes in resources that are only to be seen by others, so no fault in them counts. */
  private suppose(resources: readonly Resource[]): void {
    const entries = resources.flatMap((resource) => {
      if (this.index.twinOf(resource)) return []
      const entry = Object.assign(new Entry(resource, false), { isHypothetical: true })
      this.admit(entry, () => {})
      return entry
    })
    prepareAll(entries, this.index, () => {})
  }

  /** Core types generate only removals, which need no sparing. */
  private async supposeGenerated({ managed, resource: { type, unresolved } }: Entry): Promise<void> {
    if (!managed?.generate || coreTypeNames.includes(type.toLowerCase())) return
    try {
      this.suppose((await managed.generate(this.index)).map((child) => ({ ...child, unresolved })))
    } catch {
      // What a marked resource says may be nonsense, and is not held against it.
    }
  }

  private rank(sorted: readonly Step[], entries: readonly Entry[]): void {
    for (const { entry, role } of sorted) if (role === 'start') this.inheritance.settle(entry)
    const resources = entries.filter(({ isContainer }) => !isContainer)
    for (const entry of resources) {
      this.inheritance.settle(entry)
      entry.start.rank = this.inheritance.rankOf(entry)
    }
    // A container waits for its place in the order, as in Puppet, until that would hold back a lower rank inside it.
    if (resources.every(({ start }) => start.rank === 0)) return
    for (const step of sorted) if (step.role !== 'resource') step.rank = -Infinity
  }

  /** The catalog's order, with what was generated right after its parent. */
  private inOrder(): Entry[] {
    const ordered: Entry[] = []
    const place = (entry: Entry): void => {
      ordered.push(entry)
      for (const child of entry.generated) if (child.parent === entry) place(child)
    }
    for (const entry of this.index.entries) if (!entry.parent) place(entry)
    return ordered
  }

  private settleDeferred(entry: Entry): void {
    const { parameters } = entry.resource
    let resolved: Map<string, Value> | undefined
    parameters.forEach((value, name) => {
      if (typeof value !== 'object' || value === null) return
      const isMetaparameter = metaparameterNames.has(name)
      // What a class is given is resolved in the resources that use it.
      if ((entry.isContainer && !isMetaparameter) || !holdsDeferred(value)) return
      if (holdsProbed(value) || (this.options.preprocessDeferred === false && !isMetaparameter)) {
        entry.late = entry.generatesLate = !entry.isContainer
        return
      }
      resolved ??= new Map(parameters)
      resolved.delete(name)
      try {
        const result = entry.isMarked ? null : resolveDeferred(value, this.options)
        if (result !== null) resolved.set(name, result)
      } catch (thrown) {
        for (const { code, message, help } of diagnosticsOf(thrown)) {
          const why = withoutSecrets(message, entry.resource)
          this.report(faultOf(entry, code, `the deferred value of '${name}' failed: ${why}`, name, { help }))
        }
      }
    })
    if (resolved) entry.resource = { ...entry.resource, parameters: resolved }
  }

  private admit(entry: Entry, report: ReportFault): void {
    if (!entry.isContainer || entry.resource.type === 'Stage') entry.driver = this.driverFor(entry, report)
    this.index.add(entry, report)
  }

  private validate(entries: readonly Entry[], report: ReportFault): void {
    for (const entry of entries) entry.conduct = readConduct(entry, this.index, entry.isMarked ? () => {} : report)
    prepareAll(entries, this.index, report)
  }

  private driverFor(entry: Entry, report: ReportFault): ResourceTypeDriver | undefined {
    const { type, at } = entry.resource
    if (!this.drivers.has(type)) {
      try {
        this.drivers.set(type, this.options.drivers(type.toLowerCase()))
      } catch (thrown) {
        // A type that does not load is reported once, however many resources it has.
        const broken = new Problem(diagnosticsOf(thrown)).placeAt(at)
        this.drivers.set(type, broken)
        broken.diagnostics.forEach(report)
      }
    }
    const driver = this.drivers.get(type)
    if (driver) return driver instanceof Problem ? undefined : driver
    const name = type.toLowerCase()
    const help = didYouMean(name, coreTypeNames) ?? 'Is the module that has this type on the module path?'
    report(faultOf(entry, 'unknown-type', `there is no resource type named '${name}'`, '', { help }))
    return undefined
  }
}

/** Every fault of a catalog at once. It calls no function and asks the machine nothing, so anyone may run it anywhere. */
export function validateCatalog(catalog: Catalog, drivers: DriverLookup): readonly Diagnostic[] {
  const plan = new Plan(catalog, { drivers, preprocessDeferred: false })
  plan.link()
  return plan.faults
}

/** A catalog made ready for this machine. It may be run unless it has `faults`. */
export async function planRun(catalog: Catalog, options: PlanOptions): Promise<Plan> {
  const plan = new Plan(catalog, options)
  if (plan.faults.every(({ severity }) => severity !== 'error')) await plan.generate()
  plan.link()
  return plan
}
