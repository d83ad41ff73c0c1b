import type { Resource } from '../../catalog/catalog.ts'
import type { ManagedResource, ResourceTypeDriver } from '../contract.ts'
import { RubyDriver } from './driver.ts'
import type { RubySession } from './session.ts'

/** The core types that the shim implements too, since a module's provider can only serve a resource in Ruby. */
const extensible = new Set(['package', 'service', 'user', 'group'])

/** A core driver that hands over the resources whose `provider` is a module's. The others never wait for Ruby. */
export function withModuleProviders(
  core: ResourceTypeDriver,
  session: RubySession,
  fileOf: (provider: string) => string | undefined,
): ResourceTypeDriver {
  if (!extensible.has(core.naming.name)) return core
  const ruby = new RubyDriver(core.naming, session)

  function isModules({ parameters }: Resource): boolean {
    const provider = parameters.get('provider')
    const file = typeof provider === 'string' && /^\w+$/.test(provider) ? fileOf(provider) : undefined
    if (file !== undefined) session.bridge.need(file)
    return file !== undefined
  }

  return {
    naming: core.naming,
    instances: core.instances?.bind(core),
    forget: core.forget?.bind(core),
    prepare(resources, catalog, report) {
      const theirs = new Set(resources.filter(isModules))
      if (theirs.size === 0) return core.prepare(resources, catalog, report)
      const prepared = new Map<Resource, ManagedResource | undefined>()
      const ours = resources.filter((resource) => !theirs.has(resource))
      for (const [driver, share] of [
        [core, ours],
        [ruby, [...theirs]],
      ] as const) {
        driver.prepare(share, catalog, report).forEach((managed, index) => prepared.set(share[index]!, managed))
      }
      return resources.map((resource) => prepared.get(resource))
    },
    async finish() {
      await core.finish?.()
      ruby.finish()
    },
  }
}
