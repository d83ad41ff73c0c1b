// The server's log: each line is one event, with fields that a program can read.
import { withoutCredentials } from '../diagnostics/credentials.ts'
import type { Diagnostic } from '../diagnostics/diagnostic.ts'
import type { Log, LogLevel } from '../diagnostics/log.ts'
import { formatPlace, locate } from '../diagnostics/source.ts'
import { withEscapes } from '../diagnostics/wording.ts'

export type Fields = Readonly<Record<string, string | number | undefined>>

export interface LogOutput {
  readonly format: 'json' | 'text'
  shows(level: LogLevel): boolean
  write(line: string): void
}

/** Much of what is logged comes from nodes, and must not be able to start a line or steer a terminal. */
const oneLine = (text: string): string => withEscapes(text, /\p{Cc}/gu)

export class ServerLog implements Log {
  constructor(
    private readonly output: LogOutput,
    private readonly common: Fields = {},
  ) {}

  /** A log that adds these fields to each of its lines. */
  with(fields: Fields): ServerLog {
    return new ServerLog(this.output, { ...this.common, ...fields })
  }

  event(level: LogLevel, event: string, said: string, own: Fields = {}): void {
    if (!this.output.shows(level)) return
    const time = new Date().toISOString()
    const message = withoutCredentials(said)
    const fields = Object.entries({ ...this.common, ...own })
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => [name, typeof value === 'string' ? withoutCredentials(value) : value])
    const line =
      this.output.format === 'json'
        ? JSON.stringify({ time, level, event, message, ...Object.fromEntries(fields) })
        : oneLine([time, `${level}:`, message, ...fields.map(([name, value]) => `${name}=${value}`)].join(' '))
    this.output.write(`${line}\n`)
  }

  say(level: LogLevel, message: string, source?: string): void {
    this.event(level, 'message', message, { source })
  }

  report({ severity, code, message, at, help, notes }: Diagnostic): void {
    const noted = notes?.map((note) => (note.at ? `${note.message} (${formatPlace(note.at)})` : note.message))
    const fields = { code, ...(at && locate(at)), help, notes: noted?.join('; ') }
    this.event(severity === 'error' ? 'err' : 'warning', 'diagnostic', message, fields)
  }
}
