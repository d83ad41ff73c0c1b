import assert from 'node:assert/strict'
import { test } from 'node:test'
import { withModule } from './compile-support.ts'

const modern = (name, body, base = '') => ({
  [`lib/puppet/functions/${name}.rb`]: `Puppet::Functions.create_function(:${name}${base}) do\n${body}\nend`,
})
const legacy = (name, options, body) => ({
  [`lib/puppet/parser/functions/${name}.rb`]: `module Puppet::Parser::Functions\nnewfunction(:${name}, ${options}) do |args|\n${body}\nend\nend`,
})

const { compile, fault } = withModule({
  ...modern('ruby', 'def ruby(code, *args, &block) eval(code) end'),
  ...legacy('old', 'type: :rvalue, arity: -2', 'return eval(args.shift)'),
  ...legacy('statement', 'arity: 0', '"ignored"'),
  ...modern(
    'pick_one',
    `local_types { type 'Tree = Array[Variant[Absent::Type, M::Port, Tree]]' }
     dispatch(:tree) { param 'Tree', :tree; return_type 'String' }
     dispatch(:words) { param 'String', :first; optional_param 'String', :second; repeated_param 'Boolean', :flags }
     dispatch(:pairs) { param 'Hash', :hash; block_param 'Callable[2, 2]', :block }
     argument_mismatch(:no_floats) { param 'Float', :number }
     def tree(tree) tree.empty? ? 0 : 'tree' end
     def words(*all) all.size end
     def pairs(hash) hash.map { |k, v| yield k, v } end
     def no_floats(_) 'cannot take a Float' end`,
  ),
  ...modern(
    'peek',
    `dispatch(:peek) { scope_param; cache_param; param 'String', :name }
     def peek(scope, cache, name) [scope[name], closure_scope[name], (cache.retrieve(self)[:names] ||= []).push(name).size] end`,
    ', Puppet::Functions::InternalFunction',
  ),
  ...modern(
    'self_dispatch',
    `dispatch(:go) { param 'Any', :scope; param 'Integer', :n }
     def call(scope, *args) self.class.dispatcher.dispatch(self, scope, [scope] + args) end
     def go(scope, n) scope['v'] + n end`,
  ),
  ...modern('boom', "def boom\nraise ArgumentError, 'boom'\nend"),
  ...modern(
    'backend',
    `dispatch(:find) { param 'Variant[String, Numeric]', :key; param 'Hash', :options; param 'Puppet::LookupContext', :context }
     def find(key, _options, context)
       throw :no_such_key if key == 'lookup_options'
       context.not_found unless key.start_with?('m::key')
       context.cache(:seen, Set.new) unless context.cache_has_key(:seen)
       context.interpolate("%{kernel} #{context.module_name} #{context.cached_value(:seen).add(key).size}")
     end`,
  ),
  'hiera.yaml': 'version: 5\nhierarchy: [{ name: a, lookup_key: backend }]',
  'lib/puppet/functions/misnamed.rb': 'Puppet::Functions.create_function(:other) { def other; end }',
  'types/port.pp': 'type M::Port = Integer[1, 65535]',
  'metadata.json': '{ "version": "1.2.3" }',
})

const rich = `[/a\\/b/, File['/a'], Class['c'], M::Port, Binary('YQ=='), Timestamp(1.5), Timespan(-61.05), SemVer('1.2.3-rc1'),
  SemVerRange('1.x'), URI('http://a/b'), Deferred('f', [1]), default, undef, 1.0, 9007199254740993, {[1] => 2}]`
const types = 'Puppet::Pops::Types'

