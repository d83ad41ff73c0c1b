// Says what happens to each resource, to the log and into the report.
import type { Report, ReportEvent, ResourceStatus } from '../catalog/report.ts'
import type { Diagnostic } from '../diagnostics/diagnostic.ts'
import type { Log, LogLevel } from '../diagnostics/log.ts'
import { locate } from '../diagnostics/source.ts'
import type { Entry } from './graph.ts'
import { withoutSecrets } from './secrets.ts'

export interface Progress {
  readonly done: number
  readonly total: number
  readonly reference: string
  /** The resource is about to be changed, which may take long. */
  readonly changing: boolean
}

/** A log that can show more than messages. */
export interface RunLog extends Log {
  progress?(progress: Progress): void
  /** A unified diff that belongs to the message just said. */
  diff?(level: LogLevel, text: string): void
}

export class Recorder {
  private readonly paths = new Map<Entry, readonly string[]>()

  constructor(
    private readonly log: RunLog,
    private readonly report: Report,
  ) {}

  open(entry: Entry): ResourceStatus {
    const { tags, at } = entry
    const { type, title } = entry.resource
    const status: ResourceStatus = {
      type,
      title,
      at: at && locate(at),
      tags,
      containers: this.containersOf(entry),
      time: Date.now(),
      events: [],
      seconds: 0,
      skipped: undefined,
      failed: false,
      refresh: undefined,
    }
    this.report.resources.push(status)
    return status
  }

  say(entry: Entry, level: LogLevel, text: string, property?: string): void {
    const message = withoutSecrets(text, entry.resource)
    this.log.say(level, message, property === undefined ? entry.reference : `${entry.reference}/${property}`)
    this.keep(entry, level, message, property)
  }

  /** Diffs go to the operator alone, never into the report. */
  diff(entry: Entry, level: LogLevel, text: string): void {
    const shown = withoutSecrets(text, entry.resource)
    if (this.log.diff) this.log.diff(level, shown)
    else this.log.say(level, `\n${shown}`, entry.reference)
  }

  /** It is placed at the resource without quoting it, since a run's output is often mailed or logged. */
  fault(entry: Entry, fault: Diagnostic, property?: string): string {
    const { reference, resource } = entry
    const message = withoutSecrets(fault.message, resource).replace(`${reference}: `, '')
    const [declared, raised] = [entry.at && locate(entry.at), fault.at && locate(fault.at)]
    const elsewhere = declared && raised && raised.file !== declared.file
    const notes = [...(elsewhere ? [{ message: 'raised here', at: raised }] : []), ...(fault.notes ?? [])]
    this.log.report({
      ...fault,
      message: `${reference}${property === undefined ? '' : `/${property}`}: ${message}`,
      at: elsewhere ? declared : (raised ?? declared),
      notes: notes.map((note) => ({ message: withoutSecrets(note.message, resource), at: note.at && locate(note.at) })),
    })
    this.keep(entry, fault.severity === 'error' ? 'err' : 'warning', message, property)
    return message
  }

  event(entry: Entry, status: ResourceStatus, event: Omit<ReportEvent, 'time'>): void {
    const clean = (text: string | undefined): string | undefined => text && withoutSecrets(text, entry.resource)
    const { from, to, message } = event
    status.events.push({ ...event, from: clean(from), to: clean(to), message: clean(message)!, time: Date.now() })
  }

  private keep(entry: Entry, level: LogLevel, message: string, property: string | undefined): void {
    if (level === 'debug') return
    const { tags, at } = entry
    const path = ['', ...this.containersOf(entry), entry.reference, ...(property === undefined ? [] : [property])]
    this.report.logs.push({ level, message, source: path.join('/'), tags, time: Date.now(), at: at && locate(at) })
  }

  /** Puppet's containment path. A contained class is shown in its stage, which is its first container. */
  private containersOf({ containers: [container] }: Entry): readonly string[] {
    if (!container) return []
    let path = this.paths.get(container)
    if (!path) {
      const { type, title } = container.resource
      const name = type !== 'Class' ? container.reference : title === 'main' ? 'Main' : title
      this.paths.set(container, (path = [...this.containersOf(container), name]))
    }
    return path
  }
}
