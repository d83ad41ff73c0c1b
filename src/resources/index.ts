import { scheduleType } from '../catalog/types/schedule.ts'
import { filebucketType, stageType } from '../catalog/types/small-types.ts'
import type { DriverLookup, ManagedResource, ResourceTypeDriver } from './contract.ts'
import { declaredDriver, noChanges } from './declared-driver.ts'
import { execDriver, probeDriver } from './exec/driver.ts'
import { fileDriver } from './file/driver.ts'
import { groupDriver } from './group/driver.ts'
import { Machine, type CoreOptions } from './machine.ts'
import { notifyDriver } from './notify.ts'
import { packageDriver } from './package/driver.ts'
import { purgeDriver } from './purge.ts'
import { scheduleAllows } from './schedule/schedule.ts'
import { serviceDriver } from './service/driver.ts'
import { tidyDriver } from './tidy/driver.ts'
import { userDriver } from './user/driver.ts'

export type { CoreOptions }

const idle: ManagedResource = { plan: () => noChanges }

const makers = new Map<string, (machine: Machine, lookup: DriverLookup) => ResourceTypeDriver>([
  ['exec', execDriver],
  ['file', fileDriver],
  ['filebucket', () => declaredDriver(filebucketType, () => idle)],
  ['group', groupDriver],
  ['notify', notifyDriver],
  ['package', packageDriver],
  ['probe', probeDriver],
  ['resources', purgeDriver],
  [
    'schedule',
    () =>
      declaredDriver(scheduleType, (wanted) => ({ ...idle, allows: (now, last) => scheduleAllows(wanted, now, last) })),
  ],
  ['service', serviceDriver],
  ['stage', () => declaredDriver(stageType, () => idle)],
  ['tidy', tidyDriver],
  ['user', userDriver],
])

/** The drivers of the core types, for one run. Each is made when it is first asked for. */
export function coreDrivers(options: CoreOptions): DriverLookup {
  const machine = new Machine(options)
  const drivers = new Map<string, ResourceTypeDriver>()
  const lookup: DriverLookup = (type) => {
    const make = drivers.has(type) ? undefined : makers.get(type)
    if (make) drivers.set(type, { ...make(machine, options.drivers ?? lookup), forget: () => machine.forget() })
    return drivers.get(type)
  }
  return lookup
}
