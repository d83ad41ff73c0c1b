import { problem } from '../../diagnostics/diagnostic.ts'
import { readOptional } from '../../host/read-optional.ts'
import { query } from '../../host/process.ts'
import { queryOrFail } from '../../host/tools.ts'
import type { Machine } from '../machine.ts'
import { keepOrReplace, namesIn, unattended } from './dpkg.ts'
import { packageTool, pickVersion, type Installed, type Package, type PackageManager } from './manager.ts'
import { debianOrder } from './versions.ts'

/** The version that apt would install, for each package of `apt-cache policy`. */
function parseCandidates(text: string): Map<string, string> {
  const entries = text.matchAll(/^(\S+):\n\s+Installed: .*\n\s+Candidate: ([^(\s]\S*)/gm)
  return new Map([...entries].map(([, name, version]) => [name!, version!]))
}

/** apt's cache can miss a hold that was released in the same second, so it is told in so many words. */
const despiteHold = (installed: Installed | undefined): string[] =>
  installed?.held ? ['--allow-change-held-packages'] : []

function availableVersions(name: string): string[] {
  const rows = queryOrFail(['apt-cache', 'madison', name]).matchAll(/\|\s*(\S+)\s*\|.* Packages$/gm)
  return [...new Set([...rows].map(([, version]) => version!))]
}

/** The packages that installing an earlier one alone would have brought along. */
function broughtAlong(
  names: readonly string[],
  isNew: (name: string) => boolean,
  withRecommends: boolean,
): Set<string> {
  const format = `\${Package}\\t\${Pre-Depends}, \${Depends}${withRecommends ? ', ${Recommends}' : ''}\\n`
  const rows = queryOrFail(['dpkg-query', '-W', '--showformat', format]).split('\n')
  const needs = new Map(rows.map((row) => row.split('\t') as [string, string]))
  const installed = new Set<string>()
  const brought = new Set<string>()
  for (const name of names) {
    if (installed.has(name)) brought.add(name)
    const closure = new Set([name])
    for (const member of closure) {
      if (installed.has(member)) continue
      installed.add(member)
      for (const need of namesIn(needs.get(member) ?? '')) if (isNew(need)) closure.add(need)
    }
  }
  return brought
}

export function aptManager(machine: Machine, dpkg: PackageManager): PackageManager {
  const wantLatest = new Set<string>()
  const candidates = machine.remember('packages', () =>
    parseCandidates(queryOrFail(['apt-cache', 'policy', ...wantLatest])),
  )

  async function aptInstall(wanted: Package, words: readonly string[]): Promise<void> {
    if (!wanted.allowcdrom && /^[^#\n]*cdrom:/m.test(readOptional(`${machine.root}/etc/apt/sources.list`) ?? '')) {
      const help = 'Remove that source, or set allowcdrom => true.'
      throw problem('cdrom-source', 'sources.list names a CD-ROM, for which apt may wait for ever', undefined, { help })
    }
    const options = ['-q', '-y', '-o', `DPkg::Options::=${keepOrReplace(wanted)}`, ...(wanted.install_options ?? [])]
    await packageTool(wanted, ['apt-get', ...options, 'install', ...words], { env: unattended })
  }

  function installsRecommends({ install_options: options = [] }: Package): boolean {
    if (options.some((option) => /^--no-install-recommends$|Install-Recommends=(0|false|no)/i.test(option)))
      return false
    return !/'false'/.test(query(['apt-config', 'shell', 'value', 'APT::Install-Recommends/b']).stdout)
  }

  return {
    ...dpkg,
    programs: ['apt-get', 'apt-cache', 'dpkg-query'],
    order: debianOrder,
    expect({ name, ensure }) {
      if (!ensure.includes('latest') || wantLatest.has(name)) return
      wantLatest.add(name)
      // One whose values are resolved at its turn may come after apt has been asked about the others.
      machine.forget(['packages'])
    },
    upgrade(wanted, installed) {
      if (wanted.source !== undefined) return dpkg.upgrade(wanted, installed)
      // apt-cache leaves the machine's own architecture out of a name.
      const candidate = candidates().get(wanted.name) ?? candidates().get(wanted.name.replace(/:.*/, ''))
      return candidate === undefined || installed.versions.includes(candidate) ? undefined : candidate
    },
    async install(wanted, goal, installed) {
      const { name, source, responsefile } = wanted
      if (responsefile !== undefined) await packageTool(wanted, ['debconf-set-selections', responsefile])
      const version = source === undefined ? pickVersion(goal, debianOrder, () => availableVersions(name)) : undefined
      const downgrades = goal === 'present' || goal === 'latest' ? [] : ['--allow-downgrades']
      await aptInstall(wanted, [
        ...downgrades,
        ...despiteHold(installed),
        source ?? (version === undefined ? name : `${name}=${version}`),
      ])
    },
    async installTogether(all) {
      const [first, names, before] = [all[0]!, all.map(({ name }) => name), dpkg.list()]
      await aptInstall(first, names)
      const brought = broughtAlong(names, (name) => !before.get(name)?.versions.length, installsRecommends(first))
      // One by one, these would have come as dependencies, and apt would remember them as such.
      if (brought.size > 0) await packageTool(first, ['apt-mark', 'auto', ...brought])
      return brought
    },
    remove(wanted, purge, installed) {
      const words = ['remove', ...(purge ? ['--purge'] : []), ...despiteHold(installed), wanted.name]
      return packageTool(wanted, ['apt-get', '-q', '-y', ...words], { env: unattended })
    },
  }
}
