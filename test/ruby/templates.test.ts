import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Hash, LazyHash } from '../../src/values/hash.ts'
import { compiled } from '../compiler/support.ts'
import { withModule } from './compile-support.ts'

const { compile, fault } = withModule({
  'templates/trim.erb': '<%# note -%>\n  <%- [1, 2].each do |n| -%>\n<%= n %>,\n  <%- end -%>\n<%% é',
  'templates/outer.erb': `<% scope.setvar('box', {}); scope['box'][:item] = 7 %><%= scope.function_template(['m/inner.erb']) %>`,
  'templates/inner.erb': `<%= scope.lookupvar('box')[:item] %><%= @box.size %>`,
  'templates/broken.erb': 'fine\n<%= @nope.size %>\n',
  'templates/unclosed.erb': 'fine\n\n<% if ) %>\n',
  'templates/caller.erb': `\n\n<%= scope.call_function('template', ['m/broken.erb']) %>`,
  'templates/marked.erb': '\uFEFFa<% x = 1 -%>\r\nb\r\n',
  'templates/empty.erb': '',
})
const erb = (text) => `inline_template(${JSON.stringify(text).replaceAll('$', '\\$')})`

const cases = [
  [
    'a default sees no parameters',
    `class c($a = 1, $b = ${erb('<%= [@a, @z] %>')}, $z = 2) { notice($b) } include c`,
    '[nil, nil]',
  ],
  [
    'literals in code are UTF-8',
    `$s = 'é' notice(${erb('é<%= "é".length %> <%= @s == "é" %> <%= @s + "é" %>')})`,
    'é1 true éé',
  ],
  ['trimming', `notice(template('m/trim.erb'))`, '1,\n2,\n<% é'],
  ['a byte-order mark and CRLF', `notice(template('m/marked.erb', 'm/empty.erb'))`, 'ab\r\n'],
  [
    'top scope and facts',
    `$t = 1 class c { $l = 2.0 notice(${erb('<%= [@t, @l, @kernel] %>')}) } include c`,
    '[1, 2.0, "Linux"]',
  ],
  [
    "to_hash has a scope's own variables, small and large, before those around it",
    `$a = 1 $b = 2 $c = 3 class k { $a = undef $b = false $d = [4] $e = sprintf('%0300d', 5)
       notice(${erb('<% h = scope.to_hash %><%= [h.key?("a"), h["b"], h["c"], h["d"], h["e"].size, h.keys.grep(/^.$/)] %>')}) }
     include k`,
    '[false, false, 3, [4], 300, ["b", "c", "d", "e"]]',
  ],
  [
    'a library that is loaded on first use is there once it has been required',
    `notice(${erb('<% require "resolv" %><%= ["::1" =~ Resolv::IPv6::Regex, Resolv::DNS.name] %>')})`,
    '[0, "Resolv::DNS"]',
  ],
  [
    'undef is unset',
    `$u = undef notice(${erb('<%= [defined?(@u), has_variable?("u"), scope.exist?("u"), scope.to_hash.key?("u")] %>')})`,
    '[nil, false, true, false]',
  ],
  ['a lambda’s variables', `[1, 2].each |$n| { notice(${erb('<%= @n %>')}) }`, '1|2'],
  [
    'names built as it runs',
    `$a1 = 5 notice(${erb('<%= instance_variable_get("@a#{1}") %>')}, ${erb('<%= eval("@" + "a1") %>')})`,
    '5 5',
  ],
  ['one object for nested templates', `notice(template('m/outer.erb'), $box)`, '71 {item => 7}'],
  ['a change in place lasts', `$l = [2, 1] ${erb('<% @l.sort! %>')} notice($l)`, '[1, 2]'],
  [
    'a change stays in its instance',
    `define d($l = []) { notice(${erb('<%= @l << @title %>')}) } d { ['a', 'b']: }`,
    '["a"]|["b"]',
  ],
  [
    'one variable used twice is a YAML alias',
    `$l = [1] $h = [$l, $l] notice(${erb('<%= @h.to_yaml.include?("*1") %>')})`,
    'true',
  ],
  [
    'parameters are copies',
    `class c($a, $b) { notice(${erb('<%= @a.equal?(@b) %>')}) } [[1]].each |$l| { class { c: a => $l, b => $l } }`,
    'false',
  ],
  [
    'methods reach later templates',
    `${erb('<% def twice(n) n * 2 end; LIMIT = 3 %>')} notice(${erb('<%= twice(LIMIT) %>')})`,
    '6',
  ],
  ['but not the next compile', `notice(${erb('<%= [respond_to?(:twice), defined?(LIMIT)] %>')})`, '[false, nil]'],
  [
    'core functions',
    `notice(${erb('<%= scope.function_versioncmp(["1.10", "1.9"]) %> <%= scope.call_function("map", [[1]]) { |n| n + 1 } %>')})`,
    '1 [2]',
  ],
  ['bytes that are not text', `$b = ${erb('<%= [255].pack("C") %>')} notice(${erb('<%= @b.bytes %>')})`, '[255]'],
  [
    'where it runs',
    `class c { notice(${erb('<%= [scope.resource.ref, scope.source.name, classes, scope.environment.name] %>')}) } include c`,
    '["Class[C]", "c", ["settings", "c"], :test]',
  ],
]
for (const [name, code, want] of cases) test(`ERB: ${name}`, () => assert.equal(compile(code).said, want))

