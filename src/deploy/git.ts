// A git repository with a branch for each environment. Each branch has a work tree that is kept between deploys, so
// that git writes only what changed, and so that `config_version` can ask git.
import * as fs from 'node:fs'
import * as path from 'node:path'
import type { Settings } from '../code/settings/settings.ts'
import { withoutCredentials } from '../diagnostics/credentials.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import { run } from '../host/process.ts'
import { commandFailed } from '../host/tools.ts'
import type { Checkout, Origin } from './source.ts'

/** A deploy is often run by a hook of git, which points these at the repository that was pushed to. */
export const withoutHookVariables: Readonly<Record<string, undefined>> = Object.fromEntries(
  ['DIR', 'WORK_TREE', 'INDEX_FILE', 'COMMON_DIR', 'PREFIX', 'NAMESPACE', 'QUARANTINE_PATH']
    .concat('OBJECT_DIRECTORY', 'ALTERNATE_OBJECT_DIRECTORIES')
    .map((name) => [`GIT_${name}`, undefined]),
)

/** As r10k names them. */
const environmentName = (branch: string): string => branch.replace(/\W/g, '_')

async function git(settings: Settings, cwd: string, command: string, ...args: readonly string[]): Promise<string> {
  const result = await run(['git', '-c', 'core.autocrlf=false', command, ...args], {
    cwd,
    env: { ...withoutHookVariables, GIT_TERMINAL_PROMPT: '0' },
    timeout: settings.get('deploy_timeout'),
    separateErrors: true,
  })
  if (result.status !== 0) throw commandFailed(`git ${command}`, result, withoutCredentials(result.errors))
  return result.output
}

/** Git runs in another folder, where a relative path would mean something else. */
function addressOf(settings: Settings): string {
  const address = settings.get('deploy_repository')
  return fs.existsSync(address) ? path.resolve(address) : address
}

/** By environment, the commit of each branch that would have its name. `refs` has lines of a commit and a ref. */
function branchesIn(refs: string): Map<string, Map<string, string>> {
  const branches = new Map<string, Map<string, string>>()
  for (const [, commit, branch] of refs.matchAll(/^(\w+)\srefs\/heads\/(.+)$/gm)) {
    const name = environmentName(branch!)
    branches.set(name, (branches.get(name) ?? new Map<string, string>()).set(branch!, commit!))
  }
  return branches
}

/** The commits that the repository has now, by environment. It fetches nothing. */
export async function remoteHeads(settings: Settings): Promise<Map<string, string>> {
  const refs = await git(settings, '/', 'ls-remote', '--heads', '--', addressOf(settings))
  return new Map([...branchesIn(refs)].map(([name, commits]) => [name, [...commits.values()].join()]))
}

/** `home` is a folder of its own, which the caller has locked. */
export async function gitOrigin(settings: Settings, home: string): Promise<Origin> {
  const [repository, trees] = [`${home}/repository`, `${home}/environments`]
  const address = addressOf(settings)
  fs.mkdirSync(trees, { recursive: true })
  await git(settings, home, 'init', '--quiet', '--bare', repository)
  await git(
    settings,
    repository,
    'fetch',
    '--quiet',
    '--prune',
    '--no-tags',
    '--',
    address,
    '+refs/heads/*:refs/heads/*',
  )
  const branches = branchesIn(
    await git(settings, repository, 'for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads'),
  )
  if (branches.size === 0) {
    const help = 'Nothing was deployed or retired.'
    throw problem('no-environments', `${withoutCredentials(address)} has no branch`, undefined, { help })
  }
  for (const name of fs.readdirSync(trees)) {
    if (!branches.has(name)) fs.rmSync(`${trees}/${name}`, { recursive: true, force: true })
  }

  // Branches are deployed as if they were where r10k would put them, since Hiera's configuration may say so.
  const [parent = trees] = settings.get('environmentpath')
  const checkOutBranch = async (name: string, commits: ReadonlyMap<string, string>): Promise<Checkout> => {
    if (commits.size > 1) {
      const message = `The branches ${[...commits.keys()].join(' and ')} would both be the environment ${name}`
      throw problem('bad-environment', message, undefined, { help: 'Rename one of them.' })
    }
    const [commit] = [...commits.values()] as [string]
    const folder = `${trees}/${name}`
    try {
      if (!fs.existsSync(`${folder}/.git`)) throw new Error('It has no work tree yet')
      await git(settings, folder, 'checkout', '--quiet', '--force', '--detach', commit)
      await git(settings, folder, 'clean', '--quiet', '-ffdx')
    } catch {
      // That may also be a work tree that a killed deploy left locked or half made.
      fs.rmSync(folder, { recursive: true, force: true })
      await git(settings, repository, 'worktree', 'add', '--quiet', '--force', '--force', '--detach', folder, commit)
    }
    if (fs.existsSync(`${folder}/.gitmodules`)) {
      // A relative address of a submodule starts from this.
      await git(settings, repository, 'config', 'remote.origin.url', address)
      await git(settings, folder, 'submodule', 'sync', '--quiet', '--recursive')
      await git(settings, folder, 'submodule', 'update', '--quiet', '--init', '--recursive', '--force')
    }
    return { root: path.join(parent, name), folder, commit }
  }
  return {
    folders: [parent],
    environments: new Map([...branches].map(([name, commits]) => [name, () => checkOutBranch(name, commits)])),
  }
}
