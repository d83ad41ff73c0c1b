import * as fs from 'node:fs'

export interface RunningProcess {
  readonly pid: number
  readonly parent: number
  readonly session: number
  readonly name: string
}

/** A process may end between being listed and being read. */
function readEntry(pid: number | string, name: string): string {
  try {
    return fs.readFileSync(`/proc/${pid}/${name}`, 'utf8')
  } catch {
    return ''
  }
}

/** The processes that are alive, which zombies are not. */
export function runningProcesses(): RunningProcess[] {
  const pids = fs.existsSync('/proc/self') ? fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name)) : []
  return pids.flatMap((pid) => {
    const match = /^\d+ \((.*)\) ([^Z]) (\d+) \d+ (\d+) /s.exec(readEntry(pid, 'stat'))
    return match ? [{ pid: Number(pid), name: match[1]!, parent: Number(match[3]), session: Number(match[4]) }] : []
  })
}

/** As `ps` shows it. */
export function commandLineOf({ pid, name }: RunningProcess): string {
  return readEntry(pid, 'cmdline').replaceAll('\0', ' ').trimEnd() || `[${name}]`
}

/** All in the session that a process leads, and their descendants, which may have sessions of their own. */
export function familyOf(leader: number): number[] {
  const table = runningProcesses()
  const family = new Set(table.filter(({ session }) => session === leader).map(({ pid }) => pid))
  for (const member of family) for (const { pid, parent } of table) if (parent === member) family.add(pid)
  return [...family]
}

const graceMilliseconds = 1000

export function signalAll(pids: readonly number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal)
    } catch {
      // It has ended already.
    }
  }
}

export async function killFamily(leader: number): Promise<void> {
  const family = familyOf(leader)
  signalAll([-leader, ...family], 'SIGTERM')
  for (let waited = 0; waited < graceMilliseconds && familyOf(leader).length > 0; waited += 20) {
    await new Promise((resolve) => setTimeout(resolve, 20))
  }
  signalAll([-leader, ...family, ...familyOf(leader)], 'SIGKILL')
}
