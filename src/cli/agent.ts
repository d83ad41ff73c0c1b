import { overtime } from '../agent/context.ts'
import { Daemon, splay } from '../agent/daemon.ts'
import { disable, disabledReason, enable } from '../agent/disabled.ts'
import { exitCodeOf } from '../catalog/report.ts'
import { diskFiles } from '../code/files.ts'
import type { Settings } from '../code/settings/settings.ts'
import { Problem, problem, warning } from '../diagnostics/diagnostic.ts'
import { MemoryLog } from '../diagnostics/log.ts'
import { machineName } from '../facts/index.ts'
import { setDeadline } from '../host/deadline.ts'
import { timerMilliseconds } from '../host/pause.ts'
import { isOn, type Command, type Invocation } from './command.ts'
import { interruptibly } from './run-output/interruption.ts'
import { RunOutput } from './run-output/run-output.ts'
import { closingWords, summaryTable } from './run-output/summary.ts'

const testSettings = { onetime: 'true', usecacheonfailure: 'false', splay: 'false', show_diff: 'true' } as const

/** How long the resource in hand may go on after `runtimeout`. The report must be made before the daemon's kill. */
const graceSeconds = 30

function refuseIfDisabled(settings: Settings): void {
  const reason = disabledReason(settings)
  const help = "'bunraku agent --enable' lets it run again."
  if (reason !== undefined) throw problem('agent-disabled', `The agent is disabled: ${reason}`, undefined, { help })
}

async function runOnce({ flags, settings, terminal }: Invocation): Promise<number> {
  const log = new RunOutput(terminal)
  settings.imply({ waitforcert: '0' })
  const certname = settings.get('certname') || machineName()
  const { runAgent } = await import('../agent/run.ts')
  const report = await interruptibly(log, async (interrupted) => {
    refuseIfDisabled(settings)
    await splay(settings, log, interrupted)
    refuseIfDisabled(settings)
    const limit = settings.get('runtimeout')
    const stop = new AbortController()
    const stopLate = (): void => {
      log.report(warning('run-timeout', `The run has taken its runtimeout of ${limit} seconds, and is being stopped`))
      stop.abort(overtime)
    }
    if (interrupted.aborted) throw problem('interrupted', 'The run was interrupted')
    interrupted.addEventListener('abort', () => stop.abort())
    setDeadline(limit + Math.min(limit, graceSeconds), { setting: 'runtimeout', code: 'run-timeout' })
    const timer = limit > 0 ? setTimeout(stopLate, timerMilliseconds(limit)) : undefined
    return runAgent({ settings, log, certname, signal: stop.signal }).finally(() => clearTimeout(timer))
  }).finally(() => log.clear())
  log.say('notice', closingWords(report))
  if (settings.get('summarize')) terminal.print(summaryTable(report))
  return exitCodeOf(report, {
    detailed: isOn(flags, 'test') || isOn(flags, 'detailed-exitcodes'),
    failOnDrift: isOn(flags, 'fail-on-drift'),
  })
}

async function runForever({ settings, terminal }: Invocation): Promise<number> {
  let latest = settings
  const reread = (): Settings => {
    try {
      const read = settings.withFlagsOnly()
      read.readConfig(diskFiles, 'agent', new MemoryLog())
      read.check()
      latest = read
    } catch (thrown) {
      // Each run says what is wrong with the file, and the timetable stays as it was.
      if (!(thrown instanceof Problem)) throw thrown
    }
    return latest
  }
  const once = ['--onetime', '--no-daemonize', '--no-splay', '--waitforcert', settings.text('waitforcert')]
  await new Daemon(
    [process.execPath, ...process.execArgv, ...process.argv.slice(1), ...once],
    settings,
    terminal,
    reread,
  ).serve()
  return 0
}

export const agentCommand: Command = {
  usage: '[FLAGS] | --disable [REASON] | --enable',
  description: `Gets this machine's catalog from a server, bunraku's or Puppet's, validates all of it, and applies it.
When no valid catalog can be had, it says why and applies the last good one, with that one's own types and files.
Without --onetime or --test it stays in the foreground and runs every runinterval.`,
  examples: [
    ['Enrol, and see what a run would change', 'bunraku agent --test --noop --server puppet.example.com'],
    ['One run, for cron', 'bunraku agent --onetime --splay'],
    ['Hold all runs back', "bunraku agent --disable 'database upgrade'"],
  ],
  flags: {
    test: {
      short: 't',
      doc: 'Short for --onetime --verbose --show_diff --detailed-exitcodes --no-usecacheonfailure --no-splay.',
    },
    'detailed-exitcodes': { doc: 'Exit 2 after changes, 4 after failures, and 6 after both.' },
    'fail-on-drift': { doc: 'Exit 2 if noop held a change back, 4 after failures, and 6 after both.' },
    disable: { doc: 'Refuse all runs from now on. What follows is the reason.' },
    enable: { doc: 'Allow runs again.' },
  },
  settings: [
    'server',
    'serverport',
    'server_list',
    'ca_server',
    'ca_fingerprint',
    'certname',
    'waitforcert',
    'environment',
    'onetime',
    'runinterval',
    'splay',
    'noop',
    'tags',
    'summarize',
    'usecacheonfailure',
    'use_cached_catalog',
    'cache_max_age',
    'cache_max_size',
    'ssldir',
    'statedir',
  ],
  section: 'agent',

  run(invocation) {
    const { flags, operands, settings, terminal } = invocation
    const [disabling, enabling] = [isOn(flags, 'disable'), isOn(flags, 'enable')]
    if (disabling && enabling) throw problem('usage', 'agent takes --disable or --enable, not both')
    if (!disabling && operands.length > 0) throw problem('usage', `agent does not take '${operands[0]}'`)
    terminal.notices = 'stdout'
    if (disabling) disable(settings, operands.join(' '))
    if (enabling) enable(settings)
    if (disabling || enabling) return 0
    if (isOn(flags, 'test')) {
      settings.imply(testSettings)
      if (!terminal.shows('info')) terminal.level = 'info'
    }
    if (settings.get('daemonize'))
      terminal.report(warning('ignored-setting', 'The agent stays in the foreground, whatever daemonize says'))
    return settings.get('onetime') ? runOnce(invocation) : runForever(invocation)
  },
}
