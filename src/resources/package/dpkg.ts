import type { WantedPackage } from '../../catalog/types/package.ts'
import { queryOrFail } from '../../host/tools.ts'
import type { Machine } from '../machine.ts'
import { packageTool, requiredSource, type Installed, type PackageManager } from './manager.ts'

export interface DebianPackage extends Installed {
  /** The names in its Provides field. */
  readonly provides: readonly string[]
}

const format = '${Status}\\t${Package}\\t${Architecture}\\t${Version}\\t${Provides}\\n'

export const unattended = {
  DEBIAN_FRONTEND: 'noninteractive',
  APT_LISTBUGS_FRONTEND: 'none',
  APT_LISTCHANGES_FRONTEND: 'none',
}

/** The first choice of each entry of a field such as Depends. */
export const namesIn = (field: string): string[] => field.match(/(?<=^|,\s*)[a-z0-9][a-z0-9+.-]*/g) ?? []

/** By name, and by `name:architecture`. */
function parseStatus(text: string): Map<string, DebianPackage> {
  const packages = new Map<string, DebianPackage>()
  for (const line of text.split('\n')) {
    const [status, name, architecture, version = '', provides = ''] = line.split('\t')
    if (!name || status!.endsWith(' not-installed')) continue
    const versions = / (installed|triggers-\w+)$/.test(status!) ? [version] : []
    const entry = { versions, held: status!.startsWith('hold '), provides: provides ? namesIn(provides) : [] }
    packages.set(`${name}:${architecture}`, entry)
    if (!packages.get(name)?.versions.length) packages.set(name, entry)
  }
  return packages
}

export const keepOrReplace = ({ configfiles }: WantedPackage): string =>
  configfiles === 'keep' ? '--force-confold' : '--force-confnew'

export function dpkgManager(machine: Machine): PackageManager & { hold: NonNullable<PackageManager['hold']> } {
  const status = machine.remember('packages', () =>
    parseStatus(queryOrFail(['dpkg-query', '-W', '--showformat', format])),
  )
  return {
    programs: ['dpkg', 'dpkg-query'],
    purges: true,
    list: () => new Map([...status()].filter(([name]) => !name.includes(':'))),
    find({ name, allow_virtual: virtual }) {
      const found = status().get(name)
      if (found?.versions.length || !virtual) return found
      return [...status().values()].find((other) => other.versions.length > 0 && other.provides.includes(name)) ?? found
    },
    upgrade(wanted, { versions }) {
      const version = queryOrFail(['dpkg-deb', '--field', requiredSource(wanted, 'dpkg'), 'Version']).trim()
      return versions.includes(version) ? undefined : version
    },
    install: async (wanted) =>
      packageTool(wanted, ['dpkg', keepOrReplace(wanted), '-i', requiredSource(wanted, 'dpkg')], { env: unattended }),
    remove: (wanted, purge) =>
      packageTool(wanted, ['dpkg', purge ? '--purge' : '-r', wanted.name], { env: unattended }),
    hold: (wanted, held) =>
      packageTool(wanted, ['dpkg', '--set-selections'], { input: `${wanted.name} ${held ? 'hold' : 'install'}\n` }),
  }
}
