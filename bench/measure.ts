import { spawn, spawnSync } from 'node:child_process'
import * as fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'

export interface Subject {
  readonly name: string
  readonly command: readonly string[]
}

// Node reads this file of certificates at start-up, which takes longer than many of the jobs that are timed.
export const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, LANG: 'C.UTF-8' }

/** Runs a command, which must end with one of the expected codes, and gives its wall time in seconds. */
export function timeOnce([program, ...args]: readonly string[], expected = [0]): number {
  const began = performance.now()
  const { status, stderr, error } = spawnSync(program!, args, {
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
    maxBuffer: 2 ** 28,
  })
  const took = (performance.now() - began) / 1000
  if (status !== null && expected.includes(status)) return took
  throw new Error(`${program} ${args.join(' ')} ended with ${status ?? error}\n${String(stderr).slice(-2000)}`)
}

/** The least wall time of each subject. They take turns, so that a busy spell on the machine falls on all. */
export function race(subjects: readonly Subject[], rounds: number): Map<string, number> {
  const least = new Map<string, number>()
  for (let round = 0; round < rounds; round++) {
    for (const { name, command } of subjects) least.set(name, Math.min(least.get(name) ?? Infinity, timeOnce(command)))
  }
  return least
}

const entry = (pid: string, name: string): string => fs.readFileSync(`/proc/${pid}/${name}`, 'utf8')

/** Adds up a figure over a process and all that it has running. */
function overTree(pid: string, figure: (pid: string) => number): number {
  try {
    const children = entry(pid, `task/${pid}/children`).split(' ').filter(Boolean)
    // Between fork and exec a child is its parent over again.
    const started = children.filter((child) => entry(child, 'cmdline') !== entry(pid, 'cmdline'))
    return started.reduce((sum, child) => sum + overTree(child, figure), figure(pid))
  } catch {
    return 0
  }
}

/** The sum of their peaks of resident memory, in kilobytes. */
export function treeMemory(pid: string): number {
  return overTree(pid, (each) => Number(/VmHWM:\s*(\d+)/.exec(entry(each, 'status'))?.[1] ?? 0))
}

/** User and system time, that of children which have ended included. */
export function treeCpuSeconds(pid: string): number {
  const ticks = (each: string): string[] =>
    entry(each, 'stat')
      .replace(/^.*\) /s, '')
      .split(' ')
      .slice(11, 15)
  return overTree(pid, (each) => ticks(each).reduce((sum, count) => sum + Number(count), 0)) / 100
}

/** In megabytes. It is measured in a run of its own, since watching takes time from what is watched. */
export async function peakMemory([program, ...args]: readonly string[]): Promise<number> {
  const child = spawn(program!, args, { env, stdio: 'ignore' })
  let peak = 0
  while (child.exitCode === null && child.signalCode === null) {
    peak = Math.max(peak, treeMemory(String(child.pid)))
    await sleep(1)
  }
  return peak / 1024
}
