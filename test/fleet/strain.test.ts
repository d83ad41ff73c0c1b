// A server that is killed, overloaded, stuck in a compile or told to stop.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import * as fs from 'node:fs'
import * as http from 'node:http'
import { text } from 'node:stream/consumers'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import * as tls from 'node:tls'
import fc from 'fast-check'
import { parse } from 'yaml'
import { openStore } from '../../src/store/store.ts'
import { Fleet, until } from './harness.ts'

const fleet = new Fleet({ 'modules/app/files/a': 'one' })
const gate = `${fleet.folder}/gate`
fleet.write({
  'manifests/site.pp': `
    if $facts['endless'] { Integer[1, 1000000].each |$a| { Integer[1, 1000000].each |$b| { $a + $b } } }
    if $facts['held'] { notice(generate('${gate}')) }`,
})
fleet.write(
  { gate: `#!/bin/sh\nfor _ in $(seq 1200); do [ -e ${gate}.open ] && break; sleep 0.05; done` },
  fleet.folder,
)

let enrolled
const node = () => (enrolled ??= fleet.enrol('web'))
const compiles = async () => (await fleet.stranger.ask('GET', '/status')).json.server.status

test('after kill -9 at random points, every report that was acknowledged is in the store', async () => {
  const acknowledged = []
  const points = fc.sample(fc.tuple(fc.integer({ min: 1, max: 40 }), fc.nat(20)), { seed: 8140, numRuns: 5 })
  let serial = 0
  for (const [reports, milliseconds] of points) {
    await fleet.start()
    const web = await node()
    const enough = acknowledged.length + reports
    let killing
    const send = async () => {
      for (let count = 0; count < 2000; count++) {
        const transaction_uuid = `run-${serial++}`
        const reply = await web.report({ transaction_uuid, logs: [{ message: 'x'.repeat(20_000) }] }).catch(() => {})
        if (!reply) return
        assert.equal(reply.status, 200)
        if (acknowledged.push(transaction_uuid) === enough)
          killing = sleep(milliseconds).then(() => fleet.stop('SIGKILL'))
      }
    }
    await Promise.all(Array.from({ length: 6 }, send))
    assert.equal(await killing, null)
  }
  const store = await openStore(fleet.statedir)
  const stored = new Set((await store.reports.list('web', serial)).map(({ run }) => run.transaction_uuid))
  await store.close()
  assert.deepEqual(
    acknowledged.filter((uuid) => !stored.has(uuid)),
    [],
  )
})

test('a runaway compile ends at its deadline, while files and status are served', async () => {
  await fleet.start('--compile_workers=1', '--compile_timeout=4')
  const web = await node()
  const runaway = web.catalog({ endless: true })
  await until(async () => (await compiles()).compiles_running === 1)
  assert.equal((await web.get('file_content/modules/app/a')).text, 'one')
  assert.equal((await compiles()).compiles_running, 1)
  const { status, json } = await runaway
  assert.deepEqual([status, json.errors[0].code], [500, 'compile-timeout'])
  assert.equal((await web.catalog()).status, 200)
  await fleet.stop()
})

test('overload is a 503 with Retry-After, and SIGTERM lets what has begun finish', async () => {
  await fleet.start('--compile_workers=1', '--compile_queue=1')
  const web = await node()
  const begun = [web.catalog({ held: true }), web.catalog({ held: true })]
  await until(async () => (await compiles()).compiles_waiting === 1)
  const { status, headers } = await web.catalog()
  assert.equal(status, 503)
  assert.match(headers['retry-after'], /^[1-9]\d*$/)

  const stopped = fleet.stop()
  await until(() => fleet.log.some(({ event }) => event === 'draining'))
  await assert.rejects(fleet.impostor('late').get('environments'), { code: 'ECONNREFUSED' })
  fs.writeFileSync(`${gate}.open`, '')
  assert.deepEqual(
    (await Promise.all(begun)).map((reply) => reply.status),
    [200, 200],
  )
  assert.equal(await stopped, 0)
})

test('a report is passed on to reporturl once, even if the first try fails', async (t) => {
  const received = []
  const receiver = http.createServer(async (request, response) => {
    received.push({ headers: request.headers, body: await text(request) })
    response.writeHead(received.length === 1 ? 503 : 200).end()
  })
  t.after(() => receiver.close())
  await once(receiver.listen(0, '127.0.0.1'), 'listening')
  await fleet.start(`--reporturl=http://user:hunter2@127.0.0.1:${receiver.address().port}/reports`)
  const web = await node()
  const fields = { transaction_uuid: 'passed-on', time: '2024-01-02T03:04:05Z', logs: [{ message: 'é: "x"\n' }] }
  for (const _ of [1, 2]) assert.equal((await web.report(fields)).status, 200)
  await until(() => received.length === 2)
  await fleet.stop()
  assert.equal(received.length, 2)
  const { headers, body } = received[1]
  assert.equal(headers['content-type'], 'application/x-yaml')
  assert.equal(headers.authorization, `Basic ${btoa('user:hunter2')}`)
  assert.ok(body.startsWith('--- !ruby/object:Puppet::Transaction::Report\n'))
  const { host, logs } = parse(body, { logLevel: 'error' })
  assert.deepEqual({ host, logs }, { host: 'web', logs: fields.logs })
  assert.doesNotMatch(JSON.stringify(fleet.log), /hunter2/)
})

test("the server's certificate is renewed and swapped in while it runs", async () => {
  const brief = await new Fleet({ 'manifests/site.pp': '' }).start('--ca_ttl=4')
  const serialNow = async () => {
    const socket = tls.connect({ host: '127.0.0.1', port: brief.port, rejectUnauthorized: false })
    await once(socket, 'secureConnect')
    const { serialNumber } = socket.getPeerCertificate()
    socket.destroy()
    return serialNumber
  }
  const first = await serialNow()
  await until(async () => (await sleep(200), await serialNow()) !== first)
  await until(async () => (await (await brief.enrol(`node${Date.now()}`)).get('environments')).status === 200)
  assert.equal(await brief.stop(), 0)
})

test('a port that is taken is an error that says so', async () => {
  await fleet.start()
  const second = await fleet.command(
    'server',
    '--certname=localhost',
    '--bindaddress=127.0.0.1',
    `--serverport=${fleet.port}`,
  )
  assert.equal(second.status, 1)
  assert.match(second.stderr, /cannot listen.*EADDRINUSE/)
  await fleet.stop()
})
