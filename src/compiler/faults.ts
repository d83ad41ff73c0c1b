// Giving faults their places as they travel up through the evaluator.
import { problem, Problem } from '../diagnostics/diagnostic.ts'
import { formatPlace, type Place } from '../diagnostics/source.ts'

const maxNotes = 6

/** What to rethrow: a fault gains a place if it has none. */
export function placed(thrown: unknown, at: Place | undefined): unknown {
  if (thrown instanceof Problem) return thrown.placeAt(at)
  if (!(thrown instanceof RangeError)) return thrown
  const isStack = thrown.message.includes('call stack')
  return problem(
    isStack ? 'too-deep' : 'too-large',
    isStack ? 'This is nested too deeply to evaluate' : 'This value is too large',
    at,
  )
}

/** What to rethrow: a fault also says how it was reached, in a few lines that each name a new place. */
export function reachedFrom(thrown: unknown, how: string, at: Place | undefined): unknown {
  const fault = placed(thrown, at)
  if (!(fault instanceof Problem) || !at) return fault
  const here = formatPlace(at)
  fault.diagnostics = fault.diagnostics.map((diagnostic) => {
    const notes = diagnostic.notes ?? []
    const isNamed = [diagnostic, ...notes].some((other) => other.at && formatPlace(other.at) === here)
    return isNamed || notes.length >= maxNotes ? diagnostic : { ...diagnostic, notes: [...notes, { message: how, at }] }
  })
  return fault
}
