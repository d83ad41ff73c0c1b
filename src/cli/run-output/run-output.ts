// What a run shows besides its messages: diffs, and a line of progress that gets out of their way.
import type { Progress, RunLog } from '../../converge/recorder.ts'
import type { Diagnostic } from '../../diagnostics/diagnostic.ts'
import type { LogLevel } from '../../diagnostics/log.ts'
import { masked, unmasked, type Mask } from '../../diagnostics/mask.ts'
import { withEscapes } from '../../diagnostics/wording.ts'
import type { Style } from '../style.ts'
import type { Terminal } from '../terminal.ts'

const millisecondsPerFrame = 80
const clearLine = '\r\x1b[K'
const diffStyles: Readonly<Record<string, Style>> = { '+': 'green', '-': 'red', '@': 'cyan' }

/** A managed file may hold anything, and must not be able to move the operator's cursor. */
const harmless = (text: string): string => withEscapes(text, /[\0-\x08\x0b-\x1f\x7f-\x9f]/g)

export class RunOutput implements RunLog {
  private mask = unmasked
  private animated: boolean | undefined
  private drawn = false
  private drawnAt = 0

  constructor(private readonly terminal: Terminal) {}

  hide(mask: Mask): void {
    this.mask = mask
  }

  say(level: LogLevel, message: string, source?: string): void {
    if (this.terminal.shows(level)) this.clear()
    this.terminal.say(level, this.mask(message), source && this.mask(source))
  }

  report(diagnostic: Diagnostic): void {
    this.clear()
    this.terminal.report(masked(diagnostic, this.mask))
  }

  /** Not indented, so that it can be handed to `patch` or searched as Puppet's diffs are. */
  diff(level: LogLevel, text: string): void {
    if (!this.terminal.shows(level)) return
    this.clear()
    const lines = harmless(text.replace(/\n$/, '')).split('\n')
    this.terminal.log(level, this.terminal.notices, (paint) => {
      const painted = lines.map((line) =>
        diffStyles[line.charAt(0)] ? paint(diffStyles[line.charAt(0)]!, line) : line,
      )
      return `${painted.join('\n')}\n`
    })
  }

  progress({ done, total, reference, changing }: Progress): void {
    if (!(this.animated ??= this.terminal.isTerminal('stderr') && this.terminal.shows('notice'))) return
    // Only files are sure to be quick. Anything else is named at once, or a slow one would hide behind an old frame.
    const now = performance.now()
    if (!changing && reference.startsWith('File[') && now - this.drawnAt < millisecondsPerFrame) return
    const line = `[${done + 1}/${total}] ${changing ? 'Changing' : 'Checking'} ${harmless(reference).replace(/\s+/g, ' ')}`
    this.terminal.write('stderr', clearLine + line.slice(0, (process.stderr.columns || 80) - 1))
    this.drawn = true
    this.drawnAt = now
  }

  /** Takes the line of progress away. */
  clear(): void {
    if (this.drawn) this.terminal.write('stderr', clearLine)
    this.drawn = false
  }
}
