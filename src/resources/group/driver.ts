import { groupType, type WantedGroup } from '../../catalog/types/accounts.ts'
import type { Group } from '../../host/accounts.ts'
import { missingProgram } from '../../host/programs.ts'
import { runOrFail } from '../../host/tools.ts'
import type { Value } from '../../values/value.ts'
import type { Change, ManagedResource, ResourceTypeDriver, Turn } from '../contract.ts'
import { declaredDriver, noChanges, parametersOf, undeclared } from '../declared-driver.ts'
import type { Machine } from '../machine.ts'

/** Dates are read in UTC, as the days of `/etc/shadow` are counted. */
export function accountTool(machine: Machine, command: readonly string[], input?: string): Promise<void> {
  return machine.changing(() => runOrFail(command, { input, env: { TZ: 'UTC' } }), ['accounts'])
}

function stateOf(group: Group | undefined): Map<string, Value> {
  const members = group?.members.length ? group.members : undefined
  return parametersOf({ ensure: group ? 'present' : 'absent', gid: group?.gid, members, provider: 'groupadd' })
}

class ManagedGroup implements ManagedResource {
  constructor(
    private readonly group: WantedGroup,
    private readonly machine: Machine,
    readonly unsuitable: () => string | undefined,
  ) {}

  current(): ReadonlyMap<string, Value> {
    return stateOf(this.find())
  }

  plan(turn: Turn): readonly Change[] {
    const { name, ensure, gid, members } = this.group
    const found = this.find()
    if (ensure === 'absent') {
      const apply = (): Promise<void> => accountTool(this.machine, ['groupdel', name])
      return found ? [{ property: 'ensure', from: 'present', to: 'absent', message: 'removed', apply }] : noChanges
    }
    if (!found) {
      if ((ensure ?? gid ?? members) === undefined) return noChanges
      return [{ property: 'ensure', from: 'absent', to: 'present', message: 'created', apply: () => this.create(turn) }]
    }
    const changes = this.memberChanges(found.members, turn)
    if (typeof gid !== 'number' || gid === found.gid) return changes
    const apply = (): Promise<void> => accountTool(this.machine, ['groupmod', ...this.idFlags(), name])
    return [{ property: 'gid', from: String(found.gid), to: String(gid), apply }, ...changes]
  }

  private find(): Group | undefined {
    return this.machine.accounts().groups.find(this.group.name, this.group.forcelocal)
  }

  private idFlags(): string[] {
    const { gid, allowdupe } = this.group
    return typeof gid === 'number' ? ['-g', String(gid), ...(allowdupe ? ['-o'] : [])] : []
  }

  private async create(turn: Turn): Promise<void> {
    const { name, system } = this.group
    await accountTool(this.machine, ['groupadd', ...this.idFlags(), ...(system ? ['-r'] : []), name])
    for (const change of this.memberChanges([], turn)) await change.apply()
  }

  /** A group comes before its users, so a member may not exist yet. */
  private memberChanges(present: readonly string[], turn: Turn): Change[] {
    const { name, members, auth_membership: exclusive } = this.group
    if (!members) return []
    const { users } = this.machine.accounts()
    const unknown = members.filter((member) => !present.includes(member) && !users.find(member))
    if (unknown.length > 0) turn.say('warning', `These members are left out until they exist: ${unknown.join(', ')}`)
    const wanted = new Set([...(exclusive ? [] : present), ...members.filter((member) => !unknown.includes(member))])
    const [from, to] = [[...new Set(present)].sort().join(','), [...wanted].sort().join(',')]
    const apply = (): Promise<void> => accountTool(this.machine, ['gpasswd', '-M', to, name])
    return from === to ? [] : [{ property: 'members', from, to, apply }]
  }
}

export function groupDriver(machine: Machine): ResourceTypeDriver {
  const unsuitable = machine.remember('packages', () => missingProgram('groupadd'))
  return {
    ...declaredDriver(groupType, (group) => new ManagedGroup(group, machine, unsuitable)),
    instances: () => machine.accounts().groups.local.map((group) => undeclared('group', group.name, stateOf(group))),
  }
}
