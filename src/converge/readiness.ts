// The last steps before a resource is evaluated, which could not be taken before the run.
import type { Resource } from '../catalog/catalog.ts'
import { Problem, problem, type Diagnostic } from '../diagnostics/diagnostic.ts'
import type { ManagedResource } from '../resources/contract.ts'
import type { Value } from '../values/value.ts'
import { resolveDeferred, type Resolver } from './deferred.ts'
import type { Entry } from './graph.ts'
import type { Plan } from './plan.ts'
import { prepareAll } from './prepare.ts'
import type { Traversal } from './traversal.ts'
import type { Visit } from './visit.ts'

function throwFaults({ faults }: Entry): void {
  if (faults.length > 0) throw new Problem(faults)
}

export class Readiness {
  constructor(
    private readonly plan: Plan,
    private readonly traversal: Traversal,
    private readonly resolver: Resolver,
  ) {}

  /** Resolves the values that had to wait, has them validated, and takes in the resources that this one adds. */
  async of(visit: Visit): Promise<ManagedResource> {
    const { entry } = visit
    if (entry.late) this.resolve(entry)
    if (entry.stale) this.revalidate(entry)
    throwFaults(entry)
    const { managed } = entry
    if (!managed) throw problem('invalid-resource', 'it is not valid')
    if (entry.generatesLate && managed.generate) this.insert(entry, await managed.generate(this.plan.index))
    entry.generatesLate = false
    if (managed.expand) this.insert(entry, await managed.expand(visit))
    throwFaults(entry)
    return managed
  }

  /** Resolves a resource's values ahead of its turn, for another that reads them. */
  resolveEarly(entry: Entry): void {
    this.resolve(entry)
    this.revalidate(entry)
    if (entry.faults.length > 0) throw problem('invalid-resource', `it reads ${entry.reference}, which is not valid`)
  }

  private resolve(entry: Entry): void {
    const parameters = new Map<string, Value>()
    for (const [name, given] of entry.resource.parameters) {
      const value = resolveDeferred(given, this.resolver)
      if (value !== null) parameters.set(name, value)
    }
    this.plan.index.replaceParameters(entry, parameters)
    entry.late = false
  }

  private revalidate(entry: Entry): void {
    const faults: Diagnostic[] = []
    prepareAll([entry], this.plan.index, (fault) => faults.push(fault))
    entry.faults = [...entry.faults, ...faults.filter(({ severity }) => severity === 'error')]
  }

  private insert(entry: Entry, resources: readonly Resource[]): void {
    if (resources.length === 0) return
    const { all, added } = this.plan.adopt(entry, resources)
    for (const child of added) this.plan.inheritance.settle(child)
    this.traversal.insertAfter(entry.start, all, added)
  }
}
