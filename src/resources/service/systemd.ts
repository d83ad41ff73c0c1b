import { statOf } from '../../host/pinned-path.ts'
import { query } from '../../host/process.ts'
import { Problem } from '../../diagnostics/diagnostic.ts'
import { missingProgram, which } from '../../host/programs.ts'
import { commandFailed, queryOrFail, runOrFail } from '../../host/tools.ts'
import type { Machine } from '../machine.ts'
import type { BootState, ServiceProvider } from './provider.ts'

type Unit = Readonly<Record<string, string | undefined>>

const show = ['systemctl', 'show', '--property=LoadState,ActiveState,UnitFileState,NeedDaemonReload', '--']
const journalLines = 20

const bootStates: Record<string, BootState> = {
  enabled: 'true',
  disabled: 'false',
  masked: 'mask',
  'masked-runtime': 'mask',
  static: 'fixed',
  indirect: 'fixed',
}

export const bootedWithSystemd = (machine: Machine): boolean => !!statOf(`${machine.root}/run/systemd/system`)

/** One block for each name, in order, with blank lines between. */
function parseUnits(text: string): Unit[] {
  const blocks = text.split(/\n\n+/).filter((block) => block.trim())
  return blocks.map((block) => Object.fromEntries(block.split('\n').map((line) => line.split('=', 2))))
}

const systemctl = (verb: string, name: string): Promise<void> => runOrFail(['systemctl', verb, '--', name])

/** systemctl only says where to look for the cause of a failure, so the journal's last lines are added. */
async function withJournal(verb: string, name: string): Promise<void> {
  try {
    await systemctl(verb, name)
  } catch (error) {
    const journal = [
      'journalctl',
      '--no-pager',
      '--quiet',
      '--since=-5min',
      `--lines=${journalLines}`,
      `--unit=${name}`,
    ]
    const lines = which('journalctl') ? query(journal).stdout.trim() : ''
    throw lines && error instanceof Problem ? error.addNote(`The journal says:\n${lines}`) : error
  }
}

export function systemdProvider(machine: Machine): ServiceProvider {
  const expected = new Set<string>()
  const known = machine.remember('services', () => {
    const names = [...expected]
    const { status, stdout } = query([...show, ...names])
    const units = parseUnits(stdout)
    // One name that systemctl refuses spoils the whole answer; each is then asked about alone.
    return new Map(status === 0 && units.length === names.length ? names.map((name, n) => [name, units[n]!]) : [])
  })

  function ask(name: string): Unit {
    const result = query([...show, name])
    // A template has no state of its own, but it can be enabled.
    if (result.status !== 0 && !/@(\.\w+)?$/.test(name))
      throw commandFailed(`systemctl show ${name}`, result, result.stderr)
    return parseUnits(result.stdout)[0] ?? {}
  }

  function unit(name: string): Unit {
    const units = known()
    if (!units.has(name)) units.set(name, ask(name))
    return units.get(name)!
  }

  function bootState(name: string): BootState {
    const plain = bootStates[unit(name).UnitFileState ?? '']
    if (plain) return plain
    // Only `is-enabled` knows of init scripts, and of unit files that have not been loaded.
    const { status, stdout } = query(['systemctl', 'is-enabled', '--', name])
    return bootStates[stdout.trim()] ?? (status === 0 ? 'true' : 'false')
  }

  return {
    unsuitable: () =>
      missingProgram('systemctl') ?? (bootedWithSystemd(machine) ? undefined : 'systemd is not running'),
    expect: ({ name }) => void expected.add(name),
    isRunning: ({ name }) => ['active', 'reloading', 'refreshing'].includes(unit(name).ActiveState ?? ''),
    start: ({ name }) => withJournal('start', name),
    stop: ({ name }) => withJournal('stop', name),
    restartCommand: ({ name }) => ['systemctl', 'restart', '--', name],
    async makeReady({ name }, starting) {
      const { LoadState, NeedDaemonReload } = ask(name)
      if (starting && LoadState === 'masked') await systemctl('unmask', name)
      if (NeedDaemonReload === 'yes' || LoadState === 'not-found') await runOrFail(['systemctl', 'daemon-reload'])
    },
    boot: {
      state: ({ name }) => bootState(name),
      async set({ name }, state) {
        const present = bootState(name)
        if (state === 'true' && present === 'mask') await systemctl('unmask', name)
        if (state !== 'mask' || present === 'true') await systemctl(state === 'true' ? 'enable' : 'disable', name)
        if (state === 'mask') await systemctl('mask', name)
      },
    },
    names() {
      const listing = queryOrFail(['systemctl', 'list-unit-files', '--type=service', '--full', '--no-legend'])
      return listing.match(/^\S*[^@\s]\.service\b/gm) ?? []
    },
  }
}
