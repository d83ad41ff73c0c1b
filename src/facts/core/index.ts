import type { Value } from '../../values/value.ts'
import type { Machine } from '../machine.ts'
import { toValue, type FactGroup } from './group.ts'
import { dmiFacts, memoryFacts, processorFacts } from './hardware.ts'
import { hostNameFacts } from './host-name.ts'
import { networkingFacts } from './networking.ts'
import { kernelFacts, osFacts } from './os.ts'
import { diskFacts, filesystemFacts, mountFacts, partitionFacts } from './storage.ts'
import { identityFacts, settingFacts, sshFacts, timezoneFacts, uptimeFacts } from './system.ts'
import { virtualFacts } from './virtual.ts'

export const coreGroups: readonly FactGroup[] = [
  diskFacts,
  dmiFacts,
  filesystemFacts,
  hostNameFacts,
  identityFacts,
  kernelFacts,
  memoryFacts,
  mountFacts,
  networkingFacts,
  osFacts,
  partitionFacts,
  processorFacts,
  settingFacts,
  sshFacts,
  timezoneFacts,
  uptimeFacts,
  virtualFacts,
]

/** The built-in facts. A group is read once, when one of its names is first asked for. */
export class CoreFacts {
  private readonly read = new Map<FactGroup, Map<string, Value>>()

  constructor(
    private readonly machine: Machine,
    private readonly groups: readonly FactGroup[],
    private readonly failed: (name: string, thrown: unknown) => void,
  ) {}

  get(name: string): Value | undefined {
    const group = this.groups.find(({ names, legacy }) => names.includes(name) || legacy?.test(name))
    return group && this.factsOf(group).get(name)
  }

  isLegacy(name: string): boolean {
    return this.groups.some(({ legacy }) => legacy?.test(name)) && this.get(name) !== undefined
  }

  names(): string[] {
    return this.groups.flatMap((group) => [...this.factsOf(group).keys()])
  }

  private factsOf(group: FactGroup): Map<string, Value> {
    let facts = this.read.get(group)
    if (facts) return facts
    this.read.set(group, (facts = new Map()))
    try {
      for (const [name, data] of Object.entries(group.read(this.machine))) {
        const value = toValue(data)
        if (value !== undefined) facts.set(name, value)
      }
    } catch (thrown) {
      this.failed(group.names[0] ?? 'fqdn', thrown)
    }
    return facts
  }
}
