import type { Resource } from '../../catalog/catalog.ts'
import { execType, probeType, type Command, type WantedExec } from '../../catalog/types/exec.ts'
import { problem } from '../../diagnostics/diagnostic.ts'
import { maxOutputBytes } from '../../host/output-file.ts'
import { pause } from '../../host/pause.ts'
import { statOf } from '../../host/pinned-path.ts'
import type { RunResult } from '../../host/process.ts'
import { commandFailed, describeEnding } from '../../host/tools.ts'
import type { AutoRelation, CatalogView, Change, Eventually, ManagedResource } from '../contract.ts'
import type { ResourceTypeDriver, Turn } from '../contract.ts'
import { declaredDriver, isSecret, noChanges, requiring } from '../declared-driver.ts'
import { fileNamed } from '../file/file-index.ts'
import type { Machine } from '../machine.ts'
import { CommandRunner, shownCommand, type RunSettings } from './command-runner.ts'

function needs({ cwd, user }: RunSettings, commands: readonly Command[], catalog: CatalogView): AutoRelation[] {
  // An indented line does not count: an order that Puppet does not impose could close a cycle.
  const programs = commands.flatMap((command) =>
    typeof command === 'string' ? (command.match(/^\/\S+|(?<=^")\/[^"]+(?=")/gm) ?? []) : command.slice(0, 1),
  )
  const paths = [cwd, ...programs].filter((path): path is string => path?.startsWith('/') === true)
  const account = typeof user === 'string' ? catalog.find('User', user) : undefined
  return requiring([...paths.map((path) => fileNamed(catalog, path)), account])
}

const succeeded = ({ status, timedOut }: RunResult, returns: readonly string[]): boolean =>
  !timedOut && returns.includes(String(status))

class ManagedExec implements ManagedResource {
  private readonly runner: CommandRunner

  constructor(
    private readonly exec: WantedExec,
    private readonly resource: Resource,
    private readonly machine: Machine,
  ) {
    this.runner = new CommandRunner(exec, machine)
  }

  autoRelations(catalog: CatalogView): readonly AutoRelation[] {
    const { command, unless = [], onlyif = [] } = this.exec
    return needs(this.exec, [command, ...unless, ...onlyif], catalog)
  }

  plan(turn: Turn): Eventually<readonly Change[]> {
    if (this.exec.refreshonly || this.created()) return noChanges
    const to = this.exec.returns.join(', ')
    const apply = (): Promise<void> => this.execute(turn)
    const change = { property: 'returns', from: 'notrun', to, message: 'executed successfully', apply }
    return this.guardsAllow(turn).then((allowed) => (allowed ? [change] : noChanges))
  }

  async refresh(turn: Turn): Promise<void | false> {
    const { refresh } = this.exec
    if (this.created() || !(await this.guardsAllow(turn))) return false
    if (refresh === undefined) return this.execute(turn)
    const secret = isSecret(this.resource, 'refresh')
    const result = await this.machine.changing(() => this.runner.run(refresh, secret))
    const failure = `'${shownCommand(refresh, secret)}' ${describeEnding(result)}`
    if (result.timedOut) throw problem('command-timeout', failure)
    // Puppet pays no heed to the status of this command, and sites have come to rely on that.
    if (result.status !== 0) turn.say('warning', failure)
    this.showOutput(result, result.status === 0, 'refresh', turn)
  }

  private created(): boolean {
    return this.exec.creates?.some((path) => statOf(path, true)) ?? false
  }

  private async guardsAllow(turn: Turn): Promise<boolean> {
    for (const attribute of ['unless', 'onlyif'] as const) {
      for (const guard of this.exec[attribute] ?? []) {
        const passed = await this.passes(attribute, guard, turn)
        if (passed !== (attribute === 'onlyif')) return false
      }
    }
    return true
  }

  /** Undefined where the guard ran out of time, which skips the command. */
  private async passes(attribute: string, guard: Command, turn: Turn): Promise<boolean | undefined> {
    // A dry run has not made the user that a real one would have.
    const fault = this.runner.identityFault()
    if (fault) {
      turn.say('warning', `${fault}, so '${attribute}' counts as failed`)
      return false
    }
    const secret = isSecret(this.resource, attribute)
    const result = await this.runner.run(guard, secret)
    if (!result.timedOut) return result.status === 0
    turn.say('err', `The guard '${shownCommand(guard, secret)}' ran out of time, so the command is skipped`)
    return undefined
  }

  private async execute(turn: Turn): Promise<void> {
    const { command, returns, tries, try_sleep: sleep, timeout } = this.exec
    const secret = isSecret(this.resource, 'command') || isSecret(this.resource, 'name')
    const attempt = (): Promise<RunResult> => this.machine.changing(() => this.runner.run(command, secret))
    let result = await attempt()
    for (let tried = 1; tried < tries && !result.timedOut && !succeeded(result, returns); tried++) {
      await pause(sleep, undefined)
      result = await attempt()
    }
    const success = succeeded(result, returns)
    this.showOutput(result, success, 'command', turn)
    if (success) return
    const shown = shownCommand(command, secret)
    if (result.timedOut) throw problem('command-timeout', `'${shown}' was stopped at its timeout of ${timeout} s`)
    throw problem('command-failed', `'${shown}' ${describeEnding(result)} instead of ${returns.join(' or ')}`)
  }

  private showOutput({ output }: RunResult, success: boolean, attribute: string, turn: Turn): void {
    const { logoutput } = this.exec
    if (output === '' || logoutput === 'false' || (logoutput === 'on_failure' && success)) return
    const secret = isSecret(this.resource, attribute) || isSecret(this.resource, 'environment')
    const lines = secret ? ['[output redacted]'] : output.trimEnd().split('\n')
    for (const line of lines) turn.say(turn.level, line)
  }
}

export function execDriver(machine: Machine): ResourceTypeDriver {
  return declaredDriver(execType, (exec, resource) => new ManagedExec(exec, resource, machine))
}

export function probeDriver(machine: Machine): ResourceTypeDriver {
  return declaredDriver(probeType, (probe, resource) => ({
    autoRelations: (catalog) => needs(probe, [probe.command], catalog),
    plan: () => noChanges,
    probeFile: (path, limit) => new CommandRunner(probe, machine).read(path, limit),
    async probe() {
      const secret = isSecret(resource, 'command')
      const shown = shownCommand(probe.command, secret)
      const result = await new CommandRunner(probe, machine).run(probe.command, secret, true)
      if (!succeeded(result, probe.returns)) throw commandFailed(shown, result, secret ? '' : result.errors)
      if (Buffer.byteLength(result.output) < maxOutputBytes) return result.output
      throw problem('output-too-large', `'${shown}' printed more than the limit of ${maxOutputBytes / 2 ** 20} MiB`)
    },
  }))
}
