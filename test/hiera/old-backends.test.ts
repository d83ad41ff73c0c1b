import assert from 'node:assert/strict'
import { test } from 'node:test'
import { compiled } from '../compiler/support.ts'
import { folderWith } from '../support.ts'

const backend = (name, body) =>
  `class Hiera; module Backend; class ${name[0].toUpperCase()}${name.slice(1)}_backend\n${body}\nend; end; end`

const backends = {
  'modules/m/lib/hiera/backend/flat_backend.rb': backend(
    'flat',
    `def lookup(key, scope, on_top, resolution, _context)
      found = []
      Backend.datasourcefiles(:flat, scope, 'txt', on_top) do |_, file|
        data = (@cache ||= Hiera::Filecache.new).read_file(file, Hash) { |text| YAML.load(text) }
        found << Backend.parse_answer(data[key], scope) if data.key?(key)
      end
      throw :no_such_key if found.empty?
      return found if resolution == :array
      resolution ? found.reduce { |high, low| Backend.merge_answer(low, high, resolution) } : found.first
    end`,
  ),
  'modules/m/lib/hiera/backend/first_backend.rb': backend(
    'first',
    `def lookup(key, scope, _, _)
      { 'who' => "#{scope['calling_class']} #{Config[:first][:word]}" }[key]
    end`,
  ),
}

function withConfig(config, code) {
  const data = folderWith({
    'top.txt': 'k: top',
    'Linux.txt': 'k: "on %{kernel}"\nh: {l: [1]}',
    'common.txt': 'k: common\nh: {l: [2], x: 1}',
    'common.yaml': 'k: yaml\nother: yaml\nc::u: :undef\nc::n: ~\nlist:\n- :default',
  })
  const hieraConfig = `${folderWith({ 'hiera.yaml': config.replaceAll('DATA', data) })}/hiera.yaml`
  return compiled(code, { files: backends, settings: { hiera_config: hieraConfig, strict: 'off' } })
}

const flat =
  ':backends: [flat, yaml]\n:flat: {datadir: DATA}\n:yaml: {datadir: DATA}\n:hierarchy: ["%{kernel}", common]'

for (const [name, config, code, says] of [
  ['answers first, and lets the next backend answer', flat, 'notice(hiera(k), hiera(other))', 'on Linux yaml'],
  ['takes a level on top', flat, 'notice(hiera(k, none, top))', 'top'],
  ['gathers an array', flat, 'notice(hiera_array(k))', '[on Linux, common, yaml]'],
  ['merges hashes', flat, 'notice(hiera_hash(h))', '{l => [1], x => 1}'],
  ['merges deeper', `${flat}\n:merge_behavior: deeper`, 'notice(hiera_hash(h))', '{l => [2, 1], x => 1}'],
  [
    'of four arguments gives nil for no value',
    ':backends: first\n:first: {word: hi}',
    'class c { notice(hiera(who), hiera(k, none)) } include c',
    'c hi none',
  ],
  [
    'serves a level of version 5',
    'version: 5\nhierarchy: [{name: a, hiera3_backend: flat, datadir: DATA, paths: [common.flat]}]',
    'notice(lookup(k))',
    'common',
  ],
  ['may have an empty datadir', ':yaml:\n  :datadir:\n', 'notice(hiera(k, none))', 'none'],
  ['may have an empty hierarchy', ':yaml: {datadir: DATA}\n:hierarchy: []', 'notice(hiera(k, none))', 'none'],
  [
    'reads :undef and :default as the keywords',
    ':yaml: {datadir: DATA}',
    'class c($u = 1, $n = 2) { notice([$u, $n], hiera(list) == [default]) } include c',
    '[, 2] true',
  ],
]) {
  test(`a backend of version 3 ${name}`, () => assert.equal(withConfig(config, code).messages[0].message, says))
}

test('a backend that is not installed is left out, with a warning', () => {
  const { messages, warnings } = withConfig(':backends: [gone, yaml]\n:yaml: {datadir: DATA}', 'notice(hiera(k))')
  assert.deepEqual([messages[0].message, ...warnings.map(({ code }) => code)], ['yaml', 'hiera-missing-backend'])
})

test('a backend may be listed only once', () => {
  assert.throws(
    () => withConfig(':backends: [yaml, yaml]', 'hiera(k)'),
    ({ faults }) => faults[0].code === 'hiera-bad-config',
  )
})
