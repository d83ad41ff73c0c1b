import type { Place } from './source.ts'

export interface Note {
  readonly message: string
  readonly at?: Place | undefined
}

export interface Details {
  /** The other places involved. */
  readonly notes?: readonly Note[] | undefined
  /** The way out, as a sentence. */
  readonly help?: string | undefined
}

/** A fault as a value. Only `cli/` turns it into text. */
export interface Diagnostic extends Details {
  /** Stable and kebab-case: tests and tools match on it, never on the message. */
  readonly code: string
  readonly severity: 'error' | 'warning'
  readonly message: string
  readonly at?: Place | undefined
}

export function error(code: string, message: string, at?: Place, details?: Details): Diagnostic {
  return { code, severity: 'error', message, at, ...details }
}

export function warning(code: string, message: string, at?: Place, details?: Details): Diagnostic {
  return { code, severity: 'warning', message, at, ...details }
}

/** Thrown for a fault in what the user gave us. Anything else that is thrown is a bug of ours. */
export class Problem extends Error {
  constructor(public diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map(({ message }) => message).join('\n'))
  }

  /** Gives a place to the faults that have none, so that low-level code need not carry one around. */
  placeAt(at: Place | undefined): this {
    this.diagnostics = this.diagnostics.map((fault) => (fault.at ? fault : { ...fault, at }))
    return this
  }

  addNote(message: string, at?: Place): this {
    this.diagnostics = this.diagnostics.map((fault) => ({ ...fault, notes: [...(fault.notes ?? []), { message, at }] }))
    return this
  }
}

export function problem(code: string, message: string, at?: Place, details?: Details): Problem {
  return new Problem([error(code, message, at, details)])
}

/** Of whatever was thrown, where the work must go on. Anything but a Problem is a bug of ours. */
export const faultsOf = (thrown: unknown): readonly Diagnostic[] =>
  thrown instanceof Problem ? thrown.diagnostics : [error('internal', `A fault in bunraku: ${String(thrown)}`)]
