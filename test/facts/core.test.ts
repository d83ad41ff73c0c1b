import assert from 'node:assert/strict'
import { test } from 'node:test'
import { CoreFacts, coreGroups } from '../../src/facts/core/index.ts'
import { Machine } from '../../src/facts/machine.ts'
import { toJson } from '../../src/values/json.ts'
import { folderWith } from '../support.ts'

function factsOf(files, programs = {}) {
  const root = folderWith(files)
  const machine = Object.assign(new Machine(root), { has: (name) => name in programs, ask: (name) => programs[name] })
  const facts = new CoreFacts(machine, coreGroups, (_, thrown) => assert.fail(thrown))
  return (key) => {
    const [name, ...path] = key.split(' ')
    return path.reduce((value, part) => value?.[part], JSON.parse(toJson(facts.get(name) ?? null))) ?? undefined
  }
}

const release = (id, like, version, line) => ({
  '/etc/os-release': `ID="${id}"\nID_LIKE='${like}'\nVERSION_ID="${version}"\n`,
  ...(line && { '/etc/redhat-release': `${line}\n` }),
})
const device = (name, address) => ({
  [`/sys/class/net/${name}/mtu`]: '1500\n',
  [`/sys/class/net/${name}/address`]: address,
})
const cpu = (n) => `processor\t: ${n}\nmodel name\t: Chip\ncpu MHz\t\t: 2445.4\nphysical id\t: 0\n\n`

