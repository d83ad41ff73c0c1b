import { version } from '../../package.json'
import { diskFiles } from '../code/files.ts'
import { Settings } from '../code/settings/settings.ts'
import { error, problem, Problem, warning } from '../diagnostics/diagnostic.ts'
import { didYouMean } from '../diagnostics/suggest.ts'
import { thisMachine } from '../apply/machine.ts'
import { readArguments } from './arguments.ts'
import { isOn, type Command } from './command.ts'
import { answerQuestion, commands, complete } from './commands.ts'
import { commandHelp, generalHelp, settingsHelp } from './help.ts'
import { Terminal } from './terminal.ts'

function loadCommand(name: string): Promise<Command> {
  if (Object.hasOwn(commands, name)) return commands[name]!.load()
  const help = name.startsWith('-')
    ? 'Flags go after the command.'
    : (didYouMean(name, Object.keys(commands)) ?? "'bunraku --help' lists the commands.")
  throw problem('usage', `There is no command '${name}'`, undefined, { help })
}

async function helpOn(topic: string | undefined): Promise<string> {
  if (topic === undefined) return generalHelp()
  return topic === 'settings' ? settingsHelp() : commandHelp(topic, await loadCommand(topic))
}

async function runCommand(name: string, args: readonly string[], terminal: Terminal): Promise<number> {
  const command = await loadCommand(name)
  const { flags, operands, ignored, settings: given } = readArguments(args, command)
  if (flags.has('help')) {
    terminal.print(commandHelp(name, command))
    return 0
  }
  const settings = new Settings(given, thisMachine())
  const adjust = (): void => {
    terminal.colour &&= settings.get('color') !== 'false'
    terminal.level = isOn(flags, 'debug') ? 'debug' : isOn(flags, 'verbose') ? 'info' : settings.get('log_level')
  }
  // Once for what reading puppet.conf has to say, and again for what it sets.
  adjust()
  settings.readConfig(diskFiles, command.section ?? 'user', terminal)
  settings.check()
  adjust()
  if (ignored.length > 0)
    terminal.report(warning('ignored-setting', `These settings of Puppet's are ignored: ${ignored.join(', ')}`))
  return command.run({ flags, operands, settings, terminal })
}

async function main([name, ...args]: readonly string[], terminal: Terminal): Promise<number> {
  // Not commands for people: the server, `validate` and `diff` start their workers with these.
  if (name === '--compile-worker') (await import('../server/compile/worker.ts')).serveCompiles()
  else if (name === '--why-worker') (await import('../server/why/worker.ts')).serveWhy()
  else if (name === '--review-worker') (await import('../review/fleet/worker.ts')).serveReviews()
  else if (name === '--answer') await answerQuestion(terminal)
  else if (name === '--complete') terminal.print(await complete(args))
  else if (name === '--version' || name === '-V') terminal.print(version)
  else if (name === undefined || name === '--help' || name === '-h' || name === 'help')
    terminal.print(await helpOn(args[0]))
  else return runCommand(name, args, terminal)
  return 0
}

function reportFailure(thrown: unknown, terminal: Terminal): number {
  if (thrown instanceof Problem) {
    for (const diagnostic of thrown.diagnostics) terminal.report(diagnostic)
  } else {
    const traced = process.argv.includes('--trace') && thrown instanceof Error
    const help = traced ? undefined : 'This is a fault in bunraku. --trace shows where.'
    terminal.report(error('internal', traced ? thrown.stack! : String(thrown), undefined, { help }))
  }
  return 1
}

function finish(code: number): void {
  process.exitCode ||= code
  // Left to end by itself, Node would collect garbage and take its heap apart: a twentieth of a lookup's time.
  if (process.argv[2] === 'lookup' && process.getActiveResourcesInfo().length === 0) process.exit()
}

// Node would answer this signal, which is meant for the agent's daemon, by opening its debugger to every local user.
process.on('SIGUSR1', () => {})

const terminal = new Terminal()
void main(process.argv.slice(2), terminal)
  .catch((thrown) => reportFailure(thrown, terminal))
  .then(finish)
