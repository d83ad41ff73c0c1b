import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { test } from 'node:test'
import fc from 'fast-check'
import { parseJson } from '../../src/data/json.ts'
import { Source } from '../../src/diagnostics/source.ts'
import { arithmetic } from '../../src/values/arithmetic.ts'
import { identical } from '../../src/values/compare.ts'
import { Deferred } from '../../src/values/deferred.ts'
import { sprintf } from '../../src/values/format/sprintf.ts'
import { Hash } from '../../src/values/hash.ts'
import { fromRichData, toRichJson } from '../../src/values/json.ts'
import { floatText } from '../../src/values/print.ts'
import { RubyRandom } from '../../src/values/random.ts'
import { Regexp } from '../../src/values/regexp.ts'
import { SemVer, SemVerRange } from '../../src/values/semver.ts'
import { Timespan } from '../../src/values/time/timespan.ts'
import { Timestamp } from '../../src/values/time/timestamp.ts'
import { errorType } from '../../src/values/types/error.ts'
import { typeOf } from '../../src/values/types/infer.ts'
import { coreType, coreTypeNames } from '../../src/values/types/registry.ts'
import { Uri } from '../../src/values/uri.ts'
import { Binary, DEFAULT, Float, integer, Sensitive } from '../../src/values/value.ts'

const options = { seed: 1, numRuns: 300 }
const int64 = fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n })
const double = fc.double({ noNaN: true, noDefaultInfinity: true })

const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { depthSize: 'small' },
    fc.constantFrom(
      null,
      true,
      DEFAULT,
      '__ptype',
      new Regexp('a/b'),
      Uri.parse('https://example.com/a?b'),
      coreType('Integer'),
    ),
    fc.constantFrom(SemVer.parse('1.2.3-a'), SemVerRange.parse('1.x'), errorType.create(['broken', 'kind'])),
    fc.string({ unit: 'grapheme' }),
    int64.map(integer),
    double.map((number) => new Float(number)),
    int64.chain((nanoseconds) => fc.constantFrom(new Timespan(nanoseconds), new Timestamp(nanoseconds))),
    fc.uint8Array().map((bytes) => new Binary(Buffer.from(bytes))),
    tie('value').map((inner) => new Sensitive(inner)),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.array(tie('value'), { maxLength: 2 }).map((args) => new Deferred('f', args)),
    fc
      .array(fc.tuple(fc.oneof(fc.string(), tie('value')), tie('value')), { maxLength: 3 })
      .map((entries) => new Hash(entries)),
  ),
}))

test('rich JSON reads back as the same value', () => {
  const readBack = (each) => fromRichData(parseJson(new Source('rich.json', toRichJson(each))).value)
  fc.assert(
    fc.property(value, (each) => identical(readBack(each), each)),
    options,
  )
})

test('a value is of its inferred type, and of every type that accepts that', () => {
  // As in Puppet, a bare Optional accepts every type, and Iterable accepts Integer with its negative values.
  const loose = ['Optional', 'Iterable']
  const holds = (each) => {
    const inferred = typeOf(each)
    return (
      inferred.has(each) &&
      coreTypeNames
        .map(coreType)
        .every((type) => !type.accepts(inferred) || loose.includes(type.name) || type.has(each))
    )
  }
  fc.assert(fc.property(value, holds), options)
})

test('integer arithmetic is exact to 64 bits and fails beyond', () => {
  const operand = fc.oneof(int64, fc.maxSafeInteger().map(BigInt), fc.integer().map(BigInt))
  const check = (a, b) => {
    for (const [operator, exact] of [
      ['+', a + b],
      ['-', a - b],
      ['*', a * b],
    ]) {
      const calculate = () => arithmetic(operator, integer(a), integer(b))
      if (BigInt.asIntN(64, exact) === exact) assert.equal(calculate(), integer(exact))
      else assert.throws(calculate, ({ diagnostics }) => diagnostics[0].code === 'integer-overflow')
    }
  }
  fc.assert(fc.property(operand, operand, check), options)
})

/** Row by row, since the difference of two long lists takes minutes to print. */
function assertSame(ours, theirs) {
  assert.equal(ours.length, theirs.length)
  ours.forEach((row, at) => assert.equal(JSON.stringify(row), JSON.stringify(theirs[at])))
}

/** Asks Ruby for the value of a block for each row. */
function askRuby(block, rows) {
  const script = `puts JSON.generate(JSON.parse($stdin.read).map ${block})`
  return JSON.parse(
    execFileSync('ruby', ['-W0', '-Eutf-8', '-rjson', '-e', script], { input: JSON.stringify(rows), encoding: 'utf8' }),
  )
}

test('floats print and format as in Ruby', () => {
  const number = fc.oneof(
    double,
    fc.integer({ min: -1e6, max: 1e6 }).map((n) => n / 1000),
  )
  const format = fc
    .tuple(fc.constantFrom('', '+', '#', '012'), fc.nat(9), fc.constantFrom(...'feg'))
    .map(([flag, places, letter]) => `%${flag}.${places}${letter}`)
  const rows = fc.sample(fc.tuple(number.map(floatText), format), { ...options, numRuns: 2000 })
  const ours = rows.map(([text, each]) => [text, sprintf(each, [new Float(Number(text))])])
  assertSame(ours, askRuby('{ |text, format| [Float(text).to_s, sprintf(format, Float(text))] }', rows))
})

