// The orders in which package managers put versions, and ranges of versions in any of them.
import { compareText } from '../../values/text.ts'

export type VersionOrder = (a: string, b: string) => number

function compareDigits(a: string, b: string): number {
  const [x, y] = [a.replace(/^0+/, ''), b.replace(/^0+/, '')]
  return x.length - y.length || compareText(x, y)
}

function compareLists<T>(a: readonly T[], b: readonly T[], filler: T, compare: (x: T, y: T) => number): number {
  for (let n = 0; n < Math.max(a.length, b.length); n++) {
    const order = compare(a[n] ?? filler, b[n] ?? filler)
    if (order !== 0) return order
  }
  return 0
}

export interface VersionParts {
  readonly epoch: string | undefined
  readonly version: string
  readonly release: string | undefined
}

/** `epoch:version-release`, as Debian and RPM both write it. */
function splitVersion(text: string): VersionParts {
  const [, epoch, version, release] = /^(?:(\d+):)?(.*?)(?:-([^-]*))?$/s.exec(text)!
  return { epoch, version: version!, release }
}

/** Debian policy 5.6.12: a tilde sorts before the end, the end before letters, and letters before all else. */
function compareDebianPart(a: string, b: string): number {
  const weight = (c: string): number => (c === '~' ? -1 : c.charCodeAt(0) + (/[a-z]/i.test(c) ? 0 : 256))
  const runs = (text: string): string[][] => [...text.matchAll(/(\D*)(\d*)/g)].map((run) => run.slice(1))
  return compareLists(
    runs(a),
    runs(b),
    ['', ''],
    (x, y) =>
      compareLists([...x[0]!].map(weight), [...y[0]!].map(weight), 0, (p, q) => p - q) || compareDigits(x[1]!, y[1]!),
  )
}

export const debianOrder: VersionOrder = (a, b) => {
  const [x, y] = [splitVersion(a), splitVersion(b)]
  return (
    compareDigits(x.epoch ?? '', y.epoch ?? '') ||
    compareDebianPart(x.version, y.version) ||
    compareDebianPart(x.release ?? '', y.release ?? '')
  )
}

/** A tilde sorts before the end, and then come a caret, letters and numbers. Other characters only separate. */
function compareRpmPart(a: string, b: string): number {
  const segments = (text: string): string[] => text.match(/\d+|[a-z]+|[~^]/gi) ?? []
  const rank = (segment: string): number => (/^\d/.test(segment) ? 4 : (['~', '', '^'].indexOf(segment) + 4) % 4)
  return compareLists(segments(a), segments(b), '', (x, y) => {
    return rank(x) - rank(y) || (rank(x) === 4 ? compareDigits(x, y) : compareText(x, y))
  })
}

/** An epoch or a release that only one side gives is not compared, so that `1.2` matches `3:1.2-4.el9`. */
export const rpmOrder: VersionOrder = (a, b) => {
  const [x, y] = [splitVersion(a), splitVersion(b)]
  return (
    (x.epoch && y.epoch ? compareDigits(x.epoch, y.epoch) : 0) ||
    compareRpmPart(x.version, y.version) ||
    (x.release && y.release ? compareRpmPart(x.release, y.release) : 0)
  )
}

/** Letters mark a prerelease, and zeros at the end of the numbers before them do not count. */
export const gemOrder: VersionOrder = (a, b) => {
  const segments = (text: string): string[] => text.replace(/(\.0+)+(?=\.?[a-z])/i, '').match(/\d+|[a-z]+/gi) ?? []
  const isNumber = (segment: string): number => Number(/^\d/.test(segment))
  return compareLists(segments(a), segments(b), '0', (x, y) => {
    return isNumber(x) - isNumber(y) || (isNumber(x) ? compareDigits(x, y) : compareText(x, y))
  })
}

const pythonVersion =
  /^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(a|b|c|rc|alpha|beta|pre|preview)[-_.]?(\d*))?(?:(?:[-_.]?(?:post|rev|r)[-_.]?|-(?=\d))(\d*))?(?:[-_.]?dev[-_.]?(\d*))?(?:\+.*)?$/

function pythonKey(text: string): number[][] | undefined {
  const match = pythonVersion.exec(text.toLowerCase())
  if (!match) return undefined
  const [, epoch = 0, release, phase, pre = 0, post, dev] = match
  const finalPhase = dev !== undefined && post === undefined ? 0 : 4
  const phaseRank = phase === undefined ? finalPhase : phase[0] === 'a' ? 1 : phase[0] === 'b' ? 2 : 3
  const tail = [phaseRank, pre, post ?? -1, dev ?? Number.MAX_SAFE_INTEGER]
  return [[epoch], release!.split('.'), tail].map((part) => part.map(Number))
}

/** PEP 440. What is not such a version, as the name of a branch, equals only itself. */
export const pythonOrder: VersionOrder = (a, b) => {
  const [x, y] = [pythonKey(a), pythonKey(b)]
  if (!x || !y) return compareText(a, b)
  return compareLists(x, y, [], (p, q) => compareLists(p, q, 0, (m, n) => m - n))
}

export const isRange = (text: string): boolean => /^\s*([<>=!]|~[>=])/.test(text)

export interface Bound {
  readonly operator: string
  readonly version: string
}

/** The bounds of a range such as `>=1.2 <2` or `~> 1.4, != 1.4.2`. */
export function boundsOf(range: string): Bound[] {
  const bounds = range.matchAll(/([<>]=?|==?|!=|~[>=])\s*([^\s,<>=]+)/g)
  return [...bounds].map(([, operator, version]) => ({ operator: operator!, version: version! }))
}

function withinBound(version: string, bound: Bound, order: VersionOrder): boolean {
  const { operator } = bound
  const sameSeries = (series: string): boolean =>
    `${version}.`.startsWith(series) || order(version, series.slice(0, -1)) === 0
  if (bound.version.endsWith('.*')) return sameSeries(bound.version.slice(0, -1)) === (operator !== '!=')
  const sign = order(version, bound.version)
  if (operator[0] === '~') return sign >= 0 && sameSeries(`${bound.version.replace(/\.[^.]*$/, '')}.`)
  if (operator === '!=') return sign !== 0
  return operator.includes(sign < 0 ? '<' : sign > 0 ? '>' : '=')
}

/** `wanted` is one version, or a range. */
export function satisfies(version: string, wanted: string, order: VersionOrder): boolean {
  if (!isRange(wanted)) return order(version, wanted) === 0
  const bounds = boundsOf(wanted)
  return bounds.length > 0 && bounds.every((bound) => withinBound(version, bound, order))
}

export function highest(versions: readonly string[], order: VersionOrder): string | undefined {
  return versions.toSorted(order).at(-1)
}
