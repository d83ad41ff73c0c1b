import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { test } from 'node:test'
import { sandbox } from './support.ts'

const sha256 = createHash('sha256').update('body').digest('hex')

async function serve(t) {
  const requests = []
  const server = createServer(({ method, url, headers }, response) => {
    requests.push(`${method} ${url}`)
    const answer = (status, fields = {}) => response.writeHead(status, fields).end('body')
    if (url === '/dated') answer(200, { 'last-modified': 'Wed, 01 Jan 2020 00:00:00 GMT' })
    else if (url === '/summed') answer(200, { 'x-checksum-sha256': sha256 })
    else if (url === '/bare') answer(method === 'HEAD' ? 405 : 200)
    else if (url === '/moved') answer(302, { location: '/summed' })
    else if (url === '/private') answer(headers.authorization === `Basic ${btoa('ada:hu/sh')}` ? 200 : 401)
    else if (url === '/cut') response.writeHead(200, { 'content-length': 99 }).end('bo', () => response.destroy())
    else answer(404)
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  t.after(() => server.close().closeAllConnections())
  return { requests, host: `127.0.0.1:${server.address().port}` }
}

const fetches = [
  ['dated', {}, ['HEAD /dated']],
  ['summed', {}, ['HEAD /summed']],
  ['moved', {}, ['HEAD /moved', 'HEAD /summed']],
  ['bare', {}, ['HEAD /bare', 'GET /bare', 'GET /bare']],
  ['bare', { checksum_value: sha256 }, []],
]

for (const [path, attributes, secondRun] of fetches) {
  test(`/${path} with ${JSON.stringify(attributes)} is copied once`, async (t) => {
    const [box, { host, requests }] = [sandbox(t), await serve(t)]
    const catalog = [['file', box.at('x'), { source: `http://${host}/${path}`, ...attributes }]]
    assert.deepEqual([(await box.apply(catalog)).faults, box.read('x')], [[], 'body'])
    requests.length = 0
    assert.deepEqual([(await box.apply(catalog)).changed, requests], [[], secondRun])
  })
}

test('a download that fails leaves nothing, and shows no password', async (t) => {
  const [box, { host }] = [sandbox(t), await serve(t)]
  box.write('t/')
  const { faults, everything } = await box.apply([
    ['file', box.at('t/a'), { source: [`http://${host}/missing`, `http://ada:hu%2Fsh@${host}/private`] }],
    ['file', box.at('t/b'), { source: `http://ada:hush@${host}/private` }],
    ['file', box.at('t/c'), { source: `http://${host}/cut` }],
    ['file', box.at('t/d'), { source: `http://${host}/missing?token=hush` }],
  ])
  assert.deepEqual(faults, ['source-unreachable', 'source-unreachable', 'missing-source'])
  assert.deepEqual(box.tree('t'), ['a 644 body'])
  assert.doesNotMatch(everything, /hush/)
})
