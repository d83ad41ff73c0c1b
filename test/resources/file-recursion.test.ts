import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { sandbox } from './support.ts'

const source = 'puppet:///modules/site/tree'
const recursions = [
  [{ source }, ['a (1).tmp 644', 'new 644 new', 'stray 644', 'sub/ 755', 'sub/deep 644 deep', 'sub/stray 644']],
  [{ source, purge: true }, ['new 644 new', 'sub/ 755', 'sub/deep 644 deep']],
  [{ source, purge: true, ignore: ['? (1).*', '[!s]eep'] }, ['a (1).tmp 644', 'new 644 new', 'sub/ 755']],
  [{ source, purge: true, recurselimit: 1 }, ['new 644 new', 'sub/ 755', 'sub/stray 644']],
  [
    { source, purge: true, recurse: 'remote', mode: '0600' },
    ['a (1).tmp 644', 'new 600 new', 'stray 644', 'sub/ 700', 'sub/deep 600 deep', 'sub/stray 644'],
  ],
  [
    { source: ['puppet:///modules/site/extra', source], sourceselect: 'all', purge: true },
    ['new 644 extra', 'sub/ 755', 'sub/deep 644 deep'],
  ],
  [{ mode: '0640' }, ['a (1).tmp 640', 'stray 640', 'sub/ 750', 'sub/stray 640']],
  [{ purge: true, force: true }, []],
]

function furnished(t) {
  const box = sandbox(t)
  box.write('site/files/tree/new', 'new')
  box.write('site/files/tree/sub/deep', 'deep')
  box.write('site/files/extra/new', 'extra')
  for (const name of ['a (1).tmp', 'stray', 'sub/stray']) box.write(`t/${name}`)
  return box
}

const tree = (box, attributes) => ['file', box.at('t'), { ensure: 'directory', recurse: true, ...attributes }]

for (const [attributes, want] of recursions) {
  test(`a recursion with ${JSON.stringify(attributes)}`, async (t) => {
    const box = furnished(t)
    const { faults } = await box.apply([tree(box, attributes)])
    assert.deepEqual([faults, box.tree('t')], [[], want])
    assert.deepEqual((await box.apply([tree(box, attributes)])).changed, [])
  })
}

test('a purge spares what the catalog manages, even when that is left out of the run', async (t) => {
  const box = furnished(t)
  await box.apply([
    tree(box, { purge: true, force: true }),
    ['file', 'a title', { path: box.at('t//sub/'), ensure: 'directory' }],
    ['file', box.at('t/stray'), { content: 'not now', schedule: 'never' }],
  ])
  assert.deepEqual(box.tree('t'), ['stray 644', 'sub/ 755', 'sub/stray 644'])
})

for (const [attributes, fault] of [
  [{ source: `${source}-missing` }, 'missing-source'],
  [{ max_files: 2 }, 'too-many-files'],
]) {
  test(`nothing is purged after ${fault}`, async (t) => {
    const box = furnished(t)
    const before = box.tree('t')
    const { faults } = await box.apply([tree(box, { purge: true, ...attributes })])
    assert.deepEqual([faults, box.tree('t')], [[fault], before])
  })
}

for (const attributes of [{ mode: '0600' }, { purge: true, force: true }, { purge: true, links: 'follow' }]) {
  test(`${JSON.stringify(attributes)} does not reach through a link`, async (t) => {
    const box = furnished(t)
    box.write('outside/precious')
    for (const name of ['t/link', 't/sub/link']) fs.symlinkSync(box.at('outside'), box.at(name))
    await box.apply([tree(box, attributes)])
    assert.deepEqual(box.tree('outside'), ['precious 644'])
  })
}

test(
  'a folder that is swapped for a link in mid-run leads nowhere',
  { skip: process.platform !== 'linux' },
  async (t) => {
    const box = furnished(t)
    box.write('outside/stray')
    // The validator runs for `new`, after the tree has been listed and before `sub` has its turn.
    box.program('swap', '[ -L t/sub ] || { mv t/sub moved; ln -s ../outside t/sub; }')
    const { faults } = await box.apply([tree(box, { source, mode: '0600', replace: false, validate_cmd: 'swap' })])
    assert.deepEqual([faults, box.tree('outside')], [['file-error', 'file-error'], ['stray 644']])
  },
)

test('links that are followed in a circle come to an end', async (t) => {
  const box = furnished(t)
  fs.symlinkSync('..', box.at('t/sub/up'))
  const { faults } = await box.apply([tree(box, { mode: '0600', links: 'follow' })])
  assert.deepEqual([faults, box.tree('t/sub')], [[], ['stray 600', 'up -> ..']])
})

test('a folder that we replaced by a link is copied into, where replace is false', async (t) => {
  const box = furnished(t)
  fs.symlinkSync('t/sub', box.at('link'))
  const { faults } = await box.apply([
    ['file', box.at('link'), { source, recurse: true, recurselimit: 1, replace: false }],
  ])
  assert.deepEqual([faults, box.tree('t/sub')], [[], ['new 644 new', 'stray 644', 'sub/ 755']])
})

test('a recursive link is a tree of links', async (t) => {
  const box = furnished(t)
  await box.apply([['file', box.at('farm'), { ensure: 'link', target: box.at('site/files/tree'), recurse: true }]])
  assert.deepEqual(box.tree('farm'), [
    'new -> /site/files/tree/new',
    'sub/ 755',
    'sub/deep -> /site/files/tree/sub/deep',
  ])
})

const tidyings = [
  [{}, ['big', 'managed.log', 'new.log', 'old', 'sub/', 'sub/.deep.log']],
  [{ recurse: true, matches: '*.log' }, ['big', 'managed.log', 'old', 'sub/']],
  [{ recurse: 1, matches: '*.log' }, ['big', 'managed.log', 'old', 'sub/', 'sub/.deep.log']],
  [{ recurse: true, age: '1w', type: 'mtime', size: '1k' }, ['managed.log', 'new.log', 'sub/', 'sub/.deep.log']],
  [{ recurse: true, rmdirs: true }, ['managed.log']],
]

for (const [attributes, want] of tidyings) {
  test(`tidy with ${JSON.stringify(attributes)}`, async (t) => {
    const box = sandbox(t)
    for (const name of ['managed.log', 'new.log', 'old', 'sub/.deep.log']) box.write(`t/${name}`)
    box.write('t/big', 'x'.repeat(1024))
    fs.utimesSync(box.at('t/old'), new Date(), new Date(Date.now() - 8 * 86_400_000))
    const { faults } = await box.apply([
      ['tidy', box.at('t'), attributes],
      ['file', box.at('t/managed.log')],
    ])
    assert.deepEqual([faults, box.tree('t').map((line) => line.split(' ')[0])], [[], want])
  })
}
