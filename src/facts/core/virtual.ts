import { Hash } from '../../values/hash.ts'
import type { Machine } from '../machine.ts'
import type { FactGroup } from './group.ts'
import { dmiField } from './hardware.ts'

/** What the firmware of each kind of virtual machine says of itself. The first that matches counts. */
const signatures: readonly (readonly [string, RegExp])[] = [
  ['gce', /Google/],
  ['vmware', /VMware/],
  ['virtualbox', /VirtualBox/],
  ['parallels', /Parallels/],
  ['hyperv', /Microsoft.*Virtual Machine/],
  ['xenhvm', /HVM domU/],
  ['rhev', /RHEV Hypervisor/],
  ['ovirt', /oVirt Node/],
  ['bhyve', /BHYVE/],
  ['kvm', /KVM|QEMU|OpenStack|DigitalOcean|Amazon EC2(?!.*\.metal)/],
  ['bochs', /Bochs/],
]

const families: Readonly<Record<string, string>> = { xenhvm: 'xen', xenu: 'xen', xen0: 'xen', gce: 'kvm' }

function container(machine: Machine): string | undefined {
  const groups = machine.read('/proc/1/cgroup') ?? ''
  const declared = /(?:^|\0)container=([^\0]+)/.exec(machine.read('/proc/1/environ') ?? '')?.[1]
  // Not /.dockerenv, which lives on in machines made from an image. Docker mounts the container's own host name.
  const mounted = /\/docker\/containers\/\S+ \/etc\/hostname /.test(machine.read('/proc/self/mountinfo') ?? '')
  if (mounted || /\/docker[/-]/.test(groups)) return 'docker'
  if (/\/lxc[/.]/.test(groups) || declared?.startsWith('lxc')) return 'lxc'
  if (machine.exists('/run/.containerenv')) return 'podman'
  if (machine.exists('/proc/vz') && !machine.exists('/proc/bc')) return 'openvzve'
  return declared?.replace('-', '_')
}

function firmwareOf(machine: Machine): string {
  return ['sys_vendor', 'product_name', 'bios_vendor'].map((name) => dmiField(machine, name)).join(' ')
}

/** The facts that Facter gets from a metadata service, and the firmware of the machines that have one. */
const cloudFacts = new Map([
  ['ec2_metadata', /Amazon|OpenStack|HVM domU/],
  ['ec2_userdata', /Amazon|OpenStack|HVM domU/],
  ['gce', /Google/],
  ['az_metadata', /Microsoft/],
  ['cloud', /Amazon|Google|Microsoft/],
])

export function lacksCloudFact(machine: Machine, name: string): boolean {
  return cloudFacts.get(name)?.test(firmwareOf(machine)) === true
}

function hypervisor(machine: Machine): string | undefined {
  const firmware = firmwareOf(machine)
  const signed = signatures.find(([, signature]) => signature.test(firmware))?.[0]
  if (signed) return signed
  if (machine.read('/sys/hypervisor/type') === 'xen') {
    return machine.read('/proc/xen/capabilities')?.includes('control_d') ? 'xen0' : 'xenu'
  }
  const clocks = machine.read('/sys/devices/system/clocksource/clocksource0/available_clocksource') ?? ''
  const virtio = machine.list('/sys/bus/virtio/devices').length > 0
  return clocks.includes('kvm-clock') || virtio ? 'kvm' : undefined
}

export const virtualFacts: FactGroup = {
  names: ['virtual', 'is_virtual', 'hypervisors'],
  read(machine) {
    const layers = [container(machine), hypervisor(machine)].filter((layer) => layer !== undefined)
    const virtual = layers[0] ?? 'physical'
    const hypervisors = new Hash(layers.map((layer) => [families[layer] ?? layer, new Hash()]))
    return {
      virtual,
      is_virtual: virtual !== 'physical' && virtual !== 'xen0',
      hypervisors: layers.length > 0 ? hypervisors : undefined,
    }
  },
}
