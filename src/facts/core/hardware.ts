import { Float } from '../../values/value.ts'
import type { Machine } from '../machine.ts'
import { amounts, byteSize, capacity, type FactGroup, type Fields } from './group.ts'

const megabytes = (bytes: number): Float => new Float(bytes / 2 ** 20)

function usage(total: number, available: number): Fields {
  const used = total - available
  return { ...amounts({ total, available, used }), capacity: capacity(used, total) }
}

export const memoryFacts: FactGroup = {
  names: ['memory'],
  legacy: /^(memory|swap)(size|free)(_mb)?$/,
  read(machine) {
    const text = machine.read('/proc/meminfo') ?? ''
    const field = (name: string): number => Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(text)?.[1] ?? 0) * 1024
    const legacy = (kind: string, total: number, free: number): Fields => ({
      [`${kind}size`]: byteSize(total),
      [`${kind}size_mb`]: megabytes(total),
      [`${kind}free`]: byteSize(free),
      [`${kind}free_mb`]: megabytes(free),
    })
    const [total, swap, swapFree] = [field('MemTotal'), field('SwapTotal'), field('SwapFree')]
    const free = field('MemAvailable') || field('MemFree') + field('Buffers') + field('Cached')
    if (total === 0) return {}
    return {
      memory: { system: usage(total, free), swap: swap > 0 ? usage(swap, swapFree) : undefined },
      ...legacy('memory', total, free),
      ...(swap > 0 && legacy('swap', swap, swapFree)),
    }
  },
}

function frequency(megahertz: number): string | undefined {
  if (!(megahertz > 0)) return undefined
  return megahertz >= 1000 ? `${(megahertz / 1000).toFixed(2)} GHz` : `${megahertz.toFixed(2)} MHz`
}

export const processorFacts: FactGroup = {
  names: ['processors'],
  legacy: /^(processor\d+|processorcount|physicalprocessorcount|hardwareisa)$/,
  read(machine) {
    const text = machine.read('/proc/cpuinfo') ?? ''
    const column = (name: string): string[] =>
      [...text.matchAll(new RegExp(`^${name}\\s*: *(.*)$`, 'gm'))].map(([, value]) => value!.trim())
    const cpus = machine.list('/sys/devices/system/cpu').filter((name) => /^cpu\d+$/.test(name))
    const distinct = (file: string): number =>
      new Set(cpus.flatMap((cpu) => machine.read(`/sys/devices/system/cpu/${cpu}/topology/${file}`) ?? [])).size
    const count = column('processor').length || cpus.length
    const physicalcount = new Set(column('physical id')).size || distinct('physical_package_id') || 1
    const allCores = distinct('thread_siblings_list') || count
    const models = column('model name')
    const isa = machine.ask('uname', '-p')
    if (count === 0) return {}
    return {
      processors: {
        count,
        physicalcount,
        cores: Math.ceil(allCores / physicalcount),
        threads: Math.ceil(count / allCores),
        isa,
        models,
        speed: frequency(Number(column('cpu MHz')[0])),
      },
      processorcount: count,
      physicalprocessorcount: physicalcount,
      hardwareisa: isa,
      ...Object.fromEntries(models.map((model, index) => [`processor${index}`, model])),
    }
  },
}

/** SMBIOS's chassis types, from 1. */
const chassisTypes =
  'Other,,Desktop,Low Profile Desktop,Pizza Box,Mini Tower,Tower,Portable,Laptop,Notebook,Hand Held,Docking Station,' +
  'All in One,Sub Notebook,Space-Saving,Lunch Box,Main System Chassis,Expansion Chassis,SubChassis,' +
  'Bus Expansion Chassis,Peripheral Chassis,Storage Chassis,Rack Mount Chassis,Sealed-Case PC,Multi-system,' +
  'CompactPCI,AdvancedTCA,Blade,Blade Enclosure,Tablet,Convertible,Detachable'

export const dmiField = (machine: Machine, name: string): string | undefined =>
  machine.read(`/sys/class/dmi/id/${name}`)

export const dmiFacts: FactGroup = {
  names: ['dmi'],
  legacy:
    /^(bios_(vendor|version|release_date)|board(assettag|manufacturer|productname|serialnumber)|chassis(assettag|type)|manufacturer|productname|serialnumber|uuid)$/,
  read(machine) {
    const field = (name: string): string | undefined => dmiField(machine, name)
    const bios = { vendor: field('bios_vendor'), version: field('bios_version'), release_date: field('bios_date') }
    const board = {
      asset_tag: field('board_asset_tag'),
      manufacturer: field('board_vendor'),
      product: field('board_name'),
      serial_number: field('board_serial'),
    }
    const type = chassisTypes.split(',')[Number(field('chassis_type')) - 1] || undefined
    const chassis = { asset_tag: field('chassis_asset_tag'), type }
    const product = { name: field('product_name'), serial_number: field('product_serial'), uuid: field('product_uuid') }
    const manufacturer = field('sys_vendor')
    return {
      dmi: { bios, board, chassis, product, manufacturer },
      bios_vendor: bios.vendor,
      bios_version: bios.version,
      bios_release_date: bios.release_date,
      boardassettag: board.asset_tag,
      boardmanufacturer: board.manufacturer,
      boardproductname: board.product,
      boardserialnumber: board.serial_number,
      chassisassettag: chassis.asset_tag,
      chassistype: type,
      manufacturer,
      productname: product.name,
      serialnumber: product.serial_number,
      uuid: product.uuid,
    }
  },
}
