// The drivers of a run: the core types, modules' types, and core types where a module gives the provider.
import { coreTypeDeclaration } from '../../catalog/types/index.ts'
import { describeRubyType } from '../../ruby/type-naming.ts'
import type { DriverLookup, ResourceTypeDriver } from '../contract.ts'
import { RubyDriver } from './driver.ts'
import { withModuleProviders } from './module-providers.ts'
import { RubySession, type SessionOptions } from './session.ts'

export interface RubyDriverOptions extends SessionOptions {
  readonly core: DriverLookup
  /** The first module's file at this path below `lib`. */
  pluginFile(relative: string): string | undefined
}

export function rubyDrivers(options: RubyDriverOptions): DriverLookup {
  const session = new RubySession(options)
  const drivers = new Map<string, ResourceTypeDriver | undefined>()

  function driverOf(type: string): ResourceTypeDriver | undefined {
    const core = options.core(type)
    if (core) {
      const builtIn = coreTypeDeclaration(type)?.providers
      const fileOf = (provider: string): string | undefined =>
        builtIn && provider in builtIn ? undefined : options.pluginFile(`puppet/provider/${type}/${provider}.rb`)
      return withModuleProviders(core, session, fileOf)
    }
    const file = /^\w+$/.test(type) ? options.pluginFile(`puppet/type/${type}.rb`) : undefined
    return file === undefined ? undefined : new RubyDriver(describeRubyType(options.bridge, type, file), session)
  }

  return (type) => {
    if (!drivers.has(type)) drivers.set(type, driverOf(type))
    return drivers.get(type)
  }
}
