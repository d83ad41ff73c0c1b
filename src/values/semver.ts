// Puppet's versions and ranges. They differ from npm's in grammar (`~>`, `^0.0.1`), order and printing.

import { problem } from '../diagnostics/diagnostic.ts'
import { RichValue, type Value } from './value.ts'

const identifiers = '[\\da-zA-Z-]+(?:\\.[\\da-zA-Z-]+)*'
const suffixes = `(?:-(${identifiers}))?(?:\\+(${identifiers}))?`
const part = '(0|[1-9]\\d*)'
const loosePart = '(0|[1-9]\\d*|[xX*])'

export class SemVer extends RichValue {
  readonly kind = 'SemVer'

  constructor(
    readonly numbers: readonly number[],
    readonly prerelease?: string,
    readonly build?: string,
  ) {
    super()
  }

  static tryParse(text: string): SemVer | undefined {
    const match = new RegExp(`^${part}\\.${part}\\.${part}${suffixes}$`).exec(text)
    if (!match || /(^|\.)0\d+(\.|$)/.test(match[4] ?? '')) return undefined
    return new SemVer(match.slice(1, 4).map(Number), match[4], match[5])
  }

  static parse(text: string): SemVer {
    const version = SemVer.tryParse(text)
    if (!version) throw problem('bad-conversion', `'${text}' is not a semantic version such as 1.2.3`)
    return version
  }

  override compareTo(other: Value): number | undefined {
    return other instanceof SemVer ? precedence(this, other) : undefined
  }

  override equals(other: Value): boolean {
    return other instanceof SemVer && other.identity() === this.identity()
  }

  identity(): string {
    return this.toString()
  }

  toString(): string {
    return (
      this.numbers.join('.') + (this.prerelease ? `-${this.prerelease}` : '') + (this.build ? `+${this.build}` : '')
    )
  }
}

function precedence(left: SemVer, right: SemVer): number {
  const differing = left.numbers.findIndex((number, at) => number !== right.numbers[at])
  if (differing >= 0) return Math.sign(left.numbers[differing]! - right.numbers[differing]!)
  if (left.prerelease === undefined || right.prerelease === undefined) {
    return Number(left.prerelease === undefined) - Number(right.prerelease === undefined)
  }
  const [ours, theirs] = [left.prerelease.split('.'), right.prerelease.split('.')]
  for (const [at, a] of ours.entries()) {
    const b = theirs[at]
    if (b === undefined) return 1
    if (a === b) continue
    const [aIsNumber, bIsNumber] = [/^\d+$/.test(a), /^\d+$/.test(b)]
    if (aIsNumber !== bIsNumber) return aIsNumber ? -1 : 1
    return (aIsNumber ? BigInt(a) < BigInt(b) : a < b) ? -1 : 1
  }
  return Math.sign(ours.length - theirs.length)
}

interface Bound {
  readonly version: SemVer
  readonly included: boolean
}

/** A missing bound is an open end. */
interface Interval {
  readonly low?: Bound | undefined
  readonly high?: Bound | undefined
}

/** Positive where `a` leaves out more than `b`. `direction` is 1 for lower bounds and -1 for upper ones. */
function tightness(a: Bound | undefined, b: Bound | undefined, direction: 1 | -1): number {
  if (!a || !b) return Number(!b) - Number(!a)
  return precedence(a.version, b.version) * direction || Number(b.included) - Number(a.included)
}

function isEmpty({ low, high }: Interval): boolean {
  return !!low && !!high && (precedence(low.version, high.version) || Number(!low.included || !high.included)) > 0
}

function covers(outer: Interval, inner: Interval): boolean {
  return tightness(inner.low, outer.low, 1) >= 0 && tightness(inner.high, outer.high, -1) >= 0
}

export class SemVerRange extends RichValue {
  readonly kind = 'SemVerRange'

  private constructor(
    private readonly intervals: readonly Interval[],
    private readonly written: string,
  ) {
    super()
  }

