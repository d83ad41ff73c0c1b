import assert from 'node:assert/strict'
import { test } from 'node:test'
import { flattenNode, maxKeyCharacters } from '../../src/inventory/query/fields.ts'
import { matches } from '../../src/inventory/query/match.ts'
import { parseQuery, queryLimits } from '../../src/inventory/query/parse.ts'
import { indexLimits } from '../../src/store/search/entries.ts'
import { Hash } from '../../src/values/hash.ts'
import { Float, Sensitive } from '../../src/values/value.ts'
import { storeTest } from '../store/support.ts'
import { hashOf, indexed, inMemory } from './support.ts'

const fleet = [
  {
    name: 'a1',
    environment: 'prod',
    run_list: ['role[web]', 'recipe[apache::ssl]', 'recipe[ntp@1.0.0]'],
    roles: ['web', 'base'],
    recipes: ['apache::ssl', 'ntp@1.0.0'],
    attributes: {
      x: 1,
      y: 1,
      a: { b: { c: [1, 2] } },
      list: [{ k: 'v' }, ['inner']],
      text: 'two words',
      n: 9,
      on: true,
      none: null,
      empty: [],
      word: 'Foo',
      path: '/var/log',
      offset: -1,
      at: '10:30',
      star: '*',
      city: 'Zürich 😀',
      'odd key': 1,
      tags: ['seed'],
    },
  },
  {
    name: 'a2',
    environment: 'prod',
    run_list: ['role[db]', 'mysql'],
    roles: ['db', 'base'],
    attributes: { x: 1, y: 2, n: 10, word: 'foo', text: 'two', star: 'x', name: 'b1', roles: ['web'] },
  },
  { name: 'b1', recipes: ['ntp::default'], attributes: { x: 2, y: 1, n: 100, word: 'boot' } },
  {
    name: 'b2',
    attributes: { x: 2, y: 2, w: 1 },
    facts: { role: 'web', name: 'a1', os: { family: 'Debian' }, key: { __ptype: 'Sensitive', __pvalue: 'hunter2' } },
    inventory: { Nameservers: ['192.0.2.3'], roles: ['web'] },
  },
]

// A query, and the nodes that it finds.
const answers = String.raw`
*:* => a1 a2 b1 b2
NOT *:* =>
x:1 y:1 => a1 a2 b1
x:1 || y:1 => a1 a2 b1
x:1&&y:1 => a1
x: 1 => a1 a2
w:1 OR x:1 AND y:1 => a1 b2
x:1 AND (y:1 OR w:1) => a1
x:1 NOT y:1 => a2
x:1 -y:1 => a2
x:1 !y:1 => a2
-y:1 x:1 => a2
x:1 AND NOT y:1 => a2
x:1 AND -y:1 => a2
x:1 AND (NOT y:1) => a2
x:1 OR w:1 NOT y:1 => a2 b2
x:1 NOT y:2 OR w:1 => a1
x:1 NOT y:1 AND roles:base => a2
x:1 OR NOT y:1 => a1 a2 b2
NOT y:1 OR x:1 => a1 a2 b2
NOT x:1 NOT y:1 => b2
NOT x:1 AND y:1 w:1 => b1 b2
NOT(x:1 OR y:1) => b2
NOT NOT x:1 => a1 a2
+x:1 y:1 => a1 a2
+x:1 +y:1 => a1
name:(a1 b1) => a1 b1
name:(a* AND *1) => a1
name:(a* NOT a1) => a2
name:(a1 OR w:1) => a1 b2
n:([1 TO 10] 9) => a1 a2
(x:1)^2 AND y:1^0.5 => a1
a:b AND a_b:c AND b:c AND a_b_c:1 AND a_b_c:2 AND c:1 AND c:2 => a1
b_c:1 =>
a:* => a1
list:k AND list_k:v AND k:v AND list:inner => a1
a_*_c:2 => a1
*:boot => b1
nam?:a2 => a2
odd\ key:1 AND "odd key":1 => a1
text:two => a2
text:"two words" AND text:two\ words AND text:"two words"~3 => a1
text:"two*" =>
text:two* => a1 a2
star:\* => a1
word:foo => a2
WORD:foo =>
word:?oo => a1 a2
word:foo? =>
city:Z?rich\ ? => a1
on:true AND none:"" AND none:* => a1
empty:* =>
path:/var/log AND path:\/var\/log AND offset:-1 AND offset:\-1 => a1
n:[10 TO 9] => a1 a2 b1
n:{10 TO 9} => b1
n:[10 TO 9} => a2 b1
n:[* TO 100] => a2 b1
n:{100 TO *] => a1
n:[9 TO 10] =>
at:[10:00 TO 11:00] => a1
text:["two a" TO "two z"] => a1
word:boo~ => a1 a2 b1
word:fo~1 => a2
word:fooo~0.7 => a2
word:foo~0 => a2
chef_environment:prod AND chef_type:node => a1 a2
role:web => a1
role:base =>
roles:base => a1 a2
roles:web => a1
name:b1 => b1
name:a1 => a1
run_list:role\[web\] AND run_list:"recipe[apache::ssl]" => a1
run_list:recipe\[mysql\] AND recipe:mysql => a2
recipe:ntp => a1
recipes:ntp AND recipes:ntp\:\:default => a1 b1
recipes:apache\:\:* => a1
recipes:apache =>
facts_os_family:Debian AND facts_os:family AND facts_role:web AND inventory_Nameservers:192.0.2.3 => b2
family:Debian OR os_family:Debian OR os:family OR Nameservers:* =>
*:hunter2 =>
see => a1
db b2 => a2 b2
bas NOT web => a2
name:"x' or '1'='1" OR name:% OR name:a_ OR "'; drop table search_nodes; --":* =>
`
  .trim()
  .split('\n')
  .map((line) => line.split(' =>'))
  .map(([query, names]) => [query, names.split(' ').filter(Boolean)])

