/** What stands for a secret in all output. */
export const redacted = '[redacted]'

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`

export function cut(text: string, width: number): string {
  return text.length > width ? `${text.slice(0, width - 3).replace(/[\ud800-\udbff]$/, '')}...` : text
}

/** `most` may be Infinity. */
export function argumentCount(least: number, most: number): string {
  if (most === Infinity) return `at least ${counted(least, 'argument')}`
  return least === most ? counted(least, 'argument') : `${least} to ${most} arguments`
}

/** Writes the control characters that a global pattern finds as `\x1b`, so that they cannot steer a terminal. */
export const withEscapes = (text: string, controls: RegExp): string =>
  text.replace(controls, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`)