test('the random generator draws as Ruby does', () => {
  const rows = fc.sample(
    fc.tuple(fc.bigInt(0n, 2n ** 128n), fc.oneof(fc.bigInt(1n, 100n), fc.bigInt(1n, 2n ** 62n))),
    options,
  )
  const ours = rows.map(([seed, limit]) => String(new RubyRandom(seed).below(limit)))
  assertSame(
    ours,
    askRuby(
      '{ |seed, limit| Random.new(seed.to_i).rand(limit.to_i).to_s }',
      rows.map((row) => row.map(String)),
    ),
  )
})

function assertMatchesAsRuby(rows) {
  const ours = rows.map(([source, text]) => {
    const match = new Regexp(source).search(text, 0)
    assert.equal(new Regexp(source).test(text), match !== undefined, source)
    return [source, text, match ? [text.slice(0, match.index), ...match] : null]
  })
  const block = '{ |source, text| m = Regexp.new(source).match(text); [source, text, m && [m.pre_match, *m.to_a]] }'
  assertSame(ours, askRuby(block, rows))
}

const joined = (...parts) => fc.tuple(...parts).map((each) => each.join(''))
const fixed = (text) => fc.constantFrom(...text.split(' '))

test('patterns match as in Ruby', () => {
  const atom = fc.constantFrom(
    ...String.raw`a B é . \d \w \s \S \h \. [ab] [^a\n] [\w-] [[:alpha:]] [[:space:]] (a|b) (?i:b) (?m:.) (?>a+)`.split(
      ' ',
    ),
  )
  const piece = fc.oneof(
    {
      weight: 4,
      arbitrary: fc
        .tuple(atom, fc.constantFrom('', '', '*', '+', '?', '*?', '{2}', '{,2}'))
        .map((parts) => parts.join('')),
    },
    { weight: 1, arbitrary: fc.constantFrom('^', '$', '\\A', '\\z', '\\Z', '\\b', '|', '(?i)', '(\\d*)?') },
  )
  const pattern = fc.array(piece, { minLength: 1, maxLength: 4 }).map((pieces) => pieces.join(''))
  const text = fc.string({ unit: fc.constantFrom(...'aabB1é. -\n\r'), maxLength: 6 })
  const rows = fc.sample(fc.tuple(pattern, text), { ...options, numRuns: 2000 })
  assertMatchesAsRuby(rows)
})

test('a group keeps what it took in an earlier round, as in Ruby', () => {
  const { solid } = fc.letrec((tie) => ({
    solid: fc.oneof(
      { maxDepth: 3 },
      fixed('a b c . (a) (b) ([bc]) (?=(a)). (?!b). (a)?b (b)*c (c)??. (a){,2}b'),
      joined(fixed('( (?:'), tie('solid'), fixed('|'), tie('solid'), fixed(') ) )+ )+? ){2} ){1,3}')),
      joined(tie('solid'), tie('solid')),
    ),
  }))
  const pattern = joined(fixed('(?: ^( (?i)('), solid, fixed('|'), solid, fixed(')* )+ )*?$ ){2,} )+c ){1,3}b'))
  const text = fc.string({ unit: fc.constantFrom(...'aabbc😀'), minLength: 2, maxLength: 7 })
  const rows = fc.sample(fc.tuple(pattern, text), { ...options, numRuns: 2000 })
  assertMatchesAsRuby(rows)
})

test('rarer syntax, and rounds that are empty, match as in Ruby', () => {
  const sources =
    String.raw`(?>1)\h\K\z a\Kb (a)\K(b)?+ \Ga (?:(?>(a))|b)* (?:(a)|b)*\1 (?=(?:(a)|b)*) (a*)* (a*)+b (?:|a)*
    (a|)*?c (b*){2} a*?? (?:(a?)c)?b\1 (?i)(a)\1 (?<n>a)|(?<n>b)\k<n> (a)(b)\k<-2> (?>a)(?i)b|c (?>a)(x*)? (?<=(a)|(.b))c
    (?<!a|bc)(?>.) (?~ab) a(?~b)c (?<p>a\g<p>?b) (a|b)\g<1> .*+b [^c]{1,2}(?>.)c (?!.) (?!\b) (?x)a#c (?#c)\p{Lu}\X []a]++
    [a&&[^b]]\R? \xC3\xA9(?>.)?`.split(/\s+/)
  const text = fc.string({ unit: fc.constantFrom(...'aaabbcAé😀\n'), maxLength: 6 })
  const texts = ['12', 'aabb', 'aba', 'aA', 'bb', ...fc.sample(text, { ...options, numRuns: 60 })]
  assertMatchesAsRuby(sources.flatMap((source) => texts.map((each) => [source, each])))
})

test('rarer syntax takes long texts and deep recursion', () => {
  assert.equal(new Regexp('(?>a).*b').exec(`ab${'c'.repeat(1_200_000)}`)[0], 'ab')
  assert.ok(new Regexp(String.raw`\A(?<p>a\g<p>?b)\z`).test('a'.repeat(5000) + 'b'.repeat(5000)))
})
