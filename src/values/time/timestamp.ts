import { problem } from '../../diagnostics/diagnostic.ts'
import { zoneOffset } from './calendar.ts'
import { strftime } from './strftime.ts'
import { strptime } from './strptime.ts'
import { TimeValue } from './time-value.ts'

const usualFormats = ['%FT%T.%N', '%FT%T', '%F %T.%N', '%F %T', '%F'].flatMap((format) => [`${format} %Z`, format])

export class Timestamp extends TimeValue {
  readonly kind = 'Timestamp'

  static now(): Timestamp {
    return new Timestamp(BigInt(Date.now()) * 1_000_000n)
  }

  /** By the first of the formats that fits. Text that names no zone is in `zone`, or else in UTC. */
  static parse(text: string, formats: readonly string[] = usualFormats, zone?: string): Timestamp {
    const offset = zone === undefined ? undefined : zoneOffset(zone)
    for (const format of formats) {
      const nanoseconds = strptime(text, format, offset)
      if (nanoseconds !== undefined) return new Timestamp(nanoseconds)
    }
    const forms = formats === usualFormats ? '2020-12-31 or 2020-12-31T23:59:59' : formats.join(' or ')
    throw problem('bad-conversion', `'${text}' is not a Timestamp in the form ${forms}`)
  }

  format(format: string, zone?: string): string {
    return strftime(this.nanoseconds, format, zone === undefined ? undefined : zoneOffset(zone))
  }

  toString(): string {
    return this.format('%FT%T.%N %Z')
  }
}