const cases = [
  [
    'the caller’s parameters',
    `class k($a = 1) { notice(old('[resource.parameters[:a].value, resource.to_hash[:a]]')) } include k`,
    '[1, 1]',
  ],
  [
    'symbol keys survive a manifest',
    `$h = ruby('{ a: { b: 1 }, "c" => 2 }') notice($h['a'], ruby('args[0][:a][:b] + args[0]["c"]', $h))`,
    '{b => 1} 3',
  ],
  [
    'the parts of types',
    `notice(ruby('[args[0].value_type.from, args[0].value_type.to, args[1].elements[0].name]', Hash[String, Integer[1]], Struct[{a => Any}]))`,
    '[1, , a]',
  ],
  [
    'definitions',
    `class k($a, $b = 1) { } notice(old('[find_hostclass("k").arguments.keys, find_hostclass("nope")]'))`,
    '[[a, b], ]',
  ],
  [
    'a passed reference is a resource',
    `define d($r) { notice(ruby('[args[0].type, args[0].title]', $r)) } d { a: r => File['/a'] }`,
    '[File, /a]',
  ],
  ['old JSON', `notice(ruby('PSON.pretty_generate("a" => {}, "b" => "[]")'))`, '{\n  "a": {\n\n  },\n  "b": "[]"\n}'],
  ['every kind of value comes back', `$v = ${rich} notice(ruby('args[0]', $v) == $v)`, 'true'],
  [
    'dispatch by type and count',
    `notice(pick_one([80, [443]]), pick_one('a'), pick_one('a', 'b', true, false))`,
    'tree 1 4',
  ],
  ['a block', `notice(pick_one({a => 1}) |$k, $v| { "\${k}\${v}" })`, '[a1]'],
  ['a block’s arity', `notice(ruby('block.arity') |$a, $b| { 1 }, ruby('block.arity') |$a, $b = 1| { 1 })`, '2 -2'],
  ['break in a block', `notice(ruby('n = 0; loop { block.call(n += 1) }; n') |$n| { if $n == 3 { break() } })`, '3'],
  ['return through Ruby', `function f() { ruby('block.call rescue 0') || { return(5) } 6 } notice(f())`, '5'],
  ['scopes and the cache', `$v = 1 class c { $v = 2 notice(peek('v'), peek('v')) } include c`, '[2, 1, 1] [2, 1, 2]'],
  ['a function that overrides call', `$v = 1 notice(self_dispatch(2))`, '3'],
  ['state lasts for one compile', `notice(ruby('@n = @n.to_i + 1'), ruby('@n += 1'))`, '1 2'],
  ['and no longer', `notice(ruby('@n.inspect'))`, 'nil'],
  ['objects pass between Ruby functions', `notice(ruby('call_function("ruby", "args[0]", 1..2).class.name'))`, 'Range'],
  ['an argument changed in place', `$l = [1] ruby('args[0] << 2', $l) notice($l)`, '[1, 2]'],
  [
    'legacy arguments',
    `notice(old('args.inspect', undef, [undef], /a/, SemVer('1.2.3'), Binary('YQ==')))`,
    '["", [nil], "/a/", "1.2.3", "YQ=="]',
  ],
  [
    'legacy references',
    `notice(old('args[0].class.name', File['/a']), old('args[0]', File['/a']))`,
    'Puppet::Resource File[/a]',
  ],
  [
    'legacy calls',
    `notice(old('[function_old(["args", nil]), function_statement([]), function_sprintf(["%d", 1])].inspect'))`,
    '[[nil], nil, "1"]',
  ],
  [
    'which functions legacy code finds',
    `notice(old('%i[old md5 join ruby].map { |f| Puppet::Parser::Functions.function(f) }'))`,
    '[function_old, function_md5, false, false]',
  ],
  [
    'loaders',
    `notice(old('%w[join ruby nope].map { |f| !compiler.loaders.private_environment_loader.load(:function, f).nil? }'))`,
    '[true, true, false]',
  ],
  [
    'reading the catalog',
    `file { 'a': path => '/b', mode => '0644' } notice(old('r = findresource("File[/b]"); [r.title, r[:mode], r["name"], findresource("file", "c")]'))`,
    '[a, 0644, /b, ]',
  ],
  ['defaults', `File { mode => '0600' } notice(old('lookupdefaults("File")[:mode].value'))`, '0600'],
  [
    'adding a resource',
    `old('r = Puppet::Parser::Resource.new("notify", "n", scope: self); r[:message] = "hi"; compiler.add_resource(self, r)') notice(Notify['n']['message'])`,
    'hi',
  ],
  ['modules', `notice(old('[Puppet::Module.find("m").version, Puppet::Module.find("nope")]'))`, '[1.2.3, ]'],
  [
    'types',
    `notice(ruby('t = ${types}::TypeParser.singleton.parse("M::Port"); [t.instance?(80), t.instance?(0), ${types}::TypeCalculator.infer_set([1])]'))`,
    '[true, false, Tuple[Integer[1, 1]]]',
  ],
  ['a type kept in a constant', `ruby('::KEPT = ${types}::TypeParser.new.parse("Integer")')`, ''],
  ['works in the next compile', `notice(ruby('::KEPT.instance?(1)'))`, 'true'],
  [
    'times',
    `notice(ruby('[args[0].to_time.year, (args[0] + args[1]).format("%T"), args[1].total_minutes]', Timestamp(0), Timespan(90)))`,
    '[1970, 00:01:30, 1]',
  ],
  [
    'versions',
    `notice(ruby('v = SemanticPuppet::Version.parse("1.10.0"); [v > args[0], SemanticPuppet::VersionRange.parse("1.x").include?(v), v.next(:minor)]', SemVer('1.9.0')))`,
    '[true, true, 1.11.0]',
  ],
  [
    'iterables',
    `notice(ruby('args.map { |a| ${types}::Iterable.on(a).to_a }', 2, Integer[1, 2], [1, 2].reverse_each))`,
    '[[0, 1], [1, 2], [2, 1]]',
  ],
  ['attributes', `notice(ruby('[args[0].name, args[0].arguments]', Deferred('f', [1])))`, '[f, [1]]'],
  [
    'a missing Hiera key can be rescued',
    `notice(ruby('begin; call_function("lookup", "x"); rescue Puppet::DataBinding::LookupError; 0; end'))`,
    '0',
  ],
  [
    'a Hiera backend',
    `notice(lookup('m::key1'), lookup('m::key2'), lookup('m::other', Any, first, 0))`,
    'Linux m 1 Linux m 2 0',
  ],
]
for (const [name, code, want] of cases) test(`Ruby function: ${name}`, () => assert.equal(compile(code).said, want))

