// What one running server answers, and what it refuses.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import * as fs from 'node:fs'
import { before, test } from 'node:test'
import { Fleet, reportOf, until } from './harness.ts'

const sum = (content, algorithm = 'sha256') => createHash(algorithm).update(content).digest('hex')
const large = Buffer.alloc(700_000, 'large')

const fleet = new Fleet({
  'manifests/site.pp': `
    notify { 'facts': message => [$facts['mood'], $trusted['certname'], $trusted['extensions']['pp_role']] }
    notify { 'rich': message => /a/ }
    notify { 'type': message => [Integer[1], Deferred('f'), Timestamp(0), Sensitive('hunter2'), 1.0] }
    notify { 'secret': message => Sensitive('hunter2') }
    notice(Sensitive('hunter2'))
    if $facts['broken'] { fail('as asked') }
    file { '/one': source => ['puppet:///modules/app/none', 'puppet:///modules/app/tree/a'] }
    file { '/md5': source => 'puppet:///modules/app/tree/a', checksum => md5 }
    file { '/tree': source => 'puppet:///modules/app/tree/', recurse => true, ignore => '*.bak' }
    file { '/live': source => 'puppet:///shared/note' }
    file { '/missing': source => 'puppet:///modules/app/none' }`,
  'data/secret.yaml': 'password: hidden',
  'modules/app/manifests/init.pp': 'class app {} # hidden',
  'modules/app/files/tree/a': 'one',
  'modules/app/files/tree/deep/b': 'two',
  'modules/app/files/tree/deep/b.bak': 'old',
  'modules/app/files/é +#?%41.txt': 'odd',
  'modules/app/files/large': large,
  'modules/app/lib/facter/both.rb': '# app',
  'modules/app/facts.d/run.sh': '#!/bin/sh',
  'modules/other/lib/facter/both.rb': '# other',
  'modules/other/lib/facter/own.rb': '# own',
})
const { folder } = fleet
let web, db

before(async () => {
  const files = {
    'server/conf/fileserver.conf': `\ufeff[shared]\r\n  path ${folder}/shared\r\n[own]\r\n  path ${folder}/own/%h\r\n  deny *\r\n`,
    'shared/note': 'shared',
    'shared-not/secret': 'hidden',
    'own/web/key': 'of web',
    'own/db/key': 'hidden',
    'looped/file': '',
  }
  fleet.write(files, folder)
  fs.symlinkSync(`${folder}/shared-not/secret`, `${folder}/shared/out`)
  fs.symlinkSync('../shared-not', `${folder}/shared/outside`)
  fs.symlinkSync('note', `${folder}/shared/inside`)
  fs.symlinkSync('.', `${folder}/own/web/loop`)
  fs.symlinkSync(`${folder}/shared-not/secret`, `${fleet.production}/modules/app/files/out`)
  execFileSync('mkfifo', [`${folder}/shared/pipe`])
  await fleet.start('--max_report_size=1', '--verbose')
  web = await fleet.enrol('web.example.com', { '1.3.6.1.4.1.34380.1.1.13': 'shop' })
  db = await fleet.enrol('db.example.com')
})

const messageOf = ({ json }, title) => json.resources.find((each) => each.title === title).parameters.message
const names = ({ json }) => json.map(({ relative_path }) => relative_path)

test("a catalog is made from the node's facts and its certificate", async () => {
  const mood = 'a+b c%20é&'
  const reply = await web.catalog({ mood, trusted: { certname: 'db.example.com' } })
  assert.deepEqual(messageOf(reply, 'facts'), [mood, 'web.example.com', 'shop'])
  assert.equal(reply.headers['x-puppet-version'], '7.23.0')
  assert.equal(messageOf(await web.get('catalog/web.example.com'), 'facts')[0], mood)
  const body = JSON.stringify({ name: web.name, values: { mood: 'put' } })
  assert.equal((await web.v3('PUT', 'facts/web.example.com', { body })).status, 200)
  assert.equal(messageOf(await web.get('catalog/web.example.com'), 'facts')[0], 'put')
})

