import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { bunraku, folderWith, projectRoot } from '../support.ts'

test('a run that replaces bunraku goes on with the libraries and the shim that it began with', () => {
  const folder = folderWith({
    motd: 'old\n',
    'modules/m/lib/puppet/type/late.rb': `Puppet::Type.newtype(:late) do
      newparam(:name)
      def refresh
        notice(Puppet::Util::Execution.execute(%w[echo still here]))
      end
    end`,
  })
  for (const name of ['bunraku.cjs', 'apply.js', 'apply.bytecode', 'parts', 'shim'])
    fs.cpSync(`${projectRoot}/dist/${name}`, `${folder}/dist/${name}`, { recursive: true })
  const code = `exec { 'find parts shim -type f -exec truncate -s 0 {} +': cwd => '${folder}/dist', path => '/usr/bin:/bin' }
    ~> late { a: }
    file { '${folder}/motd': content => "new\\n" }`
  const args = ['apply', '-e', code, '--test', '--modulepath', `${folder}/modules`]
  const { status, stdout, stderr } = bunraku(folder, args, { program: `${folder}/dist/bunraku.cjs` })
  assert.deepEqual([status, stderr], [2, ''])
  assert.match(stdout, /still here.*^-old\n\+new$/ms)
})
