import { query } from '../../host/process.ts'
import { queryOrFail } from '../../host/tools.ts'
import type { Machine } from '../machine.ts'
import { packageTool, requiredSource, type Installed, type Package, type PackageManager } from './manager.ts'
import { rpmOrder } from './versions.ts'

const format = '%{NAME} %|EPOCH?{%{EPOCH}}:{0}|:%{VERSION}-%{RELEASE} %{ARCH}\\n'

interface Rpm {
  readonly name: string
  /** With its epoch, even when that is 0. */
  readonly version: string
  readonly arch: string
}

function parseRpms(text: string): Rpm[] {
  const rows = text.matchAll(/^(\S+) (\d+:\S+) (\S+)$/gm)
  return [...rows].map(([, name, version, arch]) => ({ name: name!, version: version!, arch: arch! }))
}

function byName(rpms: readonly Rpm[], namesOf: (rpm: Rpm) => readonly string[]): Map<string, Rpm[]> {
  const index = new Map<string, Rpm[]>()
  for (const rpm of rpms) for (const name of namesOf(rpm)) index.set(name, [...(index.get(name) ?? []), rpm])
  return index
}

/** All the ways in which rpm lets a package be named. */
function spellings({ name, version, arch }: Rpm): string[] {
  const release = version.replace(/^\d+:/, '')
  const full = [name, `${name}-${release}`]
  return [...full, ...full.map((spelling) => `${spelling}.${arch}`), `${name}-${release.replace(/-[^-]*$/, '')}`]
}

const stateOf = (rpms: readonly Rpm[]): Installed => ({ versions: [...new Set(rpms.map(({ version }) => version))] })

/** `ensure` may end in an architecture, which is no part of the version. */
export const architecture = /\.(noarch|x86_64|i[3-6]86|aarch64|ppc64(le)?|s390x|armv7hl|riscv64)$/

export function rpmManager(machine: Machine): PackageManager {
  const database = machine.remember('packages', () => {
    const rpms = parseRpms(queryOrFail(['rpm', '-qa', '--nosignature', '--nodigest', '--qf', format]))
    return { rpms, named: byName(rpms, spellings), provided: new Map<string, Rpm[]>() }
  })

  function matching({ name, allow_virtual: virtual = true }: Package): readonly Rpm[] {
    const { named, provided } = database()
    if (named.has(name) || !virtual) return named.get(name) ?? []
    if (!provided.has(name))
      provided.set(name, parseRpms(query(['rpm', '-q', '--qf', format, '--whatprovides', name]).stdout))
    return provided.get(name)!
  }

  return {
    programs: ['rpm'],
    order: (a, b) => rpmOrder(a.replace(architecture, ''), b.replace(architecture, '')),
    list: () =>
      new Map([...byName(database().rpms, ({ name }) => [name])].map(([name, rpms]) => [name, stateOf(rpms)])),
    find(wanted) {
      const rpms = matching(wanted)
      return rpms.length > 0 ? stateOf(rpms) : undefined
    },
    upgrade(wanted, { versions }) {
      const [offered] = parseRpms(queryOrFail(['rpm', '-qp', '--qf', format, requiredSource(wanted, 'rpm')]))
      return offered && !versions.includes(offered.version) ? offered.version : undefined
    },
    async install(wanted, _, installed) {
      const action = installed && !wanted.install_only ? ['-U', '--oldpackage'] : ['-i']
      await packageTool(wanted, ['rpm', ...action, ...(wanted.install_options ?? []), requiredSource(wanted, 'rpm')])
    },
    async remove(wanted) {
      // Keys have no architecture, which rpm prints as (none).
      const exact = matching(wanted).map(
        ({ name, version, arch }) => `${name}-${version.replace(/^\d+:/, '')}${arch === '(none)' ? '' : `.${arch}`}`,
      )
      await packageTool(wanted, ['rpm', '-e', ...(wanted.uninstall_options ?? []), ...exact])
    },
  }
}