  static parse(text: string): SemVerRange {
    const intervals = text.split('||').map((alternative) => {
      const [, from, to] = /^\s*(\S+)\s+-\s+(\S+)\s*$/.exec(alternative) ?? []
      const whole = (end: string): string => end.replace(/^\d+$/, '$&.0').replace(/^\d+\.\d+$/, '$&.0')
      const terms =
        from && to
          ? [`>=${whole(from)}`, `<=${whole(to)}`]
          : alternative
              .replace(/(?<=[<>=~^])\s+/g, '')
              .trim()
              .split(/\s+/)
      return terms
        .map((term) => readTerm(term, text))
        .reduce((a, b) => ({
          low: tightness(a.low, b.low, 1) >= 0 ? a.low : b.low,
          high: tightness(a.high, b.high, -1) >= 0 ? a.high : b.high,
        }))
    })
    return new SemVerRange(joined(intervals.filter((interval) => !isEmpty(interval))), text)
  }

  /** A prerelease counts only where a bound is a prerelease of the same version, or where there are no bounds. */
  includes(candidate: Value): boolean {
    const version = typeof candidate === 'string' ? SemVer.tryParse(candidate) : candidate
    if (!(version instanceof SemVer)) return false
    const point = { version, included: true }
    const isKin = (bound: Bound | undefined): boolean =>
      bound?.version.prerelease !== undefined && bound.version.numbers.join() === version.numbers.join()
    return this.intervals.some(({ low, high }) => {
      const isEligible = version.prerelease === undefined || (!low && !high) || isKin(low) || isKin(high)
      return isEligible && covers({ low, high }, { low: point, high: point })
    })
  }

  covers(other: SemVerRange): boolean {
    return other.intervals.every((inner) => this.intervals.some((outer) => covers(outer, inner)))
  }

  identity(): string {
    return this.inspect()
  }

  toString(): string {
    return this.written
  }

  override inspect(): string {
    const texts = this.intervals.map(({ low, high }) => {
      if (low && high && precedence(low.version, high.version) === 0) return `${low.version}`
      const ends = [
        low && `>${low.included ? '=' : ''}${low.version}`,
        high && `<${high.included ? '=' : ''}${high.version}`,
      ]
      return ends.filter(Boolean).join(' ') || '*'
    })
    return texts.join(' || ') || '<0.0.0'
  }
}

function joined(intervals: readonly Interval[]): Interval[] {
  const result: Interval[] = []
  for (const next of intervals.toSorted((a, b) => tightness(a.low, b.low, 1))) {
    const last = result.at(-1)
    const gap = last?.high &&
      next.low && {
        low: { ...last.high, included: !last.high.included },
        high: { ...next.low, included: !next.low.included },
      }
    if (!last || (gap && !isEmpty(gap))) result.push(next)
    else if (tightness(last.high, next.high, -1) > 0) result[result.length - 1] = { low: last.low, high: next.high }
  }
  return result
}

function readTerm(term: string, whole: string): Interval {
  const match = new RegExp(
    `^([<>]=?|=|~[>=]?|\\^)?${loosePart}(?:\\.${loosePart}(?:\\.${loosePart}${suffixes})?)?$`,
  ).exec(term)
  if (!match) throw problem('bad-conversion', `'${whole}' is not a version range such as '>=1.2.0 <2.0.0' or '1.x'`)
  const operator = match[1] ?? '='
  const parts = match.slice(2, 5).map(Number)
  const given = [...parts, NaN].findIndex(Number.isNaN)
  if (given === 0) return {}
  const numbers = parts.map((number, at) => (at < given ? number : 0))
  const first = { version: new SemVer(numbers, match[5], match[6]), included: true }
  const before = (place: number): Bound => ({
    version: new SemVer(numbers.map((number, at) => (at < place ? number : at === place ? number + 1 : 0))),
    included: false,
  })
  const last = given === 3 ? first : before(given - 1)
  if (operator === '>=') return { low: first }
  if (operator === '>') return { low: { ...last, included: !last.included } }
  if (operator === '<') return { high: { ...first, included: false } }
  if (operator === '<=') return { high: last }
  if (operator === '=') return { low: first, high: last }
  return { low: first, high: before(given > 1 && (operator !== '^' || numbers[0] === 0) ? 1 : 0) }
}
