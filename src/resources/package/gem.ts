import { problem } from '../../diagnostics/diagnostic.ts'
import { query } from '../../host/process.ts'
import { queryOrFail } from '../../host/tools.ts'
import type { Machine } from '../machine.ts'
import { packageTool, type Installed, type Package, type PackageManager } from './manager.ts'
import { boundsOf, gemOrder, highest, isRange } from './versions.ts'

/** Lines such as `json (2.7.1 ruby java, default: 2.6.1)`. */
function parseGems(text: string): Map<string, Installed> {
  const rows = [...text.matchAll(/^(\S+) \((.+)\)$/gm)]
  const versionsIn = (list: string): string[] => list.split(', ').map((entry) => /\d\S*/.exec(entry)?.[0] ?? entry)
  return new Map(rows.map(([, name, list]) => [name!, { versions: versionsIn(list!) }]))
}

const isRepository = (source: string | undefined): boolean => /^https?:/.test(source ?? '')
const repositoryFlags = ({ source }: Package): string[] => (isRepository(source) ? ['--source', source!] : [])
const gemFile = ({ source }: Package): string | undefined =>
  isRepository(source) ? undefined : source?.replace(/^file:\/\//, '')

function newestOnOffer(program: string, wanted: Package): string | undefined {
  const file = gemFile(wanted)
  if (file !== undefined)
    return /^version: ['"]?([^'"\s]+)/m.exec(queryOrFail([program, 'specification', file, 'version']))?.[1]
  const { stdout } = query([program, 'list', '--remote', '--exact', ...repositoryFlags(wanted), wanted.name])
  return highest(parseGems(stdout).get(wanted.name)?.versions ?? [], gemOrder)
}

export function gemManager(program: string, machine: Machine): PackageManager {
  const list = machine.remember('packages', () => parseGems(queryOrFail([program, 'list', '--local'])))
  return {
    programs: [program],
    order: gemOrder,
    list,
    find: ({ name }) => list().get(name),
    upgrade(wanted, { versions }) {
      const newest = newestOnOffer(program, wanted)
      if (newest === undefined)
        throw problem('no-such-version', `gem finds no version of ${wanted.name} to compare with`)
      return versions.some((version) => gemOrder(version, newest) >= 0) ? undefined : newest
    },
    install(wanted, goal) {
      const bounds = boundsOf(goal).map(({ operator, version }) => `${operator} ${version}`)
      const version = goal === 'present' || goal === 'latest' ? [] : ['-v', isRange(goal) ? bounds.join(', ') : goal]
      // The options come last, since what follows a `--` among them is for the gem's own build.
      const words = ['--no-document', ...version, ...repositoryFlags(wanted), gemFile(wanted) ?? wanted.name]
      return packageTool(wanted, [program, 'install', ...words, ...(wanted.install_options ?? [])])
    },
    remove: (wanted) =>
      packageTool(wanted, [
        program,
        'uninstall',
        '--executables',
        '--all',
        wanted.name,
        ...(wanted.uninstall_options ?? []),
      ]),
  }
}
