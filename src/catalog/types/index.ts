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

/** Each is behind a function so that a lookup, whose modules start on first use, builds only those that it asks for. */
const declarations = new Map<string, () => TypeDeclaration>([
  ['exec', () => execType],
  ['file', () => fileType],
  ['filebucket', () => filebucketType],
  ['group', () => groupType],
  ['notify', () => notifyType],
  ['package', () => packageType],
  ['probe', () => probeType],
  ['resources', () => resourcesType],
  ['schedule', () => scheduleType],
  ['service', () => serviceType],
  ['stage', () => stageType],
  ['tidy', () => tidyType],
  ['user', () => userType],
])

export const coreTypeNames: readonly string[] = [...declarations.keys()]

export function coreTypes(): TypeDeclaration[] {
  return [...declarations.values()].map((declaration) => declaration())
}

export function coreTypeDeclaration(name: string): TypeDeclaration | undefined {
  return declarations.get(name)?.()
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