test('rich values are text for a client that takes only plain JSON', async () => {
  assert.deepEqual(messageOf(await web.catalog(), 'rich'), { __ptype: 'Regexp', __pvalue: 'a' })
  assert.equal(messageOf(await web.catalog({}, { headers: { accept: 'application/json' } }), 'rich'), '/a/')
  assert.equal(messageOf(await web.catalog({}, { headers: { accept: 'application/json' } }), 'type')[0], 'Integer[1]')
})

test('a long answer is compressed for a client that accepts it', async () => {
  const mood = 'long'.repeat(5000)
  const reply = await web.catalog({ mood }, { headers: { 'accept-encoding': 'gzip;q=1.0,deflate;q=0.6' } })
  assert.equal(reply.headers['content-encoding'], 'gzip')
  assert.equal(messageOf(reply, 'facts')[0], mood)
})

test('a failed compile is a 500 that gives its place', async () => {
  const { status, json } = await web.catalog({ broken: true })
  assert.deepEqual([status, json.issue_kind, json.errors[0].line], [500, 'RUNTIME_ERROR', 7])
  assert.match(json.message, /as asked.*site\.pp:7/)
})

test("a static catalog carries the metadata of modules' files", async () => {
  const { code_id, metadata, recursive_metadata } = (await web.catalog()).json
  assert.deepEqual(Object.keys(metadata), ['/one', '/md5'])
  assert.equal(metadata['/one'].source, 'puppet:///modules/app/tree/a')
  assert.equal(metadata['/one'].checksum.value, `{sha256}${sum('one')}`)
  assert.equal(metadata['/md5'].checksum.value, `{md5}${sum('one', 'md5')}`)
  const tree = recursive_metadata['/tree']['puppet:///modules/app/tree']
  assert.deepEqual(names({ json: tree }), ['.', 'a', 'deep', 'deep/b'])
  const path = tree[3].content_uri.slice('puppet:///'.length)
  assert.equal((await web.get(`static_file_content/${path}`, { code_id })).text, 'two')
  const plain = (await web.catalog({}, { static_catalog: 'false' })).json
  assert.deepEqual([plain.code_id, plain.metadata], [null, undefined])
})

test("plugins are every module's, and the earlier module wins", async () => {
  const reply = await web.get('file_metadatas/plugins', { recurse: true, max_files: -1 })
  assert.deepEqual(names(reply), ['.', 'facter', 'facter/both.rb', 'facter/own.rb'])
  assert.equal(reply.headers['x-bunraku-release'], (await web.catalog()).json.code_id)
  assert.equal((await web.get('file_content/plugins/facter/both.rb')).text, '# app')
  const modeOf = async (source_permissions) =>
    (await web.get('file_metadatas/pluginfacts', { recurse: true, source_permissions })).json[1].mode
  assert.deepEqual([await modeOf('use'), await modeOf('ignore')], [0o755, 0o644])
})

for (const [path, query, expected] of [
  ['locales', { recurse: true }, ['.']],
  ['modules/app/tree', {}, ['.']],
  ['modules/app/tree', { recurse: true, recurselimit: 1 }, ['.', 'a', 'deep']],
  ['modules/app/tree', { recurse: true, ignore: 'de*', max_files: 0 }, ['.', 'a']],
  ['modules/app/tree/a', { recurse: true }, ['.']],
  ['shared', { recurse: true }, ['.', 'inside', 'note', 'out', 'outside']],
  ['own', { recurse: true, links: 'follow' }, ['.', 'key', 'loop']],
]) {
  test(`lists ${path} with ${JSON.stringify(query)}`, async () =>
    assert.deepEqual(names(await web.get(`file_metadatas/${path}`, query)), expected))
}

for (const [path, content] of [
  [`modules/app/${encodeURIComponent('é +#?%41.txt')}`, 'odd'],
  ['modules/app/large', large],
  ['shared/inside', 'shared'],
  ['own/key', 'of web'],
]) {
  test(`serves ${path}`, async () => {
    assert.equal(sum((await web.get(`file_content/${path}`)).bytes), sum(content))
    const { json } = await web.get(`file_metadata/${path}`, { links: 'follow' })
    assert.equal(json.checksum.value, `{sha256}${sum(content)}`)
  })
}

