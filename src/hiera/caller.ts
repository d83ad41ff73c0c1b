import type { Type } from '../values/types/type.ts'
import type { Value } from '../values/value.ts'

/** The code that asks for a key, as Hiera sees it. */
export interface Caller {
  /** The nearest class, for the `calling_class` of version 3. */
  readonly className?: string | undefined
  /** `x`, `::x` or `a::b::x`. Undefined where it is not set. */
  variable(name: string): Value | undefined
  callFunction(name: string, args: readonly Value[]): Value
  parseType(text: string): Type
}

/** The variables that a result was computed from. It holds for any caller that sees the same values. */
export class Dependencies {
  private readonly names: string[] = []
  private readonly values: (Value | undefined)[] = []

  /** The same caller, with each variable that it gives noted here. */
  watch(caller: Caller): Caller {
    return withVariables(caller, (name) => {
      const value = caller.variable(name)
      if (!this.names.includes(name)) {
        this.names.push(name)
        this.values.push(value)
      }
      return value
    })
  }

  holdFor(caller: Caller): boolean {
    for (let index = 0; index < this.names.length; index++) {
      if (caller.variable(this.names[index]!) !== this.values[index]) return false
    }
    return true
  }
}

export function withVariables(caller: Caller, variable: Caller['variable']): Caller {
  return {
    className: caller.className,
    variable,
    callFunction: (name, args) => caller.callFunction(name, args),
    parseType: (text) => caller.parseType(text),
  }
}

/** The three variables that only version 3 has. */
export function withCallingClass(caller: Caller): Caller {
  return withVariables(caller, (name) => {
    if (name === 'calling_module') return caller.variable('module_name') ?? null
    if (name === 'calling_class') return caller.className ?? null
    return name === 'calling_class_path' ? (caller.className?.replaceAll('::', '/') ?? null) : caller.variable(name)
  })
}
