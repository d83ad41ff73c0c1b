// Diagnostics as they cross from a worker. A span holds its whole file, so only its line goes along.
import type { Diagnostic } from '../../diagnostics/diagnostic.ts'
import { locate, Source, type FileLine, type Place, type Span } from '../../diagnostics/source.ts'

/** It is a FileLine to anyone who does not want the quotation. */
interface QuotedLine extends FileLine {
  readonly line: number
  readonly text: string
  readonly from: number
  readonly to: number
}

function quotedLine({ source, start, end }: Span): QuotedLine {
  const line = source.lineAt(start)
  const [text, offset] = [source.lineText(line), source.offsetOfLine(line)]
  return { file: source.path, line, text, from: start - offset, to: Math.min(end - offset, text.length) }
}

/** `shown` rewrites paths, in places and in messages. What goes to a log or to a node is not to be `quoted`. */
export function portable(
  diagnostic: Diagnostic,
  shown = (text: string): string => text,
  { quoted = true } = {},
): Diagnostic {
  const { message, at, notes, help } = diagnostic
  const moved = (place: FileLine): FileLine => ({ ...place, file: shown(place.file) })
  return {
    ...diagnostic,
    message: shown(message),
    at: at && moved(quoted && 'source' in at ? quotedLine(at) : locate(at)),
    notes: notes?.map((note) => ({ message: shown(note.message), at: note.at && moved(locate(note.at)) })),
    help: help && shown(help),
  }
}

/** Makes a portable diagnostic's place a span again, so that its line is quoted. */
export function quotable(diagnostic: Diagnostic): Diagnostic {
  const at: Place | QuotedLine | undefined = diagnostic.at
  if (!at || !('text' in at)) return diagnostic
  const { file, line, text, from, to } = at as QuotedLine
  const source = new Source(file, '\n'.repeat(line - 1) + text)
  return { ...diagnostic, at: { source, start: line - 1 + from, end: line - 1 + to } }
}
