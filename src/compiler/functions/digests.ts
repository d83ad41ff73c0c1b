import { problem } from '../../diagnostics/diagnostic.ts'
import loadCrypto from '../../values/crypto.cts'
import { rubyText } from '../../values/format/ruby-text.ts'
import { Hash } from '../../values/hash.ts'
import { lowerCase } from '../../values/text.ts'
import { RubyRandom } from '../../values/random.ts'
import { checkArguments } from '../../values/signature.ts'
import { flatten, isTruthy, type Value } from '../../values/value.ts'
import type { FunctionFamily, PuppetFunction } from './function.ts'
import { arg, either, optional, rest, takes } from './signature.ts'
import { legacyArgument } from './strings.ts'

const hexDigest = (algorithm: string, text: string): string =>
  loadCrypto().createHash(algorithm).update(text).digest('hex')

function digest(algorithm: string): PuppetFunction {
  return takes([arg.any], ([value], { name }) =>
    hexDigest(algorithm, checkArguments(name, [arg.string], [legacyArgument(value)])[0]),
  )
}

const member = (hash: Value | undefined, key: string): Value | undefined =>
  hash instanceof Hash ? hash.get(key) : undefined

export const digestFunctions: FunctionFamily = {
  md5: digest('md5'),
  sha1: digest('sha1'),
  sha256: digest('sha256'),
  digest: digest('sha256'),

  fqdn_rand: takes(
    [either(arg.numeric, arg.string), optional(arg.any), rest(arg.any)],
    ([max, seed = null, folds = false], call) => {
      const limit = BigInt(/^\s*\+?(\d*)/.exec(rubyText(max))![1]!)
      if (limit === 0n) throw problem('wrong-argument', `fqdn_rand needs a limit of at least 1, got '${rubyText(max)}'`)
      const fqdn = rubyText(member(member(call.variable('::facts'), 'networking'), 'fqdn') ?? null)
      const text = flatten([isTruthy(folds) ? lowerCase(fqdn) : fqdn, String(limit), legacyArgument(seed)])
        .map(rubyText)
        .join(':')
      return new RubyRandom(BigInt(`0x${hexDigest('md5', text)}`)).below(limit)
    },
  ),
}
