import assert from 'node:assert/strict'
import { test } from 'node:test'
import { diskFiles } from '../../src/code/files.ts'

test('a device is read up to the limit of a file, and no further', () => {
  assert.equal(diskFiles.bytes('/dev/null').length, 0)
  assert.throws(
    () => diskFiles.bytes('/dev/zero'),
    ({ diagnostics }) => diagnostics[0].code === 'file-too-large',
  )
})