// Names and shapes are those of Facter 4.3.
// prettier-ignore
const cases = [
  ['Debian', { '/etc/os-release': 'ID=debian\r\nVERSION_ID="12"\r\nVERSION_CODENAME=bookworm\r\n', '/etc/debian_version': '12.11\n' },
    { 'os release': { full: '12.11', major: '12', minor: '11' }, 'os distro codename': 'bookworm', osfamily: 'Debian', lsbdistid: undefined }],
  ['Ubuntu', release('ubuntu', 'debian', '22.04'), { 'os release': { full: '22.04', major: '22.04' }, lsbdistid: 'Ubuntu', 'os family': 'Debian' }, { lsb_release: '' }],
  ['CentOS 7', release('centos', 'rhel fedora', '7', 'CentOS Linux release 7.9.2009 (Core)'),
    { operatingsystem: 'CentOS', 'os release': { full: '7.9.2009', major: '7', minor: '9' }, 'os distro codename': 'Core', osfamily: 'RedHat' }],
  ['Red Hat', release('rhel', 'fedora', '7.9', 'Red Hat Enterprise Linux Server release 7.9 (Maipo)'), { 'os name': 'RedHat', 'os distro id': 'RedHatEnterpriseServer' }],
  ['AlmaLinux', release('almalinux', 'rhel', '9.3', 'AlmaLinux release 9.3 (Shamrock Pampas Cat)'), { 'os name': 'AlmaLinux', 'os distro id': 'AlmaLinux' }],
  ['a network mount', { '/proc/mounts': 'nas:/x / nfs4 rw,hard 0 0\n' }, { 'mountpoints / size_bytes': 409600, 'mountpoints / available_bytes': 81920 }, { stat: '4096 100 25 20' }],
  ['a network mount that does not answer', { '/proc/mounts': 'nas:/x / nfs4 rw,hard 0 0\n' }, { 'mountpoints / size_bytes': 0, 'mountpoints / device': 'nas:/x' }],
  ['SELinux', { '/sys/fs/selinux/enforce': '0', '/etc/selinux/config': 'SELINUX=enforcing\nSELINUXTYPE=targeted' },
    { selinux: true, 'os selinux current_mode': 'permissive', selinux_config_policy: 'targeted' }],
  ['a domain in /etc/hosts', { '/proc/sys/kernel/hostname': 'web1\n', '/etc/hosts': '# web1\n127.0.1.1 web1.example.com web1\n' }, { fqdn: 'web1.example.com' }],
  ['a search domain', { '/proc/sys/kernel/hostname': 'web1', '/etc/resolv.conf': 'search a.example b.example' }, { domain: 'a.example' }],
  ['no domain', { '/proc/sys/kernel/hostname': 'web1', '/etc/resolv.conf': 'search .' }, { fqdn: 'web1', domain: undefined }],
  ['interfaces', {
    ...device('tst0', '02:00:00:00:00:01'), ...device('tst1', '02:00:00:00:00:02'), '/proc/sys/net/ipv4/conf/tst0/tag': '0',
    '/proc/net/route': 'Iface\tDestination\ntst1\t00000000\t010200C0\t0003\t0\t0\t0\t00000000\t0\t0\t0\n',
    '/proc/net/if_inet6': 'fe800000000000000000000000000001 02 40 20 80 tst1\n20010db8000000000000000000000005 02 40 00 80 tst1\n',
  }, {
    ipaddress: '192.0.2.5', netmask: '255.255.255.0', 'ipaddress_tst1:1': '192.0.2.6', 'networking primary': 'tst1', macaddress: '02:00:00:00:00:02',
    'networking ip6': '2001:db8::5', netmask6: 'ffff:ffff:ffff:ffff::', interfaces: 'tst0,tst1,tst1:1', mtu_tst0: 1500,
  }, { ip: '2: tst1    inet 192.0.2.5/24 brd 192.0.2.255 scope global tst1\\  valid_lft\n2: tst1    inet 192.0.2.6/24 scope global secondary tst1:1\\  valid_lft' }],
  ['memory', { '/proc/meminfo': 'MemTotal: 2097152 kB\nMemAvailable: 524288 kB\nSwapTotal: 0 kB\n' },
    { memorysize: '2.00 GiB', memoryfree: '512.00 MiB', 'memory system capacity': '75.00%', 'memory swap': undefined }],
  ['processors', { '/proc/cpuinfo': cpu(0) + cpu(1) }, { processorcount: 2, processor1: 'Chip', 'processors speed': '2.45 GHz', 'processors physicalcount': 1 }],
  ['disks', { '/sys/block/sda/device/model': 'Disk \n', '/sys/block/sda/size': '2097152', '/sys/block/sda/sda1/size': '2048', '/sys/block/sda/sda1/dev': '8:1', '/run/udev/data/b8:1': 'E:ID_FS_TYPE=ext4\n' },
    { blockdevice_sda_size: 2 ** 30, 'disks sda model': 'Disk', 'partitions /dev/sda1': { filesystem: 'ext4', size: '1.00 MiB', size_bytes: 2 ** 20 } }],
  ['a guest', { '/sys/class/dmi/id/sys_vendor': 'VMware, Inc.', '/sys/class/dmi/id/chassis_type': '23' }, { virtual: 'vmware', is_virtual: true, chassistype: 'Rack Mount Chassis' }],
  ['a container', { '/proc/1/environ': 'A=1\0container=lxc\0' }, { virtual: 'lxc' }],
  ['a machine with nothing to read', {}, { virtual: 'physical', is_virtual: false, dmi: undefined, memory: undefined, ssh: undefined }],
  ['uptime', { '/proc/uptime': '3900.5 1.0' }, { uptime: '1:05 hours', 'system_uptime seconds': 3900 }],
  ['a host key', { '/etc/ssh/ssh_host_ed25519_key.pub': 'ssh-ed25519 YWJjZGVmZ2hp c\n' },
    { sshed25519key: 'YWJjZGVmZ2hp', 'ssh ed25519 fingerprints sha1': 'SSHFP 4 1 c63b19f1e4c8b5f76b25c49b8b87f57d8e4872a1' }],
]

for (const [name, files, expected, programs] of cases) {
  test(`facts of ${name}`, () => {
    const fact = factsOf(files, programs)
    assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, fact(key)])), expected)
  })
}

test('a fact reads only its own group, and an unknown name reads nothing', () => {
  const paths = []
  const machine = Object.assign(new Machine(), { read: (path) => void paths.push(path) })
  const facts = new CoreFacts(machine, coreGroups, assert.fail)
  for (const name of ['memorysize', 'memory', 'no_such_fact']) facts.get(name)
  assert.deepEqual(paths, ['/proc/meminfo'])
})

test('every fact of this machine can be found by its own name', () => {
  const facts = new CoreFacts(new Machine(), coreGroups, (_, thrown) => assert.fail(thrown))
  assert.deepEqual(
    facts.names().filter((name) => facts.get(name) === undefined),
    [],
  )
})
