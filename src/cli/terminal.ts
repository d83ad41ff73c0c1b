import { withoutCredentials } from '../diagnostics/credentials.ts'
import type { Diagnostic } from '../diagnostics/diagnostic.ts'
import { logLevels, type Log, type LogLevel } from '../diagnostics/log.ts'
import { renderDiagnostic } from './render-diagnostic.ts'
import { StandardStream } from './standard-stream.ts'
import { coloured, plain, type Paint, type Style } from './style.ts'

export type Stream = 'stdout' | 'stderr'

const labels: Readonly<Record<LogLevel, readonly [string, Style]>> = {
  debug: ['Debug', 'dim'],
  info: ['Info', 'blue'],
  notice: ['Notice', 'green'],
  warning: ['Warning', 'yellow'],
  err: ['Error', 'red'],
  alert: ['Alert', 'red'],
  emerg: ['Emergency', 'red'],
  crit: ['Critical', 'red'],
}

export type Destination = (level: LogLevel, text: string) => void

const asLine = (text: string): string => (text.endsWith('\n') ? text : `${text}\n`)

/** All that a command prints. */
export class Terminal implements Log {
  level: LogLevel = 'notice'
  colour = !process.env.NO_COLOR
  /** Where messages below warnings go. A command whose result is on standard output leaves them on standard error. */
  notices: Stream = 'stderr'
  /** Where messages go besides the console, or in place of it. */
  destinations: readonly Destination[] = []
  console = true
  private readonly streams = { stdout: new StandardStream('stdout'), stderr: new StandardStream('stderr') }

  shows(level: LogLevel): boolean {
    return logLevels.indexOf(level) >= logLevels.indexOf(this.level)
  }

  isTerminal(stream: Stream): boolean {
    return this.streams[stream].isTerminal && process.env.TERM !== 'dumb'
  }

  paint(stream: Stream): Paint {
    return this.colour && this.isTerminal(stream) ? coloured : plain
  }

  write(stream: Stream, text: string): void {
    this.streams[stream].write(text)
  }

  /** A command's result. */
  print(text: string): void {
    this.write('stdout', asLine(text))
  }

  say(level: LogLevel, message: string, source?: string): void {
    if (!this.shows(level)) return
    const stream = logLevels.indexOf(level) < logLevels.indexOf('warning') ? this.notices : 'stderr'
    const [label, style] = labels[level]
    const said = `${source ? `${source}: ` : ''}${asLine(message)}`
    // What code prints with `notice()` and its kin is a value that it asked to see, as in Puppet.
    const shown = source?.startsWith('Scope(') ? said : withoutCredentials(said)
    this.log(level, stream, (paint) => `${paint(style, `${label}:`)} ${shown}`)
  }

  report(diagnostic: Diagnostic): void {
    if (diagnostic.severity === 'warning' && !this.shows('warning')) return
    const level = diagnostic.severity === 'warning' ? 'warning' : 'err'
    this.log(level, 'stderr', (paint) => `${renderDiagnostic(diagnostic, paint)}\n`)
  }

  log(level: LogLevel, stream: Stream, render: (paint: Paint) => string): void {
    if (this.console) this.write(stream, render(this.paint(stream)))
    for (const destination of this.destinations) destination(level, render(plain))
  }
}
