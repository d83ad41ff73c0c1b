// From what --from and --to say to two folders.
import * as fs from 'node:fs'
import * as os from 'node:os'
import * as path from 'node:path'
import { diskFiles } from '../../code/files.ts'
import { readLayout, type Layout } from '../../code/layout.ts'
import type { Settings } from '../../code/settings/settings.ts'
import { layoutSettings } from '../../code/site-layout.ts'
import { isWithin } from '../../deploy/snapshot.ts'
import { problem } from '../../diagnostics/diagnostic.ts'
import { MemoryLog } from '../../diagnostics/log.ts'
import { which } from '../../host/programs.ts'
import type { Side } from './change.ts'
import { modulesOf } from './puppetfile.ts'
import { findRevision, trackedIn, writeCommit, type Revision } from './revision.ts'

const signsOfEnvironment = ['environment.conf', 'manifests', 'hiera.yaml', 'Puppetfile', 'modules']
const isEnvironment = (folder: string): boolean =>
  signsOfEnvironment.some((name) => diskFiles.kind(`${folder}/${name}`))

export function layoutOf(settings: Settings, environment: string, { root, modulePath }: Side): Layout {
  return readLayout(diskFiles, { ...layoutSettings(settings, environment, root), modulePath }, new MemoryLog())
}

/** Holds the revisions that it has written out, until it is closed. */
export class Sides {
  private scratch: string | undefined
  private readonly written = new Map<Side, Revision & { readonly tree: string }>()

  constructor(
    private readonly settings: Settings,
    private readonly checkout: string,
    /** All that --from and --to say. */
    private readonly names: readonly string[],
  ) {
    if (diskFiles.kind(checkout) !== 'directory') throw problem('missing-file', `There is no folder ${checkout}`)
  }

  /** A branch may share its name with a folder, such as `data`, so a folder counts only if it holds an environment. */
  open(name: string): Side {
    const folder = path.resolve(name)
    const isFolder = name !== '' && diskFiles.kind(folder) === 'directory'
    if (isFolder && isEnvironment(folder)) return this.sideAt(name, fs.realpathSync(folder))
    const revision = which('git') ? findRevision(this.checkout, name) : 'For revisions, install git.'
    if (typeof revision !== 'string') return this.write(name, revision)
    if (isFolder) throw noEnvironment(`The folder ${name}`)
    throw problem('unknown-revision', `'${name}' is neither a folder nor a revision`, undefined, { help: revision })
  }

  /**
   * Gives a revision the modules that are installed in the checkout and that git does not track. One that only the
   * other side's Puppetfile asks for is withheld, as r10k would purge it.
   */
  lendModules(side: Side, other: Side | undefined): void {
    const revision = this.written.get(side)
    if (!revision || !diskFiles.kind(`${side.root}/Puppetfile`)) return
    const { top, tree } = revision
    const [own, others] = [modulesOf(side), other && modulesOf(other)]
    const layout = layoutOf(this.settings, this.settings.get('environment'), side)
    for (const folder of layout.modulePath.filter((each) => each !== tree && isWithin(tree, each))) {
      const relative = path.relative(tree, folder)
      const tracked = trackedIn(top, relative)
      for (const name of diskFiles.list(path.join(top, relative))) {
        const isWanted = own.has(name) || !(tracked.has(name) || others?.has(name))
        if (!isWanted || fs.lstatSync(`${folder}/${name}`, { throwIfNoEntry: false })) continue
        fs.mkdirSync(folder, { recursive: true })
        // A link in the revision may lead out of it, and nothing is written there.
        if (isWithin(tree, fs.realpathSync(folder))) fs.symlinkSync(path.join(top, relative, name), `${folder}/${name}`)
      }
    }
  }

  close(): void {
    if (this.scratch) fs.rmSync(this.scratch, { recursive: true, force: true })
  }

  /** A `modulepath` that leads into the checkout or into either side stands for each side's own folder there. */
  private sideAt(name: string, root: string): Side {
    if (!this.settings.isGiven('modulepath')) return { name, root }
    const folders = [this.checkout, ...this.names].map((each) => path.resolve(each)).filter(isEnvironment)
    const homes = [...folders, ...folders.map((folder) => fs.realpathSync(folder))].sort((a, b) => b.length - a.length)
    const modulePath = this.settings.get('modulepath').map((folder) => {
      const home = homes.find((each) => isWithin(each, folder))
      return home === undefined ? folder : root + folder.slice(home.length)
    })
    return { name, root, modulePath }
  }

  private write(name: string, revision: Revision): Side {
    this.scratch ??= fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'bunraku-diff-')))
    const tree = `${this.scratch}/${this.written.size + 1}/${path.basename(revision.top)}`
    writeCommit(revision.top, revision.commit, tree, this.scratch)
    const side = { ...this.sideAt(name, path.resolve(tree, revision.prefix)), commit: revision.commit }
    if (!isEnvironment(side.root)) throw noEnvironment(`At ${name}, the folder ${revision.prefix || '.'}`)
    this.written.set(side, { ...revision, tree })
    return side
  }
}

// To find no difference between two folders that hold no code would pass unseen in CI.
function noEnvironment(subject: string): Error {
  const help = `One environment's folder has at least one of ${signsOfEnvironment.join(', ')}.`
  return problem('unknown-environment', `${subject} holds no environment`, undefined, { help })
}
