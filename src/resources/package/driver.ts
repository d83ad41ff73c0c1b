import { dirname } from 'node:path'
import type { Objection } from '../../catalog/types/declaration.ts'
import { packageType, type WantedPackage } from '../../catalog/types/package.ts'
import { which } from '../../host/programs.ts'
import type { ResourceTypeDriver } from '../contract.ts'
import { declaredDriver, isSecret, undeclared } from '../declared-driver.ts'
import type { Machine } from '../machine.ts'
import { aptManager } from './apt.ts'
import { dnfManager } from './dnf.ts'
import { dpkgManager } from './dpkg.ts'
import { gemManager } from './gem.ts'
import { ManagedPackage, packageState, states } from './managed-package.ts'
import type { PackageManager } from './manager.ts'
import { pipManager } from './pip.ts'
import { rpmManager } from './rpm.ts'

function stateObjection({ ensure }: WantedPackage, provider: string, manager: PackageManager): Objection | undefined {
  const refused = ensure.find((state) =>
    state === 'purged' ? !manager.purges : state === 'disabled' || (!states.has(state) && !manager.order),
  )
  if (refused === undefined) return undefined
  return {
    code: 'unsupported-value',
    attribute: 'ensure',
    message: `the provider ${provider} cannot ensure '${refused}'`,
  }
}

export function packageDriver(machine: Machine): ResourceTypeDriver {
  const managers = new Map<string, PackageManager>()

  function make(provider: string, command: string | undefined): PackageManager {
    const { ruby } = machine.options
    if (provider === 'apt') return aptManager(machine, managerOf('dpkg'))
    if (provider === 'dpkg') return dpkgManager(machine)
    if (provider === 'dnf' || provider === 'yum') return dnfManager(provider, machine, managerOf('rpm'))
    if (provider === 'rpm') return rpmManager(machine)
    if (provider.startsWith('pip')) return pipManager(command ?? provider, machine)
    const besideRuby = provider === 'puppet_gem' && ruby?.includes('/') ? `${dirname(ruby)}/gem` : undefined
    return gemManager(command ?? besideRuby ?? 'gem', machine)
  }

  function managerOf(provider: string, command?: string): PackageManager {
    const key = /pip|gem/.test(provider) ? `${provider} ${command}` : provider
    if (!managers.has(key)) managers.set(key, make(provider, command))
    return managers.get(key)!
  }

  function findUsual(): string | undefined {
    const family = machine.fact('os', 'family')
    if (family === 'RedHat') return which('yum') && !which('dnf') ? 'yum' : 'dnf'
    return family === 'Debian' ? 'apt' : undefined
  }

  let usual: string | undefined
  const usualProvider = (): string | undefined => (usual ??= findUsual())

  return {
    ...declaredDriver(packageType, (wanted, resource) => {
      const provider = wanted.provider ?? usualProvider()
      if (provider === undefined) {
        const message = `there is no default provider for the ${machine.fact('os', 'family') ?? 'unknown'} family`
        return { code: 'unsupported-provider', attribute: 'provider', message, help: "Name one with 'provider'." }
      }
      const manager = managerOf(provider, wanted.command)
      const secret = ['source', 'install_options', 'uninstall_options'].some((name) => isSecret(resource, name))
      const item = Object.assign(wanted, { secret })
      return stateObjection(wanted, provider, manager) ?? new ManagedPackage(item, provider, manager, machine)
    }),
    instances() {
      const provider = usualProvider()
      if (provider === undefined) return []
      const manager = managerOf(provider)
      const installed = [...manager.list()].filter(([, { versions }]) => versions.length > 0)
      return installed.map(([name, found]) => undeclared('package', name, packageState(found, provider, manager)))
    },
  }
}
