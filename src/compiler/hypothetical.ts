// A class or defined resource with an unresolved value is not evaluated, so the catalog lacks what it would declare. But
// some resources act on what the catalog lacks: a purge removes it, and concat writes a file without it. For them a
// second compile, which is then thrown away, does evaluate those bodies.
import type { Hypothetical, Resource } from '../catalog/catalog.ts'
import { Problem } from '../diagnostics/diagnostic.ts'
import type { Log } from '../diagnostics/log.ts'
import type { CompileInputs, Compiler } from './compiler.ts'
import type { DraftResource } from './resource.ts'
import { toResource } from './to-resource.ts'

const isLeftOut = (resource: DraftResource): boolean =>
  resource.of.definition !== undefined && !resource.virtual && resource.isMarked()

export function leavesBodiesOut({ watchesUnresolved, draft }: Compiler): boolean {
  return watchesUnresolved && draft.resources.some(isLeftOut)
}

/** One with no mark of its own takes those of the container that held it back, which name none of its attributes. */
function withMarks(draft: DraftResource, fallback: DraftResource): Resource {
  const resource = toResource(draft)
  if (resource.unresolved) return { ...resource, exported: false }
  let cause: DraftResource | undefined = draft
  while (cause && !cause.isMarked()) cause = cause.scope?.body.resource
  const unresolved = toResource(cause ?? fallback).unresolved!.map(({ name, at }) => ({ name, at }))
  return { ...resource, exported: false, unresolved }
}

export function findHypothetical(
  real: Compiler,
  start: (inputs: CompileInputs) => Compiler,
  evaluateSite: (compiler: Compiler) => unknown,
): Hypothetical {
  // Ruby keeps the log of the compile that last used it, and speaks through it during the run.
  let heard: Log | undefined
  const log: Log = { say: (...said) => heard?.say(...said), report: (diagnostic) => heard?.report(diagnostic) }
  const trial = start({ ...real.inputs, log })
  trial.isTrial = true
  trial.version = real.version
  let complete = true
  try {
    evaluateSite(trial)
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown
    complete = false
  } finally {
    heard = real.log
  }
  const isNew = ({ of, type, title, virtual }: DraftResource): boolean =>
    of.kind === 'compilable_type' && !virtual && (real.draft.find(type, title)?.virtual ?? true)
  const fallback = real.draft.resources.find(isLeftOut)!
  return { resources: trial.draft.resources.filter(isNew).map((draft) => withMarks(draft, fallback)), complete }
}
