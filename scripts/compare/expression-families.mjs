// Generators of Puppet expressions, by family. Most are well typed, and some are wrong on purpose.
import fc from 'fast-check'

const pick = (...choices) => fc.constantFrom(...choices)
const words = (text) => pick(...text.split(' '))
const any = (...choices) => fc.oneof(...choices)
const mostly = (usual, rare) => fc.oneof({ arbitrary: usual, weight: 12 }, { arbitrary: rare, weight: 1 })
const list = (element, minLength = 0, maxLength = 4) => fc.array(element, { minLength, maxLength, size: 'max' })
const joined = (element, separator, min, max) => list(element, min, max).map((parts) => parts.join(separator))
const maybe = (part) => any(pick(''), part)
const literal = (text) => `'${text.replace(/[\\']/g, '\\$&')}'`
/** A template whose holes are generators. */
const code = (parts, ...holes) => fc.tuple(...holes).map((fillings) => String.raw({ raw: parts }, ...fillings))

const small = fc.integer({ min: -4, max: 9 }).map(String)
const size = fc.integer({ min: 0, max: 4 }).map(String)
const integer = any(small, small, words('0 42 -77 255 65536 0x1F 0755 9007199254740993 9223372036854775807'))
const float = any(
  words('0.0 1.0 -1.5 0.1 2.5 1e3 1.0e-5 1e15 1e21 123456.789 0.000123 5.015 999999.5'),
  fc.integer({ min: -99999, max: 99999 }).map((thousandths) => (thousandths / 1000).toFixed(3)),
)
const number = any(integer, float)
const fragment = pick(
  ...'a b A B ab 1 2 0 é É ß 😀 _ - . , : :: /'.split(' '),
  ' ',
  '\\n',
  '\\t',
  '\\r\\n',
  "'",
  '\\\\',
  '\\$',
)
const string = any(words("'a' 'b' 'A' 'abc' ''"), code`"${joined(fragment, '', 0, 6)}"`)
const numericString = code`'${maybe(pick('-', '+', ' ', '- '))}${words('0 7 12 010 08 0x1f 0b11 1.5 0.25 1e3 1e-2 1_0 1. ff')}'`
const rich = words("default /a/ Integer String[1] File['a'] Class['b'] Sensitive('s') Binary('YWI=') SemVer('1.2.3')")
// No large Integers: any value may end up being iterated.
const scalar = any(small, small, string, string, float, words('true false undef'))
const arrayOf = (element) => code`[${joined(element, ', ')}]`
const hashOf = (element) =>
  fc
    .uniqueArray(fc.tuple(mostly(words("'a' 'b' 'c' 'A'"), words("1 [1] true ''")), element), {
      maxLength: 3,
      selector: ([key]) => key,
    })
    .map((entries) => `{${entries.map((entry) => entry.join(' => ')).join(', ')}}`)
const shallow = any(scalar, scalar, arrayOf(scalar), hashOf(scalar))
const array = any(arrayOf(small), arrayOf(string), arrayOf(shallow))
const hash = any(hashOf(small), hashOf(shallow))
const value = mostly(any(scalar, array, hash), rich)
const or = (usual) => mostly(usual, value)

const bounds = (bound) => any(bound, code`${any(bound, pick('default'))}, ${any(bound, pick('default', '9'))}`)
const leafType = any(
  words('Any Data RichData Scalar ScalarData Numeric Integer Float String Boolean Undef NotUndef Default Regexp'),
  words('Array Hash Collection Iterable Type Sensitive Binary SemVer Timespan Tuple Struct Callable Port Tree Name'),
  code`${words('Integer Float String Collection')}[${bounds(size)}]`,
  code`Enum[${joined(words("'a' 'b' 'A' 'abc' ''"), ', ', 1, 3)}${mostly(pick(''), pick(', true'))}]`,
  code`Pattern[${joined(words("/a/ /^b$/ '\\d'"), ', ', 1, 2)}]`,
  words("Integer String Boolean[true] File File['a'] Resource Class['b'] CatalogEntry Optional['a']"),
)
const around = (inner) =>
  any(
    inner,
    code`${words('Optional Optional NotUndef Array Type Sensitive Iterable')}[${inner}]`,
    code`Array[${inner}${maybe(code`, ${bounds(size)}`)}]`,
    code`Hash[${any(pick('String'), inner)}, ${inner}${maybe(code`, ${bounds(size)}`)}]`,
    code`Variant[${joined(inner, ', ', 1, 3)}]`,
    code`Tuple[${joined(inner, ', ', 1, 2)}${maybe(code`, ${bounds(size)}`)}]`,
    code`Struct[{${words("'a' Optional['a'] NotUndef['a']")} => ${inner}${maybe(code`, 'b' => ${inner}`)}}]`,
  )