test('queries find the right nodes in memory', () => {
  for (const [query, names] of answers) assert.deepEqual(inMemory(fleet, query), names, query)
})

storeTest('queries find the right nodes in the index', async (newStore) => {
  const { store } = await newStore()
  await indexed(store, 'converged', fleet)
  for (const [query, names] of answers)
    assert.deepEqual(await store.search.names('converged', query), { total: names.length, names }, query)
})

function faultOf(query) {
  try {
    parseQuery(query)
  } catch (error) {
    return error.diagnostics[0]
  }
  return assert.fail(`${query} was accepted`)
}

// The mark stands before the fault's place.
for (const [marked, wording] of [
  ['»', /empty/],
  ['role:»(galera', /never closed/],
  ['role:web»)', /closes nothing/],
  ['role:»', /expected a value/],
  ['role: »AND x:1', /expected a value/],
  ['role:web AND»', /expected KEY:VALUE/],
  ['role:web OR »OR x:1', /expected KEY:VALUE/],
  ['(»)', /expected KEY:VALUE/],
  ['role:web »and x:1', /capitals: AND/],
  ['text:two »words', /double quotes/],
  ['text:»"two', /never closed/],
  ['path:C»\\', /backslash/],
  ['recipes:apache»::ssl', /put a backslash/],
  ['apache:»:ssl', /put a backslash/],
  ['run_list:role»[web]', /put a backslash/],
  ['n:[1 »to 2]', /expected TO/],
  ['n:[1 TO 2»', /expected ']'/],
  ['word:fo*»~', /fuzzy/],
  ['word:foo»^', /number/],
]) {
  test(`${marked} is refused at the mark`, () => {
    const { code, message, help, at } = faultOf(marked.replace('»', ''))
    assert.deepEqual([code, at.start], ['bad-query', marked.indexOf('»')])
    assert.match(`${message} ${help}`, wording)
  })
}

test('a line break is a blank, as in a heredoc', () => {
  assert.deepEqual(inMemory(fleet, '\ufeffx:1\r\n  AND y:1\n'), ['a1'])
})

test('a query at each limit is taken, and one past it is refused', () => {
  const { characters, terms, depth } = queryLimits
  for (const [limit, of] of [
    [characters, (size) => 'x:1'.padEnd(size)],
    [terms, (size) => 'x:1 '.repeat(size)],
    [depth, (size) => `${'('.repeat(size)}x:1${')'.repeat(size)}`],
    [4096, (size) => `x:1 x:${'a'.repeat(size)}`],
  ]) {
    assert.deepEqual(inMemory(fleet, of(limit)), ['a1', 'a2'])
    assert.match(faultOf(of(limit + 1)).message, new RegExp(` ${limit}`))
  }
  assert.deepEqual(inMemory(fleet, `${'!'.repeat(60_000)}x:1`), ['a1', 'a2'])
})

test('a wildcard that would stall a regular expression is answered', () => {
  const nodes = [{ name: 'n', attributes: { v: 'a'.repeat(5000) } }]
  assert.deepEqual(inMemory(nodes, `v:${'*a'.repeat(500)}b`), [])
})

test('numbers are found as they are written, and secrets not at all', () => {
  const node = Hash.of({ attributes: Hash.of({ f: new Float(1), big: 2n ** 62n, key: new Sensitive('hunter2') }) })
  assert.ok(matches(parseQuery('f:1.0 AND big:4611686018427387904 NOT f:1 NOT key:*'), node))
})

storeTest('facts that the index has no room for are found all the same', async (newStore) => {
  const { store } = await newStore()
  const numbers = (count) => Array.from({ length: count }, (_, n) => n)
  const mounts = Object.fromEntries(numbers(indexLimits.ofOneFact / 2 + 5).map((n) => [`m${n}`, { size: n }]))
  const same = numbers(indexLimits.ofOneFact).fill(0)
  const crowd = Object.fromEntries(numbers(indexLimits.inAll / same.length).map((n) => [`f${n}`, same]))
  const nodes = [
    { name: 'mounts', facts: { ['k'.repeat(maxKeyCharacters)]: 'deep', mounts, site: 'ams' } },
    { name: 'crowd', facts: { ...crowd, site: 'ams' } },
    { name: 'plain', facts: { site: 'lon' } },
  ]
  const cuts = nodes.map((node) => flattenNode(hashOf(node), indexLimits).cuts)
  assert.deepEqual(
    cuts.map((each) => each.at(-1)),
    ['facts_mounts', 'facts', undefined],
  )
  await indexed(store, 'converged', nodes)
  for (const [query, names] of [
    ['facts_site:ams', ['crowd', 'mounts']],
    ['NOT facts_site:ams', ['plain']],
    ['name:m* AND facts_mounts_*_size:5004', ['mounts']],
    ['facts_mounts:m5004 OR facts:nothing', ['mounts']],
    ['*:deep OR *:facts_mounts OR cuts:*', []],
  ])
    assert.deepEqual((await store.search.names('converged', query)).names, names, query)
})
