import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { test } from 'node:test'
import { StagedFile, temporaryBeside, writeAtomically } from '../../src/host/atomic-write.ts'
import { removeTree } from '../../src/host/pinned-path.ts'
import { query, shell } from '../../src/host/process.ts'
import { sandbox } from '../resources/support.ts'

test('the mode is final before there is content, and the old file is whole until the commit', (t) => {
  const box = sandbox(t)
  box.write('t/x', 'old')
  const staged = new StagedFile(box.at('t/x'), { mode: 0o660 })
  assert.deepEqual(box.tree('t'), ['.x.bunraku-new 660', 'x 644 old'])
  staged.write('new')
  staged.commit()
  assert.deepEqual(box.tree('t'), ['x 660 new'])
})

test('a link at the temporary name is not followed, and a leftover is cleared away', (t) => {
  const box = sandbox(t)
  box.write('t/precious', 'precious')
  fs.symlinkSync('precious', temporaryBeside(box.at('t/x')))
  writeAtomically(box.at('t/x'), 'new')
  assert.deepEqual(box.tree('t'), ['precious 644 precious', 'x 644 new'])
})

test('a write that runs out of room leaves the old file and nothing else', (t) => {
  const box = sandbox(t)
  box.write('t/x', 'old')
  const module = new URL('../../src/host/atomic-write.ts', import.meta.url)
  const code = `(await import('${module}')).writeAtomically('${box.at('t/x')}', Buffer.alloc(9e6))`
  const node = `ulimit -f 4000; exec "$NODE" --import tsx --input-type=module -e "$CODE"`
  const { stderr } = query(shell(node), { env: { NODE: process.execPath, CODE: code } })
  assert.match(stderr, /EFBIG/)
  assert.deepEqual(box.tree('t'), ['x 644 old'])
})

test('the longest name can be written', (t) => {
  const box = sandbox(t)
  writeAtomically(box.at('é'.repeat(127)), 'x')
  assert.equal(box.read('é'.repeat(127)), 'x')
})

test('a tree is removed whatever its names are', { skip: process.platform !== 'linux' }, (t) => {
  const box = sandbox(t)
  box.write('t/tree/sub/x')
  fs.mkdirSync(Buffer.concat([Buffer.from(box.at('t/tree/')), Buffer.from([0xe9])]))
  removeTree(box.at('t/tree'))
  assert.deepEqual(box.tree('t'), [])
})
