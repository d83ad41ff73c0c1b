import type { Resource } from '../../catalog/catalog.ts'
import { userType, type WantedUser } from '../../catalog/types/accounts.ts'
import { reveal, wordOf } from '../../catalog/types/kinds.ts'
import { problem } from '../../diagnostics/diagnostic.ts'
import { redacted } from '../../diagnostics/wording.ts'
import type { Accounts, Shadow, User } from '../../host/accounts.ts'
import { isExecutable, missingProgram } from '../../host/programs.ts'
import { Sensitive, type Value } from '../../values/value.ts'
import type { AutoRelation, CatalogView, Change, ManagedResource, ResourceTypeDriver } from '../contract.ts'
import { declaredDriver, noChanges, parametersOf, requiring } from '../declared-driver.ts'
import { undeclared, withoutSecrets } from '../declared-driver.ts'
import { accountTool } from '../group/driver.ts'
import type { Machine } from '../machine.ts'
import { unmanagedKeys } from './ssh-keys.ts'

const texts = [
  ['comment', '-c'],
  ['home', '-d'],
  ['shell', '-s'],
] as const

const ages = [
  ['password_min_age', 'minAge', '-m'],
  ['password_max_age', 'maxAge', '-M'],
  ['password_warn_days', 'warnDays', '-W'],
] as const

const secrets = ['password', 'password_min_age', 'password_max_age', 'password_warn_days', 'expiry'] as const
const properties = ['ensure', 'uid', 'gid', 'groups', 'comment', 'home', 'shell', ...secrets] as const

const expiryOf = (shadow: Shadow | undefined): string =>
  shadow && shadow.expiry >= 0 ? new Date(shadow.expiry * 86_400_000).toISOString().slice(0, 10) : 'absent'

function stateOf(user: User | undefined, accounts: Accounts): Map<string, Value> {
  if (!user) return parametersOf({ ensure: 'absent', provider: 'useradd' })
  const { name, uid, gid, comment, home, shell } = user
  const shadow = process.geteuid?.() === 0 ? accounts.shadow(name) : undefined
  const groups = accounts.groupsOf(name).map((group) => group.name)
  return parametersOf({
    ensure: 'present',
    comment: comment || undefined,
    expiry: shadow && shadow.expiry >= 0 ? expiryOf(shadow) : undefined,
    gid,
    groups: groups.length > 0 ? groups : undefined,
    home,
    password: shadow && (/^[!*]*$/.test(shadow.password) ? shadow.password : new Sensitive(shadow.password)),
    ...Object.fromEntries(ages.map(([attribute, field]) => [attribute, shadow?.[field]])),
    provider: 'useradd',
    shell,
    uid,
  })
}

class ManagedUser implements ManagedResource {
  constructor(
    private readonly user: WantedUser,
    private readonly resource: Resource,
    private readonly machine: Machine,
    readonly unsuitable: () => string | undefined,
  ) {}

  generate(catalog: CatalogView): readonly Resource[] {
    return unmanagedKeys(this.user, this.resource, catalog, this.machine)
  }

  autoRelations(catalog: CatalogView): readonly AutoRelation[] {
    const { gid = [], groups = [] } = this.user
    const numbered = (id: number): Resource | undefined =>
      catalog.ofType('Group').find(({ parameters }) => wordOf(reveal(parameters.get('gid') ?? null)) === String(id))
    return requiring(
      [...gid, ...groups].map((id) => (typeof id === 'number' ? numbered(id) : catalog.find('Group', id))),
    )
  }

  current(): ReadonlyMap<string, Value> {
    return stateOf(this.find(), this.machine.accounts())
  }

  plan(): readonly Change[] {
    const { user } = this
    const found = this.find()
    if (user.ensure === 'absent') {
      const apply = (): Promise<void> => this.tool('userdel', user.managehome ? ['-r'] : [])
      return found ? [{ property: 'ensure', from: 'present', to: 'absent', message: 'removed', apply }] : noChanges
    }
    if (found) return withoutSecrets(this.resource, [...this.accountChanges(found), ...this.shadowChanges()])
    if (properties.every((property) => user[property] === undefined)) return noChanges
    return [{ property: 'ensure', from: 'absent', to: 'present', message: 'created', apply: () => this.create() }]
  }

  private find(): User | undefined {
    return this.machine.accounts().users.find(this.user.name, this.user.forcelocal)
  }

  private async tool(program: string, flags: readonly string[]): Promise<void> {
    const { shell, name } = this.user
    if (shell && flags.includes('-s') && !isExecutable(shell)) {
      throw problem('missing-shell', `The shell ${shell} does not exist, or is not executable`)
    }
    await accountTool(this.machine, [program, ...flags, name])
  }

