import { error, Problem, type Details, type Diagnostic } from '../diagnostics/diagnostic.ts'
import type { Entry } from './graph.ts'
import { discreetly } from './secrets.ts'

export type ReportFault = (fault: Diagnostic) => void

/** A fault of one resource, placed at one of its parameters or else at its declaration. */
export function faultOf(entry: Entry, code: string, message: string, parameter = '', details?: Details): Diagnostic {
  return error(code, `${entry.reference}: ${message}`, discreetly(entry.resource, entry.placeOf(parameter)), details)
}

/** Whatever a driver threw. A provider's bug fails its resource, and the run goes on. */
export function diagnosticsOf(thrown: unknown): readonly Diagnostic[] {
  if (thrown instanceof Problem) return thrown.diagnostics
  return [error('resource-failed', thrown instanceof Error ? thrown.message : String(thrown))]
}

/** Undefined for a resource that has all its values. */
export function marksOf({ resource: { unresolved } }: Entry): Diagnostic[] | undefined {
  if (!unresolved?.length) return undefined
  return [...new Map(unresolved.map(({ name, at }) => [name, at]))].map(([name, at]) => {
    const notes = at && [{ message: `${name} is read here`, at }]
    return error('unresolved-value', `${name} has no value`, undefined, { notes })
  })
}