const type = any(leafType, around(leafType), around(leafType), around(around(leafType)))

const atom = pick(
  ...String.raw`a b A 1 é . \d \w \s \W \S \h \. \- \/ \n [ab] [^a] [a-z] [\w-] [[:alpha:]] [[:upper:]] [[:punct:]]`.split(
    ' ',
  ),
  ...String.raw`[a-z&&[^b]] [^\s\d] \p{L} \R \x41 - : _`.split(' '),
)
const repeated = (inner) => code`${inner}${pick('', '', '', '*', '+', '?', '+?', '*+', '{2}', '{1,2}', '{,2}')}`
const sequence = (inner) => joined(mostly(repeated(inner), words('^ $ \\A \\z \\Z \\b \\B')), '', 1, 3)
const group = code`(${pick('', '', '', '?:', '?i:', '?m:', '?>', '?<n>')}${joined(sequence(atom), '|', 1, 2)})`
const pattern = code`${mostly(pick(''), words('(?i) (?m) (?x) ^ \\A (?<=a) (?!a)'))}${sequence(any(atom, atom, group))}`
const regexp = code`/${pattern}/`

const flags = fc.subarray([...'-+0 #'], { maxLength: 2 }).map((chosen) => chosen.join(''))
const directive = (letters) => code`%${flags}${maybe(words('1 6 12'))}${maybe(words('.0 .2 .7'))}${pick(...letters)}`
const containerFormat = (letters) => code`'%${maybe(pick('#', '#', '(', '[', ' ', '#<', '#6'))}${pick(...letters)}'`
const version = joined(pick(...'0 1 2 10 01 . . . - a B rc _ ~'.split(' ')), '', 0, 6).map(literal)
const semver = code`${words('0 1 2')}.${words('0 1 2')}.${words('0 3')}${mostly(pick(''), words('-a -rc.1 -rc.10 -1 +b'))}`
const term = code`${pick('', '>', '>=', '<', '<=', '~', '^', '=')}${any(semver, words('1 1.x 1.2 0.1.x 2'))}`
const range = any(term, code`${term} ${term}`, code`${term} || ${term}`, code`${semver} - ${semver}`)
const timestamp = any(
  code`Timestamp(${fc.integer({ min: -1e9, max: 3e9 })}${maybe(words('.5 .125'))})`,
  code`Timestamp('20${words('00 20 21')}-${words('01 02 12')}-${words('01 29 31')}${maybe(code`${pick('T', ' ')}23:05:09${pick('', '.25', 'Z', ' EST', '+02:00')}`)}')`,
)
const timespan = any(
  code`Timespan(${fc.integer({ min: -200000, max: 200000 })}${maybe(words('.5 .0625'))})`,
  code`Timespan('${words('1-02:03:04 02:03:04.5 90 1:30.25 -2-01:00')}')`,
)
const timeFormat = joined(
  code`%${mostly(pick(''), words('- _ 0 ^ # 10 3'))}${pick(...'aAbBcCdDeFgGHIjklLmMNpPrRsSTuUvVwWxXyYzZ%')}`,
  ' ',
  1,
  3,
)
const iterable = any(
  array,
  array,
  hash,
  hash,
  string,
  size,
  words("Integer[2,5] Enum['b','a']"),
  code`${array}.reverse_each`,
  code`${any(array, hash)}.step(2)`,
)
const block = pick(
  '|$v| { $v }',
  '|$v| { $v =~ String }',
  '|$v| { [$v] }',
  '|$k, $v| { [$k, $v] }',
  '|$k, $v| { $v =~ Integer }',
  '|$k, $v| { $k == 1 }',
  '|$v| { if $v =~ Integer[3] { next(undef) } 1 }',
)

export const preamble = `type Port = Integer[1, 65535]
type Name = Pattern[/\\A[a-z]+\\z/]
type Tree = Array[Variant[Integer, Tree]]`

