import { problem } from '../../diagnostics/diagnostic.ts'
import { missingProgram } from '../../host/programs.ts'
import type { Value } from '../../values/value.ts'
import type { AutoRelation, CatalogView, Change, ManagedResource, Turn } from '../contract.ts'
import { noChanges, parametersOf, requiring } from '../declared-driver.ts'
import { fileNamed } from '../file/file-index.ts'
import type { Machine } from '../machine.ts'
import type { Installed, Package, PackageManager } from './manager.ts'
import { satisfies } from './versions.ts'

export const states: ReadonlySet<string> = new Set(['present', 'latest', 'absent', 'purged'])

const shownVersions = ({ versions }: Installed): string[] => versions.map((version) => version.replace(/^0:/, ''))

export function packageState(
  found: Installed | undefined,
  provider: string,
  manager: PackageManager,
): Map<string, Value> {
  const versions = found ? shownVersions(found) : []
  const missing = !found && manager.purges ? 'purged' : 'absent'
  const ensure = versions.length > 1 ? versions : (versions[0] ?? missing)
  return parametersOf({ ensure, mark: found?.held ? 'hold' : undefined, provider })
}

export class ManagedPackage implements ManagedResource {
  /** Set once a neighbour has tried to install this package with itself, whether or not that worked. */
  private triedTogether = false
  private installedByNeighbour = false

  constructor(
    private readonly wanted: Package,
    private readonly providerName: string,
    private readonly manager: PackageManager,
    private readonly machine: Machine,
  ) {
    manager.expect?.(wanted)
  }

  autoRelations(catalog: CatalogView): readonly AutoRelation[] {
    const { source, responsefile, adminfile, command } = this.wanted
    const paths = [source, responsefile, adminfile, command].filter((path) => typeof path === 'string')
    return requiring(paths.map((path) => fileNamed(catalog, path)))
  }

  unsuitable(): string | undefined {
    return this.manager.programs.map(missingProgram).find(Boolean)
  }

  current(): ReadonlyMap<string, Value> {
    return packageState(this.manager.find(this.wanted), this.providerName, this.manager)
  }

  plan(turn: Turn): readonly Change[] {
    const { wanted, manager } = this
    const goal = wanted.ensure[0]!
    const created = { property: 'ensure', from: 'absent', to: goal, message: 'created' }
    if (this.installedByNeighbour) return [{ ...created, apply() {} }]
    const found = manager.find(wanted)
    if (wanted.ensure.some((state) => this.isIn(state, found)))
      return found?.versions.length ? this.markChanges(found) : noChanges
    const from = (found && shownVersions(found).join(', ')) || 'absent'
    if (goal === 'absent' || goal === 'purged') {
      const apply = (): Promise<void> => this.machine.changing(() => manager.remove(wanted, goal === 'purged', found!))
      return [{ property: 'ensure', from, to: goal, message: goal === 'purged' ? 'purged' : 'removed', apply }]
    }
    const apply = (): Promise<void> => this.install(goal, found, turn)
    if (!found?.versions.length) return [{ ...created, apply }]
    if (!wanted.ensure.includes('latest')) return [{ property: 'ensure', from, to: goal, apply }]
    const newer = manager.upgrade(wanted, found)
    if (newer === undefined) return this.markChanges(found)
    return [{ property: 'ensure', from, to: goal === 'latest' ? newer.replace(/^0:/, '') : goal, apply }]
  }

  /** No built-in provider reinstalls, but a package that is notified passes that on to its own subscribers. */
  refresh(): false {
    return false
  }

  /** `latest` is never settled here, as that takes a question to the repositories. */
  private isIn(state: string, found: Installed | undefined): boolean {
    const versions = found?.versions ?? []
    if (state === 'purged') return !found
    if (state === 'absent' || state === 'present') return versions.length > 0 === (state === 'present')
    return state !== 'latest' && versions.some((version) => satisfies(version, state, this.manager.order!))
  }

  private async hold(held: boolean): Promise<void> {
    await this.machine.changing(async () => this.manager.hold?.(this.wanted, held), ['packages'])
  }

  private markChanges({ held }: Installed): readonly Change[] {
    const [from, to] = [held ? 'hold' : 'none', this.wanted.mark]
    if (to === undefined || to === from || !this.manager.hold) return noChanges
    return [{ property: 'mark', from, to, apply: () => this.hold(to === 'hold') }]
  }

  private async install(goal: string, found: Installed | undefined, turn: Turn): Promise<void> {
    const { wanted, manager } = this
    if (await this.installWithNeighbours(turn)) return
    if (found?.held) await this.hold(false)
    try {
      await this.machine.changing(() => manager.install(wanted, goal, found))
    } catch (error) {
      if (found?.held) await this.hold(true)
      throw error
    }
    if (wanted.mark === 'hold') await this.hold(true)
    // yum reports success when it has nothing to do, as for a version that it does not have.
    if (
      !states.has(goal) &&
      wanted.source === undefined &&
      !goal.includes('*') &&
      !this.isIn(goal, manager.find(wanted))
    ) {
      throw problem('no-such-version', `${this.providerName} did not install version ${goal} of ${wanted.name}`)
    }
  }

  /** What it must have in common with a neighbour to share a call, or undefined where it needs one of its own. */
  private sharing(): string | undefined {
    const { ensure, source, responsefile, mark, secret, install_options, configfiles, allowcdrom } = this.wanted
    if (this.triedTogether || ensure.length > 1 || (ensure[0] !== 'present' && ensure[0] !== 'latest')) return undefined
    if (secret || (source ?? responsefile ?? mark) !== undefined) return undefined
    const found = this.manager.find(this.wanted)
    return found?.versions.length || found?.held
      ? undefined
      : JSON.stringify([install_options, configfiles, allowcdrom])
  }

  /** Ends at the first neighbour that has other work to do, since that must keep its place in the order. */
  private companions(turn: Turn): ManagedPackage[] {
    const sharing = this.manager.installTogether && this.sharing()
    const companions: ManagedPackage[] = []
    for (const next of sharing ? (turn.neighbours?.() ?? []) : []) {
      if (!(next instanceof ManagedPackage) || next.manager !== this.manager) break
      if (this.manager.addsRepository?.((companions.at(-1) ?? this).wanted)) break
      const { wanted } = next
      if (next.sharing() === sharing) companions.push(next)
      else if (
        wanted.mark !== undefined ||
        wanted.ensure[0] !== 'present' ||
        !next.isIn('present', this.manager.find(wanted))
      )
        break
    }
    return companions
  }

  /** Whether this package got installed. After a failure, those that did not are tried one by one, each in its turn. */
  private async installWithNeighbours(turn: Turn): Promise<boolean> {
    const companions = this.companions(turn)
    if (companions.length === 0) return false
    const all = [this, ...companions]
    let broughtAlong: ReadonlySet<string> = new Set()
    try {
      broughtAlong = await this.machine.changing(() => this.manager.installTogether!(all.map(({ wanted }) => wanted)))
    } catch {
      turn.say('info', `Installing ${all.length} packages together failed, so each is tried alone`)
    }
    const isInstalled = (member: ManagedPackage): boolean => member.isIn('present', this.manager.find(member.wanted))
    for (const member of all) member.triedTogether = true
    for (const member of companions)
      member.installedByNeighbour = isInstalled(member) && !broughtAlong.has(member.wanted.name)
    return isInstalled(this)
  }
}
