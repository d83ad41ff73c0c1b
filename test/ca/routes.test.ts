import assert from 'node:assert/strict'
import { X509Certificate } from 'node:crypto'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { makeKey } from '../../src/ca/request.ts'
import { authorityWith, day, enrol, nodeNamed, openssl, serve } from './support.ts'

test('a node enrols, and OpenSSL accepts its certificate until it is revoked', async () => {
  const ca = await authorityWith()
  const ask = await serve(ca)
  const node = await nodeNamed('web1', { key: await makeKey(2048) })
  assert.equal((await ask('PUT certificate_request/web1', { body: node.request })).status, 200)
  assert.equal((await ask('PUT certificate_request/web1', { body: node.request })).status, 200)
  assert.equal((await ask('GET certificate_request/web1')).text, node.request)
  assert.equal((await ask('GET certificate/web1')).status, 404)
  await ca.registry.sign('web1')
  const cert = (await ask('GET certificate/web1')).text
  assert.equal((await ask('GET /who', { as: { ...node, cert } })).text, 'web1')
  assert.equal((await ask('PUT certificate_request/web1', { body: node.request })).status, 400)

  const verify = async () => {
    fs.writeFileSync(`${ca.folder}/ca.pem`, (await ask('GET certificate/ca')).text)
    fs.writeFileSync(`${ca.folder}/crl.pem`, (await ask('GET certificate_revocation_list/ca')).text)
    return openssl(
      ca.folder,
      'verify -x509_strict -crl_check_all -purpose sslclient -CAfile ca.pem -CRLfile crl.pem',
      cert,
    )
  }
  assert.match(await verify(), /OK/)
  await ca.registry.revoke('web1')
  await assert.rejects(verify, /certificate revoked/)
})

test('a revocation through another connection to the store shuts out a connection that is open', async () => {
  const ca = await authorityWith()
  const ask = await serve(ca)
  const node = await enrol(ca, 'web1')
  assert.equal((await ask('GET /who', { as: node })).text, 'web1')
  await (await authorityWith({}, ca)).registry.revoke('web1')
  assert.deepEqual(await ask('GET /who', { as: node }), { status: 200, text: 'nobody', isReused: true })
  assert.equal((await ask('POST certificate_renewal', { as: node })).status, 403)
})

test("a stranger's, an expired and the server's own certificate are nobody's", async () => {
  const ca = await authorityWith({ ca_ttl: '1d' })
  const ask = await serve(ca)
  const { key } = await nodeNamed('web1')
  fs.writeFileSync(`${ca.folder}/key.pem`, key)
  const selfSigned = { key, cert: openssl(ca.folder, 'req -x509 -key key.pem -subj /CN=web1') }
  for (const as of [{}, selfSigned, ca.authority.tls]) assert.equal((await ask('GET /who', { as })).text, 'nobody')
  const node = await enrol(ca, 'web1')
  ca.clock.ahead = 2 * day
  assert.equal((await ask('GET /who', { as: node })).text, 'nobody')
})

test('the revocation list is sent only to those whose copy may be older', async () => {
  const ca = await authorityWith()
  const ask = await serve(ca)
  const headers = { 'if-modified-since': new Date(Date.now() + 5000).toUTCString() }
  assert.equal((await ask('GET certificate_revocation_list/ca', { headers })).status, 304)
  await enrol(ca, 'web1')
  ca.clock.ahead = 60_000
  await ca.registry.revoke('web1')
  assert.equal((await ask('GET certificate_revocation_list/ca', { headers })).status, 200)
})

test('a renewal keeps the key and extensions, happens once, and is revoked with the first', async () => {
  const ca = await authorityWith({ ca_ttl: '10d' })
  const ask = await serve(ca)
  ca.clock.ahead = -8 * day
  const node = await enrol(ca, 'web1', { attributes: 'extension_requests: {pp_role: web}' })
  ca.clock.ahead = 0
  const { text: cert } = await ask('POST certificate_renewal', { as: node })
  const renewed = new X509Certificate(cert)
  assert.ok(Date.parse(renewed.validTo) > Date.now() + 9 * day)
  assert.deepEqual(ca.authority.extensionsOf(renewed), { pp_role: 'web' })
  for (const as of [node, { ...node, cert }]) assert.equal((await ask('POST certificate_renewal', { as })).text, cert)
  await ca.registry.clean('web1')
  for (const as of [node, { ...node, cert }]) assert.equal((await ask('GET /who', { as })).text, 'nobody')
})

test('renewal can be turned off', async () => {
  const ca = await authorityWith({ allow_auto_renewal: 'false' })
  assert.equal((await (await serve(ca))('POST certificate_renewal', { as: await enrol(ca, 'web1') })).status, 404)
})

test('only pp_cli_auth opens the routes for operators', async () => {
  const ca = await authorityWith({ allow_authorization_extensions: 'true' })
  const ask = await serve(ca)
  const as = await enrol(ca, 'foreman', { attributes: 'extension_requests: {pp_cli_auth: true}' })
  const node = await enrol(ca, 'web1')
  await ca.registry.submit('web2', (await nodeNamed('web2')).request)
  const steps = [
    ['GET certificate_statuses/any', undefined, 200, 'requested'],
    ['PUT certificate_status/web2', '{"desired_state":"x"}', 400, 'requested'],
    ['PUT certificate_status/web2', '{"desired_state":"signed"}', 204, 'signed'],
    ['PUT certificate_status/web2', '{"desired_state":"signed"}', 409, 'signed'],
    ['PUT certificate_status/web2', '{"desired_state":"revoked"}', 204, 'revoked'],
    ['PUT clean', '{"certnames":["web2","web9"]}', 200, undefined],
    ['DELETE certificate_status/web2', undefined, 404, undefined],
  ]
  for (const [line, body, status, state] of steps) {
    for (const other of [{}, node]) assert.equal((await ask(line, { as: other, body })).status, 403, line)
    assert.equal((await ask(line, { as, body })).status, status, line)
    const shown = await ask('GET certificate_status/web2', { as })
    assert.equal(shown.status === 404 ? undefined : JSON.parse(shown.text).state, state, line)
  }
  const { crls } = JSON.parse((await ask('GET expirations', { as: node })).text)
  assert.deepEqual(Object.keys(crls), ['Puppet CA: server.example.com'])
  assert.equal((await ask('GET expirations')).status, 403)
})

test('what is no request is refused in plain words', async () => {
  const ask = await serve(await authorityWith({ autosign: 'true' }))
  const { request } = await nodeNamed('web1')
  const cases = [
    ['web1', '', 400],
    ['web1', request.replace(/\n.{20}/, '\n'), 400],
    ['web1', request + request, 400],
    ['web1', 'x'.repeat(70_000), 413],
    ['..%2Fweb1', request, 400],
    ['ca', (await nodeNamed('ca')).request, 400],
    ['web1', `\uFEFF${request.replaceAll('\n', '\r\n')}`, 200],
  ]
  for (const [name, body, status] of cases)
    assert.equal((await ask(`PUT certificate_request/${name}`, { body })).status, status)
})
