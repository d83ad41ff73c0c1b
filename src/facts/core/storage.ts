import * as fs from 'node:fs'
import { attempt, type Machine } from '../machine.ts'
import { amounts, capacity, type FactGroup, type Fields } from './group.ts'

/** sysfs counts in these whatever a disk's own sectors are. */
const sectorBytes = 512

interface Mount {
  readonly device: string
  readonly path: string
  readonly filesystem: string
  readonly options: string[]
}

const unescaped = (field: string): string =>
  field.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)))

function mounts(machine: Machine): Mount[] {
  return machine.lines('/proc/mounts').flatMap((line) => {
    const [device = '', path = '', filesystem = '', options = ''] = line.split(' ').map(unescaped)
    const internal = /^\/(proc|sys)(\/|$)/.test(path) && filesystem !== 'tmpfs'
    // To look at an automount point would mount it.
    return internal || filesystem === 'autofs' ? [] : [{ device, path, filesystem, options: options.split(',') }]
  })
}

/** A server or a daemon answers for these, and one that is gone keeps the asker waiting for ever. */
const servedElsewhere = /^(nfs4?|cifs|smb3|ceph|lustre|afs|9p|gpfs|beegfs|fuse.*)$/
const millisecondsForRemoteMounts = 15_000

type Blocks = Partial<Record<'bsize' | 'blocks' | 'bfree' | 'bavail', number | undefined>>

/** In a program, which can be given up on. */
function remoteBlocks(machine: Machine, path: string): Blocks {
  const answer = machine.ask('stat', '-f', '-c', '%s %b %f %a', path)
  const [bsize, blocks, bfree, bavail] = answer?.split(' ').map(Number) ?? []
  return { bsize, blocks, bfree, bavail }
}

export const mountFacts: FactGroup = {
  names: ['mountpoints'],
  read(machine) {
    const deadline = performance.now() + millisecondsForRemoteMounts
    const blocksOf = (path: string, filesystem: string): Blocks => {
      if (!servedElsewhere.test(filesystem)) return attempt(() => fs.statfsSync(path)) ?? {}
      return performance.now() < deadline ? remoteBlocks(machine, path) : {}
    }
    const described = mounts(machine).map(({ path, ...mount }) => {
      const { bsize = 0, blocks = 0, bfree = 0, bavail = 0 } = blocksOf(path, mount.filesystem)
      const [size, used, available] = [blocks * bsize, (blocks - bfree) * bsize, bavail * bsize]
      return [path, { ...mount, ...amounts({ size, used, available }), capacity: capacity(used, used + available) }]
    })
    return { mountpoints: Object.fromEntries(described) }
  },
}

export const filesystemFacts: FactGroup = {
  names: ['filesystems'],
  read(machine) {
    const names = machine.lines('/proc/filesystems').map((line) => line.trim())
    return {
      filesystems:
        names
          .filter((name) => !/^nodev|^fuseblk$/.test(name))
          .sort()
          .join(',') || undefined,
    }
  },
}

const sizeOf = (machine: Machine, folder: string): number => (machine.number(`${folder}/size`) ?? 0) * sectorBytes

/** What udev has learned of a block device, which saves running blkid and lsblk. */
function udevProperties(machine: Machine, folder: string): Record<string, string | undefined> {
  return machine.assignments(`/run/udev/data/b${machine.read(`${folder}/dev`)}`)
}

export const diskFacts: FactGroup = {
  names: ['disks'],
  legacy: /^(blockdevices|blockdevice_.+)$/,
  read(machine) {
    const names = machine.list('/sys/block').filter((name) => machine.exists(`/sys/block/${name}/device`))
    const disks: Record<string, Fields> = {}
    const legacy: Record<string, string | number | undefined> = { blockdevices: names.join(',') || undefined }
    for (const name of names) {
      const folder = `/sys/block/${name}`
      const udev = udevProperties(machine, folder)
      const [model, vendor] = [machine.read(`${folder}/device/model`), machine.read(`${folder}/device/vendor`)]
      const size = sizeOf(machine, folder)
      const type = machine.read(`${folder}/queue/rotational`) === '0' ? 'ssd' : 'hdd'
      disks[name] = {
        model,
        vendor,
        type,
        serial: udev['E:ID_SERIAL_SHORT'],
        wwn: udev['E:ID_WWN'],
        ...amounts({ size }),
      }
      for (const [field, value] of Object.entries({ model, vendor, size }))
        legacy[`blockdevice_${name}_${field}`] = value
    }
    return { disks, ...legacy }
  },
}

/** Each partition, mapped device and loop device, with its folder in sysfs. */
function partitionFolders(machine: Machine): (readonly [string, string])[] {
  return machine.list('/sys/block').flatMap((disk) => {
    const folder = `/sys/block/${disk}`
    const mapped = machine.read(`${folder}/dm/name`)
    if (mapped) return [[`/dev/mapper/${mapped}`, folder] as const]
    if (machine.exists(`${folder}/loop`)) return [[`/dev/${disk}`, folder] as const]
    const parts = machine.list(folder).filter((name) => name.startsWith(disk))
    return parts.map((name) => [`/dev/${name}`, `${folder}/${name}`] as const)
  })
}

export const partitionFacts: FactGroup = {
  names: ['partitions'],
  read(machine) {
    const mounted = mounts(machine)
    const described = partitionFolders(machine).map(([device, folder]) => {
      const udev = udevProperties(machine, folder)
      const mount = mounted.find((candidate) => candidate.device === device)
      const fields = {
        ...amounts({ size: sizeOf(machine, folder) }),
        filesystem: udev['E:ID_FS_TYPE'] ?? mount?.filesystem,
        uuid: udev['E:ID_FS_UUID'],
        label: udev['E:ID_FS_LABEL'],
        partuuid: udev['E:ID_PART_ENTRY_UUID'],
        partlabel: udev['E:ID_PART_ENTRY_NAME'],
        backing_file: machine.read(`${folder}/loop/backing_file`),
        mount: mount?.path,
      }
      return [device, fields]
    })
    return { partitions: Object.fromEntries(described) }
  },
}
