// Functions that declare classes, or speak of the container that calls them.
import { readEvaluation } from '../../catalog/evaluation.ts'
import { problem } from '../../diagnostics/diagnostic.ts'
import { inspect } from '../../values/print.ts'
import { ClassType } from '../../values/types/catalog-entries.ts'
import { flatten, type Value } from '../../values/value.ts'
import { includeClasses } from '../containers.ts'
import { canonicalName } from '../definitions.ts'
import { asAttributeValue, referenceValue } from '../references.ts'
import type { DraftResource } from '../resource.ts'
import type { CompilerCall } from './compiler-function.ts'
import type { FunctionFamily } from './function.ts'
import { arg, arrayOf, either, optional, rest, takes } from './signature.ts'

function classNameOf(value: Value, call: CompilerCall): string {
  const name = value instanceof ClassType ? value.className : value
  if (typeof name === 'string' && name !== '') return canonicalName(name)
  throw problem('wrong-argument', `${call.name} takes the names of classes, not ${inspect(value)}`)
}

function include(args: readonly Value[], call: CompilerCall): DraftResource[] {
  return includeClasses(
    flatten(args).map((value) => classNameOf(value, call)),
    call.at,
    call.scope,
  )
}

const tags = rest(either(arg.string, arrayOf(arg.any)))

export const classFunctions: FunctionFamily<CompilerCall> = {
  include: takes([rest(arg.any)], (args, call) => include(args, call).map(referenceValue)),

  contain: takes([rest(arg.any)], (args, call) => {
    const classes = include(args, call)
    for (const each of classes) call.scope.body.resource.contain(each)
    return classes.map(referenceValue)
  }),

  require: takes([rest(arg.any)], (args, call) => {
    const references = include(args, call).map(referenceValue)
    const { resource, author } = call.scope.body
    const value = flatten([resource.get('require') ?? [], asAttributeValue(references)]).filter((each) => each !== null)
    resource.set('require', { value, at: call.at, author })
    return references
  }),

  tag: takes([rest(arg.any)], (names, { scope }) => {
    scope.body.resource.addTags(names)
    return null
  }),

  tagged: takes([tags], (names, { scope, compiler }) =>
    flatten(names).every((name) => {
      const tag = String(name).toLowerCase()
      return compiler.draft.tags.has(tag) || scope.body.resource.isTagged(tag)
    }),
  ),

  evaluation: takes([optional(arg.hash)], ([settings], { scope, compiler }) => {
    const { resource } = scope.body
    resource.evaluation = { ...resource.evaluation, ...readEvaluation(settings ?? []) }
    if (resource.evaluation.onUnresolved) compiler.watchesUnresolved = true
    return null
  }),
}
