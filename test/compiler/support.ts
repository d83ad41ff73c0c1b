import assert from 'node:assert/strict'
import * as path from 'node:path'
import { test } from 'node:test'
import { compile } from '../../src/library/index.ts'
import { folderWith } from '../support.ts'

export function compiled(code, { files, ...options } = {}) {
  const folder = folderWith({ 'environment.conf': '', 'manifests/site.pp': code, ...files })
  return compile({ path: folder, node: 'web1.example.com', facts: { kernel: 'Linux' }, ...options })
}

const declared = (catalog) => catalog.resources.slice(3)
const referenceTo = ({ type, title }) => `${type}[${title}]`

/**
 * A test for each row: a name, code, and what it must give. `says` are its notices, `order` its resources, `has` the
 * parameters of some of them, `tags` their tags, and `fails` the code and place of its first fault.
 */
export function cases(rows) {
  for (const [name, code, { says, order, has, tags, warns, fails, help, ...options }] of rows) {
    test(name, () => {
      if (fails) {
        assert.throws(
          () => compiled(code, options),
          ({ faults: [fault] }) => {
            assert.equal(`${fault.code} ${path.basename(fault.file ?? '')}:${fault.line}`, fails)
            if (help) assert.match(fault.help, help)
            return true
          },
        )
        return
      }
      assert.ok(
        [says, order, has, tags, warns].some((each) => each !== undefined),
        'the row expects nothing',
      )
      const catalog = compiled(code, options)
      const find = (reference) => declared(catalog).find((each) => referenceTo(each) === reference)
      if (says)
        assert.deepEqual(
          catalog.messages.map(({ message }) => message),
          says,
        )
      if (warns)
        assert.deepEqual(
          catalog.warnings.map((warning) => warning.code),
          warns,
        )
      if (order !== undefined) assert.equal(declared(catalog).map(referenceTo).join(' '), order)
      for (const [reference, parameters] of Object.entries(has ?? {}))
        assert.deepEqual(find(reference).parameters, parameters)
      for (const [reference, wanted] of Object.entries(tags ?? {}))
        assert.equal(find(reference).tags.toSorted().join(' '), wanted)
    })
  }
}