export const families = {
  arithmetic: any(
    code`(${or(any(number, number, number, numericString))}) ${words('+ - * / %')} (${or(any(small, number))})`,
    // Ruby would really build the result of a huge shift.
    code`(${number}) ${words('<< >>')} (${any(small, words('63 64 -70 2.5'))})`,
  ),
  operators: any(
    code`(${any(array, hash)}) ${words('+ - <<')} (${value})`,
    code`(${value}) ${words('== != in')} (${value})`,
    code`(${or(string)}) ${words('< <= > >= == in')} (${string})`,
    code`(${number}) ${words('< <= > >= ==')} (${or(number)})`,
    code`(${value}) ? { ${any(value, type, regexp)} => 'first', default => 'other' }`,
    code`(${any(type, regexp)}) in (${any(array, hash, string)})`,
  ),
  access: any(
    code`(${or(any(array, string))})[${joined(or(small), ', ', 1, 2)}]`,
    code`(${hash})[${joined(words("'a' 'b' 'z' 1 [1]"), ', ', 1, 3)}]`,
    code`dig(${or(any(array, hash))}, ${joined(words("'a' 'b' 0 1 -1"), ', ', 1, 2)})`,
    code`get(${or(any(array, hash))}, '${joined(words('a b 0 1 "a"'), '.', 0, 2)}'${maybe(pick(", 'none'"))})`,
  ),
  printing: any(
    code`with(${value}) |$v| { "<\${v}>" }`,
    code`String(${value})`,
    code`join(${or(array)}, ${string})`,
    code`sprintf('%s|%p', ${value}, ${shallow})`,
  ),
  strings: any(
    code`${words('upcase downcase capitalize camelcase strip lstrip rstrip chomp chop length empty shellquote md5')}(${or(any(string, string, arrayOf(string)))})`,
    code`${words('index compare')}(${string}, ${or(string)})`,
    code`versioncmp(${version}, ${version}${mostly(pick(''), pick(', true'))})`,
    code`fqdn_rand(${or(integer)}, ${scalar})`,
  ),
  collections: any(
    code`${words('flatten unique sort length empty min max')}(${or(array)})`,
    code`${words('keys values unique size')}(${or(hash)})`,
    code`${words('min max')}(${joined(any(number, numericString, string), ', ', 1, 3)})`,
    code`${words('abs ceiling floor round')}(${or(any(number, numericString))})`,
    code`index(${any(array, hash)}, ${scalar})`,
  ),
  iteration: any(
    code`(${or(iterable)}).${words('map map filter filter any all each index partition group_by')} ${block}`,
    code`(${or(iterable)}).reduce${maybe(pick('([])'))} |$memo, $v| { [$memo, $v] }`,
    code`(${or(iterable)}).slice(${size})`,
    code`(${any(array, hash)}).tree_each({${pick('', 'order => breadth_first', 'include_containers => false', 'include_root => false', 'include_values => false')}}).map |$v| { $v }`,
  ),
  sprintf: any(
    code`sprintf('${directive('dxXobB')}', ${or(any(integer, integer, float, numericString))})`,
    code`sprintf('${directive('ffeEgGa')}', ${or(any(float, float, integer, numericString))})`,
    code`sprintf('${directive('sp')}', ${shallow})`,
  ),
  formats: any(
    code`String(${number}, '${directive('dxobfegsp')}')`,
    code`String(${string}, '${directive('spcCudt')}')`,
    code`String(${any(words('true false undef'), rich)}, '${directive('sspptTyYdnuv')}')`,
    code`String(${array}, ${containerFormat('asp')})`,
    code`String(${hash}, ${containerFormat('hspa')})`,
    code`String(${any(array, hash)}, {Array => ${containerFormat('a')}, Hash => {format => ${containerFormat('h')}, separator => ';', string_formats => {Integer => '%x'}}})`,
  ),
  conversions: any(
    code`${words('Integer Float Numeric Boolean')}(${or(any(number, numericString, numericString))})`,
    code`Integer(${numericString}, ${words('2 8 10 16 default')}${maybe(pick(', true'))})`,
    code`${words('Array Hash')}(${any(array, hash, string, size)})`,
    code`(${type}).new(${any(small, numericString, array, hash)})`,
  ),
  'type printing': any(type, code`type(${value}${maybe(words(",'reduced' ,'generalized'"))})`),
  'type instances': code`(${value}) =~ ${type}`,
  'type order': any(
    code`${type} ${words('<= >= < ==')} ${type}`,
    code`type(${value}) <= ${type}`,
    code`${around(words('Integer Numeric Data String'))} >= ${around(words('Integer Integer[1,2] String Undef'))}`,
  ),
  regexps: any(
    code`match(${string}, ${regexp})`,
    code`split(${string}, ${regexp})`,
    code`regsubst(${string}, ${regexp}, '${pick('x', '<\\0>', '\\1', '')}', 'G')`,
    code`regsubst(${string}, ${pattern.map(literal)}, '-', '${pick('', 'I', 'GM', 'E')}')`,
  ),
  times: any(
    code`${timestamp}.strftime('${timeFormat}'${mostly(pick(''), words(",'CET' ,'-03:30'"))})`,
    code`${timespan}.strftime('${joined(code`%${maybe(words('- _ 4'))}${pick(...'DHMSLN')}`, ':', 1, 3)}')`,
    code`with(${any(timestamp, timespan)} ${words('+ - * / < ==')} ${any(timestamp, timespan, small)}) |$v| { "\${v}" }`,
  ),
  versions: any(
    code`SemVer('${semver}') ${words('< <= ==')} SemVer('${semver}')`,
    code`SemVer('${semver}') =~ SemVerRange('${range}')`,
  ),
}
