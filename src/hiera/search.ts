import { unquoted } from '../data/data-file.ts'
import { Problem, problem } from '../diagnostics/diagnostic.ts'
import { formatPlace, type Place, type Span } from '../diagnostics/source.ts'
import { redacted } from '../diagnostics/wording.ts'
import type { Hash } from '../values/hash.ts'
import type { Value } from '../values/value.ts'
import type { Caller } from './caller.ts'
import type { Interpolating } from './interpolate.ts'
import type { Secrets } from './secrets.ts'
import type { Session } from './session.ts'
import type { Strategy } from './strategy.ts'

/** What a call of `lookup` supplies in place of data. Both stand in for variables too. */
export interface StandIns {
  readonly override?: Hash | undefined
  readonly defaults?: Hash | undefined
}

/** An interpolation that was made, or a remark of a backend. */
export type Remark = { readonly expression: string; readonly value: Value; readonly at: Place | undefined } | string

/** One lookup in progress, as the data and the backends see it. */
export class Search implements Interpolating {
  readonly secrets: Secrets
  /** What is being interpolated. */
  at: Span | undefined
  /** Set while an explanation is wanted. */
  remarks: Remark[] | undefined
  /** How the answers will be merged. A backend of version 3 merges its own. */
  strategy: Strategy | undefined
  private concealed = false

  constructor(
    readonly session: Session,
    readonly caller: Caller,
    readonly lookup?: Interpolating['lookup'],
    private readonly standIns: StandIns = {},
  ) {
    this.secrets = session.secrets
  }

  /** A line of hiera.yaml may be quoted. A line of data may hold a secret. */
  get place(): Place | undefined {
    return this.at && this.lookup ? unquoted(this.at) : this.at
  }

  variable(name: string): Value | undefined {
    const forced = this.standIns.override?.get(name)
    const value = forced === undefined ? this.caller.variable(name) : forced
    if (value !== undefined) return value
    if (!/^\d+$/.test(name)) this.session.unset(this.concealed ? redacted : name, this.place)
    return this.standIns.defaults?.get(name)
  }

  guard<T>(name: string, work: () => T): T {
    return this.session.guard(name, work)
  }

  concealing<T>(work: () => T): T {
    const { concealed } = this
    this.concealed = true
    try {
      return work()
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown
      const help = "Write %{literal('%')}{ in the secret where %{ is meant as text."
      throw problem(thrown.diagnostics[0]!.code, 'Decrypted text holds an interpolation that fails', undefined, {
        help,
      })
    } finally {
      this.concealed = concealed
    }
  }

  note(expression: string, value: Value, at: Place | undefined): void {
    if (!this.concealed) this.remarks?.push({ expression, value, at })
  }

  /** Runs `work` on what is written at a place, which any fault then names. */
  reading<T>(at: Span, what: string, work: () => T): T {
    this.at = at
    try {
      return work()
    } catch (thrown) {
      this.at = at
      if (!(thrown instanceof Problem)) throw thrown
      const own = thrown.placeAt(this.place).diagnostics[0]!.at!
      throw formatPlace(own) === formatPlace(at) ? thrown : thrown.addNote(what, this.place)
    }
  }
}
