// What the readers say at their limits, and what they give for long inputs that are within them.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { renderDiagnostic } from '../../src/cli/render-diagnostic.ts'
import { parseCsv } from '../../src/data/flat-files.ts'
import { toYaml } from '../../src/data/yaml-writer.ts'
import { Regexp } from '../../src/values/regexp.ts'
import { faultOf, source } from '../data/support.ts'
import { readerNamed } from './readers.ts'

const read = (reader, text) => readerNamed(reader).read(text)
const r = String.raw
const doubling = Array.from({ length: 40 }, (_, n) => r`(?<a${n + 1}>\g<a${n}>\g<a${n}>)`).join('')

for (const [name, reader, text, want] of [
  ['heredocs that share their text', 'manifest', `$a = @("E")\n${'${@("E")}\n'.repeat(10)}E\n`, 'syntax f:11'],
  ['deep heredocs', 'manifest', `$a = @("E")\n${'${@("E")}\n'.repeat(60)}E\n`, 'too-deep f:17'],
  ['an interpolation that outlasts its heredoc', 'manifest', '$a = @("E")\n${[\nE\n]}', 'syntax f:2'],
  ['a comment that runs through a heredoc', 'manifest', '\n$a = @(E) /*\nE\n*/\n', 'syntax f:2'],
  ['a name of millions of parts', 'manifest', `f()\n$a = b${'::b'.repeat(8e6)}`, 'too-deep f:2'],
  ['a million digits', 'manifest', `$a = ${'9'.repeat(1e6)}`, 'syntax f:1'],
  ['too many digits', 'json', `[\n${'9'.repeat(10_001)}]`, 'number-too-long f:2'],
  ['too many digits', 'yaml', `\na: ${'9'.repeat(10_001)}`, 'number-too-long f:2'],
  ['an ordered mapping without pairs', 'yaml', `\na: ${'!!omap ['.repeat(60)}b${']'.repeat(60)}`, 'yaml-syntax f:2'],
  ['aliases of much text', 'yaml', `a: &a ${'x'.repeat(1e5)}\nb: [${'*a,'.repeat(1000)}]`, 'yaml-alias-limit f:2'],
  [
    'an unknown escape after a comment',
    'inventory',
    '{ // "\\d\n"description": "//\\\\",\n"a": "\\d"}',
    'json-syntax a.json:3',
  ],
  ['deep groups', 'regexp', `${'('.repeat(201)}a${')'.repeat(201)}`, 'bad-regexp'],
  ['thousands of word boundaries', 'regexp', r`\B`.repeat(2000), 'bad-regexp'],
  ['thousands of stacked counts', 'regexp', `a${'{1,2}'.repeat(5000)}`, 'bad-regexp'],
  ['a long pattern with rarer syntax', 'regexp', '(?>a)'.padEnd(20_001, 'a'), 'bad-regexp'],
  ['calls that multiply', 'regexp', `(?<a0>x)${doubling}`, 'bad-regexp'],
  ['what the engine finds too large', 'regexp', 'a'.repeat(100_000), 'bad-regexp'],
]) {
  test(`${reader}: an error for ${name}`, () =>
    assert.equal(
      faultOf(() => read(reader, text)),
      want,
    ))
}

test('a heredoc that is opened inside a string has its text after that line', () => {
  const { body } = read('manifest', '$a = "x${@(E)}y${@(F)}"\none\nE\ntwo\nF\nf()')
  assert.deepEqual(
    body[0].value.parts.map((part) => part.text?.value ?? part),
    ['x', 'one\n', 'y', 'two\n'],
  )
  assert.equal(body.length, 2)
})

test("a collector's query may be long", () => {
  assert.equal(read('manifest', `File <| a == 1${' or a == 1'.repeat(50_000)} |>`).body[0].kind, 'collection')
})

test('a file gives 100 warnings of one kind, which hide no other kind', () => {
  const { warnings } = read('manifest', `$a = ["${r`\q`.repeat(500)}", '\r\n', '\r\n']`)
  assert.deepEqual(
    warnings.map(({ code }) => code),
    [...Array(100).fill('unknown-escape'), 'crlf-in-text'],
  )
})

test('an error on a very long line is shown with the start of that line', () => {
  const at = { source: source('token'.repeat(50_000)), start: 0, end: 1 }
  const shown = renderDiagnostic({ severity: 'error', message: 'm', at }, (_, text) => text)
  assert.equal(shown.split('\n')[2], `   1 | ${'token'.repeat(24)}`)
})

test('long runs of digits are numbers up to the limit, and are written in quotes when they are text', () => {
  assert.equal(read('yaml', '9'.repeat(10_000)).value, 10n ** 10_000n - 1n)
  assert.equal(read('yaml', toYaml('9'.repeat(10_001))).value, '9'.repeat(10_001))
})

test("a probe's keys nest 200 deep, and its items may be long", () => {
  const lines = [`=a${'[k]'.repeat(200)}=1`, `=a${'[k]'.repeat(201)}=1`, `@b={"${'x'.repeat(1e7)}"}`]
  const { values, ignored } = read('probe', lines.join('\n'))
  assert.deepEqual([values[0].path.length, values[1].value[0].length], [201, 1e7])
  assert.deepEqual(
    ignored.map(({ line, malformed }) => [line, malformed]),
    [[2, true]],
  )
})

test('CSV loses no field, whatever ends its lines', () => {
  const rows = [['a', 'b,"c"\n'], ['', '"d"e'], ['f'], ['"g', '']]
  assert.deepEqual(parseCsv(source('a,"b,""c""\n"\r,"d"e\r\nf\n"g,\n')), rows)
})

test('patterns within the limits work', () => {
  assert.ok(new Regexp(`${'('.repeat(200)}a${')'.repeat(200)}`).test('a'))
  assert.ok(new Regexp(r`[(]\(`.repeat(300)).test('('.repeat(600)))
  assert.ok(new Regexp(r`\A(?<all>\((?:a|\g<all>)\))\z`).test('((a))'))
})

test('a count repeats a whole character that is beyond 16 bits', () => {
  assert.deepEqual(new Regexp('a😀+').exec('a😀😀'), ['a😀😀'])
})

test('a group is kept through many rounds that pass over it', () => {
  assert.equal(new Regexp('(?:(a)|b)*').exec(`a${'b'.repeat(50_000)}`)[1], 'a')
  assert.equal(new Regexp('(?:(?<x>a)|b)*').search('ab', 0).groups.x, 'a')
})
