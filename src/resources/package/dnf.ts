// dnf, and yum, whose commands it kept.
import { query } from '../../host/process.ts'
import { commandFailed } from '../../host/tools.ts'
import type { Machine } from '../machine.ts'
import { packageTool, pickVersion, type Package, type PackageManager } from './manager.ts'
import { architecture } from './rpm.ts'
import { highest, rpmOrder } from './versions.ts'

/** The versions in a table of `name.arch version repository`, whose long rows are folded, by name and by `name.arch`. */
function parseListing(text: string): Map<string, string[]> {
  const versions = new Map<string, string[]>()
  const table = text.split(/^(?:Obsoleting|Security:|Update notice)/m)[0]!
  for (const [, name, arch, version] of table.matchAll(/^(\S+)(\.\w+)\s+((?:\d+:)?\w\S*-\S+)\s+\S+/gm)) {
    const full = version!.includes(':') ? version! : `0:${version}`
    for (const key of [name!, name! + arch]) versions.set(key, [...(versions.get(key) ?? []), full])
  }
  return versions
}

/** Those of the install options that decide what is on offer. */
function repositoryOptions({ install_options: options = [] }: Package): string[] {
  const chooses = /^--(enablerepo|disablerepo|disableexcludes|repo)\b/
  return options.filter(
    (option, n) => chooses.test(option) || (chooses.test(options[n - 1] ?? '') && !options[n - 1]!.includes('=')),
  )
}

export function dnfManager(program: 'dnf' | 'yum', machine: Machine, rpm: PackageManager): PackageManager {
  const updates = machine.remember('packages', () => new Map<string, Map<string, string[]>>())
  const change = (wanted: Package, verb: string, names: readonly string[]): Promise<void> =>
    packageTool(wanted, [program, '-y', ...(wanted.install_options ?? []), verb, ...names])

  function updatesFor(wanted: Package): Map<string, string[]> {
    const options = repositoryOptions(wanted)
    const key = options.join(' ')
    if (!updates().has(key)) {
      const result = query([program, '-q', '-y', ...options, 'check-update'])
      // 100 says that there are updates.
      if (result.status !== 0 && result.status !== 100)
        throw commandFailed(`${program} check-update`, result, result.stderr)
      updates().set(key, parseListing(result.stdout))
    }
    return updates().get(key)!
  }

  function available(wanted: Package): string[] {
    const { stdout } = query([
      program,
      '-q',
      '-y',
      ...repositoryOptions(wanted),
      'list',
      '--showduplicates',
      wanted.name,
    ])
    return parseListing(stdout).get(wanted.name) ?? []
  }

  return {
    ...rpm,
    programs: [program, 'rpm'],
    purges: true,
    upgrade: (wanted) => highest(updatesFor(wanted).get(wanted.name) ?? [], rpmOrder),
    async install(wanted, goal, installed) {
      const version = pickVersion(goal, rpmOrder, () => available(wanted))
      const [arch = ''] = architecture.exec(wanted.name) ?? []
      const spec = version === undefined ? wanted.name : `${wanted.name.replace(architecture, '')}-${version}${arch}`
      const present = installed && !wanted.install_only ? highest(installed.versions, rpmOrder) : undefined
      const goesBack = present !== undefined && version !== undefined && rpm.order!(version, present) < 0
      const verb = present === undefined ? 'install' : goesBack ? 'downgrade' : 'upgrade'
      await change(wanted, verb, [wanted.source ?? spec])
    },
    async installTogether(all) {
      await change(
        all[0]!,
        'install',
        all.map(({ name }) => name),
      )
      return new Set()
    },
    // Nothing but the name tells before it is installed: epel-release, centos-release-scl, pgdg-redhat-repo.
    addsRepository: ({ name }) => /(release|repos?|repositor(y|ies))(?![a-z])/i.test(name),
    // Only a purge takes along what depends on the package.
    remove: (wanted, purge, installed) =>
      purge ? packageTool(wanted, [program, '-y', 'remove', wanted.name]) : rpm.remove(wanted, false, installed),
  }
}
