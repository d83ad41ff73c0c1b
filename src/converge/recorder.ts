// Says what happens to each resource, to the log and into the report, and keeps secrets out of both.
import type { Report, ReportEvent, ResourceStatus } from '../catalog/report.ts'
import type { Diagnostic } from '../diagnostics/diagnostic.ts'
import type { Log, LogLevel } from '../diagnostics/log.ts'
import type { Mask } from '../diagnostics/mask.ts'
import { locate } from '../diagnostics/source.ts'
import type { Entry } from './graph.ts'
import { mentionsSecret, withoutSecrets } from './secrets.ts'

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
  /** For all that is said from now on. Providers and module code say things too, and do so past the engine. */
  hide?(mask: Mask): void
}

/** In characters. A server refuses a report that is too large, and with it all else that the report says. */
const [longestReportedDiff, allReportedDiffs, shortestRoom] = [2 ** 16, 2 ** 20, 2 ** 12]
const cutShort = '\\ The rest of this diff is left out of the report\n'

export class Recorder {
  private roomForDiffs = allReportedDiffs
  private readonly paths = new Map<Entry, readonly string[]>()

  /** `mask` hides the secrets that are plain strings in the catalog. */
  constructor(
    private readonly log: RunLog,
    private readonly report: Report,
    private readonly mask: Mask,
  ) {}

  /** What such a resource had before is likely to be the secret that this one replaces, which no mask knows. */
  isConfidential({ resource }: Entry): boolean {
    return mentionsSecret(resource, this.mask)
  }

  open(entry: Entry): ResourceStatus {
    const { at, resource } = entry
    const status: ResourceStatus = {
      type: resource.type,
      title: this.mask(resource.title),
      at: at && locate(at),
      tags: this.tagsOf(entry),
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

  /** Takes back the last `open`, for a resource that is to have its turn later. */
  withdraw(): void {
    this.report.resources.pop()
  }

  progress({ reference }: Entry, total: number, changing: boolean): void {
    this.log.progress?.({ done: this.report.resources.length - 1, total, reference: this.mask(reference), changing })
  }

  say(entry: Entry, level: LogLevel, text: string, property?: string): void {
    const message = this.clean(text, entry)
    this.log.say(level, message, this.nameOf(entry, property))
    this.keep(entry, level, message, property)
  }

  /** The report has it as Puppet's does: as a line of the log that begins with a line break. */
  diff(entry: Entry, level: LogLevel, text: string, property: string): void {
    const shown = this.clean(text, entry)
    const room = Math.min(longestReportedDiff, this.roomForDiffs)
    const kept = shown.length <= room ? shown : shown.slice(0, shown.lastIndexOf('\n', room) + 1) + cutShort
    this.roomForDiffs -= kept.length
    if (room >= shortestRoom) this.keep(entry, level, `\n${kept}`, property)
    if (this.log.diff) this.log.diff(level, shown)
    else this.log.say(level, `\n${shown}`, this.nameOf(entry))
  }

  /** It is placed at the resource without quoting it, since a run's output is often mailed or logged. */
  fault(entry: Entry, fault: Diagnostic, property?: string): string {
    const message = this.clean(fault.message.replace(`${entry.reference}: `, ''), entry)
    const [declared, raised] = [entry.at && locate(entry.at), fault.at && locate(fault.at)]
    const elsewhere = declared && raised && raised.file !== declared.file
    const notes = [...(elsewhere ? [{ message: 'raised here', at: raised }] : []), ...(fault.notes ?? [])]
    this.log.report({
      ...fault,
      message: `${this.nameOf(entry, property)}: ${message}`,
      at: elsewhere ? declared : (raised ?? declared),
      notes: notes.map((note) => ({ message: this.clean(note.message, entry), at: note.at && locate(note.at) })),
    })
    this.keep(entry, fault.severity === 'error' ? 'err' : 'warning', message, property)
    return message
  }

  event(entry: Entry, status: ResourceStatus, event: Omit<ReportEvent, 'time'>): void {
    const [from, to] = [event.from, event.to].map((text) => text && this.clean(text, entry))
    status.events.push({ ...event, from, to, message: this.clean(event.message, entry), time: Date.now() })
  }

  private clean(text: string, { resource }: Entry): string {
    return this.mask(withoutSecrets(text, resource))
  }

  /** A title becomes a tag, in lower case, of its resource and of all that this contains. */
  private tagsOf(entry: Entry): readonly string[] {
    let { tags } = entry
    for (let named: Entry | undefined = entry; named; named = named.containers[0]) {
      const { title } = named.resource
      if (this.mask(title) !== title) tags = tags.filter((tag) => !title.toLowerCase().includes(tag))
    }
    return tags
  }

  private nameOf({ reference }: Entry, property?: string): string {
    // A tidy's changes are named for the paths that it removes.
    const separator = property?.startsWith('/') ? ' ' : '/'
    return this.mask(property === undefined ? reference : reference + separator + property)
  }

  private keep(entry: Entry, level: LogLevel, message: string, property: string | undefined): void {
    if (level === 'debug') return
    const [tags, at] = [this.tagsOf(entry), entry.at]
    const source = ['', ...this.containersOf(entry), this.nameOf(entry, property)].join('/')
    this.report.logs.push({ level, message, source, tags, time: Date.now(), at: at && locate(at) })
  }

  /** Puppet's containment path. A contained class is shown in its stage, which is its first container. */
  private containersOf({ containers: [container] }: Entry): readonly string[] {
    if (!container) return []
    let path = this.paths.get(container)
    if (!path) {
      const { type, title } = container.resource
      const name = type !== 'Class' ? this.nameOf(container) : title === 'main' ? 'Main' : title
      this.paths.set(container, (path = [...this.containersOf(container), name]))
    }
    return path
  }
}
