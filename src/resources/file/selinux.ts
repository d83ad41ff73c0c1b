import type { WantedFile } from '../../catalog/types/file.ts'
import { queryOrFail, runOrFail } from '../../host/tools.ts'
import type { Change } from '../contract.ts'

const parts = [
  ['seluser', '--user'],
  ['selrole', '--role'],
  ['seltype', '--type'],
  ['selrange', '--range'],
] as const

export const wantsLabel = (file: WantedFile): boolean =>
  (file.seluser ?? file.selrole ?? file.seltype ?? file.selrange) !== undefined

const chcon = (file: WantedFile, settings: readonly string[]): Promise<void> =>
  runOrFail(['chcon', file.links === 'follow' ? '--dereference' : '--no-dereference', ...settings, '--', file.path])

export function labelChanges(file: WantedFile): Change[] {
  const label = queryOrFail(['stat', ...(file.links === 'follow' ? ['-L'] : []), '--printf=%C', '--', file.path])
  const [user, role, type, ...range] = label.split(':')
  const current = [user, role, type, range.join(':')]
  return parts.flatMap(([property, flag], n) => {
    const [from, to] = [current[n] ?? '', file[property]]
    return to === undefined || to === from ? [] : [{ property, from, to, apply: () => chcon(file, [`${flag}=${to}`]) }]
  })
}

/** What has just been made has its folder's label, which is not always the one that the policy gives its path. */
export async function labelNew(file: WantedFile): Promise<void> {
  if (!file.selinux_ignore_defaults) await runOrFail(['restorecon', '-F', '--', file.path])
  const settings = parts.flatMap(([property, flag]) => (file[property] ? [`${flag}=${file[property]}`] : []))
  if (settings.length > 0) await chcon(file, settings)
}
