import { problem } from '../../diagnostics/diagnostic.ts'
import { checkArguments, type Arguments, type Parameter } from '../../values/signature.ts'
import type { Value } from '../../values/value.ts'
import type { Call, Lambda, PuppetFunction } from './function.ts'

export { arg, arrayOf, either, ofKind, ofType, oneOf, optional, parameter, rest } from '../../values/signature.ts'

/** What a function wants of its block. One that says nothing refuses a block. */
export interface BlockRule {
  readonly required: boolean
  /** The numbers of arguments that it can give the block. With none, any block will do. */
  readonly counts: readonly number[]
}

export const needsBlock = (...counts: number[]): BlockRule => ({ required: true, counts })
export const allowsBlock = (...counts: number[]): BlockRule => ({ required: false, counts })

/**
 * A function whose arguments are checked before its body runs:
 *
 *     takes([arg.string, optional(arg.integer), rest(arg.any)], ([text, count, ...others], call) => ...)
 */
export function takes<const P extends readonly Parameter<unknown>[], C extends Call = Call>(
  parameters: P,
  body: (args: Arguments<P>, call: C) => Value,
  block?: BlockRule,
): PuppetFunction<C> {
  return (args, call) => {
    const checked = checkArguments(call.name, parameters, args)
    if (block || call.block) checkBlock(call, block)
    return body(checked, call)
  }
}

export function canTake(block: Lambda, count: number): boolean {
  return count >= block.minArguments && count <= block.maxArguments
}

function checkBlock({ name, block }: Call, rule: BlockRule | undefined): void {
  if (!rule) throw problem('unexpected-block', `${name} does not take a block`)
  if (!block) {
    if (rule.required) throw problem('missing-block', `${name} needs a block`)
  } else if (rule.counts.length > 0 && !rule.counts.some((count) => canTake(block, count))) {
    const wanted = `${rule.counts.join(' or ')} parameter${rule.counts.at(-1) === 1 ? '' : 's'}`
    throw problem('wrong-block', `${name} needs a block with ${wanted}`)
  }
}
