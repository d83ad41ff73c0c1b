import assert from 'node:assert/strict'
import { test } from 'node:test'
import { inWrittenOrder, readEvaluation } from '../../src/catalog/evaluation.ts'
import { catalogFromJson } from '../../src/catalog/json-reader.ts'
import { catalogToJson } from '../../src/catalog/json-writer.ts'
import { Source } from '../../src/diagnostics/source.ts'
import { Deferred } from '../../src/values/deferred.ts'
import { Hash } from '../../src/values/hash.ts'
import { Float, Sensitive } from '../../src/values/value.ts'
import { catalogOf } from '../converge/stand-ins.ts'

const read = (text) => catalogFromJson(new Source('catalog.json', text))

test('a catalog comes back from JSON as it went in', () => {
  const values = [new Float(1), 2n ** 62n, new Hash([[1, new Sensitive('x')]])]
  const unresolved = [{ name: '$port', at: { file: 'a.pp', line: 3 }, attribute: 'text' }]
  const catalog = catalogOf(
    {
      'Class[A]': { evaluation: {} },
      a: { in: 'Class[A]', text: new Sensitive('hush'), values, evaluation: { rank: -1, onError: 'abort' } },
      b: { applyIf: new Deferred('probed', ['p.on']), unresolved },
    },
    { onUnresolved: 'fail' },
  )
  catalog.hypothetical = { complete: false, resources: catalogOf({ c: { unresolved } }).resources }
  const text = catalogToJson(catalog)
  assert.deepEqual(read(text), catalog)
  assert.deepEqual(read(`\uFEFF${text.replaceAll(',"', ',\r\n"')}`), catalog)
  const { parameters, sensitive_parameters } = JSON.parse(text).resources[1]
  assert.deepEqual([parameters.text, sensitive_parameters], ['hush', ['text']])
})

const faulty = [
  ['', /Expected|expected|end/],
  ['[]', /not an object/],
  ['{}', /no 'resources'/],
  ['{"catalog_format": 3, "resources": []}', /catalog_format is 3/],
  ['{"resources": [{"type": "File"}]}', /resource 1 needs a string as its 'title'/],
  ['{"resources": [], "edges": [{"source": "Class[A]", "target": "x"}]}', /names Class\[A\]/],
]

for (const [text, message] of faulty) {
  test(`'${text}' is refused as a catalog, without being quoted`, () => {
    assert.throws(
      () => read(text),
      ({ diagnostics: [fault] }) => message.test(fault.message) && fault.at.file === 'catalog.json',
    )
  })
}

test('bad settings are refused with a suggestion', () => {
  const helpFor = (name, value) => {
    try {
      return readEvaluation([[name, value]])
    } catch ({ diagnostics }) {
      return diagnostics[0].help
    }
  }
  assert.deepEqual(
    [helpFor('on_error', 'abrot'), helpFor('rnak', 1), helpFor('rank', null)],
    ["Did you mean 'abort'?", "Did you mean 'rank'?", {}],
  )
})

test('only inside a tuned container does a body take the place of its declaration', () => {
  const { resources, edges } = catalogOf({
    'Define[out]': {},
    'Class[A]': { evaluation: {} },
    'Define[in]': { in: 'Class[A]' },
    after: { in: 'Class[A]' },
    last: { in: 'Define[out]' },
    'Define[deep]': { in: 'Define[in]' },
    second: { in: 'Define[in]' },
    first: { in: 'Define[deep]' },
  })
  const bodies = new Map(
    resources.map((one) => [
      one,
      edges.filter(({ source }) => source === one && one.type === 'Define').map(({ target }) => target),
    ]),
  )
  const order = (topScope) =>
    inWrittenOrder(resources, edges, () => bodies, topScope)
      .map(({ title }) => title)
      .join(' ')
  assert.deepEqual(
    [order(undefined), order({})],
    ['out A in deep first second after last', 'out last A in deep first second after'],
  )
})
