import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { bunraku, folderWith } from '../support.ts'

const widget = `Puppet::Type.newtype(:widget) do
  desc 'A thing to try.'
  newparam(:name) { desc 'What it is called.' }
end
`

test("describe prints a core type, a module's type, and the list of both", () => {
  const folder = folderWith({ 'modules/shop/lib/puppet/type/widget.rb': widget })
  const describe = (...args) => bunraku(folder, ['describe', ...args, '--modulepath', `${folder}/modules`])
  assert.match(describe('Exec', '--meta').stdout, /^exec\n.*\n {2}timeout\n[^]*\n {2}subscribe\n/s)
  assert.match(describe('widget').stdout, /A thing to try\..*name \(namevar\)\n +What it is called\./s)
  assert.match(describe().stdout, /\n {2}tidy +Removes.*From modules:\n {2}widget\n/s)
  const slip = describe('wigdet')
  assert.deepEqual([slip.status, /Did you mean '(.*)'/.exec(slip.stderr)[1]], [1, 'widget'])
})

test('resource changes one resource, and prints it as it then is', () => {
  const folder = folderWith()
  const resource = (...args) => bunraku(folder, ['resource', 'file', `${folder}/it's`, ...args])
  assert.equal(resource('ensure=directory', '--noop').status, 0)
  assert.equal(resource().stdout, `file { '${folder}/it\\'s':\n  ensure   => 'absent',\n  provider => 'posix',\n}\n`)
  assert.match(resource('content=a=b', 'mode=0600').stdout, /ensure +=> 'file',.*mode +=> '0600',/s)
  assert.equal(fs.readFileSync(`${folder}/it's`, 'utf8'), 'a=b')
  assert.match(resource('--to_yaml').stdout, /^---\nfile:\n.*\n {4}ensure: file\n/)
  assert.deepEqual([resource('mode=rw').status, resource('mode').status], [1, 1])
  assert.ok(!fs.readdirSync(`${folder}/state`).some((name) => name.startsWith('last_run')))
})

test('resource lists a type that can be listed, and refuses one that cannot', () => {
  const folder = folderWith()
  assert.match(
    bunraku(folder, ['resource', 'group']).stdout,
    /^group \{ '\w+':\n {2}ensure +=> 'present',\n {2}gid +=> 0,/m,
  )
  assert.equal(bunraku(folder, ['resource', 'exec']).status, 1)
})
