// Resources that act on the rest of the catalog, where some of it has no value: from the manifest, through a saved
// catalog as an agent gets it, to the files.
import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { bunraku, folderWith } from '../support.ts'

const modules = folderWith({
  'quilt/lib/puppet/type/patch.rb': `Puppet::Type.newtype(:patch) do
    %i[name target text].each { |name| newparam(name) }
    newparam(:border) { defaultto '|' }
  end`,
  // It remembers half an answer and rescues errors, as modules do.
  'quilt/lib/puppet/type/quilt.rb': `Puppet::Type.newtype(:quilt) do
    newparam(:path, namevar: true)
    def generate
      Puppet::Type.type(:file).new(path: self[:path], ensure: :file)
    end
    def text
      return @text if @text
      @text = +''
      patches = catalog.resources.grep(Puppet::Type.type(:patch)).select { |patch| patch[:target] == self[:path] }
      patches.each { |patch| @text << patch[:text] << patch[:border] }
      @text
    rescue StandardError
      @text
    end
    def eval_generate
      catalog.resource(:file, self[:path]).tap { |file| file[:content] = text }
    end
  end`,
})

const site = `
  define piece($text) { if ! ($text or $title) { fail() } patch { $title: target => "\${here}/a", text => $text } }
  quilt { ["\${here}/a", "\${here}/b"]: }
  patch { a1: target => "\${here}/a", text => one; b1: target => "\${here}/b", text => other }
  file { $here: ensure => directory, recurse => true, purge => true }`

const marked = (code) => `class c { evaluation(on_unresolved => skip) ${code} } include c`
const probe = (more = '') => `probe { p: command => '/bin/echo =x=found', ${more} }`
const held = { a: 'old', b: 'other|' }

// prettier-ignore
const cases = [
  ['a marked resource', marked('$t = "x$nope" patch { a2: target => "${here}/a", text => $t }'), held],
  ['a marked defined resource', marked('piece { a2: text => $nope }'), held],
  ['what a marked one holds, at any depth, which a purge spares too',
    `define app(Integer $port, $next = $port + 1) { piece { a2: text => fixed } quilt { "\${here}/c": } file { "\${here}/d": content => "$next" } }
     ${marked('app { x: port => $nope }')}`, { ...held, c: 'old', d: 'old' }],
  ['code that cannot be followed holds all readers and purges',
    `define app($ports) { $ports.each |$port| { } } ${marked('app { x: ports => $nope }')}`, { a: 'old', b: 'old', c: 'old', d: 'old' }],
  ['no program is run on the missing value',
    `define app($port) { $x = generate('/usr/bin/touch', "\${here}/b$port.made") } file { "\${here}/b.made": } ${marked('app { x: port => $nope }')}`, { ...held, a: 'one|' }],
  ['a marked path holds purges', marked('file { x: path => "${here}/${nope}d" }'), { a: 'one|', b: 'other|', c: 'old', d: 'old' }],
  ['probed text, from a probe that is written later', `piece { a2: text => "<\${probed('p.x')}>" } ${probe()}`, { ...held, a: 'one|<found>|' }],
  ['a value that is not published', `${probe()} piece { a2: text => "<\${probed('p.y')}>" }`, held],
  ['a probe that waits for the reader', `${probe('require => Quilt["${here}/a"]')} piece { a2: text => "<\${probed('p.x')}>" }`, held],
]

for (const [name, code, wanted] of cases) {
  test(`reading the catalog: ${name}`, () => {
    const [here, state] = [folderWith({ a: 'old', b: 'old', c: 'old', d: 'old' }), folderWith()]
    const flags = ['--modulepath', modules]
    const compiled = bunraku(state, ['compile', '-e', `$here = '${here}' ${site} ${code}`, ...flags])
    assert.deepEqual([compiled.status, compiled.stderr], [0, ''])
    fs.writeFileSync(`${state}/catalog.json`, compiled.stdout)
    const { status, stderr } = bunraku(state, [
      'apply',
      '--catalog',
      `${state}/catalog.json`,
      '--detailed-exitcodes',
      ...flags,
    ])
    assert.ok(status === 0 || status === 2, stderr)
    const files = fs.readdirSync(here).map((file) => [file, fs.readFileSync(`${here}/${file}`, 'utf8')])
    assert.deepEqual(Object.fromEntries(files), wanted)
  })
}
