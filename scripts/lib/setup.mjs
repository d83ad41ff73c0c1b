// Brings a fresh checkout to where it can build and test. It runs before any dependency is there, so it uses none.
import { spawnSync } from 'node:child_process'
import * as fs from 'node:fs'
import * as path from 'node:path'

export const root = path.join(import.meta.dirname, '..', '..')
export const isRoot = process.getuid() === 0

export function succeeds(command, ...args) {
  return spawnSync(command, args, { cwd: root, stdio: 'inherit' }).status === 0
}

function mustSucceed(...words) {
  if (succeeds(...words)) return
  console.error(`This failed: ${words.join(' ')}`)
  process.exit(1)
}

const modified = (file) => fs.statSync(path.join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0

export function installDependencies() {
  if (modified('node_modules/.package-lock.json') >= modified('package-lock.json')) return
  mustSucceed('npm', 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund')
}

export function build() {
  mustSucceed(process.execPath, 'scripts/build.mjs')
}

const quietly = (command, ...args) => spawnSync(command, args, { encoding: 'utf8' })
const hasProgram = (name) => quietly('sh', '-c', 'command -v "$0"', name).status === 0
const hasPackage = (name) => quietly('dpkg-query', '-W', '-f=${Status}', name).stdout === 'install ok installed'

/** `wanted` maps each Debian package to the program that shows it is there, or to null where it has none. */
export function installSystemPackages(wanted) {
  const missing = Object.keys(wanted).filter((name) => !(wanted[name] ? hasProgram(wanted[name]) : hasPackage(name)))
  if (missing.length === 0) return
  if (!hasProgram('apt-get')) {
    console.error(`Install these with your system's package manager, and run this again: ${missing.join(' ')}`)
    process.exit(1)
  }
  console.log(`Installing ${missing.join(' ')}`)
  const apt = [...(isRoot ? [] : ['sudo']), 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq']
  mustSucceed(...apt, 'update')
  mustSucceed(...apt, 'install', '--yes', '--no-install-recommends', ...missing)
}