  private uidFlags(): string[] {
    const { uid, allowdupe } = this.user
    return typeof uid === 'number' ? ['-u', String(uid), ...(allowdupe ? ['-o'] : [])] : []
  }

  private primaryGroup(): string | undefined {
    const { gid = [] } = this.user
    return (gid.find((id) => this.machine.accounts().groups.find(id)) ?? gid[0])?.toString()
  }

  private async create(): Promise<void> {
    const { user } = this
    // Left to itself, useradd would try to make a group of the user's name, and fail if there is one.
    const gid = this.primaryGroup() ?? this.machine.accounts().groups.find(user.name)?.name
    await this.tool('useradd', [
      ...this.uidFlags(),
      ...(gid === undefined ? [] : ['-g', gid]),
      ...(user.groups?.length ? ['-G', [...new Set(user.groups)].join(',')] : []),
      ...texts.flatMap(([property, flag]) => (user[property] ? [flag, user[property]] : [])),
      ...(user.expiry === undefined || user.expiry === 'absent' ? [] : ['-e', user.expiry]),
      ...(user.system ? ['-r'] : []),
      user.managehome ? '-m' : '-M',
    ])
    for (const change of this.shadowChanges()) await change.apply()
  }

  private modify(property: string, from: unknown, to: unknown, flags: readonly string[], program = 'usermod'): Change {
    return { property, from: String(from), to: String(to), apply: () => this.tool(program, flags) }
  }

  private *accountChanges(found: User): Generator<Change> {
    const { user } = this
    const { groups } = this.machine.accounts()
    if (typeof user.uid === 'number' && user.uid !== found.uid)
      yield this.modify('uid', found.uid, user.uid, this.uidFlags())
    if (
      user.gid?.length &&
      !user.gid.some((id) => (typeof id === 'number' ? id : groups.find(id)?.gid) === found.gid)
    ) {
      const gid = this.primaryGroup()!
      yield this.modify('gid', groups.find(found.gid)?.name ?? found.gid, gid, ['-g', gid])
    }
    for (const [property, flag] of texts) {
      const to = user[property]
      if (to !== undefined && to !== found[property]) yield this.modify(property, found[property], to, [flag, to])
    }
    if (user.groups) yield* this.groupChanges(user.groups)
  }

  private *groupChanges(listed: readonly string[]): Generator<Change> {
    const { name, membership } = this.user
    const accounts = this.machine.accounts()
    const joined = listed.filter((group) => accounts.groups.find(group)?.members.includes(name))
    const present = new Set([...accounts.groupsOf(name).map((group) => group.name), ...joined])
    const wanted = new Set([...(membership === 'minimum' ? present : []), ...listed])
    const [from, to] = [[...present].sort().join(','), [...wanted].sort().join(',')]
    if (from !== to) yield this.modify('groups', from, to, ['-G', to])
  }

  private *shadowChanges(): Generator<Change> {
    const { user } = this
    if (secrets.every((property) => user[property] === undefined)) return
    const shadow = this.machine.accounts().shadow(user.name)
    if (user.password !== undefined && user.password !== shadow?.password) {
      yield { property: 'password', from: redacted, to: redacted, message: 'changed', apply: () => this.setPassword() }
    }
    for (const [property, field, flag] of ages) {
      const [from, to] = [shadow?.[field] ?? -1, user[property] === 'absent' ? -1 : user[property]]
      if (to !== undefined && to !== from) yield this.modify(property, from, to, [flag, String(to)], 'chage')
    }
    if (user.expiry !== undefined && user.expiry !== expiryOf(shadow)) {
      yield this.modify('expiry', expiryOf(shadow), user.expiry, ['-e', user.expiry === 'absent' ? '' : user.expiry])
    }
  }

  /** Through standard input, because any user can read a command line. */
  private async setPassword(): Promise<void> {
    await accountTool(this.machine, ['chpasswd', '-e'], `${this.user.name}:${this.user.password}\n`)
  }
}

export function userDriver(machine: Machine): ResourceTypeDriver {
  const unsuitable = machine.remember('packages', () => missingProgram('useradd'))
  return {
    ...declaredDriver(userType, (user, resource) => new ManagedUser(user, resource, machine, unsuitable)),
    instances() {
      const accounts = machine.accounts()
      return accounts.users.local.map((user) => undeclared('user', user.name, stateOf(user, accounts)))
    },
  }
}
