// What a run shows besides its messages: diffs, and a line of progress that gets out of their way.
import type { Progress, RunLog } from '../../converge/recorder.ts'
import type { Diagnostic } from '../../diagnostics/diagnostic.ts'
import type { Log, LogLevel } from '../../diagnostics/log.ts'

export interface Screen {
  write(text: string): void
  /** Whether messages of this level are shown. */
  shows(level: LogLevel): boolean
  readonly color: boolean
  /** Its width, where it is a terminal. Anything else gets no progress. */
  readonly columns?: number | undefined
}

const millisecondsPerFrame = 80
const clearLine = '\r\x1b[K'
const diffColors: Readonly<Record<string, number>> = { '+': 32, '-': 31, '@': 36 }

/** A managed file may hold anything, and must not be able to move the operator's cursor. */
const harmless = (text: string): string =>
  text.replace(/[\0-\x08\x0b-\x1f\x7f-\x9f]/g, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`)

export class RunOutput implements RunLog {
  private drawn = false
  private drawnAt = 0

  constructor(
    private readonly log: Log,
    private readonly screen: Screen,
  ) {}

  say(level: LogLevel, message: string, source?: string): void {
    if (this.screen.shows(level)) this.clear()
    this.log.say(level, message, source)
  }

  report(diagnostic: Diagnostic): void {
    this.clear()
    this.log.report(diagnostic)
  }

  /** Not indented, so that it can be handed to `patch` or searched as Puppet's diffs are. */
  diff(level: LogLevel, text: string): void {
    if (!this.screen.shows(level)) return
    this.clear()
    const lines = harmless(text.replace(/\n$/, '')).split('\n')
    const painted = lines.map((line) => {
      const color = this.screen.color ? diffColors[line.charAt(0)] : undefined
      return color ? `\x1b[${color}m${line}\x1b[0m` : line
    })
    this.screen.write(`${painted.join('\n')}\n`)
  }

  progress({ done, total, reference, changing }: Progress): void {
    const { columns } = this.screen
    if (!columns) return
    // Only files are sure to be quick. Anything else is named at once, or a slow one would hide behind an old frame.
    const now = performance.now()
    if (!changing && reference.startsWith('File[') && now - this.drawnAt < millisecondsPerFrame) return
    const line = `[${done + 1}/${total}] ${changing ? 'Changing' : 'Checking'} ${harmless(reference).replace(/\s+/g, ' ')}`
    this.screen.write(clearLine + line.slice(0, columns - 1))
    this.drawn = true
    this.drawnAt = now
  }

  /** Takes the line of progress away. */
  clear(): void {
    if (this.drawn) this.screen.write(clearLine)
    this.drawn = false
  }
}
