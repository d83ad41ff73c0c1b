// The providers init, debian and redhat, which differ in how a script is set to start at boot.
import * as fs from 'node:fs'
import type { WantedService } from '../../catalog/types/service.ts'
import { problem } from '../../diagnostics/diagnostic.ts'
import { statOf } from '../../host/pinned-path.ts'
import { query, run } from '../../host/process.ts'
import { isExecutable, missingProgram, which } from '../../host/programs.ts'
import { runOrFail, toolEnvironment } from '../../host/tools.ts'
import type { Machine } from '../machine.ts'
import { findProcess } from './base.ts'
import type { ServiceProvider } from './provider.ts'

/** Scripts that are not daemons, and that may act on `status` as on any other word. */
const notServices = /^(functions|halt|killall|single|reboot|rc|rcS|skeleton|README)$|\.(dpkg-\w+|rpm\w+)$/

const list = (folder: string): string[] => (statOf(folder, true)?.isDirectory() ? fs.readdirSync(folder) : [])

function scripts(machine: Machine): Omit<ServiceProvider, 'unsuitable'> {
  const usual = `${machine.root}/etc/init.d`

  function command({ name, path = [usual] }: WantedService, action: string): string[] | undefined {
    const script = [name, `${name}.sh`]
      .flatMap((file) => path.map((folder) => `${folder}/${file}`))
      .find((candidate) => statOf(candidate, true)?.isFile())
    return script === undefined ? undefined : [script, action]
  }

  function required(service: WantedService, action: string): string[] {
    const found = command(service, action)
    if (found) return found
    throw problem(
      'missing-service',
      `There is no init script '${service.name}' in ${service.path?.join(', ') ?? usual}`,
    )
  }

  return {
    async isRunning(service) {
      if (!service.hasstatus) return findProcess(service) !== undefined
      // `service` also knows the units of systemd that have no script.
      const status = command(service, 'status') ?? (which('service') && ['service', service.name, 'status'])
      // A script whose mode this run has yet to repair says nothing, and must not fail a noop run.
      if (status?.[0]!.startsWith('/') && !isExecutable(status[0]!)) return false
      return !!status && (await run(status, { cwd: '/', env: toolEnvironment() })).status === 0
    },
    start: async (service) => runOrFail(required(service, 'start'), { cwd: '/' }),
    stop: async (service) => runOrFail(required(service, 'stop'), { cwd: '/' }),
    restartCommand: (service) => (service.hasrestart ? required(service, 'restart') : undefined),
    names: () => list(usual).filter((name) => !notServices.test(name) && isExecutable(`${usual}/${name}`)),
  }
}

export function initProvider(machine: Machine): ServiceProvider {
  return {
    ...scripts(machine),
    unsuitable() {
      const family = machine.fact('os', 'family')
      if (family !== 'Debian' && family !== 'RedHat') return undefined
      return `The provider init is not for the ${family} family; use ${family.toLowerCase()}`
    },
  }
}

export function debianProvider(machine: Machine): ServiceProvider {
  const startedAtBoot = machine.remember('services', () => {
    const links = [...'S2345'].flatMap((level) => list(`${machine.root}/etc/rc${level}.d`))
    return new Set(links.filter((link) => /^S\d\d/.test(link)).map((link) => link.slice(3)))
  })
  return {
    ...scripts(machine),
    unsuitable: () => missingProgram('update-rc.d'),
    boot: {
      state: ({ name }) => (startedAtBoot().has(name) ? 'true' : 'false'),
      async set({ name }, state) {
        if (state !== 'true') return runOrFail(['update-rc.d', name, 'disable'])
        // `defaults` leaves alone a script that has any link, even one that only stops it.
        await runOrFail(['update-rc.d', '-f', name, 'remove'])
        await runOrFail(['update-rc.d', name, 'defaults'])
      },
    },
  }
}

export function redhatProvider(machine: Machine): ServiceProvider {
  return {
    ...scripts(machine),
    unsuitable: () => missingProgram('chkconfig'),
    boot: {
      state: ({ name }) => (query(['chkconfig', name]).status === 0 ? 'true' : 'false'),
      async set({ name }, state) {
        if (state !== 'true') return runOrFail(['chkconfig', '--level', '0123456', name, 'off'])
        await runOrFail(['chkconfig', '--add', name])
        await runOrFail(['chkconfig', name, 'on'])
      },
    },
  }
}