test('a mount of fileserver.conf is read as it is now, and a rule that is ignored is warned of', async () => {
  await web.get('file_metadata/shared/note')
  fleet.write({ 'shared/note': 'SHARED' }, folder)
  assert.equal((await web.get('file_metadata/shared/note')).json.checksum.value, `{sha256}${sum('SHARED')}`)
  assert.equal(fleet.log.find(({ file }) => file?.endsWith('fileserver.conf')).line, 5)
})

for (const [path, status] of [
  ['modules/app/../manifests/init.pp', 403],
  ['modules/app/%2e%2e/%2e%2e/%2e%2e/data/secret.yaml', 403],
  ['modules/app/..%2fmanifests%2finit.pp', 403],
  ['modules/app/%252e%252e/manifests/init.pp', 404],
  ['modules/../data/secret.yaml', 403],
  ['modules/app/out', 404],
  ['modules/app/tree/a%00', 400],
  ['plugins/../manifests/init.pp', 403],
  ['shared/../shared-not/secret', 403],
  ['shared/out', 403],
  ['shared/outside/secret', 403],
  ['shared/outside/absent', 403],
  ['shared/pipe', 404],
  ['own/../db/key', 403],
  [`${folder}/shared-not/secret`, 404],
  [`shared/${folder}/shared-not/secret`, 404],
]) {
  test(`refuses ${path.replace(folder, '/FOLDER')}`, async () => {
    for (const route of ['file_content', 'file_metadata', 'file_metadatas']) {
      const reply = await web.get(`${route}/${path}`, { links: 'follow', recurse: true })
      assert.equal(reply.status, status, route)
      assert.doesNotMatch(reply.text, /hidden/)
    }
  })
}

test('a link out of a mount can be told of as a link, but not followed', async () => {
  const { json } = await web.get('file_metadata/shared/out', { links: 'manage' })
  assert.deepEqual([json.type, json.checksum.value], ['link', null])
  assert.equal((await web.get('file_metadatas/shared', { recurse: true, links: 'follow' })).status, 403)
})

test("static content is only modules' files", async () => {
  const { code_id } = (await web.catalog()).json
  for (const path of ['data/secret.yaml', 'modules/app/manifests/init.pp', 'modules/app/files/../manifests/init.pp'])
    assert.equal((await web.get(`static_file_content/${path}`, { code_id })).status, 403, path)
})

for (const [name, path, options, status] of [
  ['no environment', 'catalog/web.example.com', { query: { environment: '' } }, 400],
  ['an environment that is a path', 'file_metadatas/plugins', { query: { environment: '../x' } }, 400],
  ['an unknown environment', 'file_metadatas/plugins', { query: { environment: 'none' } }, 404],
  ['an unknown release', 'file_content/modules/app/tree/a', { query: { code_id: sum('') } }, 404],
  ['no Accept', 'catalog/web.example.com', { headers: { accept: '' } }, 400],
  ['an unusable Accept', 'catalog/web.example.com', { headers: { accept: 'text/yaml' } }, 406],
  ['facts that are not JSON', 'catalog/web.example.com', { query: { facts: '{' } }, 400],
  ["another's facts", 'catalog/web.example.com', { query: { facts: '{"name":"db.example.com","values":{}}' } }, 400],
  ['too many files', 'file_metadatas/modules/app/tree', { query: { recurse: true, max_files: 2 } }, 400],
  ['an unknown checksum', 'file_metadata/modules/app/tree/a', { query: { checksum_type: 'crc' } }, 400],
  ["a directory's content", 'file_content/modules/app/tree', {}, 404],
]) {
  test(`answers ${status} to ${name}`, async () => {
    const reply = await web.v3('GET', path, options)
    assert.deepEqual([reply.status, typeof reply.json.issue_kind], [status, 'string'])
  })
}

test('a node that asks for an unknown environment is sent to the default one', async () => {
  assert.equal((await web.get('node/web.example.com', { environment: 'gone' })).json.environment, 'production')
  assert.deepEqual(Object.keys((await web.get('environments')).json.environments), ['production'])
})

