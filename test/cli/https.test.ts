import assert from 'node:assert/strict'
import { execFile, execFileSync } from 'node:child_process'
import { once } from 'node:events'
import * as fs from 'node:fs'
import { createServer } from 'node:https'
import { test } from 'node:test'
import { folderWith, projectRoot } from '../support.ts'

test('an https source is fetched only from a server that the machine trusts', async (t) => {
  const folder = folderWith()
  const [key, cert] = [`${folder}/key.pem`, `${folder}/cert.pem`]
  const subject = ['-subj', '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1']
  execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', ...subject, '-keyout', key, '-out', cert], {
    stdio: 'ignore',
  })
  const server = createServer({ key: fs.readFileSync(key), cert: fs.readFileSync(cert) }, (_, response) =>
    response.end('body'),
  )
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.after(() => server.close())

  const code = `file { '${folder}/copy': source => 'https://127.0.0.1:${server.address().port}/a' }`
  const args = [`${projectRoot}/dist/bunraku.cjs`, 'apply', '--confdir', folder, '--statedir', folder, '-e', code]
  const apply = (env) =>
    new Promise((resolve) => execFile(process.execPath, args, { env }, (_, __, stderr) => resolve(stderr)))
  assert.match(await apply({}), /self.signed certificate/)
  assert.ok(!fs.existsSync(`${folder}/copy`))
  assert.equal(await apply({ SSL_CERT_FILE: cert }), '')
  assert.equal(fs.readFileSync(`${folder}/copy`, 'utf8'), 'body')
})
