// The changed lines behind a change: those that fed it in either side's traced compile, and that the other side lacks.
import { referenceTo, type Resource } from '../../catalog/catalog.ts'
import type { Lines, Trace } from '../../compiler/trace/trace.ts'
import { identical } from '../../values/compare.ts'
import type { Build } from './build.ts'
import type { Cause, Move, RelationshipChange, SideName } from './change.ts'
import type { Difference } from './compare.ts'
import type { Edit, Edits, FileEdits } from './edits.ts'
import type { RunGraph } from './graph.ts'
import { relationships, type Managed } from './managed.ts'

type Stretch = Pick<Lines, 'file' | 'first' | 'last'>
/** The lines that something depended on, on one side. */
type Feed = (side: SideName, trace: Trace) => readonly Stretch[]

const sides = ['to', 'from'] as const
export const maxCauses = 10
const isComment = (file: string, text: string): boolean => /\.(pp|e?ya?ml|rb)$/.test(file) && /^\s*(#|$)/.test(text)

const keyOf = ({ file, first, last }: Stretch): string => `${file}:${first}:${last}`

/** The lines of an edit that had a part in a change. */
interface Hit {
  readonly side: SideName
  readonly of: FileEdits
  readonly lines: Set<number>
}

/** Where lines were rewritten one for one, the new ones say more than that the old are gone. */
function asReplaced({ from, to }: Edit, hit: Hit): Hit {
  if (hit.side === 'to' || from.length !== to.length || from.length === 0) return hit
  return { ...hit, side: 'to', lines: new Set([...hit.lines].map((line) => line - from[0]! + to[0]!)) }
}

export class Causes {
  private readonly parents: Partial<Record<SideName, Map<Resource, Resource>>> = {}

  constructor(
    private readonly edits: Edits,
    private readonly builds: Readonly<Record<SideName, Build>>,
    private readonly traces: () => Readonly<Record<SideName, Trace>>,
  ) {}

  /** The changed files of data and configuration that this node's lookups could read. */
  changedData(): Record<SideName, Stretch[]> {
    const of = (side: SideName): Stretch[] => {
      const { code, dataPaths } = this.builds[side]
      const files = [...dataPaths].flatMap((path) => code.filesAt(path))
      return [...files, `${code.side.root}/hiera.yaml`, `${code.side.root}/environment.conf`]
        .filter((file) => this.edits.of(side, file))
        .map((file) => ({ file }))
    }
    return { from: of('from'), to: of('to') }
  }

  ofDifference(difference: Difference): Cause[] {
    const declaration: Feed = (side, trace) => {
      const managed = difference[side]
      return managed ? trace.linesOfDeclaration(declared(managed)) : []
    }
    const values: Feed = (side, trace) => this.valuesOf(difference, side, trace)
    const novel: Feed = (side, trace) =>
      difference[side] ? this.novelLines(declared(difference[side]), side, trace) : []
    const parameters: Feed = (_, trace) => this.parametersBehind([declaration, values], trace)
    const isChanged = difference.from && difference.to
    return this.firstOf(isChanged ? [values, parameters, declaration] : [novel, parameters, declaration, values])
  }

  ofOrder(change: Move | RelationshipChange, graphs: Readonly<Record<SideName, RunGraph>>): Cause[] {
    const moved = change.kind === 'moved' ? change.resources : [change.resource]
    const names = [moved, change.others].flatMap((all) => [...all.slice(0, maxCauses), all.at(-1)!])
    const ends = (side: SideName, around: boolean): Resource[] => {
      const entries = new Set(names.flatMap((name) => graphs[side].entries.get(name) ?? []))
      if (around) for (const { containers } of entries) for (const container of containers) entries.add(container)
      return [...entries].map((entry) => entry.resource)
    }
    const written =
      (around: boolean): Feed =>
      (side, trace) =>
        ends(side, around).flatMap((end) =>
          [...relationships, 'stage'].flatMap((kind) => trace.linesOfAttribute(end, kind)),
        )
    const declarations: Feed = (side, trace) => ends(side, true).flatMap((end) => trace.linesOfDeclaration(end))
    return this.firstOf([written(false), written(true), declarations])
  }

  /** Where no chain was found, as for a `lookup` that now finds nothing. */
  guess(): Cause[] {
    const changed = this.changedData()
    return this.among((side) => changed[side]).map((cause) => ({ ...cause, isGuess: true }))
  }

  /** What made a resource exist, less what made the nearest container exist that the other side has as well. */
  private novelLines(resource: Resource, side: SideName, trace: Trace): Stretch[] {
    const { edges } = this.builds[side].effects.catalog
    const others = this.builds[side === 'to' ? 'from' : 'to'].effects.containers
    const parents = (this.parents[side] ??= new Map(edges.map(({ source, target }) => [target, source])))
    const around = new Set([resource])
    for (const inner of around) around.add(parents.get(inner) ?? inner)
    const kept = [...around].find((container) => others.has(referenceTo(container)))
    const innocent = new Set(kept && trace.linesOfDeclaration(kept).map(keyOf))
    return trace.linesOfDeclaration(resource).filter((lines) => !innocent.has(keyOf(lines)))
  }

  private valuesOf(difference: Difference, side: SideName, trace: Trace): Stretch[] {
    const managed = difference[side]
    if (!managed) return []
    const lines: Stretch[] = []
    const names = new Set(difference.attributes)
    for (const piece of difference.pieces) {
      names.add(piece.attribute)
      if (piece.attribute === 'content') names.add('source')
      if (piece[side]?.path) lines.push({ file: piece[side].path })
    }
    for (const name of names) lines.push(...trace.linesOfAttribute(declared(managed), name))
    if (managed.assembly && difference.pieces.length > 0) lines.push(...this.fragmentsOf(difference, side, trace))
    return lines
  }

  private fragmentsOf(difference: Difference, side: SideName, trace: Trace): Stretch[] {
    const other = side === 'to' ? 'from' : 'to'
    const partsOf = (name: SideName): Resource[] => {
      const assembly = difference[name]?.assembly
      return assembly ? [assembly.whole, ...assembly.fragments] : []
    }
    const { payloads } = this.builds[side].code
    const twins = new Map(partsOf(other).map((part) => [`${part.type} ${part.title}`, part]))
    return partsOf(side).flatMap((part) => {
      const twin = twins.get(`${part.type} ${part.title}`)
      if (twin && this.builds[other].code.payloads.keyOf(twin) === payloads.keyOf(part)) return []
      const source = payloads.sourceOf(part)
      const names = twin ? differing(part, twin) : [...part.parameters.keys()]
      const values = names.flatMap((name) => trace.linesOfAttribute(part, name))
      return [...(source ? [{ file: source }] : []), ...values, ...(twin ? [] : this.novelLines(part, side, trace))]
    })
  }

  /**
   * A new line of data that turns a resource off feeds nothing of it on either side. But it sets a parameter of a class,
   * and on the side that has the resource, the lines behind that parameter do feed it.
   */
  private parametersBehind(feeds: readonly Feed[], trace: Trace): Stretch[] {
    const traces = this.traces()
    const fed = new Set(sides.flatMap((side) => feeds.flatMap((feed) => feed(side, traces[side]).map(keyOf))))
    const lines: Stretch[] = []
    for (const [reference, { resource }] of this.builds.to.effects.containers) {
      const old = this.builds.from.effects.containers.get(reference)?.resource
      for (const name of old ? differing(resource, old) : []) {
        const behind = sides.flatMap((side) => traces[side].linesOfAttribute(resource, name))
        if (behind.some((each) => each.direct && fed.has(keyOf(each))))
          lines.push(...trace.linesOfAttribute(resource, name))
      }
    }
    return lines
  }

  private firstOf(feeds: readonly Feed[]): Cause[] {
    for (const feed of feeds) {
      const causes = this.among((side) => feed(side, this.traces()[side]))
      if (causes.length > 0) return causes
    }
    return []
  }

  /** An edit is named by its new lines, and by its old ones only where none of the new ones had a part. */
  private among(stretchesOf: (side: SideName) => readonly Stretch[]): Cause[] {
    const hits = new Map<Edit, Hit>()
    for (const side of sides) {
      for (const { file, first = 1, last = Infinity } of stretchesOf(side)) {
        const of = this.edits.of(side, file)
        for (const edit of of?.edits ?? []) {
          const lines = edit[side].filter((line) => line >= first && line <= last)
          if (lines.length === 0 && edit.from.length + edit.to.length > 0) continue
          if (!hits.has(edit)) hits.set(edit, { side, of: of!, lines: new Set() })
          if (hits.get(edit)!.side === side) for (const line of lines) hits.get(edit)!.lines.add(line)
        }
      }
    }
    const causesOf = (keepsComments: boolean): Cause[] =>
      [...hits].flatMap(([edit, hit]) => {
        const { side, lines: all } = asReplaced(edit, hit)
        const { file, lines: texts } = hit.of
        if (all.size === 0) return { side, file }
        const lines = [...all]
          .filter((line) => keepsComments || !isComment(file, texts[side][line - 1]!))
          .sort((a, b) => a - b)
        const [line, last] = [lines[0], lines.at(-1)]
        if (line === undefined) return []
        return { side, file, line, lastLine: last === line ? undefined : last, text: texts[side][line - 1]!.trim() }
      })
    const causes = causesOf(false)
    return (causes.length > 0 ? causes : causesOf(true)).slice(0, maxCauses)
  }
}

/** The resource that the code declared. */
export const declared = ({ resource, assembly }: Managed): Resource => assembly?.whole ?? resource

function differing({ parameters: one }: Resource, { parameters: other }: Resource): string[] {
  const names = new Set([...one.keys(), ...other.keys()])
  return [...names].filter((name) => !identical(one.get(name) ?? null, other.get(name) ?? null))
}
