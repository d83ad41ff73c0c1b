import { isArray, type Value } from '../../values/value.ts'
import { defaulted, namevar, optional, resourceType, type Objection, type WantedOf } from './declaration.ts'
import { Refusal, absolutePath, account, flag, listOf, matching, oneOf, refused, reveal } from './kinds.ts'
import { scalar, searchPath, seconds, text, wholeNumber, type Kind } from './kinds.ts'

/** A line for the shell, or a program and its arguments. */
export type Command = string | readonly string[]

function readCommand(value: Value): Command | Refusal {
  if (typeof value === 'string') return value
  const words = isArray(value) ? value.map(reveal) : []
  return words.length > 0 && words.every((word) => typeof word === 'string') ? words : refused
}

const command: Kind<Command> = {
  expects: 'a command line, or a list of a program and its arguments',
  read: readCommand,
}

const guards: Kind<readonly Command[]> = {
  expects: 'a command line, or a list of command lines and of lists of words',
  read(value) {
    const commands = (isArray(value) ? value : [value]).map((item) => readCommand(reveal(item)))
    return commands.some((item) => item instanceof Refusal) ? refused : (commands as Command[])
  },
}

const umask = scalar("a string of octal digits such as '022'", (value) =>
  typeof value === 'string' && /^0?[0-7]{1,4}$/.test(value) ? parseInt(value, 8) : refused,
)

/** The program that a command starts with. */
export function programOf(line: Command): string {
  if (typeof line !== 'string') return line[0]!
  const match = /^"([^"]+)"|^'([^']+)'|^\s*(\S*)/.exec(line)!
  return match[1] ?? match[2] ?? match[3]!
}

function unqualified(attribute: string, lines: readonly Command[] = []): Objection | undefined {
  if (lines.every((line) => programOf(line).startsWith('/'))) return undefined
  const message = `the program of '${attribute}' has no absolute path, and 'path' is not set`
  return { code: 'unqualified-command', attribute, message, help: "Add path => '/usr/bin:/bin', or the like." }
}

export const execType = resourceType({
  name: 'exec',
  doc: `A command, run unless a guard says that there is no need.

The guards are tried in the order \`creates\`, \`unless\`, \`onlyif\`, and under \`--noop\` too. A refresh runs the command
(again), if the guards still allow it. HOME, USER and LOGNAME are unset, and standard input is empty. A command or
guard that is Sensitive is never shown, and nor is its output. Of more than 16 MiB of output, only the end is kept.`,
  example: `exec { 'make the index':\n  command => 'updatedb',\n  path    => '/usr/bin:/bin',\n  creates => '/var/lib/plocate/plocate.db',\n}`,
  keys: ['command'],
  sharedKeys: true,
  autorequires: 'its `cwd`, its `user`, and the programs that its command and guards name by absolute path',
  providers: {
    posix: 'The default. The first word must be a program; the line as a whole may still use the shell.',
    shell: 'Hands the line to `/bin/sh` whatever it starts with.',
  },
  missingProviders: ['windows'],
  attributes: {
    command: namevar(command, 'What to run. A list is run without a shell.'),
    path: optional(searchPath, 'Where programs are looked for. Without it, they need absolute paths.'),
    creates: optional(listOf(absolutePath), 'The command runs only while none of these exists.'),
    unless: optional(guards, 'The command runs only if all of these fail.'),
    onlyif: optional(guards, 'The command runs only if all of these succeed.'),
    refreshonly: defaulted(flag, false, 'When true, it runs only on a refresh.'),
    refresh: optional(command, 'What a refresh runs in place of `command`. Its failure is only a warning.'),
    returns: defaulted(listOf(text), ['0'], 'The exit statuses that mean success.'),
    cwd: optional(absolutePath, 'The folder in which the command and its guards run.'),
    environment: optional(
      listOf(matching('`NAME=value`', /\w+=/)),
      'More environment variables. PATH outweighs `path`.',
    ),
    user: optional(account, 'Who runs it, with all the groups of that user. Only root can name another user.'),
    group: optional(account, 'The primary group with which it runs.'),
    umask: optional(umask, 'The umask with which it runs.'),
    timeout: defaulted(
      seconds,
      300,
      'How long each try may take before it is killed, with its children; 0 is no limit.',
    ),
    tries: defaulted(wholeNumber(1), 1, 'How often it is tried before it counts as failed.'),
    try_sleep: defaulted(seconds, 0, 'The pause between tries.'),
    logoutput: defaulted(oneOf(['true', 'false', 'on_failure']), 'on_failure', 'When its output is shown.'),
    provider: optional(text, 'How the command is started.'),
  },
  check(exec) {
    if (exec.path || (exec.provider ?? 'posix') !== 'posix') return undefined
    return (
      unqualified('command', [exec.command]) ??
      unqualified('refresh', exec.refresh === undefined ? [] : [exec.refresh]) ??
      unqualified('unless', exec.unless) ??
      unqualified('onlyif', exec.onlyif)
    )
  },
})

const { path, cwd, environment, user, timeout, returns } = execType.attributes

export const probeType = resourceType({
  name: 'probe',
  doc: `A command that finds values on the node during the run.

It prints them in CFEngine's module protocol, and resources read them with \`probed()\`. It is never a change, and it
runs under \`--noop\` too. See [Runs](../runs.md).`,
  example: `probe { 'dns':\n  command => '/usr/local/bin/nameservers',\n}`,
  keys: ['command'],
  sharedKeys: true,
  autorequires: 'its `cwd`, its `user`, and the program that its command names by absolute path',
  attributes: { command: execType.attributes.command, path, cwd, environment, user, timeout, returns },
  check: (probe) => (probe.path ? undefined : unqualified('command', [probe.command])),
})

export type WantedExec = WantedOf<typeof execType>
