// From a difference to what is shown of it.
import { holdsSecret } from '../../catalog/types/read.ts'
import { locate } from '../../diagnostics/source.ts'
import { redacted } from '../../diagnostics/wording.ts'
import { chunksOf } from '../../resources/file/bytes.ts'
import { unifiedDiff } from '../../resources/file/diff.ts'
import { Hash } from '../../values/hash.ts'
import { inspect, printWith, quote, toText } from '../../values/print.ts'
import { flatten, isArray, RichValue, type Value } from '../../values/value.ts'
import { relativeTo } from './build.ts'
import { declared } from './causes.ts'
import type { AttributeChange, Cause, ResourceChange } from './change.ts'
import type { Comparison, Difference, PieceDifference } from './compare.ts'
import { isSecret, type Masks } from './discretion.ts'
import { relationships } from './managed.ts'
import { bytesIn, type Piece } from './payload.ts'

const sides = ['from', 'to'] as const
const secretNote = 'It holds a secret, and is not shown.'
/** A longer value is shown as a diff of its lines or elements. */
const maxInline = 100

function contentOf(piece: Piece | undefined): Iterable<Buffer> {
  return piece?.path ? chunksOf({ path: piece.path, follow: true }) : [Buffer.from(bytesIn(piece?.value ?? null) ?? '')]
}

function asLines(value: Value | undefined): string {
  if (value === undefined || typeof value === 'string') return value?.replace(/(?<!\n)$/, '\n') ?? ''
  if (isArray(value)) return value.map((element) => `${inspect(element)}\n`).join('')
  if (!(value instanceof Hash)) return `${inspect(value)}\n`
  return [...value].map(([key, element]) => `${inspect(key)} => ${inspect(element)}\n`).join('')
}

export class Describer {
  private hasHidden = false

  constructor(
    private readonly difference: Difference,
    private readonly comparison: Comparison,
    private readonly masks: Masks,
  ) {}

  async describe(causes: readonly Cause[]): Promise<ResourceChange> {
    const { from, to, attributes: names, pieces, purgedBy } = this.difference
    const { resource, namevar, attributes: values } = (to ?? from)!
    const attributes: AttributeChange[] = []
    for (const name of names) {
      if (from || name !== namevar || values.get(name) !== resource.title) attributes.push(await this.attribute(name))
    }
    if (!from) attributes.push(...this.relationships())
    for (const piece of pieces) attributes.push(await this.piece(piece))
    const at = resource.at && locate(resource.at)
    return {
      kind: !from ? 'added' : to ? 'changed' : 'removed',
      resource: this.reference(),
      exported: resource.exported || undefined,
      at: at && { ...at, file: relativeTo(this.comparison[to ? 'to' : 'from'].folder, at.file) },
      purgedBy: purgedBy && this.masks.reference(purgedBy),
      attributes,
      causes: this.masks.quoted(causes, !this.hasHidden && !this.touchesSecret()),
    }
  }

  private reference(): string {
    const side = this.difference.to ? 'to' : 'from'
    const managed = this.difference[side]!
    const isHidden = this.masks.traces[side]?.isSecret(declared(managed))
    this.hasHidden ||= isHidden === true
    return `${managed.resource.type}[${isHidden ? redacted : this.masks.mask(managed.resource.title)}]`
  }

  /** Nothing of a removed resource is shown, but the lines that declared it may spell out a secret. */
  private touchesSecret(): boolean {
    const { from, to } = this.difference
    return !to && [...from!.attributes.keys()].some((name) => this.isSecret(name))
  }

  private isSecret(name: string): boolean {
    return sides.some((side) => this.difference[side] && isSecret(this.difference[side], name, this.masks.traces[side]))
  }

  private hidden(change: AttributeChange, note = secretNote): AttributeChange {
    this.hasHidden = true
    return { ...change, note }
  }

  private hidesDiffs(): boolean {
    return sides.some((side) => ['false', 'no'].includes(String(this.difference[side]?.attributes.get('show_diff'))))
  }

