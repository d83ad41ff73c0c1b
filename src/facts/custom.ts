// Facts written in Ruby, as they are seen from this side of the bridge.
import { diskFiles } from '../code/files.ts'
import { Problem, warning } from '../diagnostics/diagnostic.ts'
import type { Log } from '../diagnostics/log.ts'
import type { Callbacks, RubyBridge } from '../ruby/bridge.ts'
import type { Value } from '../values/value.ts'

export class CustomFacts {
  /** While this is so, a fact's answer may be overruled by a file that is yet to load. */
  loading = false
  private registered: ReadonlySet<string> | undefined

  constructor(
    private readonly bridge: RubyBridge,
    private readonly folders: readonly string[],
    private readonly log: Log,
    private readonly callbacks: Callbacks,
  ) {}

  /** Loads every file, which registers its facts without resolving them. */
  names(): ReadonlySet<string> {
    if (this.registered) return this.registered
    this.registered = new Set()
    const files = this.files()
    if (files.length === 0) return this.registered
    if (!this.bridge.available()) {
      const message = `Custom facts were skipped because there is no Ruby: ${files[0]}${files.length > 1 ? ` and ${files.length - 1} more` : ''}`
      this.log.report(
        warning('ruby-missing', message, undefined, { help: "Install Ruby, or name one with the 'ruby' setting." }),
      )
      return this.registered
    }
    this.loading = true
    try {
      return (this.registered = new Set(this.ask('facts.load', [files]) as readonly string[] | null))
    } finally {
      this.loading = false
    }
  }

  defines(name: string): boolean {
    return this.loading || this.names().has(name)
  }

  /** The value of its heaviest resolution that gives one, of those that weigh at least `lightest`. */
  resolve(name: string, lightest: number | null): Value | undefined {
    return this.ask('facts.resolve', [name, lightest]) ?? undefined
  }

  private files(): string[] {
    return [...new Set(this.folders)].flatMap((folder) =>
      diskFiles
        .list(folder)
        .flatMap((name) => (name.endsWith('.rb') && !name.startsWith('.') ? `${folder}/${name}` : [])),
    )
  }

  private ask(method: string, args: readonly Value[]): Value {
    try {
      return this.bridge.call(method, args, this.callbacks)
    } catch (thrown) {
      // A catalog compiled without the facts of a Ruby that has died would be wrong in silence.
      if (!(thrown instanceof Problem) || thrown.diagnostics[0]?.code === 'ruby-died') throw thrown
      for (const fault of thrown.diagnostics) this.log.report({ ...fault, severity: 'warning' })
      return null
    }
  }
}
