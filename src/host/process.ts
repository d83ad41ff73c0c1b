// Running programs. A command is always a list of words: only `shell()` hands text to a shell.
import * as fs from 'node:fs'
import { withoutCredentials } from '../diagnostics/credentials.ts'
import { problem } from '../diagnostics/diagnostic.ts'
import childProcess from '../ruby/child-process.cts'
import { withinDeadline } from './deadline.ts'
import { timerMilliseconds } from './pause.ts'
import { familyOf } from './process-table.ts'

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

/** Of longer output, only the end is kept. */
export const maxOutputBytes = 16 * 1024 * 1024

const maxAnswerBytes = 256 * 1024 * 1024

const systemFolders = ['/usr/local/sbin', '/usr/local/bin', '/usr/sbin', '/usr/bin', '/sbin', '/bin']
const graceMilliseconds = 1000

export function isExecutable(path: string): boolean {
  try {
    if (!fs.statSync(path, { throwIfNoEntry: false })?.isFile()) return false
    fs.accessSync(path, fs.constants.X_OK)
    return true
  } catch {
    return false
  }
}

/** Our PATH and then the system's folders, which cron leaves out of it. */
function programFolders(): string[] {
  return [...new Set([...(process.env.PATH ?? '').split(':').filter(Boolean), ...systemFolders])]
}

export function which(program: string, folders: readonly string[] = programFolders()): string | undefined {
  if (program.startsWith('/')) return isExecutable(program) ? program : undefined
  for (const folder of folders) if (isExecutable(`${folder}/${program}`)) return `${folder}/${program}`
  return undefined
}

/** Why a provider that needs this program cannot work, if that is so. */
export function missingProgram(program: string): string | undefined {
  return which(program) ? undefined : `The program '${program}' is not installed`
}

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

function signalAll(pids: readonly number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal)
    } catch {
      // It has ended already.
    }
  }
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

function hasRoom(folder: string): boolean {
  try {
    const { bavail, bsize } = fs.statfsSync(folder)
    return bavail * bsize >= maxOutputBytes
  } catch {
    return false
  }
}

/**
 * Output goes to a nameless file rather than a pipe: a daemon that the command leaves behind then neither holds us up
 * nor dies of SIGPIPE, and `> /dev/stderr` works, which it does not on the sockets that Node uses as pipes.
 */
function openOutputFile(): number {
  const name = `bunraku-${process.pid}-${Math.random().toString(36).slice(2)}`
  let failure: unknown
  const folders = [process.env.TMPDIR || '/tmp', '/dev/shm']
  // A full disk still takes an empty file. The program would then fail, or its output be lost in silence.
  if (!hasRoom(folders[0]!) && hasRoom(folders[1]!)) folders.reverse()
  for (const folder of folders) {
    try {
      const descriptor = fs.openSync(`${folder}/${name}`, 'ax+', 0o600)
      fs.unlinkSync(`${folder}/${name}`)
      return descriptor
    } catch (error) {
      failure ??= error
    }
  }
  throw failure
}

function readTail(descriptor: number): string {
  const { size } = fs.fstatSync(descriptor)
  const tail = Buffer.alloc(Math.min(size, maxOutputBytes))
  return tail.toString('utf8', 0, fs.readSync(descriptor, tail, 0, tail.length, size - tail.length))
}

export async function killFamily(leader: number): Promise<void> {
  const family = familyOf(leader)
  signalAll([-leader, ...family], 'SIGTERM')
  for (let waited = 0; waited < graceMilliseconds && familyOf(leader).length > 0; waited += 20) {
    await new Promise((resolve) => setTimeout(resolve, 20))
  }
  signalAll([-leader, ...family, ...familyOf(leader)], 'SIGKILL')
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

export function describeEnding({ status, signal, timedOut }: Ending): string {
  if (timedOut) return 'ran out of time'
  return status === undefined ? `was killed by ${signal}` : `returned ${status}`
}

export function commandFailed(shown: string, ending: Ending, output: string): Error {
  const said = output.trim()
  return problem('command-failed', withoutCredentials(`'${shown}' ${describeEnding(ending)}${said && `:\n${said}`}`))
}

/** A command behaves the same whoever started the run, and however. */
export const withoutLogin = { HOME: undefined, USER: undefined, LOGNAME: undefined }

/** The tools of the system speak English, and find each other. */
export function toolEnvironment(): Record<string, string | undefined> {
  return { ...withoutLogin, LC_ALL: 'C', LANG: 'C', PATH: programFolders().join(':') }
}

export interface ToolOptions extends RunOptions {
  /** What a failure calls the command. */
  readonly shown?: string | undefined
  readonly hideOutput?: boolean | undefined
}

/** Runs a tool of the system, and throws with its output unless it succeeds. */
export async function runOrFail(command: readonly string[], options: ToolOptions = {}): Promise<void> {
  const result = await run(command, { ...options, env: { ...toolEnvironment(), ...options.env } })
  if (result.status === 0) return
  throw commandFailed(options.shown ?? command.join(' '), result, options.hideOutput ? '' : result.output)
}

/** The standard output of a query that has to succeed. */
export function queryOrFail(command: readonly string[], options?: QueryOptions): string {
  const result = query(command, options)
  if (result.status !== 0) throw commandFailed(command.join(' '), result, result.stderr)
  return result.stdout
}