  private relationships(): AttributeChange[] {
    const { parameters } = declared(this.difference.to!)
    return relationships.flatMap((name) => {
      const others = [...new Set(flatten(parameters.get(name) ?? []).map((each) => this.masks.reference(toText(each))))]
      if (others.length === 0) return []
      return { name, to: others.length > 1 ? `[${others.join(', ')}]` : others[0]! }
    })
  }

  private async attribute(name: string): Promise<AttributeChange> {
    if (this.isSecret(name)) return this.hidden({ name })
    if (this.hidesDiffs() && (name === 'content' || name === 'value')) return this.hidden({ name }, 'show_diff is off.')
    const [from, to] = sides.map((side) => this.difference[side]?.attributes.get(name))
    const show = (value: Value): string => {
      if (typeof value === 'string') return quote(this.masks.mask(value))
      return value === null || value instanceof RichValue ? this.masks.mask(inspect(value)) : printWith(value, show)
    }
    const [old, fresh] = [from, to].map((value) => (value === undefined ? undefined : show(value)))
    const hasLines = [from, to].some((value) => typeof value === 'string' && value.trimEnd().includes('\n'))
    if (hasLines && to === undefined) return { name, note: 'It is no longer managed.' }
    const isLong = old && fresh && Math.max(old.length, fresh.length) > maxInline && typeof to === 'object'
    if ((!hasLines && !isLong) || asLines(from) === asLines(to)) return { name, from: old, to: fresh }
    const [before, after] = [from, to].map((value) => ({ digest: '', value: asLines(value) }))
    return { name, ...(await this.diff(before, after, [])) }
  }

  private async piece({ attribute: name, name: below, from, to }: PieceDifference): Promise<AttributeChange> {
    const change = { name, file: below ? this.masks.mask(below) : undefined }
    if (!from && !to) return { ...change, note: 'Its fragments have changed, and concat cannot put them together.' }
    const holdsSensitive = [from, to].some((piece) => holdsSecret(piece?.value))
    if (holdsSensitive || this.isSecret(name) || this.isSecret('source')) return this.hidden(change)
    if (this.hidesDiffs()) return this.hidden(change, 'show_diff is off.')
    const shown = await this.diff(from, to, this.secretFragments())
    if (!to) return { ...change, note: 'The source no longer has it.' }
    return { ...change, ...shown, note: shown.note ?? (shown.diff ? undefined : 'It is empty.') }
  }

  private secretFragments(): string[] {
    return sides.flatMap((side) => {
      const fragments = this.difference[side]?.assembly?.fragments ?? []
      const secret = fragments.filter((fragment) => this.masks.traces[side]?.isSecret(fragment, 'content'))
      return secret.map(({ parameters }) => String(bytesIn(parameters.get('content') ?? null) ?? ''))
    })
  }

  private async diff(
    from: Piece | undefined,
    to: Piece | undefined,
    secrets: readonly string[],
  ): Promise<Pick<AttributeChange, 'diff' | 'note'>> {
    const [old, fresh] = [bytesIn(from?.value ?? null), bytesIn(to?.value ?? null)]
    const texts = typeof old === 'string' && typeof fresh === 'string' ? this.comparison.neutral(old, fresh) : undefined
    const [before, after] = texts?.map((value) => ({ digest: '', value })) ?? [from, to]
    const patch = await unifiedDiff('file', contentOf(before), contentOf(after))
    if (!patch.startsWith('--- ')) return { note: patch.trim() }
    const wholes = [before, after].map((piece) => Buffer.concat([...contentOf(piece)]).toString())
    const lines = patch.split('\n').slice(2)
    // The mark at the start of each line, and the heads of hunks, are no part of the file.
    const masked = this.masks.mask(lines.map((line) => line.slice(1)).join('\n'), wholes, secrets).split('\n')
    const diff = lines.map((line, index) => (/^[-+ ]/.test(line) ? line[0] + masked[index]! : line)).join('\n')
    this.hasHidden ||= diff !== lines.join('\n')
    return { diff: diff || undefined }
  }
}
