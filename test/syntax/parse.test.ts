import assert from 'node:assert/strict'
import { test } from 'node:test'
import fc from 'fast-check'
import { Problem } from '../../src/diagnostics/diagnostic.ts'
import { locate, Source } from '../../src/diagnostics/source.ts'
import { parseLoneExpression, parseManifest, parseTemplate } from '../../src/syntax/parse.ts'

const source = (text) => new Source('test.pp', text)
const seeded = { seed: 7, numRuns: 2000 }

function faultOf(parse, text) {
  try {
    parse(source(text))
  } catch (thrown) {
    assert.ok(thrown instanceof Problem, thrown)
    const [{ code, at }] = thrown.diagnostics
    return `${code}:${locate(at).line}`
  }
}

const refused = [
  ['an unclosed string', `\n$a = 'x`, 'syntax:2'],
  ['an unclosed block', 'class a {\n  notice(1)\n\n', 'syntax:2'],
  ['an unclosed comment', '\n/* x', 'syntax:2'],
  ['a missing comma', 'file { a:\n  ensure => file\n  mode => x }', 'syntax:3'],
  ['a missing title', 'file { ensure => file }', 'missing-title:1'],
  ['a typographic quote', '\nnotice(‘a’)', 'syntax:2'],
  ['a file with CR line ends', '# note\rnotice(1)\r', 'cr-line-ends:1'],
  ['an octal 8', '$a = 08', 'syntax:1'],
  ['an integer beyond 64 bits', '$a = 9223372036854775808', 'syntax:1'],
  ['a dropped value', '1 + 1\nnotice(1)', 'no-effect:1'],
  ['a class that ends in a value', 'class a {\n$b }', 'no-effect:2'],
  ['a class inside a conditional', 'if true {\nclass a { } }', 'misplaced-definition:2'],
  ['a repeated attribute', 'file { a: mode => 1,\nmode => 2 }', 'repeated-name:2'],
  ['a capitalised variable in a string', '$a = "$HOME"', 'bad-name:1'],
  ['an assignment to another scope', '$a::b = 1', 'bad-assignment:1'],
  ['a required parameter after an optional one', 'function f($a = 1, $b) { }', 'syntax:1'],
  ['a query with <', 'User <| uid < 1 |>', 'bad-query:1'],
  ['a line after heredocs', '$a = [@(A), @(B)]\na\nA\nb\nB\n)', 'syntax:6'],
  ['deep brackets', '['.repeat(100_000), 'too-deep:1'],
  ['deep blocks', 'if true {'.repeat(100_000), 'too-deep:1'],
  ['deep strings', '"${'.repeat(100_000), 'too-deep:1'],
  ['deep selectors', `$a = ${'1 ? { 1 => '.repeat(100_000)}`, 'too-deep:1'],
  ['deep assignments', '$a = '.repeat(100_000), 'too-deep:1'],
  ['endless elsif', `if true { } ${'elsif true { } '.repeat(100_000)}`, 'too-deep:1'],
]
for (const [name, text, fault] of refused)
  test(`${name} is refused with its line`, () => assert.equal(faultOf(parseManifest, text), fault))

test("a template's parameters come before its text, and its tags are closed", () => {
  assert.equal(faultOf(parseTemplate, 'a\n<% | $x | %>'), 'syntax:2')
  assert.equal(faultOf(parseTemplate, 'a\n<% notice(1)'), 'syntax:2')
  assert.equal(faultOf(parseTemplate, '<%# note -%>\n<% | $x | %>'), undefined)
})

const shapeOf = (tree) =>
  JSON.stringify(tree, (key, value) => (['source', 'start', 'end'].includes(key) ? undefined : value))

test('CRLF and other spacing give the same tree', () => {
  const text = "class a (\n  $b = 'é', # note\n) {\n  file { '/x':\n    mode => $b,\n  }\n}\n"
  const shape = (variant) => shapeOf(parseManifest(source(variant)).definitions)
  for (const variant of [text.replaceAll('\n', '\r\n'), text.replaceAll(' ', '\t'), text.replaceAll(' ', '\u00a0')])
    assert.equal(shape(variant), shape(text))
})

test('carriage returns that end up in text are kept, with a warning', () => {
  const { body, warnings } = parseManifest(source('$a = @(E)\r\n  x\r\n  | E\r\n'))
  assert.equal(body[0].value.text.value, 'x\r\n')
  assert.deepEqual(
    warnings.map(({ code }) => code),
    ['crlf-in-text'],
  )
})

test('any text in single quotes comes back as it was', () => {
  fc.assert(
    fc.property(
      fc.string({ unit: 'binary' }),
      (text) => parseLoneExpression(source(`'${text.replace(/['\\]/g, '\\$&')}'`)).value === text,
    ),
    seeded,
  )
})

test('a tree printed with only the parentheses that precedence needs parses back to itself', () => {
  const levels = [['or'], ['and'], ['<', '>='], ['==', '!='], ['<<'], ['+', '-'], ['*', '%', '/'], ['=~'], ['in']]
  const levelOf = (tree) => (Array.isArray(tree) ? levels.findIndex((level) => level.includes(tree[1])) : Infinity)
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof({ maxDepth: 5 }, fc.nat(9), fc.tuple(tie('tree'), fc.constantFrom(...levels.flat()), tie('tree'))),
  }))
  const print = (node, least = 0) => {
    if (!Array.isArray(node)) return String(node)
    const text = `${print(node[0], levelOf(node))} ${node[1]} ${print(node[2], levelOf(node) + 1)}`
    return levelOf(node) < least ? `(${text})` : text
  }
  const read = (node) =>
    node.kind === 'binary'
      ? [read(node.left), node.operator, read(node.right)]
      : node.kind === 'parentheses'
        ? read(node.operand)
        : node.value
  fc.assert(
    fc.property(tree, (node) => assert.deepEqual(read(parseLoneExpression(source(print(node)))), node)),
    seeded,
  )
})

test('any run of tokens gives a tree or a placed fault', () => {
  const pieces =
    `class define node function type if else case include a::b File $x $1 1 0x 1.5 'a' "a" " ' \${ @(E) E @("E"/) / /a/ # /* */ \\
    { } [ ] ( ) | , ; : . ? => +> = -> <| |> @ @@ * - ! <% <%= <%- <%# %> -%> é`.split(/\s+/)
  const soup = fc.array(fc.constantFrom(...pieces, ' ', '\n', '\r\n'), { maxLength: 25 }).map((parts) => parts.join(''))
  fc.assert(
    fc.property(soup, fc.constantFrom(parseManifest, parseTemplate), (text, parse) =>
      assert.match(faultOf(parse, text) ?? 'sound:1', /^[a-z-]+:\d+$/),
    ),
    { ...seeded, numRuns: 10_000 },
  )
})
