import { problem } from '../diagnostics/diagnostic.ts'
import { Deferred } from './deferred.ts'
import { inspect, toText } from './print.ts'
import type { Type } from './types/type.ts'
import { isArray, Sensitive, type Value } from './value.ts'

/** `Type.new(args)`. */
export function construct(type: Type, [first = null, second]: readonly Value[]): Value {
  if (type.name === 'Sensitive') return first instanceof Sensitive ? first : new Sensitive(first)
  if (type.name === 'Deferred') return new Deferred(toText(first), isArray(second) ? second : [])
  if (type.name === 'String' && second === '%p') return inspect(first)
  throw problem('bad-conversion', `${type.name}.new is not supported`)
}
