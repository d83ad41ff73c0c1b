// A fault as people read it: the message, the line with a mark under the cause, the other places, and the way out.
import { withoutCredentials } from '../diagnostics/credentials.ts'
import type { Diagnostic } from '../diagnostics/diagnostic.ts'
import { formatPlace, type Place, type Span } from '../diagnostics/source.ts'
import { shortPath } from './plain-text.ts'
import type { Paint, Style } from './style.ts'

const maxQuoted = 120
/** The rest of the name is bounded, or a line of `tokentoken...` would take quadratic time. */
const holdsSecret = /Sensitive(?:\.new)?\s*\(\s*['"\d]|ENC\[|(?:passw|secret|token)\w{0,200}['"]?\s*(?:=>|=|:)\s*['"]/i

function quote({ source, start, end }: Span, style: Style, paint: Paint): string[] {
  const line = source.lineAt(start)
  const whole = source.lineText(line)
  if (whole.trim() === '' || holdsSecret.test(whole) || withoutCredentials(whole) !== whole) return []
  const offset = start - source.offsetOfLine(line)
  const from = offset > maxQuoted - 20 ? offset - 40 : 0
  const shown = whole.slice(from, from + maxQuoted).replace(/\p{Cc}/gu, ' ')
  const before = [...shown.slice(0, offset - from)].length
  const width = Math.max([...shown.slice(offset - from, end - start + offset - from)].length, 1)
  const gutter = String(line).padStart(4)
  return [
    `${paint('dim', `${gutter} |`)} ${shown}`,
    `${paint('dim', `${' '.repeat(gutter.length)} |`)} ${' '.repeat(before)}${paint(style, '^'.repeat(width))}`,
  ]
}

export function renderDiagnostic({ severity, message, at, notes = [], help }: Diagnostic, paint: Paint): string {
  const style = severity === 'error' ? 'red' : 'yellow'
  const placeOf = (place: Place): string => withoutCredentials(shortPath(formatPlace(place)))
  const label = paint(style, severity === 'error' ? 'Error:' : 'Warning:')
  const lines = [`${label} ${paint('bold', withoutCredentials(message))}`]
  if (at) lines.push(`  ${paint('dim', '-->')} ${placeOf(at)}`)
  if (at && 'source' in at) lines.push(...quote(at, style, paint))
  for (const note of notes) {
    const where = note.at ? ` (${placeOf(note.at)})` : ''
    lines.push(`  ${paint('cyan', 'note:')} ${withoutCredentials(note.message)}${where}`)
  }
  if (help) lines.push(`  ${paint('green', 'help:')} ${withoutCredentials(help)}`)
  return lines.join('\n')
}