test("a report is refused if it is too large, is not one, or is another's", async () => {
  const put = async (body) => (await web.v3('PUT', 'report/web.example.com', { body })).status
  assert.equal(await put(reportOf(web.name)), 200)
  assert.equal(await put('[]'), 400)
  assert.equal(await put(reportOf(db.name)), 400)
  const tooLarge = { headers: { 'content-length': 2 ** 20 + 1, 'content-type': 'application/json' } }
  assert.equal((await web.v3('PUT', 'report/web.example.com', tooLarge)).status, 413)
})

test('each node has a filebucket of its own', async () => {
  const path = `file_bucket_file/sha256/${sum('old')}//etc/motd`
  const put = (body) => web.v3('PUT', path, { body, headers: { 'content-type': 'application/octet-stream' } })
  assert.equal((await web.v3('HEAD', path)).status, 404)
  assert.equal((await put('other')).status, 400)
  assert.equal((await put('old')).status, 200)
  assert.equal((await web.v3('HEAD', path)).status, 200)
  assert.equal((await web.get(`file_bucket_file/sha256/${sum('old')}`)).text, 'old')
  assert.deepEqual([(await db.v3('HEAD', path)).status, (await db.get(path)).status], [404, 404])
})

const ownRoutes = [
  ['GET', 'catalog/web.example.com'],
  ['POST', 'catalog/web.example.com'],
  ['GET', 'node/web.example.com'],
  ['PUT', 'facts/web.example.com'],
  ['PUT', 'report/web.example.com'],
]
const sharedRoutes = ['file_content', 'file_metadata', 'file_metadatas', 'static_file_content', 'file_bucket_file']
  .map((route) => ['GET', `${route}/modules/app/tree/a`])
  .concat([['GET', 'environments']])

async function assertForbidden(caller, routes) {
  for (const [method, path] of routes) assert.equal((await caller.v3(method, path)).status, 403, `${method} ${path}`)
}

test('one node cannot ask as another', () => assertForbidden(db, ownRoutes))
test('a stranger gets nothing', () => assertForbidden(fleet.stranger, [...ownRoutes, ...sharedRoutes]))
test('a certificate that the CA did not sign gets nothing, on a resumed session too', async () => {
  const impostor = fleet.impostor(web.name)
  await assertForbidden(impostor, ownRoutes)
  impostor.agent.destroy()
  await until(() => Object.keys(impostor.agent.freeSockets).length === 0)
  await assertForbidden(impostor, sharedRoutes)
})

test('a node cannot flush the environment cache', async () =>
  assert.equal((await web.ask('DELETE', '/puppet-admin-api/v1/environment-cache')).status, 403))

test('a revocation acts at once, on a connection that is already open', async () => {
  const node = await fleet.enrol('lost.example.com')
  assert.equal((await node.get('environments')).status, 200)
  const revoked = await fleet.command('ca', 'revoke', node.name)
  assert.equal(revoked.status, 0, revoked.stderr)
  const { status, reused } = await node.catalog()
  assert.deepEqual({ status, reused }, { status: 403, reused: true })
  await assertForbidden(node, sharedRoutes)
})

test('status and metrics need no certificate, and name no node', async () => {
  assert.equal((await fleet.stranger.ask('GET', '/status/v1/simple')).text, 'running')
  assert.equal((await fleet.stranger.ask('GET', '/status/v1/services')).json.server.state, 'running')
  const { text } = await fleet.stranger.ask('GET', '/metrics')
  assert.match(text, /^bunraku_compiles_total\{outcome="failed"\} 1$/m)
  assert.doesNotMatch(text, /example\.com/)
})

test('the log is JSON, with neither secrets nor facts, and SIGTERM ends the server cleanly', async () => {
  await web.get('catalog/web.example.com', { facts: JSON.stringify({ name: web.name, values: { key: 'hunter2' } }) })
  assert.equal(await fleet.stop(), 0)
  assert.deepEqual(
    fleet.log.filter(({ time, level, event }) => !time || !level || !event),
    [],
  )
  assert.ok(fleet.log.some(({ event, node }) => event === 'compiled' && node === web.name))
  assert.doesNotMatch(JSON.stringify(fleet.log), /hunter2/)
})
