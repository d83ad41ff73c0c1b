// A revision of git as a folder. The repository is only read: its index, work tree and refs stay as they are.
import * as fs from 'node:fs'
import * as path from 'node:path'
import { diskFiles } from '../../code/files.ts'
import { withoutHookVariables } from '../../deploy/git.ts'
import { problem } from '../../diagnostics/diagnostic.ts'
import { query, type QueryOptions, type QueryResult } from '../../host/process.ts'
import { commandFailed } from '../../host/tools.ts'

export interface Revision {
  readonly commit: string
  /** The environment's folder inside the repository. */
  readonly prefix: string
  /** The top of the checkout. */
  readonly top: string
}

function tryGit(cwd: string, args: readonly string[], env?: QueryOptions['env']): QueryResult {
  const plain = ['core.autocrlf=false', 'core.sparseCheckout=false', 'core.splitIndex=false', 'core.fsmonitor=false']
  const command = ['git', ...plain.flatMap((setting) => ['-c', setting]), ...args]
  return query(command, { cwd, env: { ...withoutHookVariables, GIT_TERMINAL_PROMPT: '0', ...env } })
}

function git(cwd: string, args: readonly string[], env?: QueryOptions['env']): string {
  const result = tryGit(cwd, args, env)
  if (result.status !== 0) throw commandFailed(`git ${args[0]}`, result, result.stderr)
  return result.stdout
}

function commitOf(cwd: string, name: string): string | undefined {
  const { status, stdout } = tryGit(cwd, ['rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`])
  return status === 0 ? /^[\da-f]+$/.exec(stdout.trim())?.[0] : undefined
}

/** The revision of that name in the repository that holds `checkout`, or else why there is none. */
export function findRevision(checkout: string, name: string): Revision | string {
  const { status, stdout, stderr } = tryGit(checkout, ['rev-parse', '--show-toplevel', '--show-prefix'])
  if (status !== 0)
    return `For revisions, git must find a checkout in ${path.resolve(checkout)}. It says: ${stderr.trim()}`
  const [top = '', prefix = ''] = stdout.split('\n')
  const commit = commitOf(top, name)
  if (commit) return { commit, prefix, top }
  if (commitOf(top, `origin/${name}`)) return `Did you mean origin/${name}?`
  if (name.includes('..')) return 'Give --from and --to one revision each.'
  const isShallow = git(top, ['rev-parse', '--is-shallow-repository']).trim() === 'true'
  return isShallow ? 'This clone is shallow: fetch the revision first.' : "'git branch --all' lists the branches."
}

/** `git archive` would leave out what is marked export-ignore, so the files come through an index of our own. */
export function writeCommit(top: string, commit: string, folder: string, scratch: string): void {
  const env = { GIT_INDEX_FILE: `${fs.mkdtempSync(`${scratch}/index-`)}/index` }
  fs.mkdirSync(folder, { recursive: true })
  git(top, ['read-tree', '--no-recurse-submodules', commit], env)
  git(top, ['checkout-index', '--all', '--force', `--prefix=${folder}/`], env)
  for (const entry of git(top, ['ls-files', '--stage', '-z'], env).split('\0')) {
    const [, pinned, relative] = /^160000 (\w+) \d\t(.+)$/s.exec(entry) ?? []
    if (!pinned || !relative) continue
    const submodule = path.join(top, relative)
    if (!diskFiles.kind(`${submodule}/.git`) || !commitOf(submodule, pinned)) {
      const message = `The checkout lacks commit ${pinned.slice(0, 12)} of the submodule ${relative}`
      throw problem('missing-submodule', message, undefined, {
        help: "Run 'git submodule update --init --recursive', and then 'git fetch' in the submodule.",
      })
    }
    writeCommit(submodule, pinned, path.join(folder, relative), scratch)
  }
}

/** The names in a folder of the checkout under which git tracks anything. */
export function trackedIn(top: string, relative: string): Set<string> {
  const listed = git(top, ['--literal-pathspecs', 'ls-files', '-z', '--', `${relative}/`]).split('\0')
  return new Set(listed.map((file) => file.slice(relative.length + 1).split('/')[0]!))
}
