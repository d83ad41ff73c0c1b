import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { importFault } from '../../oxlint.plugin.mjs'
import { bunraku, folderWith, projectRoot } from '../support.ts'

test('packed and installed elsewhere, it applies the example and runs Ruby', () => {
  const folder = folderWith({ 'package.json': '{}' })
  const npm = (cwd, ...args) =>
    execFileSync('npm', [...args, '--ignore-scripts', '--silent'], { cwd, encoding: 'utf8' }).trim()
  // Packing a copy without its scripts keeps npm from building again under the other tests.
  const { scripts: _, ...manifest } = JSON.parse(fs.readFileSync(`${projectRoot}/package.json`, 'utf8'))
  const copy = folderWith({ 'package.json': JSON.stringify(manifest) })
  for (const part of ['dist', 'examples']) fs.cpSync(`${projectRoot}/${part}`, `${copy}/${part}`, { recursive: true })
  npm(folder, 'install', '--prefer-offline', '--no-audit', `${copy}/${npm(copy, 'pack')}`)

  const program = `${folder}/node_modules/.bin/bunraku`
  const example = `${folder}/node_modules/bunraku/examples/control-repo`
  const apply = (...args) => bunraku(folder, ['apply', '--detailed-exitcodes', ...args], { program })
  assert.deepEqual([apply(example).status, apply(example).status], [2, 0])
  assert.ok(fs.existsSync(`${example}/scratch/etc/motd`))
  assert.match(apply('-e', "notice(inline_template('<%= 6 * 7 %>'))").stdout, /: 42\n/)
})

test('the import rule lets a part import only from those before it', () => {
  const faultIn = (file, specifier) => importFault(`${projectRoot}/src/${file}`, specifier)
  assert.equal(faultIn('compiler/functions/a.ts', '../../hiera/hiera.ts'), undefined)
  assert.equal(faultIn('hiera/a.ts', '../compiler/scope.ts'), 'hiera may not import from compiler')
  assert.equal(faultIn('facts/a.ts', '../resources/index.ts'), 'facts may not import from resources')
  assert.match(faultIn('compiler/a.ts', 'node:fs'), /no I\/O/)
})
