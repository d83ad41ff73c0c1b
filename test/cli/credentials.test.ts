import assert from 'node:assert/strict'
import { test } from 'node:test'
import { withoutCredentials } from '../../src/diagnostics/credentials.ts'
import { ServerLog } from '../../src/server/log.ts'
import { bunraku, folderWith } from '../support.ts'

const url = 'postgresql://me:hunter2@localhost/db'
const token = `bunraku_hunter2${'A-b_'.repeat(9)}`

test('passwords and tokens are known by their form, and other addresses stay whole', () => {
  const changed = [
    [`no action '${url}'`, "no action 'postgresql://[redacted]@localhost/db'"],
    ['mysql+pymysql://me:a/b@c#d@host/db', 'mysql+pymysql://[redacted]@host/db'],
    ['redis://:1234@host', 'redis://[redacted]@host'],
    ['/srv/postgresql:/me:pw@host/db', '/srv/postgresql:/[redacted]@host/db'],
    ['https://abc123@git.example.com/a.git', 'https://[redacted]@git.example.com/a.git'],
    ['postgres://host/db?password=pw&port=1', 'postgres://host/db?password=[redacted]&port=1'],
    ['https://host/a?private_token=x\nnext', 'https://host/a?private_token=[redacted]\nnext'],
    [`no file ${token}.`, 'no file [redacted].'],
  ]
  for (const [text, shown] of changed) assert.equal(withoutCredentials(text), shown)
  const whole = [
    'ssh://git@example.com:22/a.git git@example.com:a.git postgresql://me@host:5432/db',
    'https://example.com:8443/@scope/a http://[::1]:80/@a puppet:///modules/a/b:c@d',
    'bunraku_reports_total',
  ]
  for (const text of whole) assert.equal(withoutCredentials(text), text)
})

test('a URL or a token in the wrong place of a command is not repeated', () => {
  const folder = folderWith()
  const slips = [
    [url],
    ['store', url],
    ['store', 'restore', url],
    ['status', url],
    ['validate', url, '--render-as', 'json'],
    ['node', 'list', '--server', `https://me:hunter2@localhost`],
    ['node', 'list', '--server', 'localhost', '--token_file', token],
    ['search', `${url} (`],
  ]
  for (const args of slips) {
    const { status, stdout, stderr } = bunraku(folder, args)
    assert.notEqual(status, 0, args.join(' '))
    assert.doesNotMatch(stdout + stderr, /hunter2/)
  }
})

test("a run's messages and a quoted line hide a URL's password, and notice() prints what it is given", () => {
  const folder = folderWith()
  const run = bunraku(folder, ['apply', '-e', `exec { '/bin/false ${url}': }`])
  assert.match(run.stderr, /Exec\[\/bin\/false postgresql:\/\/\[redacted\]@localhost/)
  assert.doesNotMatch(run.stdout + run.stderr, /hunter2/)
  const { stderr } = bunraku(folder, ['compile', '-e', `notice('${url}') nope()`])
  assert.equal(stderr.match(/hunter2/g).length, 1)
  assert.ok(stderr.startsWith(`Notice: Scope(Class[main]): ${url}\n`))
})

test("the server's log hides them in each field, and stays JSON", () => {
  const lines = []
  const log = new ServerLog({ format: 'json', shows: () => true, write: (line) => lines.push(JSON.parse(line)) })
  log.event('err', 'request', `no ${url}`, { path: `/nodes/${token}`, by: 'a@b', status: 404 })
  const [{ message, path, by, status }] = lines
  assert.deepEqual(
    [message, path, by, status],
    ['no postgresql://[redacted]@localhost/db', '/nodes/[redacted]', 'a@b', 404],
  )
})
