import type { Resource } from '../../catalog/catalog.ts'
import { serviceType, type WantedService } from '../../catalog/types/service.ts'
import { readerOf } from '../../catalog/types/read.ts'
import { redacted } from '../../diagnostics/wording.ts'
import { run, shell } from '../../host/process.ts'
import { runOrFail, toolEnvironment } from '../../host/tools.ts'
import type { Value } from '../../values/value.ts'
import type { Change, ManagedResource, ResourceTypeDriver } from '../contract.ts'
import { declaredDriver, isSecret, parametersOf, undeclared } from '../declared-driver.ts'
import type { Machine } from '../machine.ts'
import { baseProvider } from './base.ts'
import { debianProvider, initProvider, redhatProvider } from './init-scripts.ts'
import type { ServiceProvider } from './provider.ts'
import { bootedWithSystemd, systemdProvider } from './systemd.ts'

class ManagedService implements ManagedResource {
  private started = false

  constructor(
    private readonly service: WantedService,
    private readonly resource: Resource,
    private readonly providerName: string,
    private readonly provider: ServiceProvider,
    private readonly machine: Machine,
  ) {
    provider.expect?.(service)
  }

  unsuitable(): string | undefined {
    return this.provider.unsuitable()
  }

  async current(): Promise<ReadonlyMap<string, Value>> {
    const boot = this.provider.boot?.state(this.service)
    return parametersOf({
      ensure: (await this.isRunning()) ? 'running' : 'stopped',
      enable: boot === 'fixed' ? undefined : boot,
      provider: this.providerName,
    })
  }

  async plan(): Promise<readonly Change[]> {
    const { ensure } = this.service
    if (ensure === undefined || (await this.isRunning()) === (ensure === 'running')) return this.bootChanges()
    const apply = async (): Promise<void> => {
      await this.changing(() => (ensure === 'running' ? this.start() : this.act('stop')))
      this.started = ensure === 'running'
      // As in Puppet, a service that will not start is not enabled either.
      for (const change of this.bootChanges()) await change.apply()
    }
    return [{ property: 'ensure', from: ensure === 'running' ? 'stopped' : 'running', to: ensure, apply }]
  }

  async refresh(): Promise<void | false> {
    if (this.started) return false
    // The answer of a moment ago will not do: a wrong one would leave it with its old configuration.
    this.machine.forget(['services'])
    if (!(await this.isRunning())) return false
    await this.changing(() => this.restart())
  }

  private changing(change: () => Promise<void>): Promise<void> {
    return this.machine.changing(change, ['services'])
  }

  private async isRunning(): Promise<boolean> {
    const { status } = this.service
    if (status === undefined) return this.provider.isRunning(this.service)
    return (await run(shell(status), { env: toolEnvironment() })).status === 0
  }

  private runOwn(action: 'start' | 'stop' | 'restart', line: string): Promise<void> {
    const secret = isSecret(this.resource, action)
    return runOrFail(shell(line), { shown: secret ? redacted : line, hideOutput: secret })
  }

  private act(action: 'start' | 'stop'): Promise<void> {
    const own = this.service[action]
    return own === undefined ? this.provider[action](this.service) : this.runOwn(action, own)
  }

  private async start(): Promise<void> {
    await this.provider.makeReady?.(this.service, true)
    await this.act('start')
  }

  private async restart(): Promise<void> {
    const { service, provider } = this
    await provider.makeReady?.(service, false)
    if (service.restart !== undefined) return this.runOwn('restart', service.restart)
    const command = provider.restartCommand?.(service)
    if (command) return runOrFail(command, { cwd: '/' })
    await this.act('stop')
    await this.act('start')
  }

  private bootChanges(): Change[] {
    const { service, provider } = this
    const [to, boot] = [service.enable, provider.boot]
    if (to === undefined || !boot) return []
    const from = boot.state(service)
    if (from === to || (from === 'fixed' && to !== 'mask') || (from === 'mask' && to === 'false')) return []
    return [{ property: 'enable', from, to, apply: () => this.changing(() => boot.set(service, to)) }]
  }
}

export function serviceDriver(machine: Machine): ResourceTypeDriver {
  const providers: Record<string, ServiceProvider> = {
    systemd: systemdProvider(machine),
    debian: debianProvider(machine),
    redhat: redhatProvider(machine),
    init: initProvider(machine),
    base: baseProvider,
  }
  let usual: string | undefined
  const usualProvider = (): string =>
    (usual ??= bootedWithSystemd(machine)
      ? 'systemd'
      : ['debian', 'redhat', 'init', 'base'].find((name) => !providers[name]!.unsuitable())!)

  const driver = declaredDriver(serviceType, (service, resource) => {
    const name = service.provider ?? usualProvider()
    if (service.enable === 'mask' && name !== 'systemd' && providers[name]!.boot) {
      return { code: 'unsupported-value', attribute: 'enable', message: `the provider ${name} cannot mask a service` }
    }
    return new ManagedService(service, resource, name, providers[name]!, machine)
  })

  async function instances(): Promise<Resource[]> {
    const [name, read] = [usualProvider(), readerOf(serviceType)]
    const provider = providers[name]!
    // All are made before any is read, so that the provider can ask about them at once.
    const services = (provider.names?.() ?? []).map((title) => {
      const resource = undeclared('service', title, new Map())
      const wanted = read(resource, () => {})!
      return { title, service: new ManagedService(wanted, resource, name, provider, machine) }
    })
    const found: Resource[] = []
    for (const { title, service } of services) found.push(undeclared('service', title, await service.current()))
    return found
  }

  return { ...driver, instances }
}