const faults = [
  ['pick_one()', 'wrong-argument-count', /number of arguments/, ['site.pp:1']],
  ['pick_one([0])', 'wrong-argument', /parameter 'tree' index 0/, ['site.pp:1']],
  ['pick_one({}) |$one| { }', 'wrong-argument', /needs a block that fits/, ['site.pp:1']],
  ['pick_one([])', 'wrong-result', /expects a String/, ['site.pp:1']],
  ['pick_one(1.5)', 'ruby-error', /cannot take a Float/, ['site.pp:1']],
  [`self_dispatch('x')`, 'wrong-argument', /parameter 'n'/, ['site.pp:1', 'self_dispatch.rb:3']],
  ['old()', 'ruby-error', /at least 1/, ['site.pp:1']],
  ['\nboom()', 'ruby-error', /^boom$/, ['site.pp:2', 'boom.rb:3']],
  ['misnamed()', 'ruby-error', /should create the function/, ['site.pp:1', 'misnamed.rb:1']],
  [`ruby('block.call') || {\nfail('inner') }`, 'failed', /inner/, ['site.pp:2', 'site.pp:1']],
]
for (const [code, want, message, places] of faults) {
  test(`Ruby function fault: ${code.trim()}`, () => {
    const found = fault(code)
    assert.deepEqual([found.code, found.places], [want, places])
    assert.match(found.message, message)
  })
}
