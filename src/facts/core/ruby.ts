// The core facts that only Ruby can tell.
import type { RubyBridge } from '../../ruby/bridge.ts'
import type { Hash } from '../../values/hash.ts'
import type { FactGroup, Fields } from './group.ts'

export function rubyFacts(bridge: RubyBridge): FactGroup {
  return {
    names: ['ruby'],
    legacy: /^ruby(platform|sitedir|version)$/,
    read(): Fields {
      if (!bridge.available()) return {}
      const ruby = bridge.call('facts.ruby', []) as Hash
      const field = (name: string): string | undefined => ruby.get(name) as string | undefined
      return { ruby, rubyplatform: field('platform'), rubysitedir: field('sitedir'), rubyversion: field('version') }
    },
  }
}

export function augeasFacts(bridge: RubyBridge): FactGroup {
  return {
    names: ['augeas'],
    legacy: /^augeasversion$/,
    read(machine): Fields {
      // The library is often installed without its tools.
      const version =
        /augparse (\S+)/.exec(machine.ask('augparse', '--version') ?? '')?.[1] ??
        (bridge.available() ? (bridge.call('facts.augeas', []) as string | null) : null) ??
        undefined
      return { augeas: { version }, augeasversion: version }
    },
  }
}
