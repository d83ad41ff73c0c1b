import * as os from 'node:os'
import type { Machine } from '../machine.ts'
import type { FactGroup } from './group.ts'

export type HostName = { readonly hostname: string; readonly domain: string | undefined; readonly fqdn: string }

/** The name that the resolver gives this machine. DNS is asked only where /etc/hosts does not say. */
function canonicalName(machine: Machine, name: string): string | undefined {
  for (const line of machine.lines('/etc/hosts')) {
    const names = line.replace(/#.*/, '').trim().split(/\s+/).slice(1)
    if (names.includes(name)) return names[0]
  }
  return machine.ask('getent', 'ahosts', name)?.split('\n')[0]!.split(/\s+/)[2]
}

function searchDomain(machine: Machine): string | undefined {
  const text = machine.read('/etc/resolv.conf') ?? ''
  return (/^domain\s+([^\s.]\S*)/m.exec(text) ?? /^search\s+([^\s.]\S*)/m.exec(text))?.[1]?.replace(/\.$/, '')
}

export function hostName(machine: Machine): HostName {
  const given = machine.read('/proc/sys/kernel/hostname') ?? os.hostname()
  const hostname = given.split('.')[0]!
  const full = given.includes('.') ? given : canonicalName(machine, given)
  const domain = (full?.startsWith(`${hostname}.`) && full.slice(hostname.length + 1)) || searchDomain(machine)
  return { hostname, domain, fqdn: domain ? `${hostname}.${domain}` : hostname }
}

export const hostNameFacts: FactGroup = { names: [], legacy: /^(hostname|domain|fqdn)$/, read: hostName }
