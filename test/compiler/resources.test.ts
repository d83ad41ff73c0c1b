import { cases } from './support.ts'

cases([
  [
    'a default body fills the others',
    'notify { default: message => d; [a, [b]]: ; c: message => own }',
    { order: 'Notify[a] Notify[b] Notify[c]', has: { 'Notify[b]': { message: 'd' }, 'Notify[c]': { message: 'own' } } },
  ],
  [
    'defaults miss earlier resources, and undef cancels them',
    `file { '/a': } File { owner => x } file { '/b': ; '/c': owner => undef }`,
    { has: { 'File[/a]': {}, 'File[/b]': { owner: 'x' }, 'File[/c]': {} } },
  ],
  ['a title is declared once', 'notify { a: }\nnotify { a: }', { fails: 'duplicate-resource site.pp:2' }],
  [
    'two titles cannot share a key',
    `file { a: path => '/x' }\nfile { '/x/': }`,
    { fails: 'duplicate-resource site.pp:2' },
  ],
  [
    'execs share commands, and packages share names across providers',
    `exec { [a, b]: command => x } package { p: ; q: name => p, provider => gem }`,
    { order: 'Exec[a] Exec[b] Package[p] Package[q]' },
  ],
  [
    'name stands for the namevar, and a key finds its resource',
    `file { a: name => '/x' } -> notify { n: require => File['/x'] }`,
    { has: { 'File[a]': { path: '/x', before: ['Notify[n]'] } } },
  ],
  ['an unknown type suggests a near one', `fiel { '/a': }`, { fails: 'unknown-resource-type site.pp:1', help: /file/ }],
  ['a title is a string', 'notify { 1: }', { fails: 'bad-title site.pp:1' }],
  [
    'create_resources takes a number as a title',
    'define d { notice($title =~ Integer) } create_resources(d, { 80 => {} })',
    { says: ['true'], has: { 'D[80]': { name: '80' } }, tags: { 'D[80]': 'class d' } },
  ],
  [
    'an attribute of a declared resource can be read',
    `file { '/a': owner => x } notice(File['/a'][owner, group])`,
    { says: ['[x, ]'] },
  ],
  [
    'an override adds, and replaces a default',
    `File { mode => a } file { '/a': } File['/a'] { mode => b, owner => c }`,
    { has: { 'File[/a]': { mode: 'b', owner: 'c' } } },
  ],
  [
    'an override does not replace what was set',
    'notify { a: message => 1 }\nNotify[a] { message => 2 }',
    { fails: 'forbidden-override site.pp:2' },
  ],
  [
    'an unrelated class cannot override',
    'class a { notify { n: } } include a\nNotify[n] { message => 2 }',
    { fails: 'forbidden-override site.pp:2' },
  ],
  [
    'a subclass replaces and appends',
    'class a { user { u: uid => 1, groups => x } } class b inherits a { User[u] { uid => 2, groups +> y } } include b',
    { has: { 'User[u]': { uid: 2, groups: ['x', 'y'] } } },
  ],
  [
    'a collector that sets attributes brings its own defaults',
    `class a { file { '/a': mode => a } } class b { File { mode => b } File <| |> { owner => b } } include a, b`,
    { has: { 'File[/a]': { mode: 'b', owner: 'b' } } },
  ],
  [
    'an override that equals a default leaves what is set',
    `File { mode => d } file { '/a': mode => a } File <| |> { mode => d }`,
    { has: { 'File[/a]': { mode: 'a' } } },
  ],
  [
    'undef among titles is dropped from a reference',
    `notice(File['/a', undef], File[[undef]])`,
    { says: ["[File['/a']] []"] },
  ],
  [
    'only what is realized is in the catalog, where it was declared',
    'realize(Notify[c]) @notify { [a, b, c]: } Notify <| title == A |>',
    { order: 'Notify[a] Notify[c]' },
  ],
  ['realizing nothing fails', '\nrealize(Notify[no])', { fails: 'unknown-resource site.pp:2' }],
  [
    'only == looks inside an array',
    '@user { a: groups => [x]; b: groups => x } User <| groups != x |>',
    { order: 'User[a]' },
  ],
  [
    'a collector finds what defined types declare, by inherited tags',
    'Notify <| tag == d |> { message => m } define d { @notify { $title: } } d { x: }',
    { has: { 'Notify[x]': { message: 'm' } } },
  ],
  [
    'without a store nothing is exported or collected',
    '@@notify { a: } Notify <<| |>>',
    { order: '', warns: ['no-store', 'no-store'] },
  ],
  [
    'a chain passes through what is empty, and may turn',
    'notify { [a, b, c]: } Notify[a] -> [] -> Package <| |> -> Notify[b] <~ Notify[c]',
    { has: { 'Notify[a]': { before: ['Notify[b]'] }, 'Notify[c]': { notify: ['Notify[b]'] } } },
  ],
  [
    'resources that share an array share their arrows',
    'notify { [x, y]: ; [a, b]: before => [Notify[x]] } Notify[a] -> Notify[y]',
    { has: { 'Notify[b]': { before: ['Notify[x]', 'Notify[y]'] } } },
  ],
  [
    'relationships are flattened and lose undef',
    'notify { a: ; b: require => [undef, [Notify[a]]] }',
    { has: { 'Notify[b]': { require: ['Notify[a]'] } } },
  ],
  [
    'a missing dependency suggests a near one',
    'package { nginx: }\nnotify { a:\nrequire => Package[ngnix] }',
    { fails: 'unknown-resource site.pp:3', help: /nginx/ },
  ],
  ['an arrow needs both its ends', 'notify { a: }\nNotify[a] -> Notify[b]', { fails: 'unknown-resource site.pp:2' }],
])
