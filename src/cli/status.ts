import { readStatus, states, type Status } from '../agent/status.ts'
import { withoutCredentials } from '../diagnostics/credentials.ts'
import { problem, Problem } from '../diagnostics/diagnostic.ts'
import { wantsJson, type Command } from './command.ts'

const unknown = 3

const problems = {
  compile_failed: 'the server could not compile a catalog',
  invalid: 'the new catalog is not valid',
  unreachable: 'no server could be reached',
}

/** One line, with Nagios's performance data after the bar. */
function checkLine({ state, catalog, last_run: run, overdue, disabled }: Status): string {
  const sources = { fresh: 'fresh catalog', cached: `cached catalog, ${catalog.age_seconds} s old`, none: 'no catalog' }
  const parts = [
    run ? sources[catalog.source] : 'the agent has not run',
    catalog.problem && problems[catalog.problem],
    run && `last run ${run.seconds_ago} s ago: ${run.status}${run.noop ? ' (noop)' : ''}`,
    run && run.seconds_ago < 0 && 'the clock has gone back since',
    overdue && 'the next is overdue',
    disabled !== null && `disabled: ${disabled.replace(/[\0-\x1f|]/g, ' ')}`,
  ]
  const counts = Object.entries(run?.resources ?? {}).map(([name, count]) => ` ${name}=${count}`)
  return `${state.toUpperCase()}: ${parts.filter(Boolean).join('; ')}${run ? ` | last_run=${run.seconds_ago}s${counts.join('')}` : ''}`
}

export const statusCommand: Command = {
  usage: '[FLAGS]',
  description: `Says how the agent's last run went, as a Nagios check. Any user may run it.
It exits 0 after a successful run of a fresh catalog, 1 after a cached one or when no run has ended for two
intervals, 2 after a failure or with no catalog, and 3 if it cannot tell.`,
  examples: [['Check, as a user other than root', 'bunraku status --statedir /var/lib/bunraku']],
  flags: { 'render-as': { placeholder: 's|json', doc: 'One line of text, or JSON.' } },
  settings: ['statedir', 'runinterval'],
  section: 'agent',

  run(invocation) {
    const { operands, settings, terminal } = invocation
    try {
      const isJson = wantsJson(invocation)
      if (operands.length > 0) throw problem('usage', `status does not take '${operands[0]}'`)
      const status = readStatus(settings, terminal)
      terminal.print(isJson ? JSON.stringify(status, null, 2) : checkLine(status))
      return states.indexOf(status.state)
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown
      terminal.print(`UNKNOWN: ${withoutCredentials(thrown.message)}`)
      return unknown
    }
  },
}
