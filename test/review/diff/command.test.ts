import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { bunraku, folderWith } from '../../support.ts'
import { brief, causesOf, common, jobOf, repo, site } from './support.ts'

const facts = folderWith(Object.fromEntries(['db1', 'web1', 'web2'].map((name) => [`${name}.example.com.json`, '{}'])))
const diff = (folder, ...args) => bunraku(folder, ['diff', '--facts-dir', facts, ...args])
const identity = ['-c', 'user.name=ops', '-c', 'user.email=ops@example.com', '-c', 'commit.gpgsign=false']
const git = (cwd, ...args) => execFileSync('git', [...identity, ...args], { cwd, encoding: 'utf8', stdio: 'pipe' })

function write(folder, files) {
  fs.cpSync(folderWith(files), folder, { recursive: true })
}

function commit(folder, files = {}) {
  write(folder, files)
  git(folder, 'init', '-q')
  git(folder, 'add', '-A')
  git(folder, 'commit', '-qm', 'Change')
}

const app = {
  [site]: `$port = lookup('port')
if $trusted['hostname'] =~ /^web/ {
  file { '/etc/app.conf': content => "# \${trusted['certname']}\\nlisten \${port}\\n" }
  ~> service { 'app': ensure => running }
}`,
  [common]: 'port: 80\n',
}

test('a change is shown once, with its nodes, its cause and what it refreshes', () => {
  const { status, stdout, stderr } = diff(repo({ ...app, [common]: 'port: 81\n' }), '--from', repo(app))
  const expected = `On 2 of 3 nodes: web1.example.com, web2.example.com

  Because of data/common.yaml:1  port: 81
    ~ File[/etc/app.conf]
        content:
          @@ -1,2 +1,2 @@
           # web1.example.com
          -listen 80
          +listen 81

  Will be refreshed
    * Service[app], by File[/etc/app.conf]

2 of 3 nodes will change: 1 changed, 1 refreshed
`
  assert.deepEqual({ status, stdout, stderr }, { status: 2, stdout: expected, stderr: '' })
})

