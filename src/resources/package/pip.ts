import { problem } from '../../diagnostics/diagnostic.ts'
import { query } from '../../host/process.ts'
import { queryOrFail } from '../../host/tools.ts'
import type { Machine } from '../machine.ts'
import { packageTool, type Installed, type Package, type PackageManager } from './manager.ts'
import { boundsOf, highest, isRange, pythonOrder } from './versions.ts'

/** As PEP 503 compares names, and without any `[extras]`. */
const canonical = (name: string): string =>
  name
    .replace(/\[.*/, '')
    .replace(/[-_.]+/g, '-')
    .toLowerCase()

const env = { PIP_DISABLE_PIP_VERSION_CHECK: '1', PIP_NO_INPUT: '1' }

function requirement({ name, source }: Package, goal: string): string {
  const any = goal === 'present' || goal === 'latest'
  if (source?.startsWith('/')) return source
  if (source !== undefined) return `${source}${any ? '' : `@${goal}`}#egg=${name}`
  if (any) return name
  if (!isRange(goal)) return `${name}==${goal}`
  return (
    name +
    boundsOf(goal)
      .map(({ operator, version }) => (operator === '=' ? '==' : operator) + version)
      .join(',')
  )
}

export function pipManager(program: string, machine: Machine): PackageManager {
  const list = machine.remember('packages', () => {
    const rows = queryOrFail([program, 'list', '--format=freeze'], { env }).matchAll(/^(\S+?)===?(\S+)/gm)
    return new Map<string, Installed>(
      [...rows].map(([, name, version]) => [canonical(name!), { versions: [version!] }]),
    )
  })
  return {
    programs: [program],
    order: pythonOrder,
    list,
    find: ({ name }) => list().get(canonical(name)),
    upgrade({ name, source, install_options: options = [] }, { versions }) {
      if (source !== undefined) return undefined
      // Every pip answers a version that cannot exist with those that do, and by all the options of a real install.
      const { stderr } = query([program, 'install', ...options, `${canonical(name)}==9999!0`], { env })
      const offered = /\(from versions: (\d[^)]*)\)/.exec(stderr)?.[1]?.split(', ')
      if (!offered) throw problem('no-such-version', `${program} finds no version of ${name} to compare with`)
      const released = options.includes('--pre')
        ? offered
        : offered.filter((version) => !/\d\.?(a|b|rc|dev)\d/.test(version))
      const newest = highest(released, pythonOrder)
      return newest !== undefined && pythonOrder(newest, versions[0]!) > 0 ? newest : undefined
    },
    install(wanted, goal) {
      const flags = [...(goal === 'latest' ? ['--upgrade'] : []), ...(wanted.install_options ?? [])]
      return packageTool(wanted, [program, 'install', '-q', ...flags, requirement(wanted, goal)], { env })
    },
    remove: (wanted) =>
      packageTool(
        wanted,
        [program, 'uninstall', '-y', '-q', ...(wanted.uninstall_options ?? []), canonical(wanted.name)],
        { env },
      ),
  }
}
