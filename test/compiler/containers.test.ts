import { cases } from './support.ts'

const withData = (yaml) => ({ 'hiera.yaml': 'version: 5', 'data/common.yaml': yaml })

cases([
  [
    'include adds all its classes before it runs one',
    'class a { notify { a: } } class b { } include a, b',
    { order: 'Class[A] Class[B] Notify[a]' },
  ],
  [
    'a base class comes first, and lends its variables and defaults',
    `class a { $v = 1 File { owner => a } } class b inherits a { file { '/b': mode => "$v" } } include b`,
    { order: 'Class[A] Class[B] File[/b]', has: { 'File[/b]': { owner: 'a', mode: '1' } } },
  ],
  [
    'classes cannot inherit in a circle',
    'class a inherits b { }\nclass b inherits a { }\ninclude a',
    { fails: 'inheritance-cycle site.pp:1' },
  ],
  [
    'a class is declared with parameters only once',
    'class a { }\ninclude a\nclass { a: }',
    { fails: 'duplicate-resource site.pp:3', help: /before every 'include'/ },
  ],
  [
    'a missing class suggests a near one',
    'include m::confg',
    {
      files: { 'modules/m/manifests/config.pp': 'class m::config { }' },
      fails: 'unknown-class site.pp:1',
      help: /m::config/,
    },
  ],
  [
    'a module file holds only its own names',
    'include m::a',
    { files: { 'modules/m/manifests/a.pp': '\nclass m::b { }' }, fails: 'wrong-definition a.pp:2' },
  ],
  [
    'the call outweighs data, and data the default',
    'class c($a = 0, $b = 0, $d = $b + 1) { } class { c: a => 1, b => undef }',
    { files: withData('c::a: 8\nc::b: 2\nc::d: ~'), has: { 'Class[C]': { a: 1, b: 2, d: 3 } } },
  ],
  [
    'a wrong value is blamed on its line of data',
    'class c(Integer $a) { } include c',
    { files: withData('\nc::a: x'), fails: 'wrong-type common.yaml:2' },
  ],
  [
    "parameter data does not see the class's own title",
    'class c($a) { notice($a) } include c',
    { files: withData('c::a: "%{title}"'), says: ['main'] },
  ],
  [
    'a class included by a lambda of top scope sees its variables',
    'class a { notice("[$x]") } class b { notice("[$x]") } class w { [2].each |$x| { include b } } [1].each |$x| { include a } include w',
    { says: ['[1]', '[]'] },
  ],
  [
    'a Deferred passes for any type',
    `define d(String $p) { notice($p =~ Deferred) } d { a: p => Deferred('upcase', ['a']) }`,
    { says: ['true'] },
  ],
  [
    "a module's manifest may define its own aliases and functions",
    'include m',
    {
      files: {
        'modules/m/manifests/init.pp': 'type M::T = Integer function m::f() { 1 } class m(M::T $a = m::f()) { }',
      },
      has: { 'Class[M]': { a: 1 } },
    },
  ],
  [
    "code reads Puppet's own paths as settings",
    'notice($settings::hostcert)',
    { settings: { ssldir: '/ssl' }, says: ['/ssl/certs/web1.example.com.pem'] },
  ],
  [
    'a default cannot use a later default',
    'class c($a = $b, $b = 1) { } include c',
    { fails: 'unset-parameter site.pp:1' },
  ],
  [
    'an unknown parameter suggests a near one',
    'define d($port = 1) { }\nd { x:\nprot => 2 }',
    { fails: 'unknown-parameter site.pp:3', help: /port/ },
  ],
  ['a required parameter must be given', 'define d($port) { }\nd { x: }', { fails: 'missing-parameter site.pp:2' }],
  [
    'bodies of defined types run last, breadth first',
    'define i { notice($title) } define o { i { "i$title": } notice($title) } o { [a, b]: } notice(top)',
    { says: ['top', 'a', 'b', 'ia', 'ib'] },
  ],
  [
    'endless defined types are refused',
    'define d { d { "${Integer($title) + 1}": } } d { "1": }',
    { fails: 'too-deep site.pp:1' },
  ],
  [
    'a passed reference prints without quotes',
    `define d($r) { notice($r) } d { x: r => [File['/a'], Class['a::b']] } notice(File['/a'])`,
    { says: ["File['/a']", '[File[/a], Class[A::B]]'] },
  ],
  [
    'noop is handed down only outside included classes',
    'define d { notify { $title: } } class c { d { inner: noop => true } } include c d { outer: noop => true }',
    { has: { 'Notify[inner]': {}, 'Notify[outer]': { noop: true } } },
  ],
  [
    'a later tag reaches resources but not classes that have run',
    'class a { } class b { include a notify { n: } tag late } include b',
    { tags: { 'Class[A]': 'a b class', 'Notify[n]': 'b class late n notify' } },
  ],
  [
    'a stage passes to included classes',
    'stage { pre: } class a { include b } class b { } class { a: stage => pre }',
    { has: { 'Class[B]': { stage: 'pre' } } },
  ],
  [
    'require adds to the container',
    'class a { } class b { require a } include b',
    { has: { 'Class[B]': { require: ['Class[A]'] } } },
  ],
  [
    'an exact node beats a pattern',
    `node /^web/ { notice(pattern) } node 'WEB1.example.com' { notice(exact) }`,
    { says: ['exact'] },
  ],
  [
    'node variables reach the classes that it includes',
    'class c { notice($n, "[$::n]") } node /^web(\\d)/ { $n = $1 include c }',
    { says: ['1 []'] },
  ],
  ['a node must match', `node 'other' { }`, { fails: 'unknown-node site.pp:undefined' }],
  [
    "a classifier's classes see the node's variables",
    'class c($a) { notice($a, $n) } node default { $n = 2 }',
    { classes: { c: { a: 1 } }, says: ['1 2'] },
  ],
  [
    'defined tells a definition from a declaration',
    `class c { } notice(defined('c'), defined(Class[c]), defined('file'), defined('$kernel'), defined('$no'))`,
    { says: ['true false true true false'] },
  ],
  [
    'in a tuned class a body takes the place of its declaration',
    'define d { notify { $title: } } class c { evaluation() d { a: } notify { b: } } include c',
    { order: 'Class[C] D[a] Notify[a] Notify[b]' },
  ],
  [
    'what an unresolved value leaves of a key or a reference is not checked',
    `evaluation(on_unresolved => skip)
    file { z: path => "\${nope}"; w: path => "\${nope}", require => [File[z], File["/a/\${nope}"]] }`,
    { has: { 'File[w]': { path: '', require: ['File[z]'] } } },
  ],
  [
    'a parameter named stage places its class by its default, and so the classes that it includes',
    "stage { pre: } class a($stage = pre) { include b } class b { notice(defined('$stage')) } include a",
    { has: { 'Class[A]': { stage: 'pre' }, 'Class[B]': { stage: 'pre' } }, says: ['false'] },
  ],
  [
    "a default stage outweighs the includer's",
    'stage { pre: } class o { include a } class a($stage = main) { include b } class b { } class { o: stage => pre }',
    { has: { 'Class[A]': { stage: 'main' }, 'Class[B]': {} } },
  ],
  ['a default stage must exist', 'class a(\n$stage = nope) { }\ninclude a', { fails: 'unknown-stage site.pp:2' }],
  [
    'a manifest may define any name that starts as its own does',
    'include m::a, m::ab',
    { files: { 'modules/m/manifests/a.pp': 'class m::a { } class m::ab { }' }, order: 'Class[M::A] Class[M::Ab]' },
  ],
  [
    'a title in quotes is read beside an arrow',
    `notify { [a, b]: } "Notify['a']" -> Notify[b]`,
    { has: { 'Notify[a]': { before: ['Notify[b]'] } } },
  ],
  [
    'the quotes are part of the title in an attribute',
    `notify { a: ; b: require => "Notify['a']" }`,
    { fails: 'unknown-resource site.pp:1' },
  ],
  [
    'a collector passes over the main stage',
    'stage { [a, z]: } Stage[z] -> Stage <| title != z |>',
    { has: { 'Stage[z]': { before: ['Stage[a]'] } } },
  ],
  [
    'a node can be referred to',
    `node default { notify { a: require => Node['default'] } notice(Node, defined(Node['default'])) }`,
    { says: ['Node false'], has: { 'Notify[a]': { require: 'Node[default]' } } },
  ],
  ['a type is neither less nor more than a value', 'notice(Integer < 1, Integer >= 1)', { says: ['false false'] }],
  ['a capitalised word is not text', 'notice(Debian)', { fails: 'unknown-resource-type site.pp:1', help: /'Debian'/ }],
  [
    'an unresolved title is refused',
    `evaluation(on_unresolved => skip)\n$a = "x$nope"\nnotify { $a: }`,
    { fails: 'unresolved-title site.pp:3' },
  ],
  [
    'a probed value cannot decide a condition',
    `probe { p: command => '/bin/true' }\nif probed('p.a') { notice(1) }`,
    { fails: 'probed-too-early site.pp:2' },
  ],
])
