import { problem } from '../../diagnostics/diagnostic.ts'
import { construct } from '../../values/construct.ts'
import { reducedTypeOf, typeOf } from '../../values/types/infer.ts'
import { describeMismatch } from '../../values/types/mismatch.ts'
import { Sensitive, type Value } from '../../values/value.ts'
import type { Call, FunctionFamily } from './function.ts'
import { allowsBlock, arg, either, oneOf, optional, rest, takes } from './signature.ts'

/** The value, or what the call's block makes of it. */
const passed = (value: Value, { block }: Call): Value => (block ? block.call([value]) : value)

export const typingFunctions: FunctionFamily = {
  new: takes(
    [arg.type, rest(arg.any)],
    ([type, ...args], call) =>
      passed(
        construct(type, args, (text) => call.parseType(text)),
        call,
      ),
    allowsBlock(1),
  ),

  convert_to: takes(
    [arg.any, arg.type, rest(arg.any)],
    ([value, type, ...args], call) =>
      passed(
        construct(type, [value, ...args], (text) => call.parseType(text)),
        call,
      ),
    allowsBlock(1),
  ),

  type: takes([arg.any, optional(oneOf('detailed', 'reduced', 'generalized'))], ([value, method = 'detailed']) => {
    if (method === 'detailed') return typeOf(value)
    return method === 'reduced' ? reducedTypeOf(value) : reducedTypeOf(value).generalized()
  }),

  assert_type: takes(
    [either(arg.type, arg.string), arg.any],
    ([given, value], call) => {
      const type = typeof given === 'string' ? call.parseType(given) : given
      if (type.has(value)) return value
      if (call.block) return call.block.call([type, typeOf(value)])
      throw problem('type-mismatch', `assert_type ${describeMismatch(type, value)}`)
    },
    allowsBlock(2),
  ),

  unwrap: takes(
    [arg.any],
    ([value], call) => passed(value instanceof Sensitive ? value.value : value, call),
    allowsBlock(1),
  ),

  annotate() {
    throw problem('unsupported', 'annotate is not supported: values carry no annotations')
  },
}
