// Finding programs.
import * as fs from 'node:fs'

const systemFolders = ['/usr/local/sbin', '/usr/local/bin', '/usr/sbin', '/usr/bin', '/sbin', '/bin']

export function isExecutable(path: string): boolean {
  try {
    if (!fs.statSync(path, { throwIfNoEntry: false })?.isFile()) return false
    fs.accessSync(path, fs.constants.X_OK)
    return true
  } catch {
    return false
  }
}

/** Our PATH and then the system's folders, which cron leaves out of it. */
export function programFolders(): string[] {
  return [...new Set([...(process.env.PATH ?? '').split(':').filter(Boolean), ...systemFolders])]
}

export function which(program: string, folders: readonly string[] = programFolders()): string | undefined {
  if (program.startsWith('/')) return isExecutable(program) ? program : undefined
  for (const folder of folders) if (isExecutable(`${folder}/${program}`)) return `${folder}/${program}`
  return undefined
}

/** Why a provider that needs this program cannot work, if that is so. */
export function missingProgram(program: string): string | undefined {
  return which(program) ? undefined : `The program '${program}' is not installed`
}
