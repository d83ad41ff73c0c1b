// Decrypted text on its way from the server's data to a node's report.
import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { encrypt, newKeys } from '../hiera/eyaml-support.ts'
import { hierarchy } from '../hiera/support.ts'
import { Fleet } from './harness.ts'

test('our agent hides decrypted text, from its last good catalog too, and is told no more than it has', async () => {
  const [fleet, keys] = [new Fleet(), newKeys()]
  const conf = `${fleet.folder}/app.conf`
  fleet.write({ 'key.pem': keys.privateKey.export({ type: 'pkcs1', format: 'pem' }) }, fleet.folder)
  fleet.write({
    'hiera.yaml': hierarchy(
      `lookup_key: eyaml_lookup_key, path: a.eyaml, options: {pkcs7_private_key: ${fleet.folder}/key.pem}`,
    ),
    'data/a.eyaml': `sent: ${encrypt('Hunter2', keys)}\nhashed: ${encrypt('swordfish', keys)}`,
    'modules/m/lib/puppet/type/echo.rb': `Puppet::Type.newtype(:echo) do
      newparam(:name)
      newproperty(:text) { def retrieve; Puppet.notice("provider has #{should}"); should; end }
    end`,
    'manifests/site.pp': `
      echo { "Of-\${lookup('sent')}": text => lookup('sent') }
      file { '${conf}': content => "password = \${lookup('sent')}\\n" }
      notify { 'said': message => "\${lookup('sent')} \${md5(lookup('hashed'))}" }`,
  })
  await fleet.start()

  for (const source of ['fresh', 'cached']) {
    fs.writeFileSync(conf, 'password = earlier\n')
    const { status, stdout, stderr } = await fleet.agent('web', { flags: ['--show_diff'] })
    const report = fs.readFileSync(`${fleet.folder}/web/bunraku/last_run_report.yaml`, 'utf8')
    assert.deepEqual([status, fs.readFileSync(conf, 'utf8')], [2, 'password = Hunter2\n'], source)
    assert.match(stdout, /provider has \[redacted\][^]*\[redacted\] 15b29ffd/)
    assert.doesNotMatch(stdout + stderr + report, /hunter2|earlier/i)
    if (source === 'cached') break

    const cached = fs.readFileSync(`${fleet.folder}/web/bunraku/agent/last_good.jsonl`, 'utf8')
    assert.deepEqual([cached.includes('Hunter2'), cached.includes('swordfish')], [true, false])
    assert.equal((await (await fleet.enrol('puppet')).catalog()).json.decrypted, undefined)
    await fleet.stop()
  }
})
