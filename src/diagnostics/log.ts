import type { Diagnostic } from './diagnostic.ts'

/** Puppet's levels, from the least urgent to the most. */
export const logLevels = ['debug', 'info', 'notice', 'warning', 'err', 'alert', 'emerg', 'crit'] as const
export type LogLevel = (typeof logLevels)[number]

/** Where all that is said goes. No part but `cli/` writes to the terminal. */
export interface Log {
  /** `source` is who speaks, such as `Scope(Class[Ntp])` or `File[/etc/motd]`. */
  say(level: LogLevel, message: string, source?: string): void
  /** A fault that does not stop the work. */
  report(diagnostic: Diagnostic): void
}

export interface LogEntry {
  readonly level: LogLevel
  readonly message: string
  readonly source?: string | undefined
}

/** Keeps what was said, for callers that have no terminal. */
export class MemoryLog implements Log {
  readonly entries: LogEntry[] = []
  readonly diagnostics: Diagnostic[] = []

  say(level: LogLevel, message: string, source?: string): void {
    this.entries.push({ level, message, source })
  }

  report(diagnostic: Diagnostic): void {
    this.diagnostics.push(diagnostic)
  }
}
