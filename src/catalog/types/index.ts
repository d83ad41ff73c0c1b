import { Regexp } from '../../values/regexp.ts'
import type { TypeNaming } from '../naming.ts'
import { groupType, userType } from './accounts.ts'
import type { TypeDeclaration } from './declaration.ts'
import { execType, probeType } from './exec.ts'
import { fileType } from './file.ts'
import { packageType } from './package.ts'
import { scheduleType } from './schedule.ts'
import { serviceType } from './service.ts'
import { filebucketType, notifyType, resourcesType, stageType } from './small-types.ts'
import { tidyType } from './tidy.ts'

export const coreTypes: readonly TypeDeclaration[] = [
  execType,
  fileType,
  filebucketType,
  groupType,
  notifyType,
  packageType,
  probeType,
  resourcesType,
  scheduleType,
  serviceType,
  stageType,
  tidyType,
  userType,
]

export const coreTypeNames: readonly string[] = coreTypes.map(({ name }) => name)

export function coreTypeDeclaration(name: string): TypeDeclaration | undefined {
  return coreTypes.find((type) => type.name === name)
}

const namings = new Map<string, TypeNaming>()

/** `name` is in lower case. */
export function coreTypeNaming(name: string): TypeNaming | undefined {
  const known = namings.get(name)
  const type = known ? undefined : coreTypeDeclaration(name)
  if (!type) return known
  const { keys, attributes, titlePattern, sharedKeys } = type
  const titlePatterns = titlePattern ? [{ pattern: new Regexp(titlePattern), captures: [keys[0]] }] : []
  const naming = { name, keys, attributes: Object.keys(attributes), titlePatterns, uniqueKeys: !sharedKeys }
  namings.set(name, naming)
  return naming
}
