import { programOf, type Command, type WantedExec } from '../../catalog/types/exec.ts'
import { problem } from '../../diagnostics/diagnostic.ts'
import { redacted } from '../../diagnostics/wording.ts'
import { statOf } from '../../host/pinned-path.ts'
import { query, run, shell, type Identity, type RunResult } from '../../host/process.ts'
import { which } from '../../host/programs.ts'
import { withoutLogin } from '../../host/tools.ts'
import { chunksOf } from '../file/bytes.ts'
import type { Machine } from '../machine.ts'

export type RunSettings = Pick<WantedExec, 'path' | 'cwd' | 'environment' | 'user' | 'timeout'> &
  Partial<Pick<WantedExec, 'group' | 'umask' | 'provider'>>

export function shownCommand(command: Command, secret: boolean): string {
  if (secret) return redacted
  return typeof command === 'string' ? command : command.join(' ')
}

/** Starts the commands of one exec or probe, all in the same surroundings. */
export class CommandRunner {
  constructor(
    private readonly settings: RunSettings,
    private readonly machine: Machine,
  ) {}

  /** Why the user or group cannot be used, if that is so. */
  identityFault(): string | undefined {
    const { user, group } = this.settings
    const accounts = this.machine.accounts()
    if (user !== undefined && !accounts.users.find(user)) return `There is no user '${user}'`
    if (typeof group === 'string' && !accounts.groups.find(group)) return `There is no group '${group}'`
    return undefined
  }

  async run(command: Command, secret: boolean, separateErrors = false): Promise<RunResult> {
    const { cwd, umask, timeout } = this.settings
    if (cwd !== undefined && !statOf(cwd, true)?.isDirectory()) {
      throw problem('missing-folder', `The working folder ${cwd} does not exist`)
    }
    const env = this.environment()
    const words = this.words(command, env.PATH ?? process.env.PATH ?? '', secret)
    const result = await run(words, { cwd, umask, timeout, env, separateErrors, ...this.identity() })
    if (result.status === 127) {
      const said = secret ? '' : (result.output + result.errors).trim()
      const message = `'${shownCommand(command, secret)}' names a program that was not found${said && `: ${said}`}`
      throw problem('command-not-found', message)
    }
    return result
  }

  /** The start of a plain file. Root must not read, on a command's word, what the command's user could not. */
  read(path: string, limit: number): Buffer {
    const identity = this.identity()
    if (!identity.uid) return Buffer.concat([...chunksOf({ path, follow: true }, limit)])
    const line = '[ -f "$0" ] && exec head -c "$1" -- "$0"'
    const options = { ...identity, timeout: this.settings.timeout, encoding: 'latin1' } as const
    const { status, stdout } = query([...shell(line), path, String(limit)], options)
    if (status !== 0) throw new Error(`it is no plain file that ${this.settings.user} may read`)
    return Buffer.from(stdout, 'latin1')
  }

  private environment(): Record<string, string | undefined> {
    const { path, environment = [] } = this.settings
    const env: Record<string, string | undefined> = { ...withoutLogin }
    if (path) env.PATH = path.join(':')
    for (const setting of environment)
      env[setting.slice(0, setting.indexOf('='))] = setting.slice(setting.indexOf('=') + 1)
    return env
  }

  private words(command: Command, searchPath: string, secret: boolean): readonly string[] {
    if (this.settings.provider === 'shell' && typeof command === 'string') return shell(command)
    const program = programOf(command)
    const path = which(program, searchPath.split(':').filter(Boolean))
    if (!path) {
      const state = statOf(program, true) && program.startsWith('/') ? 'is not executable' : 'was not found'
      const help = program.startsWith('/') ? undefined : "Check 'path'. A shell builtin needs provider => shell."
      throw problem('command-not-found', `The program '${shownCommand(program, secret)}' ${state}`, undefined, { help })
    }
    if (typeof command !== 'string') return [path, ...command.slice(1)]
    // A line without the shell's syntax runs the program itself, and not a builtin of the same name.
    if (/[*?{}[\]<>()~&|\\$;'`"\n#]/.test(command)) return shell(command)
    return [
      path,
      ...command
        .trim()
        .split(/[ \t]+/)
        .slice(1),
    ]
  }

  private identity(): Identity {
    const { user, group } = this.settings
    if (user === undefined && group === undefined) return {}
    const fault = this.identityFault()
    if (fault) throw problem('unknown-account', fault)
    const accounts = this.machine.accounts()
    const account = user === undefined ? undefined : accounts.users.find(user)
    const gid = typeof group === 'string' ? accounts.groups.find(group)?.gid : group
    const self = process.geteuid?.()
    if (self === 0)
      return { uid: account?.uid, gid: gid ?? account?.gid, groups: account && accounts.groupIdsOf(account) }
    if ((account?.uid ?? self) === self && (gid === undefined || gid === process.getegid?.())) return {}
    throw problem('needs-root', 'Only root can run a command as another user or group')
  }
}
