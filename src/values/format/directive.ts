import { problem } from '../../diagnostics/diagnostic.ts'
import { sliceText, textLength } from '../text.ts'

/** One `%[flags][width][.precision]letter`. */
export interface Directive {
  readonly flags: string
  readonly width: number | undefined
  readonly precision: number | undefined
  readonly letter: string
}

const widest = 1_000_000

/** A width or a precision. */
export function checkedWidth(width: number): number {
  if (Math.abs(width) > widest) throw problem('bad-format', `a format cannot be wider than ${widest} characters`)
  return width
}

export function pad(text: string, { flags, width = 0 }: Directive): string {
  const padding = ' '.repeat(Math.max(0, width - textLength(text)))
  return flags.includes('-') ? text + padding : padding + text
}

/** Cuts text to the precision and pads it to the width. */
export function fit(text: string, directive: Directive): string {
  return pad(directive.precision === undefined ? text : sliceText(text, 0, directive.precision), directive)
}
