/** The text of one file. Offsets become lines only when somebody asks. */
export class Source {
  private lineStarts: number[] | undefined

  constructor(
    readonly path: string,
    readonly text: string,
  ) {}

  /** The 1-based line that holds an offset. */
  lineAt(offset: number): number {
    const starts = this.starts()
    let low = 0
    let high = starts.length - 1
    while (low < high) {
      const middle = (low + high + 1) >> 1
      if (starts[middle]! <= offset) low = middle
      else high = middle - 1
    }
    return low + 1
  }

  offsetOfLine(line: number): number {
    return this.starts()[line - 1] ?? this.text.length
  }

  lineText(line: number): string {
    return this.text.slice(this.offsetOfLine(line), this.offsetOfLine(line + 1)).replace(/\r?\n$/, '')
  }

  private starts(): number[] {
    if (this.lineStarts) return this.lineStarts
    const starts = [0]
    for (let at = this.text.indexOf('\n'); at >= 0; at = this.text.indexOf('\n', at + 1)) starts.push(at + 1)
    return (this.lineStarts = starts)
  }
}

/** A stretch of a file whose text is at hand, so that messages can quote it. */
export interface Span {
  readonly source: Source
  readonly start: number
  readonly end: number
}

/** A place that is named but never quoted: its text is not at hand, or it holds a secret. */
export interface FileLine {
  readonly file: string
  readonly line?: number | undefined
}

export type Place = Span | FileLine

export function locate(place: Place): FileLine {
  return 'source' in place ? { file: place.source.path, line: place.source.lineAt(place.start) } : place
}

/** `path:line`, the one spelling of a place in all output. */
export function formatPlace(place: Place): string {
  const { file, line } = locate(place)
  return line === undefined ? file : `${file}:${line}`
}
