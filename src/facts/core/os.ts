import * as os from 'node:os'
import type { Machine } from '../machine.ts'
import type { FactGroup, Fields } from './group.ts'

/** By the ID of os-release, where Facter's name is not that word with a capital. */
const names: Readonly<Record<string, string>> = {
  almalinux: 'AlmaLinux',
  amzn: 'Amazon',
  arch: 'Archlinux',
  centos: 'CentOS',
  cloudlinux: 'CloudLinux',
  linuxmint: 'Linuxmint',
  manjaro: 'Manjarolinux',
  ol: 'OracleLinux',
  'opensuse-leap': 'openSUSE',
  'opensuse-tumbleweed': 'openSUSE',
  rhel: 'RedHat',
  sles: 'SLES',
}

const families: readonly (readonly [string, RegExp])[] = [
  ['Debian', /\b(debian|ubuntu)\b/],
  ['RedHat', /\b(rhel|fedora|centos|amzn)\b/],
  ['Suse', /suse|\bsles\b/],
  ['Archlinux', /\barch\b/],
]

type Release = { readonly full: string; readonly major: string; readonly minor?: string | undefined }

interface Distribution {
  readonly name: string
  readonly family: string
  readonly release: Release | undefined
  readonly id: string
  readonly codename: string | undefined
  readonly description: string | undefined
}

const capitalized = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1)

function releaseOf(full: string | undefined): Release | undefined {
  const [major, minor] = full?.split('.') ?? []
  return full === undefined ? undefined : { full, major: major!, minor: minor?.replace(/^0(?=\d)/, '') }
}

function distribution(machine: Machine): Distribution {
  const fields = machine.assignments(machine.exists('/etc/os-release') ? '/etc/os-release' : '/usr/lib/os-release')
  const id = fields['ID'] ?? os.type()
  const name = names[id] ?? capitalized(id)
  const family = families.find(([, ids]) => ids.test(`${id} ${fields['ID_LIKE'] ?? ''}`))?.[0] ?? name
  const version = fields['VERSION_ID']
  const codename = fields['VERSION_CODENAME'] ?? /\((\w+)[^)]*\)/.exec(fields['VERSION'] ?? '')?.[1]?.toLowerCase()
  const general = { name, family, release: releaseOf(version), id: name, codename, description: fields['PRETTY_NAME'] }
  // Ubuntu's 22.04 is one release, not the fourth update of another.
  if (id === 'ubuntu' && version) return { ...general, release: { full: version, major: version } }
  if (id === 'debian' || id === 'raspbian') {
    return { ...general, release: releaseOf(machine.read('/etc/debian_version') ?? version) }
  }
  // Only this line has the update of CentOS 7, and the code names.
  const line = family === 'RedHat' ? (machine.read('/etc/redhat-release') ?? machine.read('/etc/system-release')) : ''
  const [, vendor, full, named] = /^(.*?) release (\S+)(?:.*\((.*)\))?/.exec(line ?? '') ?? []
  if (vendor === undefined) return general
  return {
    ...general,
    release: releaseOf(full),
    id: vendor.replace(/ Linux\b| /g, ''),
    codename: named,
    description: line,
  }
}

function selinux(machine: Machine): Fields {
  const enforce = machine.read('/sys/fs/selinux/enforce')
  if (enforce === undefined || !machine.exists('/etc/selinux/config')) return { enabled: false }
  const config = machine.assignments('/etc/selinux/config')
  return {
    enabled: true,
    enforced: enforce === '1',
    current_mode: enforce === '1' ? 'enforcing' : 'permissive',
    config_mode: config['SELINUX'],
    config_policy: config['SELINUXTYPE'],
    policy_version: machine.read('/sys/fs/selinux/policyvers'),
  }
}

export const osFacts: FactGroup = {
  names: ['os'],
  legacy: /^(osfamily|operatingsystem(release|majrelease)?|architecture|hardwaremodel|selinux\w*|lsb\w*dist\w+)$/,
  read(machine) {
    const { name, family, release, id, codename, description } = distribution(machine)
    const hardware = os.machine()
    const architecture = family === 'Debian' && hardware === 'x86_64' ? 'amd64' : hardware.replace(/^i[3-6]86$/, 'i386')
    const security = selinux(machine)
    const { enabled, enforced, current_mode, config_mode, config_policy, policy_version } = security
    // Modules take these facts as a sign that lsb_release is installed.
    const lsb = machine.has('lsb_release')
    const lsbRelease = lsb || name !== 'Ubuntu' ? release : undefined
    return {
      os: {
        name,
        family,
        release,
        architecture,
        hardware,
        distro: { id, codename, description, release },
        selinux: security,
      },
      osfamily: family,
      operatingsystem: name,
      operatingsystemrelease: release?.full,
      operatingsystemmajrelease: release?.major,
      architecture,
      hardwaremodel: hardware,
      ...(lsb && { lsbdistid: id, lsbdistcodename: codename, lsbdistdescription: description }),
      lsbdistrelease: lsbRelease?.full,
      lsbmajdistrelease: lsbRelease?.major,
      lsbminordistrelease: lsbRelease?.minor,
      selinux: enabled,
      selinux_enforced: enforced,
      selinux_current_mode: current_mode,
      selinux_config_mode: config_mode,
      selinux_config_policy: config_policy,
      selinux_policyversion: policy_version,
    }
  },
}

export const kernelFacts: FactGroup = {
  names: ['kernel', 'kernelrelease', 'kernelversion', 'kernelmajversion'],
  read() {
    const kernelrelease = os.release()
    const kernelversion = /^\d+(\.\d+){0,2}/.exec(kernelrelease)?.[0] ?? kernelrelease
    return { kernel: os.type(), kernelrelease, kernelversion, kernelmajversion: kernelversion.split('.', 2).join('.') }
  },
}
