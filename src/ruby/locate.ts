import * as fs from 'node:fs'
import * as path from 'node:path'

const bundledRuby = '/opt/puppetlabs/puppet/bin/ruby'

export const rubyFlags = ['--disable=gems,rubyopt', '-W0', '-E', 'utf-8']

export function shimFile(name: string): string {
  return path.join(import.meta.dirname, 'shim', name)
}

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK)
    return fs.statSync(file).isFile()
  } catch {
    return false
  }
}

function onPath(name: string): string[] {
  const folders = (process.env['PATH'] ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder))
  return folders.map((folder) => path.join(folder, name))
}

/** The Ruby that the setting names, and no other; without a setting, the one on PATH, else Puppet's own. */
export function locateRuby(setting: string | undefined): string | undefined {
  if (!setting) return [...onPath('ruby'), bundledRuby].find(isProgram)
  return (setting.includes('/') ? [path.resolve(setting)] : onPath(setting)).find(isProgram)
}
