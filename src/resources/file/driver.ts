import * as fs from 'node:fs'
import type { Resource } from '../../catalog/catalog.ts'
import { fileType, type WantedFile } from '../../catalog/types/file.ts'
import { statOf } from '../../host/pinned-path.ts'
import type { Value } from '../../values/value.ts'
import type { AutoRelation, CatalogView, Change, Eventually, ManagedResource } from '../contract.ts'
import type { ResourceTypeDriver, Turn } from '../contract.ts'
import { declaredDriver, isSecret, parametersOf, undeclared, withoutSecrets } from '../declared-driver.ts'
import type { Machine } from '../machine.ts'
import { backupFinder } from './backup.ts'
import { chunksOf, fingerprint } from './bytes.ts'
import { fileAt, fileNamed } from './file-index.ts'
import { goalOf, linkTarget, type Goal } from './goal.ts'
import { octal } from './mode.ts'
import { FilePlan, kindOf, type PlanSetting } from './plan.ts'
import { entriesBelow } from './recursion.ts'
import { Sources } from './sources.ts'

interface Setting extends PlanSetting {
  readonly sources: Sources
}

function nearestManagedFolder(catalog: CatalogView, path: string): Resource | undefined {
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) {
    const folder = fileAt(catalog, path.slice(0, end))
    if (folder) return folder
  }
  return path === '/' ? undefined : fileAt(catalog, '/')
}

/** `replace => false` is how a site lets an operator move a folder and leave a link, so a link of our own is trusted. */
function rootOf({ path, links, replace }: WantedFile): string | undefined {
  if (links === 'follow') return undefined
  const stats = replace ? undefined : statOf(path)
  return stats?.isSymbolicLink() && stats.uid === process.geteuid?.() ? `${path}/` : path
}

class ManagedFile implements ManagedResource {
  constructor(
    protected readonly file: WantedFile,
    /** For an entry of a recursion, the resource at its top. */
    protected readonly resource: Resource,
    protected readonly setting: Setting,
  ) {}

  autoRelations(catalog: CatalogView): readonly AutoRelation[] {
    const { file } = this
    const relations: AutoRelation[] = []
    const require = (target: Resource | undefined): void => {
      if (target) relations.push({ kind: 'require', target })
    }
    require(nearestManagedFolder(catalog, file.path))
    const target = linkTarget(file)
    if (target !== undefined) require(fileNamed(catalog, target))
    if (typeof file.owner?.[0] === 'string') require(catalog.find('User', file.owner[0]))
    if (typeof file.group?.[0] === 'string') require(catalog.find('Group', file.group[0]))
    return relations
  }

  plan(turn: Turn): Eventually<readonly Change[]> {
    const goal = goalOf(this.file, this.setting.sources, this.setting.secret)
    return goal instanceof Promise ? goal.then((found) => this.compare(found, turn)) : this.compare(goal, turn)
  }

  current(): ReadonlyMap<string, Value> {
    const { path } = this.file
    const stats = statOf(path)
    if (!stats) return parametersOf({ ensure: 'absent', provider: 'posix' })
    const time = (date: Date): string => date.toISOString().replace(/T(.{8}).*/, ' $1 +0000')
    return parametersOf({
      ensure: kindOf(stats),
      content: stats.isFile() ? fingerprint(chunksOf({ path, follow: false })) : undefined,
      ctime: time(stats.ctime),
      group: stats.gid,
      mode: octal(stats.mode & 0o7777),
      mtime: time(stats.mtime),
      owner: stats.uid,
      provider: 'posix',
      target: stats.isSymbolicLink() ? fs.readlinkSync(path) : undefined,
      type: kindOf(stats),
    })
  }

  private compare(goal: Goal, turn: Turn): Eventually<readonly Change[]> {
    const changes = new FilePlan(this.file, goal, this.setting).changes(turn)
    if (changes instanceof Promise) return changes.then((found) => withoutSecrets(this.resource, found))
    return withoutSecrets(this.resource, changes)
  }
}

class ManagedTree extends ManagedFile {
  constructor(
    file: WantedFile,
    resource: Resource,
    setting: Setting,
    private readonly found: Map<string, ManagedFile>,
  ) {
    super(file, resource, setting)
  }

  async expand(turn: Turn): Promise<readonly Resource[]> {
    const { file, resource } = this
    const setting = { ...this.setting, root: rootOf(file) }
    const entries = await entriesBelow(file, setting.sources, setting.secret, turn)
    return entries.map((entry) => {
      this.found.set(entry.path, new ManagedFile(entry, resource, setting))
      return undeclared('file', entry.path, new Map(), resource)
    })
  }
}

export function fileDriver(machine: Machine): ResourceTypeDriver {
  let hasSelinux: boolean | undefined
  const selinux = (): boolean => (hasSelinux ??= fs.existsSync(`${machine.root}/sys/fs/selinux/enforce`))
  const sources = new Sources(machine)
  const usual: Setting = { machine, sources, selinux, backup: undefined, root: undefined, secret: false }
  const findBackup = backupFinder(machine)
  /** The entries of recursions, from when they are found until the engine asks for them. */
  const found = new Map<string, ManagedFile>()

  return declaredDriver(fileType, (file, resource, catalog) => {
    const entry = found.get(file.path)
    if (entry && found.delete(file.path)) return entry
    const backup = findBackup(file.backup, catalog)
    if (backup && 'code' in backup) return backup
    const secret = isSecret(resource, 'content') || isSecret(resource, 'source') || isSecret(resource, 'validate_cmd')
    const setting = backup || secret ? { ...usual, backup, secret } : usual
    if (file.recurse === 'false') return new ManagedFile(file, resource, setting)
    return new ManagedTree(file, resource, setting, found)
  })
}