test('a parameter that a template changed is changed in the catalog', () => {
  const { catalog } = compile(`define d($l) { ${erb('<% @l << 2 %>')} } d { 'a': l => [1] }`)
  assert.deepEqual(catalog.resources.at(-1).parameters.get('l'), [1, 2])
})

test('a template computes only the facts that it reads', () => {
  const read = new Set()
  const all = Hash.of({ os: Hash.of({ name: 'Debian' }), kernel: 'Linux', slow: 1 })
  const facts = new LazyHash({ get: (name) => (read.add(name), all.get(name)), all: () => assert.fail('all facts') })
  const text =
    'me@slow <%= @facts["os"]["name"] %> <%= scope["facts"].dig("os", "name") %> <%= scope.to_hash["kernel"] %>'
  assert.equal(compile(`notice(${erb(text)})`, { facts }).said, 'me@slow Debian Debian Linux')
  assert.deepEqual([...read].sort(), ['kernel', 'os'])
})

test('an unknown variable warns, or fails under strict_variables', () => {
  const code = erb('<%= scope["nope"] %>')
  assert.equal(compile(code).log.diagnostics[0].code, 'unknown-variable')
  assert.equal(fault(code, { strictVariables: true }).code, 'unknown-variable')
  compile(erb('<% catch(:undefined_variable) { scope["nope"] } %>'), { strictVariables: true })
})

const unresolved = [
  ['<%= @port -%>\n', ['$port']],
  ['<%= @port.upcase %>', ['$port']],
  ['<%= scope["port"] %>', ['$port']],
  ['<%= @facts["kernel"] %> <%= @facts["os"]["name"] %>', ["$facts['os']"]],
  ['<% if @port %><%= @port %><% end %><%= @port || 80 %>', []],
  ['<% @port = 80 %><%= @port %> <%= @unset %>', []],
]
for (const [text, want] of unresolved) {
  test(`under on_unresolved, ${text.trim()} marks ${want.join() || 'nothing'}`, () => {
    const { catalog } = compile(
      `evaluation(on_unresolved => skip) $unset = undef notify { n: message => ${erb(text)} }`,
    )
    assert.deepEqual(
      (catalog.resources.at(-1).unresolved ?? []).map(({ name }) => name),
      want,
    )
  })
}

const faults = [
  [`template('m/broken.erb')`, 'ruby-error', ['broken.erb:2', 'site.pp:1']],
  [`template('m/unclosed.erb')`, 'ruby-error', ['unclosed.erb:3', 'site.pp:1']],
  [`template('m/caller.erb')`, 'ruby-error', ['broken.erb:2', 'site.pp:1']],
  [`\ntemplate('m/none.erb')`, 'missing-file', ['site.pp:2']],
  [`\n${erb('<%= port %>')}`, 'ruby-error', ['site.pp:2']],
  [`$t = '<%= scope.function_inline_template([@t]) %>' inline_template($t)`, 'too-deep', ['site.pp:1']],
]
for (const [code, want, places] of faults) {
  test(`ERB fault: ${code.trim()}`, () => {
    const found = fault(code)
    assert.deepEqual([found.code, found.places], [want, places])
  })
}

test('the compile after a crash has a new Ruby', () => {
  assert.equal(fault(erb('<% Process.kill("KILL", Process.pid) %>')).code, 'ruby-died')
  assert.equal(compile(`notice(${erb('<%= 1 %>')})`).said, '1')
})

test('without Ruby, only what needs it fails', () => {
  const bare = withModule({ 'templates/a.erb': 'a' }, { ruby: '/nonexistent/ruby' })
  assert.equal(bare.compile(`notice(inline_epp('<%= 1 %>'))`).said, '1')
  const { code, message } = bare.fault(`template('m/a.erb')`)
  assert.equal(code, 'ruby-missing')
  assert.match(message, /a\.erb/)
})

test('a template in Latin-1 keeps its bytes', () => {
  const code = `notice(inline_template('<%= scope.function_template(["m/old.erb"]).bytes %>'))`
  const files = { 'modules/m/templates/old.erb': Buffer.from('\xe9<%= @kernel[0] %>', 'latin1') }
  assert.equal(compiled(code, { files }).messages[0].message, '[233, 76]')
})
