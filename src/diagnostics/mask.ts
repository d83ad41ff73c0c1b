// Taking secrets out of what is said.
import type { Diagnostic } from './diagnostic.ts'

export type Mask = (text: string) => string

export const unmasked: Mask = (text) => text

export function masked(fault: Diagnostic, mask: Mask): Diagnostic {
  const notes = fault.notes?.map((note) => ({ ...note, message: mask(note.message) }))
  return { ...fault, message: mask(fault.message), help: fault.help && mask(fault.help), notes }
}
