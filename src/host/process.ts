// Running programs. A command is always a list of words: only `shell()` hands text to a shell.
import * as fs from 'node:fs'
import { problem } from '../diagnostics/diagnostic.ts'
import childProcess from '../ruby/child-process.cts'
import { withinDeadline } from './deadline.ts'
import { openOutputFile, readTail } from './output-file.ts'
import { timerMilliseconds } from './pause.ts'
import { familyOf, killFamily, signalAll } from './process-table.ts'
import { which } from './programs.ts'

export interface Identity {
  readonly uid?: number | undefined
  readonly gid?: number | undefined
  /** Supplementary groups. */
  readonly groups?: readonly number[] | undefined
}

interface Surroundings extends Identity {
  readonly cwd?: string | undefined
  /** Laid over our own environment; `undefined` unsets. */
  readonly env?: Readonly<Record<string, string | undefined>> | undefined
  readonly input?: string | undefined
  /** In seconds; none by default, or when 0. */
  readonly timeout?: number | undefined
}

export interface QueryOptions extends Surroundings {
  /** `latin1` keeps the bytes of the output as they are. */
  readonly encoding?: 'utf8' | 'latin1' | undefined
}

export interface RunOptions extends Surroundings {
  readonly umask?: number | undefined
  /** Keeps standard error out of `output`. */
  readonly separateErrors?: boolean | undefined
}

export interface Ending {
  /** Undefined where a signal ended it. */
  readonly status: number | undefined
  readonly signal: string | undefined
  readonly timedOut: boolean
}

export interface RunResult extends Ending {
  /** Standard output and standard error, as they were interleaved. */
  readonly output: string
  /** Standard error, where it was asked for separately. */
  readonly errors: string
}

export interface QueryResult extends Ending {
  readonly stdout: string
  readonly stderr: string
}

const maxAnswerBytes = 256 * 1024 * 1024

export function shell(line: string): string[] {
  return ['/bin/sh', '-c', line]
}

export function shellQuote(word: string): string {
  return /^[\w%+,./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`
}

function locate(program: string): string {
  const path = program.includes('/') ? program : which(program)
  if (!path) throw problem('command-not-found', `Could not find the program '${program}'`)
  return path
}

function cannotStart(program: string, error: Error): Error {
  return problem('command-not-started', `Could not start '${program}': ${(error as NodeJS.ErrnoException).code}`)
}

/** Asks a program something and waits for the answer, in the C locale. For programs that leave nothing running. */
export function query([program, ...args]: readonly string[], options: QueryOptions = {}): QueryResult {
  const { words, ...identity } = asIdentity([locate(program!), ...args], options)
  const spawning = {
    ...identity,
    cwd: options.cwd,
    env: { ...process.env, LC_ALL: 'C', LANG: 'C', ...options.env },
    input: options.input,
    timeout: Math.ceil(timerMilliseconds(withinDeadline(options.timeout))),
    killSignal: 'SIGKILL',
    detached: true,
    maxBuffer: maxAnswerBytes,
    encoding: options.encoding ?? 'utf8',
  } as const
  const { error, pid, status, signal, stdout, stderr } = childProcess().spawnSync(words[0]!, words.slice(1), spawning)
  const code = (error as NodeJS.ErrnoException | undefined)?.code
  const timedOut = code === 'ETIMEDOUT'
  if (timedOut || code === 'ENOBUFS') signalAll([-pid, ...familyOf(pid)], 'SIGKILL')
  if (code === 'ENOBUFS')
    throw problem('output-too-large', `'${program}' printed more than the limit of ${maxAnswerBytes / 2 ** 20} MiB`)
  if (error && !timedOut && code !== 'EPIPE') throw cannotStart(program!, error)
  return { status: status ?? undefined, signal: signal ?? undefined, timedOut, stdout, stderr }
}

/** Node drops all supplementary groups when it changes user, so `setpriv` does it where there are any. */
function asIdentity(
  command: string[],
  { uid, gid, groups = [] }: Identity,
): { words: string[] } & Omit<Identity, 'groups'> {
  if (uid === undefined || groups.every((group) => group === gid)) return { words: command, uid, gid }
  const ids = [`--reuid=${uid}`, `--regid=${gid}`, `--groups=${groups.join(',')}`]
  return { words: [locate('setpriv'), ...ids, '--', ...command] }
}

/**
 * Runs a program to its end, in a session of its own, so that Ctrl-C lets it finish and a timeout can take its
 * children too. It throws only when the program cannot be started.
 */
export async function run([program, ...args]: readonly string[], options: RunOptions = {}): Promise<RunResult> {
  const { words, uid, gid } = asIdentity([locate(program!), ...args], options)
  const output = openOutputFile()
  const errors = options.separateErrors ? openOutputFile() : output
  let timer: NodeJS.Timeout | undefined
  let killing: Promise<void> | undefined
  try {
    const ending = await new Promise<Omit<Ending, 'timedOut'>>((resolve, reject) => {
      const umask = options.umask === undefined ? undefined : process.umask(options.umask)
      try {
        const child = childProcess().spawn(words[0]!, words.slice(1), {
          cwd: options.cwd,
          env: { ...process.env, ...options.env },
          stdio: [options.input === undefined ? 'ignore' : 'pipe', output, errors],
          detached: true,
          uid,
          gid,
        })
        child.on('error', reject)
        child.on('exit', (status, signal) => resolve({ status: status ?? undefined, signal: signal ?? undefined }))
        // A program that ends without reading its input has said so in its exit status.
        child.stdin?.on('error', () => {}).end(options.input)
        const limit = withinDeadline(options.timeout)
        if (limit) timer = setTimeout(() => (killing = killFamily(child.pid!)), timerMilliseconds(limit))
      } finally {
        if (umask !== undefined) process.umask(umask)
      }
    }).catch((error: Error) => Promise.reject(cannotStart(program!, error)))
    clearTimeout(timer)
    await killing
    const said = { output: readTail(output), errors: errors === output ? '' : readTail(errors) }
    return { ...ending, timedOut: killing !== undefined, ...said }
  } finally {
    clearTimeout(timer)
    fs.closeSync(output)
    if (errors !== output) fs.closeSync(errors)
  }
}
