import { cases } from './support.ts'

cases([
  [
    'operators bind by precedence',
    `notice(2 + 3 * 4, 1 + 2 ? { 3 => 'all', default => 'last' }, 'a' in ['a'] == true, -2.abs)`,
    { says: ['14 all true -2'] },
  ],
  [
    'and and or stop early and give booleans',
    `notice(false and fail(), 1 or fail(), undef or '')`,
    { says: ['false true true'] },
  ],
  ['a string is read as a number, with a warning', `notice('0x10' + 1)`, { says: ['17'], warns: ['string-as-number'] }],
  [
    'strict refuses a string as a number',
    `notice('1' + 1)`,
    { settings: { strict: 'error' }, fails: 'string-as-number site.pp:1' },
  ],
  [
    'types are ordered by what they hold',
    'notice(Integer < Numeric, Integer < Integer, Integer <= Integer, String > Integer)',
    { says: ['true false true false'] },
  ],
  [
    'slices count from both ends',
    '$a = [0, 1, 2, 3] notice([$a[-1], $a[9], $a[1, 2], $a[1, -2], $a[-6, 3], $a[2, -4]])',
    { says: ['[3, , [1, 2], [1, 2], [0], []]'] },
  ],
  ['strings are sliced by code point', `$s = 'aé😀b' notice($s[2], $s[1, -2], $s[-9, 6])`, { says: ['😀 é😀 a'] }],
  [
    'several keys give the values that are set',
    '$h = { a => 1, b => undef, [1] => 2 } notice($h[a, b, z], $h[[1]])',
    { says: ['[1] 2'] },
  ],
  ['undef has no elements', `$h = {}\nnotice($h['a']['b'])`, { fails: 'bad-access site.pp:2' }],
  [
    'a splat spreads arrays and hashes, and drops undef',
    'notice([*[1, [2]], *undef, *{ a => 1 }, *3])',
    { says: ['[1, [2], [a, 1], 3]'] },
  ],
  [
    'arrays, hashes and classes are unpacked',
    'class k { $x = 5 } include k [$a, [$b]] = [1, [2]] [$c] = { c => 3, d => 4 } [$x] = Class[k] notice($a, $b, $c, $x)',
    { says: ['1 2 3 5'] },
  ],
  ['unpacking needs as many values as variables', '[$a, $b] = [1]', { fails: 'bad-assignment site.pp:1' }],
  [
    'matches end with their conditional, and a miss keeps the last',
    `'a' =~ /(a)/ if 'b' =~ /(b)/ { notice($1) } 'c' =~ /(x)/ notice($1)`,
    { says: ['b', 'a'] },
  ],
  [
    "a function does not see its caller's matches",
    `function f() { "[$1]" } 'a' =~ /(a)/ notice(f())`,
    { says: ['[]'] },
  ],
  [
    'options match by shape',
    `notice([1, 'Z'] ? { [Integer, 'z'] => a }, { k => 1 } ? { { k => default } => b }, 1 ? { /1/ => no, 1.0 => c })`,
    { says: ['a b c'] },
  ],
  ['a selector must match', `$a = 1 ? {\n2 => 3 }`, { fails: 'no-matching-option site.pp:1' }],
  ['a broken regular expression is placed', `\nnotice(/(/)`, { fails: 'bad-regexp site.pp:2' }],
  [
    'an unknown variable is undef, and is warned of once',
    'notice("[$x$x]")',
    { says: ['[]'], warns: ['unknown-variable'] },
  ],
  [
    'strict_variables suggests a name',
    '$port = 1\nnotice($prot)',
    { settings: { strict_variables: true }, fails: 'unknown-variable site.pp:2', help: /\$port/ },
  ],
  ['a variable is set once', '$a = undef\nif true { $a = 2 }', { fails: 'reassignment site.pp:2' }],
  ['a fact cannot be assigned at top scope', `$kernel = 'x'`, { fails: 'reassignment site.pp:1' }],
  ['$facts cannot be a parameter', '[1].each |$facts| { notice(1) }', { fails: 'reserved-variable site.pp:1' }],
  [
    'defaults and the rest fill a lambda',
    'with(1) |$a, $b = $a + 1, *$c| { notice($a, $b, $c) }',
    { says: ['1 2 []'] },
  ],
  [
    'next, break and return leave different things',
    'function f() { [1, 2].each |$n| { return($n) } 0 } notice(f(), [1, 2, 3].map |$n| { if $n == 1 { next(9) } if $n == 3 { break() } $n })',
    { says: ['1 [9, 2]'] },
  ],
  ['return needs something to leave', 'return(1)', { fails: 'stray-jump site.pp:1' }],
  [
    'an argument of the wrong type fails at the call',
    `function f(Integer $n) { $n }\nnotice(f('1'))`,
    { fails: 'wrong-type site.pp:2' },
  ],
  ['an unknown function suggests a near one', 'notcie(1)', { fails: 'unknown-function site.pp:1', help: /notice/ }],
  [
    'recursion within the limit works',
    'function f($n) { if $n == 0 { 0 } else { 1 + f($n - 1) } } notice(f(399))',
    { says: ['399'] },
  ],
  ['endless recursion is refused', 'function f() { f() } f()', { fails: 'too-deep site.pp:1' }],
  [
    'a chain of operators too long for the stack is refused',
    `notice(${'1 + '.repeat(100_000)}1)`,
    { fails: 'too-deep site.pp:1' },
  ],
  [
    'a heredoc drops its margin and joins lines',
    '$x = 1 notice(@("E"/L))\n  a \\\n  ${x}\n    b\n  |- E\n',
    { says: ['a 1\n  b'] },
  ],
  ['a heredoc is checked against its syntax', '$a = @(E:json)\n{\nE\n', { fails: 'bad-heredoc site.pp:1' }],
  [
    'an inline template sees locals, and a file does not',
    `class c { $v = 1 notice(inline_epp('<%= $v %>'), epp('m/t')) } include c`,
    { files: { 'modules/m/templates/t.epp': '[<%= $v %>]' }, says: ['1 []'] },
  ],
  [
    'a template takes defaults for undef',
    `notice(inline_epp('<%- | $a = 1 | -%>\n<%= $a %> <%% %%>', { a => undef }))`,
    { says: ['1 <% %>'] },
  ],
  [
    'a Sensitive part makes a template Sensitive',
    `notice(inline_epp('<%= Sensitive(1) %>!') =~ Sensitive)`,
    { says: ['true'] },
  ],
  [
    'a missing template suggests a near one',
    `epp('m/mtod.epp')`,
    { files: { 'modules/m/templates/motd.epp': '' }, fails: 'missing-file site.pp:1', help: /m\/motd.epp/ },
  ],
  [
    'a name may climb out of its folder',
    `notice(file('m/../secret'))`,
    { files: { 'modules/m/files/a': '', 'modules/m/secret': 'x' }, says: ['x'] },
  ],
])
