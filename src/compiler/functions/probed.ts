import { holdsProbed, probedCalls, splitProbedKey } from '../../catalog/probed.ts'
import { problem } from '../../diagnostics/diagnostic.ts'
import { Deferred } from '../../values/deferred.ts'
import type { FunctionFamily } from './function.ts'

export const probedFunctions: FunctionFamily = {
  probed(args, { block }) {
    const [key] = args
    const known = typeof key === 'string'
    if (args.length !== 1 || block || !(known || holdsProbed(args))) {
      throw problem('bad-arguments', "'probed' takes one string, such as 'dns.nameserver'")
    }
    if (known) splitProbedKey(key)
    return new Deferred(probedCalls.read, args)
  },
}
