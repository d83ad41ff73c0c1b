import { spawnSync } from 'node:child_process'
import * as fs from 'node:fs'
import * as os from 'node:os'
import * as path from 'node:path'
import { after } from 'node:test'

export const projectRoot = path.join(import.meta.dirname, '..')

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'bunraku-test-')))
after(() => fs.rmSync(scratch, { recursive: true, force: true }))

/** A new folder that holds these files. One that starts with #! is executable. */
export function folderWith(files = {}) {
  const folder = fs.mkdtempSync(`${scratch}/`)
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(`${folder}/${name}`), { recursive: true })
    fs.writeFileSync(`${folder}/${name}`, content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 })
  }
  return folder
}

/** Runs the built command in a folder, with settings and state of its own there. */
export function bunraku(
  folder,
  [command, ...args],
  { env = {}, input = '', program = `${projectRoot}/dist/bunraku.cjs` } = {},
) {
  const apart =
    args.length > 0
      ? ['--confdir', `${folder}/conf`, '--codedir', `${folder}/code`, '--statedir', `${folder}/state`]
      : []
  const options = { cwd: folder, env: { ...process.env, ...env }, input, encoding: 'utf8' }
  const { status, stdout, stderr } = spawnSync(process.execPath, [program, command, ...apart, ...args], options)
  return { status, stdout, stderr }
}
