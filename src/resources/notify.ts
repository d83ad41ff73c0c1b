import { notifyType } from '../catalog/types/small-types.ts'
import { redacted } from '../diagnostics/wording.ts'
import { inspect } from '../values/print.ts'
import type { ResourceTypeDriver } from './contract.ts'
import { declaredDriver, isSecret } from './declared-driver.ts'
import type { Machine } from './machine.ts'

export function notifyDriver(machine: Machine): ResourceTypeDriver {
  return declaredDriver(notifyType, ({ name, message = name, withpath }, resource) => ({
    plan(turn) {
      const text = isSecret(resource, 'message') ? redacted : typeof message === 'string' ? message : inspect(message)
      const { level } = turn
      const apply = (): void => (withpath ? turn.say(level, text) : machine.options.log.say(level, text))
      return [{ property: 'message', from: 'absent', to: text, message: 'shown', apply }]
    },
  }))
}