test("users' text stays text in Markdown and on a terminal", () => {
  const [from, to] = [repo(''), repo('file { "/a\\u001B[2J": content => "```\\n@all <b>\\r\\n" }')]
  const { stdout } = diff(to, '--from', from, '--render-as', 'markdown')
  assert.match(stdout, /^````diff\n\+ File\[\/a\\u\{1B\}\[2J\]\n.*\n\+ +```\n\+ +@all <b>\\r\n````$/m)
})

test('a comment holds as much as fits, and says that there is more', () => {
  const to = repo(`Integer[1, 1500].each |$n| { notify { "number \${n}": message => '${'x'.repeat(60)}' } }`)
  const { status, stdout } = diff(to, '--from', repo(''), '--node', 'db*', '--render-as', 'markdown')
  assert.ok(status === 2 && stdout.length > 40_000 && stdout.length < 65_536)
  assert.match(stdout, /<\/details>\n\n\d+ more parts would not fit/)
})

test("revisions borrow the checkout's modules, and leave the checkout as it is", () => {
  const top = folderWith({ '.gitignore': 'modules/\n', '.gitattributes': '*.yaml export-ignore\n' })
  const inside = (files) => Object.fromEntries(Object.entries(files).map(([name, text]) => [`puppet/${name}`, text]))
  const code = { [site]: 'include app', [common]: 'app::port: 80', Puppetfile: "mod 'acme-app', '1.0.0'\n" }
  commit(
    top,
    inside({ ...code, 'modules/app/manifests/init.pp': "class app($port) { notify { 'n': message => $port } }" }),
  )
  commit(
    top,
    inside({ [common]: 'app::port: 81', 'hiera.yaml': 'version: 5', Puppetfile: "mod 'acme-app',\n  '2.0.0'\n" }),
  )
  commit(top, inside({ [common]: 'app::port: 82', Puppetfile: "mod 'acme-app', '3.0.0'\n" }))
  write(top, inside({ [common]: 'app::port: 83' }))
  const scratch = folderWith()
  const args = ['diff', 'puppet', '--facts-dir', facts, '--from', 'HEAD~1', '--to', 'HEAD', '--render-as', 'json']
  const { status, stdout } = bunraku(top, args, { env: { TMPDIR: scratch } })
  const { from, groups, puppetfile, nodes } = JSON.parse(stdout)
  assert.deepEqual([status, nodes.changed.length, from.commit], [2, 3, git(top, 'rev-parse', 'HEAD~1').trim()])
  assert.deepEqual(groups[0].changes[0].attributes, [{ name: 'message', from: '81', to: '82' }])
  const versions = { from: "mod 'acme-app', '2.0.0'", to: "mod 'acme-app', '3.0.0'" }
  assert.deepEqual(puppetfile, [{ module: 'app', line: 1, ...versions, compared: false }])
  assert.deepEqual([git(top, 'status', '--short'), fs.readdirSync(scratch)], [' M puppet/data/common.yaml\n', []])

  commit(top, inside({ Puppetfile: '' }))
  const dropped = diff(`${top}/puppet`, '--from', 'HEAD~1', '--to', 'HEAD')
  assert.equal(dropped.status, 1)
  assert.match(dropped.stderr, /manifests\/site.pp:1[^]*in the new code, on all 3 nodes/)
})

test('a submodule is taken at the commit that each revision pins', () => {
  const [module, top] = [folderWith(), repo('include app')]
  const version = (text) => ({
    'manifests/init.pp': `class app { notify { '${text}': } }`,
    'lib/facter/a.rb': `# ${text}`,
  })
  commit(module, version('old'))
  git(top, 'init', '-q')
  git(top, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', module, 'modules/app')
  commit(top)
  commit(`${top}/modules/app`, version('new'))
  commit(top)
  const { groups, plugins } = JSON.parse(diff(top, '--from', 'HEAD~1', '--to', 'HEAD', '--render-as', 'json').stdout)
  assert.deepEqual([brief(groups[0]), plugins], [['added Notify[new]', 'removed Notify[old]'], ['app/lib/facter/a.rb']])
})

test("a modulepath inside the checkout is each side's own", () => {
  const codeWith = (text) =>
    repo({ [site]: 'include app', 'own/app/manifests/init.pp': `class app { notify { '${text}': } }` })
  const { stdout } = diff(codeWith('new'), '--from', codeWith('old'), '--modulepath', 'own', '--node', 'db*')
  assert.match(stdout, /\+ Notify\[new\][^]*- Notify\[old\]/)
})

test("a URL's password is shown neither in a value nor in its cause", () => {
  const site = (password) => `file { '/a': source => 'https://me:${password}@example.com/a' }`
  const folder = folderWith({
    'a/manifests/s.pp': site('hunter2'),
    'b/manifests/s.pp': site('hunter3'),
    'f/n.json': '{}',
  })
  const { status, stdout } = bunraku(folder, ['diff', '--from', 'a', '--to', 'b', '--facts-dir', 'f'])
  assert.equal(status, 2)
  assert.match(stdout, /source: 'https:\/\/\[redacted\]@example.com\/a' -> /)
  assert.doesNotMatch(stdout, /hunter/)
})

test('what would pass unseen is an error', () => {
  const folder = repo(app)
  const refusals = [
    [['--from', 'nowhere'], /neither a folder nor a revision/],
    [['--from', folderWith({ 'production/hiera.yaml': '' })], /holds no environment/],

    [['--from-catalogs', folderWith()], /no catalogs/],
    [['--to', '.'], /either --from or --from-catalogs/],
  ]
  for (const [args, message] of refusals) {
    const { status, stderr } = diff(folder, ...args)
    assert.equal(status, 1)
    assert.match(stderr, message)
  }
})

// As little of concat's two types as joins fragments in a run.
const concat = {
  'modules/concat/lib/puppet/type/concat_fragment.rb': `Puppet::Type.newtype(:concat_fragment) do
  %i[name target content source order].each { |name| newparam(name) }
end`,
  'modules/concat/lib/puppet/type/concat_file.rb': `Puppet::Type.newtype(:concat_file) do
  newparam(:path, namevar: true)
  def generate = [Puppet::Type.type(:file).new(path: self[:path])]
  def eval_generate
    parts = catalog.resources.select { |each| each.type == :concat_fragment && each[:target] == self[:path] }
    catalog.resource("File[#{self[:path]}]")[:content] = parts.sort_by { |part| part[:order] }.map { |part| part[:content] }.join
    []
  end
end`,
}

test("concat's result is shown, and not its fragments", () => {
  const codeWith = (title, text) => ({
    ...concat,
    'modules/m/files/b': text,
    [site]: `concat_file { ['/a', '/b']: } ~> service { 's': }
concat_fragment { 'sourced': target => '/a', order => 2, source => 'puppet:///modules/m/b' }
concat_fragment { 'secret': target => '/a', order => 1, content => Sensitive("hunter2\\n").unwrap.upcase }
concat_fragment { 'local': target => '/a', order => 3, source => '/etc/hostname' }
concat_fragment { '${title}': target => '/b', order => 1, content => 'same' }`,
  })
  const { stdout } = diff(repo(codeWith('new', '2\n')), '--from', repo(codeWith('old', '1\n')), '--render-as', 'json')
  const [group] = JSON.parse(stdout).groups
  assert.deepEqual(brief(group), ['changed File[/a] content', 'refresh Service[s] by File[/a]'])
  assert.equal(
    group.changes[0].attributes[0].diff,
    '@@ -1,3 +1,3 @@\n [redacted]\n-1\n+2\n [the content of /etc/hostname]\n',
  )
  assert.deepEqual(causesOf(group.changes[0]), ['modules/m/files/b:1'])
})

/** As Puppet 7.23 writes it, less tags and places. */
function puppetCatalog(messages) {
  const notices = Object.entries(messages).map(([title, message]) => ({
    type: 'Notify',
    title,
    kind: 'compilable_type',
    parameters: { message },
  }))
  const resources = [
    { type: 'Host', title: 'offered', exported: true },
    { type: 'Stage', title: 'main' },
    { type: 'Class', title: 'main' },
    ...notices,
  ]
  const edges = [
    { source: 'Stage[main]', target: 'Class[main]' },
    ...notices.map(({ title }) => ({ source: 'Class[main]', target: `Notify[${title}]` })),
  ]
  return JSON.stringify({ name: 'web1.example.com', environment: 'staging', resources, edges })
}

const lookups = {
  'hiera.yaml': `version: 5\nhierarchy:\n  - {name: All, paths: ["%{zone}.yaml", top.yaml, middle.yaml, common.yaml]}`,
  'data/top.yaml': "lookup_options: {list: {merge: {strategy: deep, knockout_prefix: '--'}}}\nlist: ['--a']",
  'data/middle.yaml': 'list: [b]',
  'data/dmz.yaml': 'lookup_options: {hash: {merge: hash}}\nhash: {b: 2}',
  [common]: 'list: [a]\nhash: {a: 1}',
  [site]: `notify { 'list': message => String(lookup('list')) }
$zone = 'dmz'
notify { 'hash': message => String(lookup('hash')) }
notify { 'place': message => $environment }`,
}
const asPuppet = { list: "['a', 'b']", hash: "{'b' => 2}", place: 'staging' }

test("each difference from Puppet's catalog says which lookup fix made it, if any", async () => {
  const file = `${folderWith({ 'a.json': puppetCatalog({ ...asPuppet, gone: 'x' }) })}/a.json`
  const root = repo(lookups)
  const { changes } = await jobOf({ from: new Map([['web1.example.com', file]]), to: { name: '.', root } })()
  assert.deepEqual(
    changes.map(({ resource, lookupFixes }) => [resource, lookupFixes]),
    [
      ['Notify[list]', ['knockout_reach']],
      ['Notify[hash]', ['lookup_options']],
      ['Notify[gone]', []],
    ],
  )
})

test("agents' caches are found, and one that is damaged or has no facts is an error", () => {
  const whole = puppetCatalog({ list: "['b']", hash: "{'a' => 1, 'b' => 2}", place: 'staging' })
  const cache = (name) => `${name}/client_data/catalog/${name}.example.com.json`
  const folder = repo(lookups)
  const same = diff(folder, '--from-catalogs', folderWith({ [cache('web1')]: whole }))
  assert.deepEqual([same.status, same.stdout], [0, "No difference from Puppet's catalogs on 1 node\n"])
  assert.match(same.stderr, /Left out 2 nodes with no catalog/)
  const broken = folderWith({ [cache('web1')]: whole.slice(0, 50), [cache('lb1')]: whole })
  const { status, stdout } = diff(folder, '--from-catalogs', broken, '--render-as', 'json')
  const faults = JSON.parse(stdout).faults.map(({ nodes, at }) => [nodes[0], at?.line])
  assert.deepEqual(
    [status, faults],
    [
      1,
      [
        ['lb1.example.com', undefined],
        ['web1.example.com', 1],
      ],
    ],
  )
})
